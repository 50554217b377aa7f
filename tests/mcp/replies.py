"""What an agent printed."""

from evaluator.trace import Reply


def printed(run, case="a"):
    return run.trace(case).of(Reply)[-1].text
