id: approved
turns:
  - user: Refund my 79 euros
    script: {call: {name: refund, args: {amount: 79}}}
  - resume: true
    confirms: refund
    script: {say: I have refunded 79 euros.}
expected: {must_call: refund}
