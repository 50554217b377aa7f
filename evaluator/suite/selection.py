"""The command line's filters."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from evaluator.suite.keys.case import ROLES
from evaluator.suite.model import Case
from evaluator.suite.source import UNKNOWN_SOURCE, Diagnostic, InvalidInput, invalid, suggest


@dataclass(frozen=True)
class Filters:
    """A case runs if it meets one value of each filter that is given."""

    ids: Sequence[str] = ()
    tags: Sequence[str] = ()
    roles: Sequence[str] = ()


def _named(cases: Sequence[Case], wanted: str) -> list[Case]:
    """An id comes before a title, and a title before a pattern such as `refund-*`."""
    tests: list[Callable[[Case], bool]] = [
        lambda case: case.id == wanted,
        lambda case: case.title == wanted,
        lambda case: fnmatchcase(case.id, wanted),
    ]
    return next(filter(None, (list(filter(test, cases)) for test in tests)), [])


def _unknown(option: str, what: str, wanted: Sequence[str], known: Collection[str]) -> list[Diagnostic]:
    return [
        Diagnostic(UNKNOWN_SOURCE, f'{option}: no case has the {what} "{each}". {suggest(each, known)}')
        for each in wanted
        if each not in known
    ]


def select(cases: Sequence[Case], filters: Filters) -> list[Case]:
    """Raises InvalidInput if a filter names nothing, so that a typo can't shrink a run unseen."""
    named = {wanted: _named(cases, wanted) for wanted in filters.ids}
    errors = [
        *_unknown("--case", "id", [each for each in named if not named[each]], [case.id for case in cases]),
        *_unknown("--tag", "tag", filters.tags, {tag: None for case in cases for tag in case.config.tags}),
        *_unknown("--role", "role", filters.roles, ROLES),
    ]
    if errors:
        raise InvalidInput(errors)
    by_id = {case for found in named.values() for case in found}
    chosen = [
        case
        for case in cases
        if (not filters.ids or case in by_id)
        and (not filters.tags or any(tag in filters.tags for tag in case.config.tags))
        and (not filters.roles or case.config.role in filters.roles)
    ]
    if not chosen:
        raise invalid("no case meets the filters, and a run of none proves nothing. Loosen them.")
    return chosen
