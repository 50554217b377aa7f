"""Reads the version ranges of pip, Poetry, npm and Composer, as far as choosing a release series needs."""

import re

Series = tuple[int, ...]

_CLAUSE = re.compile(r"(~=|[<>=!]=|[<>^~])?\s*v?(\d{1,9}(?:\.\d{1,9})*)[\w.*]*")
_HYPHEN_RANGE = re.compile(r"(\S+) - (\S+)")


def allows(constraint: str, series: Series) -> bool:
    """True if a late release of the series, such as (3, 12) or (22,), may meet the constraint."""
    return any(
        all(_meets(series, *clause) for clause in _CLAUSE.findall(alternative))
        for alternative in re.split(r"\|+", _HYPHEN_RANGE.sub(r">=\1 <=\2", constraint))
    )


def _meets(series: Series, operator: str, version: str) -> bool:
    bound = tuple(map(int, version.split(".")))
    shared = min(len(series), len(bound))
    ours, theirs = series[:shared], bound[:shared]
    match operator:
        case ">=" | ">":
            return ours >= theirs
        case "<=":
            return ours <= theirs
        case "<":
            return ours < theirs
        case "!=":
            return ours != theirs or len(bound) > len(series)
        case "^":
            return ours >= theirs and ours[0] == theirs[0]
        case "~=" if len(bound) < 3:
            return _meets(series, "^", version)
        case _:
            return ours == theirs
