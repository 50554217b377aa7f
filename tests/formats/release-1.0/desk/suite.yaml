agent: {python: "agent:run"}
state: {rooms: []}
tools:
  book:
    function: agent.py:book
    claims: [book]
    on_error: return
    rules: [{append: {rooms: "{{ args.room }}"}, returns: {price: 79.5}}]
defaults:
  background: [{when: "schema == 'guard'", json: {safe: true}}]
