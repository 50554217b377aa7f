"""Varies one argument of a scene, or one value of its state, to make a condition come out otherwise."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from evaluator._util.json import as_text
from evaluator.generate.coverage.scenes import Scene, SceneTurn

_MAX_PLACES = 40
_MAX_ITEMS = 20
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)"|(?<![\w.])(-?\d+(?:\.\d+)?)""")
_Place = tuple[tuple[str, ...], Any]


def variations(scene: Scene, condition: str) -> Iterator[Scene]:
    """Yield the scene, and then each scene that differs from it in one value that the condition may read."""
    yield scene
    names = set(re.findall(r"\w+", condition))
    literals = [_literal(match) for match in _LITERAL.finditer(condition)]
    steps = names | {as_text(value) for value in (*scene.call_args.values(), *literals)}
    places = list(islice(_places(scene.case.initial_state(), steps, ()), _MAX_PLACES))
    known = [*literals, *(item for _, value in places for item in _items(value))]
    # The state first: the user and the model then say just what they said in a case that passed.
    for path, value in places:
        for other in _other_values(value, [*literals, *scene.call_args.values()]):
            turns = scene.turns
            if as_text(value) not in map(as_text, scene.args.values()):
                # The model quotes the new value, which `must_show` may ask for.
                turns = tuple(replace(_reworded(part, value, other), turn=part.turn) for part in turns)
            yield replace(scene, changes=scene.changes | {".".join(path): other}, turns=turns)
    schemas = scene.case.suite.tools[scene.tool].declared_arguments
    for key, value in scene.args.items():
        if key in names or key in literals:
            schema = schemas.get(key)
            choices = schema.get("enum", ()) if isinstance(schema, dict) else ()
            for other in _other_values(value, [*choices, *known]):
                turns = tuple(_reworded(turn, value, other) for turn in scene.turns)
                yield replace(scene, args=scene.args | {key: other}, turns=turns)


def _literal(match: re.Match[str]) -> Any:
    if number := match[3]:
        return float(number) if "." in number else int(number)
    return match[1] or match[2] or ""


def _places(value: Any, steps: set[str], path: tuple[str, ...]) -> Iterator[_Place]:
    """Yield the values of the state to which the condition's words and the call's arguments lead."""
    if path:
        yield path, value
    if isinstance(value, dict):
        named = [key for key in value if key in steps]
        for key in named or (list(value)[:_MAX_ITEMS] if path else ()):
            if key in steps or isinstance(value[key], dict):
                yield from _places(value[key], steps, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value[:_MAX_ITEMS]):
            if isinstance(item, dict):
                yield from _places(item, steps, (*path, str(index)))


def _items(value: Any) -> list[Any]:
    return list(islice(value, _MAX_ITEMS)) if isinstance(value, (dict, list)) else [value]


def _other_values(value: Any, known: list[Any]) -> list[Any]:
    """List other values of the same type: those at hand first, and then their neighbours."""
    others: list[Any]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, list):
        return [[], *([*value, item] for item in known if not isinstance(item, (dict, list)))]
    if isinstance(value, (int, float)):
        texts = [item for item in known if isinstance(item, str) and re.fullmatch(r"[0-9]{1,18}", item)]
        numbers = [*(item for item in known if type(item) in (int, float)), *map(int, texts)]
        others = [*numbers, *(number + step for step in (1, -1) for number in (value, *numbers)), 0, -1]
    elif isinstance(value, str):
        others = [*(item for item in known if isinstance(item, str)), _next_text(value), ""]
    else:
        return [item for item in (*known, True) if value is None and not isinstance(item, (dict, list))]
    return [other for other in dict.fromkeys(others) if other != value]


def _next_text(text: str) -> str:
    """Return a text of the same form, such as U002 for U001."""
    if match := re.search(r"[0-9]{1,18}(?=[^0-9]*$)", text):
        number = str(int(match[0]) + 1).zfill(len(match[0]))
        return text[: match.start()] + number + text[match.end() :]
    return "OTHER" if text.isupper() else f"other-{text}"


def _reworded(part: SceneTurn, old: Any, new: Any) -> SceneTurn:
    """Let the user and the model speak of the new value, or the agent would refuse it as not asked for."""
    if not as_text(old):
        return part
    pattern = re.compile(rf"(?<![0-9A-Za-z.]){re.escape(as_text(old))}(?![0-9A-Za-z]|\.[0-9])")

    def reword(text: Any) -> Any:
        return pattern.sub(lambda _: as_text(new), text) if isinstance(text, str) else text

    answers = tuple(replace(answer, text=reword(answer.text)) for answer in part.answers)
    return SceneTurn(part.turn.model_copy(update={"user": reword(part.turn.user)}), answers)
