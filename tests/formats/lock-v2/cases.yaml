id: echo
input: hi
expected: {output: hi}
