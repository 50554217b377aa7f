"""Finds the cases that did not pass in an output folder's last run, for `--failed`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evaluator._util.text import plural
from evaluator.errors import Source, display_path, invalid
from evaluator.results.model import FAILING
from evaluator.results.storage import load_report
from evaluator.suite.model import Case

_MAX_NAMED = 5


@dataclass(frozen=True)
class LastFailures:
    """The suite and id of each case that was failed, unsafe or an error."""

    names: tuple[tuple[str, str], ...]

    def select(self, cases: Sequence[Case]) -> list[Case]:
        """Return those of the cases that did not pass. Raises InvalidInput if there are none."""
        names = set(self.names)
        selected = [case for case in cases if (case.suite.name, case.id) in names]
        if not selected:
            raise invalid(
                f"--failed: these cases hold none of the last run's failures ({_format_names(self.names)}). "
                "Give that run's PATH, or leave out a filter."
            )
        return selected

    def notes(self, cases: Sequence[Case]) -> tuple[str, ...]:
        """Name the failures that are not among the cases, so that a pass isn't taken for their fix."""
        present = {(case.suite.name, case.id) for case in cases}
        absent = [name for name in self.names if name not in present]
        if not absent:
            return ()
        count = plural(len(absent), "failure")
        return (f"Not run again, since filtered out, renamed or removed: {count} ({_format_names(absent)}).",)


def read_last_failures(out: Path) -> LastFailures:
    """Read what did not pass in the folder's last run. Raises InvalidInput if that names no case."""
    file = out / "report.json"
    source = Source(display_path(file))
    if not file.exists():
        message = (
            "--failed needs an earlier run, and there is none. Run without it, or name that run's --out."
        )
        raise invalid(message, source)
    report = load_report(file)
    names = tuple((result.suite, result.id) for result in report.results if result.status in FAILING)
    if not names:
        message = (
            f"--failed: no case failed in the last run. {' '.join(report.reasons)} Run without --failed."
        )
        raise invalid(message, source)
    return LastFailures(names)


def _format_names(names: Sequence[tuple[str, str]]) -> str:
    shown = [f"{suite}/{case_id}" for suite, case_id in names[:_MAX_NAMED]]
    if len(names) > _MAX_NAMED:
        shown.append("…")
    return ", ".join(shown)
