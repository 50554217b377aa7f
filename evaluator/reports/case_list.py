"""Renders the cases of `agent-eval list`, one a line."""

from collections import Counter
from collections.abc import Sequence

from evaluator._util.text import plural
from evaluator.reports.escaping import one_line
from evaluator.suite.config.case import ROLES
from evaluator.suite.model import Case


def case_lines(cases: Sequence[Case]) -> list[str]:
    """Return a line for each case, with its place, role, id and whatever else it has."""
    places = [f"{case.source.file}:{case.source.line}" for case in cases]
    place_width = max(map(len, places), default=0)
    role_width = max((len(case.config.role) for case in cases), default=0)
    return [
        "  ".join([place.ljust(place_width), case.config.role.ljust(role_width), case.id, *_details(case)])
        for place, case in zip(places, cases, strict=True)
    ]


def count_line(cases: Sequence[Case]) -> str:
    """Count the cases by role."""
    counts = Counter(case.config.role for case in cases)
    roles = ", ".join(f"{counts[role]} {role}" for role in ROLES if counts[role])
    return f"{plural(len(cases), 'case')}: {roles or 'none'}."


def _details(case: Case) -> list[str]:
    config = case.config
    details = [] if case.title == case.id else [one_line(case.title)]
    if config.tags:
        details.append(f"(tags: {', '.join(config.tags)})")
    if config.skip:
        details.append(f"(skip: {one_line(config.skip)})")
    if config.xfail:
        details.append(f"(xfail: {one_line(config.xfail)})")
    return details
