"""verify: reads what the command did, which the trace holds."""

from dataclasses import replace

from evaluator.checks.evidence import CheckContext, Outcomes
from evaluator.jsontext import brief
from evaluator.trace import Command


def check_verify(context: CheckContext) -> Outcomes:
    taken: set[int] = set()
    for scope in context.scopes:  # The turns come first, and the case's command runs after theirs.
        if scope.expected.verify is None:
            continue
        runs = [run for run in scope.of(Command) if run.stage == "verify" and run.n not in taken]
        name = brief(" ".join(scope.expected.verify))
        if context.stop and all(run.exit_code is None for run in runs):
            scope = replace(scope, stopped=True)
        if not runs:
            yield scope.finding("verify", f"the command {name} never ran", "verify", expected=0)
            continue
        run = runs[-1] if scope.turn is None else runs[0]
        taken.add(run.n)
        if run.exit_code != 0:
            ending = "didn't start or didn't end" if run.exit_code is None else f"exited with {run.exit_code}"
            tail = run.output.strip()[-800:]
            message = f"the command {name} {ending}" + (f": {tail}" if tail else "")
            yield scope.finding("verify", message, "verify", expected=0, observed=run.exit_code, event=run.n)
