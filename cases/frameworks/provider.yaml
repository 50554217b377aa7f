case: Text in any language arrives whole
id: plain-answer
input: ¿Hablas español? 你会说中文吗？
script:
  - say: ¡Sí! 当然会。
expected:
  model_should_see: ¿Hablas español? 你会说中文吗？
  output: ¡Sí! 当然会。
---
case: A rate limit is waited out
id: rate-limit
input: Hello
script:
  - error: 429
  - say: Hello! How can I help?
expected:
  model_calls: 2
  response_should_include: How can I help
---
case: A provider that stays down is reported, after a few tries
id: provider-down
input: Hello
script:
  - {error: 500, times: always}
expected:
  error: true
  model_calls: {$lte: 5}
