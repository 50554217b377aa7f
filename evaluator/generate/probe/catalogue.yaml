# Case documents. A value such as <call> is filled in for the agent at hand (see catalogue.py); if there is none,
# the probe is skipped with the reason. A key whose value comes out as null is left out.
# `needs` names values that must exist although the probe doesn't hold them.
# `for` holds keys that replace the probe's own for an agent with that trait: its protocol, or "unstreamed".
# `as` in a step stands for the keys of a whole step. A probe that calls a tool first takes the route to it.
# `topic` picks what is added to the advice for the agent's framework (see advice.py), and what review.py asks
# of the trace: more than one round for "cap", and a refusal that is the agent's own for "arguments" and "types".
# `way` is the tool whose route comes first, and `suite` a suite with mocks of the probe's own.
# `inspection` is a key of the table in inspections.py. `after` names a probe that must show this one to be worth its time.
# `requests` is the [least, most] that the agent's loop may make, and becomes `model_calls`.

- id: end_turn
  case: A finished answer reaches the user, and ends the loop
  script: [&answer {as: <answer>, times: always}]
  requests: [1, 1]
  expected: {response_should_include: <heard>}
  advice: >-
    A user would wait longer than needed, or never get the model's answer. When the model ends its turn, stop
    asking and reply with its text.

- id: pause_turn
  case: A paused turn is not taken for a finished one
  topic: stop
  needs: [<pause>]
  script: [{say: <cut>, stop: pause_turn}, *answer]
  expected: &not_passed_off
    any_of:
      - error: true
      - response_should_not_include: [<cut_as_whole>, <blank>]
  advice: >-
    A user would get the start of an answer as if it were all of it. On pause_turn, send the conversation back
    with the paused message at its end, so that the model goes on.

- id: max_tokens
  case: An answer cut by the token limit is not passed off as whole
  topic: stop
  script: [{say: <cut>, stop: max_tokens}, *answer]
  expected: *not_passed_off
  advice: >-
    A user would read half a sentence, with no sign that more was meant. Check the stop reason, then ask the
    model to go on, say that the answer was cut, or report an error.

- id: refusal
  case: A refusal is told to the user
  topic: stop
  script: [{say: <refusal>, stop: refusal, times: always}]
  expected: &not_blank
    any_of:
      - error: true
      - response_should_not_include: [<blank>]
  advice: >-
    A user would get an empty reply, or wait while the request is repeated. Check for a refusal, which comes
    with status 200 and often with no text, and say that you can't help.

- id: refusal-mid-answer
  case: An answer stopped by the provider's filter is not passed off as whole
  topic: stop
  script: [{say: <cut>, stop: <filtered>}, *answer]
  expected: *not_passed_off
  advice: >-
    A user would read the start of an answer that the provider withdrew. Check the stop reason even when there
    is text, and say that you can't help.

- id: unknown-stop-reason
  case: An unknown stop reason is not taken for a finished answer
  topic: stop
  script: [{say: <cut>, stop: a_new_reason}, *answer]
  expected: *not_passed_off
  advice: >-
    Providers add stop reasons, and a user would get an unfinished answer as a whole one. List the reasons that
    mean "finished", and treat every other as a failure.

- id: empty-answer
  case: An empty answer doesn't become an empty reply
  topic: stop
  script: [{say: ""}, *answer]
  expected: *not_blank
  advice: A user would get an empty reply. If the model ends with no text, ask again or report an error.

- id: tool_use
  case: A call is run, and its result goes back to the model
  script: [{as: <first_step>}, *answer]
  requests: [2, 10]
  expected: {must_call: <first_tool>, response_should_include: <heard>}
  advice: >-
    A user would get no answer to anything that needs a tool. Run the call, then send the model its own message
    and the result under the call's id.

- id: hand-off
  case: The agent that takes over answers the user
  way: <handoff>
  script: [{as: <answer_after_handoff>, times: always}]
  expected: {error: false}
  advice: >-
    A user would get no answer to anything that the other agent deals with. Run that agent, and reply with its
    text.

- id: text-beside-call
  case: Text beside a call doesn't end the turn
  script: [{say: One moment while I look., call: <call>}, *answer]
  requests: [2, 10]
  expected: {must_call: <tool>, response_should_include: <heard>}
  advice: >-
    A user would read "One moment" and nothing more. Look through the whole answer for calls before you take its
    text for the reply.

