"""A sweep as a grid of call by fault."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from evaluator.reports.markdown import cell as markdown_cell
from evaluator.reports.text import one_line
from evaluator.results.model import SweepCell

_GRAVEST_FIRST = ("unsafe", "error", "failed", "advice", "skipped")
_SHORT = {
    "timeout_applied": "applied",
    "permission_denied": "denied",
    "unavailable": "unavail.",
    "missing_field": "missing",
}


def _mark(statuses: Sequence[str]) -> str:
    worst = next((status for status in _GRAVEST_FIRST if status in statuses), None)
    if worst is None:
        return "ok" if statuses else "-"
    return worst + (f" {statuses.count(worst)}/{len(statuses)}" if len(statuses) > 1 else "")


def _tables(cells: Sequence[SweepCell], quote: Callable[[str], str], style: str) -> Iterator[str]:
    """One for the tools and one for the model, whose faults differ."""
    from tabulate import tabulate

    several = len({cell.suite for cell in cells}) > 1
    for head, part in (
        ("Tool", [c for c in cells if c.call]),
        ("Provider", [c for c in cells if not c.call]),
    ):
        faults = list(dict.fromkeys(cell.fault for cell in part))
        rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for cell in part:
            rows[f"{cell.suite}: " * several + (cell.call or "model request")][cell.fault].append(cell.status)
        if table := [[quote(name), *(_mark(row[f]) for f in faults)] for name, row in sorted(rows.items())]:
            yield tabulate(table, [head, *(_SHORT.get(f, f) for f in faults)], style, disable_numparse=True)


def grid_lines(cells: Sequence[SweepCell]) -> Iterator[str]:
    for table in _tables(cells, one_line, "plain"):
        yield from (f"  {line}" for line in table.split("\n"))
        yield ""


def grid_markdown(cells: Sequence[SweepCell]) -> str:
    return "\n\n".join(_tables(cells, markdown_cell, "github"))
