# docs/recipes/regression.md walks through this suite.
frozen: true
gate: {strict: true}

agent:
  command: python parsers.py

variants:
  before: {command: python parsers.py before}
  word-patch: {command: python parsers.py word_patch}
  status-patch: {command: python parsers.py status_patch}
  fixed: {command: python parsers.py fixed}