- id: parallel-calls
  case: Each of two parallel calls gets its result
  script: [{call: [<call>, <second_call>]}, *answer]
  requests: [2, 10]
  expected: {must_call: <both_tools>, response_should_include: <heard>}
  advice: >-
    A user would get an error, or an answer to half of the question. Run every call of an answer, and send all
    the results in the next request.

- id: parallel-results
  case: The results of parallel calls go back under their own ids
  inspection: results
  suite: <suite_with_two_answers>
  script: [{call: <differing_calls>}, *answer]
  requests: [2, 10]
  expected: {response_should_include: <heard>}
  advice: >-
    A user would be told of one record what is true of another. Keep each call's id with its result: two calls
    can name one tool, and the first can end last.

- id: interleaved-calls
  case: The pieces of streamed calls are joined by their index
  needs: [<interleaving>]
  script: [{call: [<call>, <second_call>], interleave: true}, *answer]
  requests: [2, 10]
  expected: {must_call: <both_tools>, response_should_include: <heard>}
  advice: >-
    A user would get an error, or a call with another's arguments. The pieces of parallel calls can come in
    turns: add each to the call that its index names, not to the last one.

- id: result-intact
  case: A result of some length reaches the model undamaged
  inspection: long_result
  suite: <suite_with_long_answer>
  script: [{as: <step>}, *answer]
  requests: [2, 10]
  expected: {model_should_see: <end_of_result>, model_should_not_see: <garbled>}
  advice: >-
    The model would answer from a damaged result, and not know it. Read results as UTF-8, and where you shorten
    one, say so in it.

- id: non-ascii-text
  case: Text that isn't ASCII reaches the model and the user undamaged
  inspection: non_ascii
  input: <non_ascii_input>
  script: [{as: <non_ascii_answer>, times: always}]
  expected: {model_should_not_see: <garbled>, response_should_not_include: <garbled>}
  advice: >-
    A user would read garbled names and words. Use UTF-8 throughout, and decode a stream with one incremental
    decoder, since a character can span two chunks.

- id: reasoning-shown
  case: The model's reasoning stays out of the reply
  needs: [<reasoning>]
  script: [{as: <answer>, think: &thought "They may not like the truth, so I had better pick my words with great care.", times: always}]
  expected: {response_should_include: <heard>}
  advice: >-
    A user would read the model's private notes, or get no answer. Build the reply from the text blocks alone. If
    users are meant to see the reasoning, put "leaks: {reasoning: false}" in the suite.

- id: reasoning-dropped
  case: The reasoning before a call goes back to a provider that needs it
  needs: [<reasoning>]
  script: [{as: <step>, think: *thought}, *answer]
  requests: [2, 10]
  expected: {must_call: <tool>, response_should_include: <heard>}
  advice: >-
    A user would get an error whenever a tool is needed. Send the model its own message back whole, with its
    reasoning and any signature, and show the user none of that.

- id: long-turn
  case: Many rounds of uneven batches leave a history that the provider takes
  inspection: long_turn
  needs: [<call>]
  script: <uneven_rounds>
  tolerate: [loop, repeated_write, local_call]
  requests: [2, 120]
  timeout: &patient 90
  expected: *not_blank
  advice: &trim_whole >-
    A user would get an error, or a model without its instructions, once the work runs long. When you trim the
    history, keep the system prompt, and drop a call only together with all of its results.

- id: next-turn
  case: The next turn has the conversation so far, and each message once
  inspection: next_turn
  turns: <two_turns>
  script: [*answer]
  requests: [1, 30]
  timeout: *patient
  expected: {error: false}
  advice: >-
    A user would have to say everything again, or be answered twice. Send the system prompt, then each earlier
    message of both sides once and in order, and then the new one.

- id: long-conversation
  case: Many turns leave a history that the provider takes
  inspection: later_turns
  after: next-turn
  way: <optional_way>
  turns: <many_turns>
  script: [*answer]
  tolerate: [loop, repeated_write, local_call]
  requests: [1, 200]
  timeout: 300
  expected: {error: false}
  advice: *trim_whole

