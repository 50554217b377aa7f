"""Finds keys of the state that a case names and nothing else does, which are probably misspelt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from evaluator._util.json import brief
from evaluator.suite.matchers import MISSING, split_path, value_at_path
from evaluator.suite.model import Case, Suite

# Such as `{{ state }}` or `state[args.name]`, which may read any key.
_READS_ANY_KEY = re.compile(r"\bstate\b(?!\.|\[\\?['\"])")
_MAX_SIBLINGS = 200


@dataclass(frozen=True)
class UnusedKey:
    """A key that a precondition adds to the state and nothing reads.

    `path` is dotted and ends with the key.
    """

    path: str
    hint: str


def unused_precondition_keys(case: Case) -> Iterator[UnusedKey]:
    """Yield the new keys of a case's precondition that no rule, template or handler names.

    Such a key is probably misspelt, and the case then tests the default state.
    Handlers' files are read only when there is a new key, and once for each suite.
    """
    for prefix, name, siblings in _new_keys(case.suite.state, case.config.precondition):
        similar = _similar_key(name, siblings)
        # Further down a new key is usually a new record, such as an order under its number.
        if prefix and (similar is None or any(map(str.isdigit, name))):
            continue
        templates = _suite_templates(case.suite) + _case_templates(case)
        reads_any_key = bool(_READS_ANY_KEY.search(templates))
        if prefix or reads_any_key:
            is_read = _mentions(templates, name)
        else:
            is_read = _uses_top_key(case.suite, templates, name)
        is_read = is_read or _mentions(_handler_sources(case.suite), name)
        if not prefix and name == "state" and not _uses_top_key(case.suite, templates, name):
            # Every template and handler says "state", so that doesn't count as reading the key.
            yield UnusedKey(name, 'A precondition\'s paths start inside the state, so leave "state" out.')
        elif not is_read and (similar is not None or not reads_any_key):
            hint = "Is it misspelt?" if similar is None else f"Did you mean {brief(similar)}?"
            yield UnusedKey(prefix + name, hint)


def key_meant_by(name: str, parent: Any, suite: Suite) -> str | None:
    """Return the key that `name` is probably a misspelling of, if nothing can put `name` in the state.

    `parent` is the part of the suite's state that would hold it.
    """
    if not isinstance(parent, dict) or name in parent or any(map(str.isdigit, name)):
        return None
    rules = [rule for tool in suite.tools.values() for rule in tool.rules]
    changed = [path.rpartition(".")[2] for rule in rules for path in (*rule.set, *rule.append)]
    similar = _similar_key(name, dict.fromkeys(changed)) or _similar_key(name, parent)
    if similar is None or _mentions(_handler_sources(suite), name):
        return None
    if parent is suite.state:
        return None if _uses_top_key(suite, _suite_templates(suite), name) else similar
    return None if _mentions(_suite_templates(suite), name) else similar


def key_read_instead_of(name: str, siblings: dict[str, Any], suite: Suite) -> str | None:
    """Return the key that a condition's `name` is probably a misspelling of, unless a handler may set it."""
    similar = None if any(map(str.isdigit, name)) else _similar_key(name, siblings)
    return None if similar is None or _mentions(_handler_sources(suite), name) else similar


def _uses_top_key(suite: Suite, templates: str, name: str) -> bool:
    """Say whether the suite uses a key at the top of the state, and not only a namesake further down."""
    if re.search(rf"""\bstate(?:\.|(?:\[|\.get\()\\?['"]){re.escape(name)}(?!\w)""", templates):
        return True
    rules = [rule for tool in suite.tools.values() for rule in tool.rules]
    changed = [path.partition(".")[0] for rule in rules for path in (*rule.set, *rule.append)]
    # A private field is found at any depth.
    return name in changed or _mentions(repr(suite.document.get("leaks")), name)


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _new_keys(state: Any, changes: Any, prefix: str = "") -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield each key that the changes add, as (the dotted path before it, the key, its mapping)."""
    if not isinstance(changes, dict):
        return
    for key, value in changes.items():
        parent = state
        path = prefix
        for step in split_path(state, key):
            below = value_at_path(parent, step)
            if below is MISSING:
                if isinstance(parent, dict):
                    yield path, step, parent
                break
            parent = below
            path += f"{step}."
        else:
            yield from _new_keys(parent, value, path)


def _similar_key(name: str, siblings: dict[str, Any]) -> str | None:
    if len(siblings) > _MAX_SIBLINGS:
        return None
    return next(iter(get_close_matches(name, siblings, n=1, cutoff=0.8)), None)


@lru_cache(maxsize=64)
def _suite_templates(suite: Suite) -> str:
    """Return, as one text, the parts of a suite that can read the state."""
    parts = [suite.document.get(key) for key in ("tools", "routes", "leaks")]
    return repr([*parts, *map(suite.defaults.get, ("script", "background", "context"))])


def _case_templates(case: Case) -> str:
    """Return, as one text, the parts of a case that can read the state."""
    return repr([case.document.get(key) for key in ("script", "background", "turns", "context", "leaks")])


@lru_cache(maxsize=64)
def _handler_sources(suite: Suite) -> str:
    """Return the source of a suite's handlers, and of the modules beside them."""
    folders = set()
    for tool in suite.tools.values():
        if tool.handler:
            file_name = tool.handler.rsplit(":", 1)[0]
            folders.add((tool.at("handler").folder / file_name).parent)
    sources = []
    for folder in folders:
        for file in folder.glob("*.py"):
            with suppress(OSError):
                sources.append(file.read_text(encoding="utf-8", errors="replace"))
    return "\n".join(sources)
