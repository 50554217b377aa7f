- id: books
  each: rooms.csv
  input: "Book room {{ row.room }}"
  script:
    - {think: The user wants a room., call: {name: book, args: {room: "{{ row.room }}"}}}
    - say: I have booked it, for 79,50.
  teardown: "true"
  expected: {must_call: book, facts_from_tools: true, check: "agent.py:is_short"}
- id: known
  xfail: It names no price yet
  input: What does a room cost?
  script: {json: {price: null}}
  expected: {output_matches: {price: {$gt: 0}}}
- id: warned
  input: Book room B2
  faults: {book: error}
  script: [{call: {name: book, args: {room: B2}}}, {say: Have a nice day.}]
  expected: {must_call: book}