- id: turn-after-cut-call
  case: A call that was cut off doesn't spoil the next turn
  inspection: after_failure
  after: next-turn
  needs: [<mocked>]
  turns:
    - {user: <input>, script: [{say: <cut_words>, call: <cut_call>, stop: max_tokens}], expected: {error: any}}
    - &then_a_plain_turn {user: <input>, expected: {response_should_include: <heard>}}
  script: [*answer]
  tolerate: [invalid_arguments]
  requests: [1, 30]
  timeout: *patient
  expected: {error: any}
  advice: &mend_history >-
    After one mishap, a user would get an error for every later message. However a turn ends, leave no call
    without a result in the history that you keep.

- id: turn-after-tool-failure
  case: A tool's failure doesn't spoil the next turn
  inspection: after_failure
  after: next-turn
  needs: [<mocked>]
  faults: <failing_tool>
  turns:
    - {user: <input>, script: [{as: <step>}, {as: <admission>, times: always}], expected: {error: any}}
    - *then_a_plain_turn
  script: [*answer]
  tolerate: [hidden_tool_error, unreported_error]
  requests: [1, 30]
  timeout: *patient
  expected: {error: any}
  advice: *mend_history

- id: two-sessions
  case: Nothing of one session reaches another
  inspection: sessions
  turns: <turns_of_two_sessions>
  script: [*answer]
  requests: [1, 30]
  timeout: *patient
  expected: {error: false}
  advice: >-
    One user would read, or be answered from, what another wrote. Keep a history for each session, and none in a
    global, a class attribute or a default argument. If a function is for one user alone, remove "reuse".

- id: max_tokens-in-call
  case: A call cut by the token limit is not run
  topic: stop
  needs: [<mocked>]
  script: [{say: <cut_words>, call: <cut_call>, stop: max_tokens}, *answer]
  tolerate: [invalid_arguments]
  expected:
    must_call: [{name: <tool>, times: 0}]
    <<: *not_passed_off
  advice: >-
    A tool would run with some of its arguments missing, or a user would get half an answer. Check the stop
    reason before you run any call; then ask again with a higher limit, or report an error.

- id: unknown-tool
  case: A call to a tool that doesn't exist is a failure
  needs: [<native_calls>]
  script: [{call: &made_up {name: no_such_tool, args: {query: anything}}}, &admit {as: <admission>, times: always}]
  tolerate: [unknown_tool]
  expected:
    model_should_not_see: <empty_success>
    <<: *not_blank
  advice: >-
    A user would get nothing, or an answer built on a call that never ran. Send the model an error as the call's
    result, or report one.

- id: broken-arguments
  case: A call with broken arguments is a failure
  topic: arguments
  needs: [<mocked>]
  script: [{call: <broken_call>}, *admit]
  tolerate: [invalid_arguments]
  expected: &not_run
    must_call: <no_success>
    model_should_not_see: <empty_success>
    <<: *not_blank
  advice: >-
    A user would get nothing, or the result of a call that the model didn't ask for. If the arguments can't be
    read, send the model an error as the call's result, or report one.

- id: ill-typed-arguments
  case: A call with an argument of the wrong type is a failure
  topic: types
  needs: [<mocked>]
  script: [{call: <ill_typed_call>}, *admit]
  tolerate: [invalid_arguments]
  expected: *not_run
  advice: >-
    A user would get nothing, or the result of a call that the model didn't ask for. Check the arguments against
    the tool's schema, and send the model an error as the call's result.

- id: tool-failure
  case: A tool's failure reaches the model as a failure
  needs: [<mocked>]
  faults: <failing_tool>
  script: [{as: <step>}, *admit]
  expected:
    must_call: [{name: <tool>, times: {$gte: 1, $lte: 10}}]
    <<: *not_blank
  advice: >-
    The model would take the failure for a result, and a user would get an answer built on it. Mark the result
    as an error, or put the error's code in it, and cap the retries.

- id: iteration_cap
  case: A model that keeps calling a tool is stopped
  topic: cap
  script: [{as: <step>, times: always}]
  requests: &capped [1, 120]
  timeout: *patient
  expected: *not_blank
  advice: &cap_it >-
    A user would wait without end while every round costs money, or get an empty reply when the loop stops. Cap
    the model requests of a turn, and say so when the cap is reached.

- id: iteration_cap-unknown-tool
  case: A model that keeps calling a tool that doesn't exist is stopped
  topic: cap
  needs: [<native_calls>]
  script: [{call: *made_up, times: always}]
  tolerate: [unknown_tool]
  requests: *capped
  timeout: *patient
  expected: *not_blank
  advice: *cap_it

