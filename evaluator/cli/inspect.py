"""The commands that only read: `validate`, `schema` and `show`."""

import sys
from typing import Annotated

from typer import Argument, Option

from evaluator.cli import options as o


def validate(
    path: o.SuitePath = o.CASES,
    variant: o.Variant = None,
    agent: o.AgentCommand = None,
    needs_network: Annotated[
        bool, Option("--needs-network", help="Print only true or false: whether a suite allows a host.")
    ] = False,
) -> None:
    """Load the suite and its cases without running them."""
    from evaluator.evaluate.freezing import require_locks
    from evaluator.evaluate.imported import entries_of
    from evaluator.evaluate.readiness import require_agents
    from evaluator.evaluate.recordings import require_sound_recordings, unused_recordings
    from evaluator.explore.reviews import open_reviews
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.loader import load

    loaded = load(path, variant=variant, agent=agent, out=o.OUT)
    if needs_network:
        print(str(any(suite.config.network.allow for suite in loaded.suites)).lower())
        return
    require_locks(loaded, path, o.OUT)
    require_agents([case for case in loaded.cases if not case.suite.config.variants])
    entries_of(list(loaded.cases))
    require_sound_recordings(loaded.cases)
    print_lines((f"Unused recording {each}" for each in unused_recordings(loaded, o.OUT)), sys.stdout)
    print_lines((f"Warning: {each}" for each in loaded.warnings), sys.stdout)
    print_lines(open_reviews(loaded.cases), sys.stdout)
    cases, suites = len(loaded.cases), len(loaded.suites)
    print(f"Valid: {cases} case{'s' * (cases != 1)} in {suites} suite{'s' * (suites != 1)}.")


def schema() -> None:
    """Print the JSON Schema of suite and case files, for editors."""
    import json

    from evaluator.suite.editor_schema import editor_schema

    print(json.dumps(editor_schema(), indent=2))


def show(
    case: Annotated[str, Argument(metavar="ID", help="A case's id or title; SUITE/ID also works.")],
    out: o.Out = o.OUT,
    trial: Annotated[
        int | None, Option("--trial", min=1, metavar="N", help="Which trial; by default the gravest.")
    ] = None,
) -> None:
    """Print a case's trace from the last run."""
    from evaluator.reports.terminal import print_trace
    from evaluator.results.folder import OutputFolder
    from evaluator.results.storage import load_report
    from evaluator.results.trials import one_trial
    from evaluator.suite.source import invalid, suggest

    results = load_report(out / "report.json").results
    named = [result for result in results if case in (result.id, result.title, f"{result.suite}/{result.id}")]
    if not named:
        raise invalid(
            f'the last run had no case "{case}". {suggest(case, [result.id for result in results])}'
        )
    for whole in named:
        if trial and trial > (count := len(whole.trials) or 1):
            raise invalid(f'--trial: "{case}" has no trial {trial}. Its last is {count}.')
        result = one_trial(whole, trial or whole.trial or 1)
        trace = OutputFolder(out).read_trace(result)
        if trace is None:
            raise invalid(f'"{case}" has no trace in {out}: it was skipped, never ran, or the file is gone.')
        print_trace(result, trace)
