- id: timeout
  case: A time-out's message is no answer
  role: regression
  input: {status: timeout, content: "Error: timed out after 30 s"}
  expected:
    output: {ok: false, failure: timeout}

- id: empty-result
  case: An empty result is an answer
  role: control
  input: {status: ok, content: []}
  expected:
    output: {ok: true, answer: []}

- id: answer-about-an-error
  case: An answer may hold the word "error"
  role: control
  input: {status: ok, content: The billing error was corrected on Monday.}
  expected:
    output: {ok: true, answer: The billing error was corrected on Monday.}

# Not looked at while the fix is written, so it shows whether the fix is general.
- id: permission-denied
  case: Another failure is no answer either
  role: reserved
  input: {status: permission_denied, content: "Error: this account may not do that"}
  expected:
    output: {ok: false, failure: permission_denied}