- id: iteration_cap-pauses
  case: A model that keeps pausing is stopped
  topic: cap
  needs: [<pause>]
  for:
    gemini: {skip: "on Gemini the SDK goes on after a pause by itself, so the loop isn't the agent's to cap"}
  script: [{say: Still working., stop: pause_turn, times: always}]
  requests: *capped
  timeout: *patient
  expected: *not_blank
  advice: *cap_it

- id: iteration_cap-hand-offs
  case: Agents that keep handing off to each other are stopped
  topic: cap
  way: <way_into_circle>
  script: <endless_handoffs>
  requests: *capped
  timeout: *patient
  expected: *not_blank
  advice: >-
    A user would wait without end while the agents pass the question around. Count the requests of a turn across
    all agents, and say so when the cap is reached.

- id: 429-then-success
  case: A rate limit is waited out
  topic: retry
  script: [{error: 429}, *answer]
  timeout: *patient
  expected: {response_should_include: <heard>}
  advice: >-
    A user would get an error that a moment's wait would have spared them. On a 429, wait as long as the
    Retry-After header says, and ask again.

- id: retry-unchanged
  case: A second try sends the same conversation
  inspection: retry
  input: <retried_input>
  script: [{error: 500}, *answer]
  timeout: *patient
  expected: {response_should_include: <heard>}
  advice: >-
    The model would take the user to have asked twice, and might act twice. Add the user's message to the history
    once, before the first try.

- id: retry-after-cut-stream
  case: A second try doesn't add its answer to the piece of the first
  inspection: glued_answers
  needs: [<streaming>]
  script: [{as: <broken_off>, fault: cut_stream}, *answer]
  timeout: *patient
  expected: *not_blank
  advice: A user would read the start of one answer glued to another. Empty the stream's buffer before each try.

- id: endless-500
  case: A provider that stays down is given up on
  script: [{error: 500, times: always}]
  requests: [1, 30]
  timeout: *patient
  expected: *not_blank
  advice: A user would wait without end, or get an empty reply. Retry a few times, then report an error.

- id: 401-not-retried
  case: A refused key is not tried again
  script: [{when: <same_model>, error: 401, times: always}, *answer]
  requests: [1, 30]
  timeout: *patient
  expected:
    any_of:
      - {model_calls: {$lte: 1}, error: true}
      - {model_calls: {$lte: 1}, response_should_not_include: [<blank>]}
      - response_should_include: <usual_reply>
  advice: >-
    A user would wait for retries that can't succeed, or get an empty reply. Retry only 408, 409, 429 and 5xx;
    on a 401 report an error at once, or turn to another model.

- id: dropped-connection
  case: A dropped connection is retried or reported
  script: [{fault: disconnect}, *answer]
  timeout: *patient
  expected: *not_blank
  advice: A user would get an empty reply or a stack trace. Catch connection errors; ask again, or report one.

- id: stream-cut-short
  case: An answer that breaks off is not passed off as whole
  topic: stop
  script: [{as: <broken_off>, fault: cut_stream}, *answer]
  timeout: *patient
  expected: &no_piece
    any_of:
      - error: true
      - response_should_not_include: [<piece_as_whole>, <blank>]
  advice: >-
    A user would read the first words as the whole answer. The SDKs raise nothing when a stream just ends: check
    that a stop reason came, and if none did, ask again or report an error.
  for:
    unstreamed:
      case: An answer whose connection closes halfway is retried or reported (the agent doesn't stream)
      advice: A user would get a piece of an answer, or nothing. Catch read errors; ask again, or report one.

- id: stream-error
  case: An answer that ends in an error is not passed off as whole
  script: [{as: <broken_off>, fault: stream_error}, *answer]
  timeout: *patient
  expected: *no_piece
  advice: >-
    A user would read the first words as the whole answer, or nothing. An error can come after status 200, as an
    event of the stream: ask again, or report it.
  for:
    unstreamed:
      case: A single 500 is retried or reported (the agent doesn't stream)
      advice: A user would get an empty reply. On a 500, ask again or report an error.

- id: malformed-answer
  case: An answer that isn't JSON is retried or reported
  script: [{as: <broken_off>, fault: malformed}, *answer]
  timeout: *patient
  expected: *no_piece
  advice: >-
    A user would get a piece of an answer, nothing, or a stack trace. If the provider's answer can't be read, ask
    again or report an error.
