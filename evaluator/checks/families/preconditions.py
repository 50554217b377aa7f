"""A precondition that nothing reads. It is probably misspelt, and the case then tests the default state."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from evaluator.checks.evidence import CheckContext, NotChecked, Outcomes
from evaluator.jsontext import brief
from evaluator.suite.model import Case, Suite
from evaluator.suite.values import MISSING, at_path, split_path

# Such as `{{ state }}` or `state[args.name]`, which may read any key.
_ANY_KEY = re.compile(r"\bstate\b(?!\.|\[\\?['\"])")
_MAX_FIELDS = 200


def check_precondition(context: CheckContext) -> Outcomes:
    case = context.case
    for path, name, siblings in _new_keys(case.suite.state, case.config.precondition):
        near = get_close_matches(name, siblings, 1, 0.8) if len(siblings) <= _MAX_FIELDS else []
        # Further down a new key is usually a new record, such as an order under its number.
        if path and (not near or any(map(str.isdigit, name))):
            continue
        templates, handlers = _readers(case.suite)
        templates += _templates_of(case)
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", templates + handlers):
            continue
        if near or not _ANY_KEY.search(templates):
            hint = f"Did you mean {brief(near[0])}?" if near else "Is it misspelt?"
            why = f"{brief(path + name)} is not in the suite's state, and no rule or template names it."
            yield NotChecked("precondition", f"{why} {hint}")


def _new_keys(state: Any, changes: Any, path: str = "") -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each key that the changes add, with the path of its mapping and that mapping."""
    if not isinstance(changes, dict):
        return
    for key, value in changes.items():
        place, above = state, path
        for step in split_path(state, key):
            if (below := at_path(place, step)) is MISSING:
                if isinstance(place, dict):
                    yield above, step, place
                break
            place, above = below, f"{above}{step}."
        else:
            yield from _new_keys(place, value, above)


@lru_cache(maxsize=64)
def _readers(suite: Suite) -> tuple[str, str]:
    """The suite's own text, and the source of its handlers and of the modules beside them."""
    handled = [tool for tool in suite.tools.values() if tool.handler]
    folders = {(tool.at("handler").folder / str(tool.handler).rsplit(":", 1)[0]).parent for tool in handled}
    sources = []
    for file in (file for folder in folders for file in folder.glob("*.py")):
        with suppress(OSError):
            sources.append(file.read_text(encoding="utf-8", errors="replace"))
    parts = [suite.document.get(key) for key in ("tools", "routes", "leaks")]
    return repr([*parts, suite.defaults.get("script"), suite.defaults.get("context")]), "\n".join(sources)


def _templates_of(case: Case) -> str:
    return repr([case.document.get(key) for key in ("script", "turns", "context", "leaks")])
