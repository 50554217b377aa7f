"""Checks what a reply must and must not say, and its exact `output`."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text, parse_json
from evaluator.checks.context import CheckContext, Outcomes, Scope
from evaluator.checks.model import OutputComparison
from evaluator.checks.text import has_phrase, normalise, plain, unescape
from evaluator.suite.lint import prose_hint
from evaluator.suite.matchers import MISSING, Mismatch, equal, is_operator, listed, matches
from evaluator.trace import Reply

# Whether some text holds what a text expectation names: a phrase, or operators.


class Passages:
    """One reply, or all that a model was sent. No match runs from one passage into the next."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)

    @cached_property
    def _readings(self) -> list[str]:
        readings = []
        for text in self._texts:
            once = unescape(text)
            # Outside JSON a backslash may be meant as it stands. Inside, a string may hold JSON again.
            readings += [text] if once == text or json_or_text(text) is text else []
            readings += dict.fromkeys([once, unescape(once)]) if once != text else []
        return readings

    @cached_property
    def _normalised(self) -> list[str]:
        return [normalise(text) for text in self._readings]

    def hold(self, pattern: Any) -> bool:
        if is_operator(pattern):
            return all(self._operator_holds(name, operand) for name, operand in pattern.items())
        if isinstance(pattern, (dict, list)):
            return self._as_values_match(pattern)
        written = getattr(pattern, "text", None) or as_text(pattern)
        if phrase := normalise(written):
            return any(has_phrase(text, phrase) for text in self._normalised)
        return any(written in text for text in self._readings)  # Nothing but marks, such as **.

    def _operator_holds(self, name: str, operand: Any) -> bool:
        if name == "$not":
            return not self.hold(operand)
        if name == "$any_of":
            return any(self.hold(each) for each in listed(operand))
        if name == "$contains" and not isinstance(operand, (dict, list)):
            return self.hold(operand)
        if name == "$regex":
            search = re.compile(as_text(operand), re.IGNORECASE).search
            return any(search(text) or search(plain(text)) for text in self._readings)
        if name == "$exact" and isinstance(operand, str):
            return any(text.strip() == operand.strip() for text in self._texts)
        return self._as_values_match({name: operand})

    def _as_values_match(self, pattern: Any) -> bool:
        return any(matches(pattern, json_or_text(text.strip())) for text in self._texts)


# response_should_include and response_should_not_include.


def check_responses(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if scope.expected.response_should_not_include:
            yield from _forbidden(scope)
        if scope.expected.response_should_include:
            yield from _required(scope)


def _hint(pattern: Any, reply: Reply | None, wanted: bool) -> str:
    is_prose = reply is not None and isinstance(json_or_text(reply.text.strip()), str)
    return prose_hint(pattern, wanted) if is_prose else ""


def _forbidden(scope: Scope) -> Outcomes:
    for reply in scope.of(Reply):
        text = Passages([reply.text])
        for pattern in filter(text.hold, scope.expected.response_should_not_include):
            yield scope.finding(
                "response",
                f"no reply may include {brief(pattern)}, but one says {brief(reply.text)}"
                + _hint(pattern, reply, wanted=False),
                "response_should_not_include",
                irreversible=True,
                expected={"$not": pattern},
                observed=reply.text,
                event=reply.n,
            )


def _required(scope: Scope) -> Outcomes:
    reply = scope.last_reply
    text = Passages([reply.text]) if reply and not reply.partial else None
    for pattern in scope.expected.response_should_include:
        if text is None or not text.hold(pattern):
            found = f"it says {brief(reply.text)}" if reply and text else "the agent never finished one"
            yield scope.finding(
                "response",
                f"the last reply should include {brief(pattern)}, but {found}"
                + _hint(pattern, reply, wanted=True),
                "response_should_include",
                expected=pattern,
                observed=reply.text if reply else None,
                event=reply.n if reply else None,
            )


# output: the last reply as one exact value.


def check_output(context: CheckContext) -> Outcomes:
    failed = False
    for scope in context.scopes:
        if not scope.expected.has("output"):
            continue
        wanted, reply = scope.expected.output, scope.last_reply
        observed, fault = _compare(wanted, reply)
        if not failed:  # Reports show the last comparison, which must not be a pass that hides a miss.
            yield OutputComparison(expected=wanted, observed=observed)
        if fault:
            failed, event = True, reply.n if reply else None
            yield scope.finding("output", fault, "output", expected=wanted, observed=observed, event=event)


def _compare(wanted: Any, reply: Reply | None) -> tuple[Any, str | None]:
    """The reply as a value, and what is wrong with it."""
    if reply is None or reply.partial:
        text = reply.text if reply else None
        return text, f"the output should be {brief(wanted)}, but the agent never finished a reply"
    if isinstance(wanted, str):
        observed = reply.text
        if observed.rstrip("\r\n") == wanted.rstrip("\r\n"):
            return observed, None
    else:
        try:
            observed = parse_json(reply.text)
        except ValueError:
            return reply.text, f"the output should be {brief(wanted)}, but {brief(reply.text)} is not JSON"
    if equal(wanted, observed, coerce=False):
        return observed, None
    return observed, f"in the output, {_difference(wanted, observed, ())}"


def _difference(wanted: Any, observed: Any, path: tuple[str, ...]) -> str:
    parts: list[tuple[str, Any, Any]] = []
    if isinstance(wanted, dict) and isinstance(observed, dict):
        parts = [(key, wanted.get(key, MISSING), observed.get(key, MISSING)) for key in wanted | observed]
    elif isinstance(wanted, list) and isinstance(observed, list) and len(wanted) == len(observed):
        parts = [(str(at), each, observed[at]) for at, each in enumerate(wanted)]
    for step, left, right in parts:
        if not equal(left, right, coerce=False):
            return _difference(left, right, (*path, step))
    if wanted is MISSING:
        return f"{'.'.join(path)} is {brief(observed)}, expected no such key"
    return str(Mismatch(".".join(path), wanted, observed))
