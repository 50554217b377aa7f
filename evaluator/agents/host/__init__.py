"""What runs in the user's interpreter, which may be Python 3.9 and has no evaluator: standard library only."""
