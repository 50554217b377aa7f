"""Checks what a reply must and must not say, and its value: `output` and `output_matches`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text, parse_json
from evaluator._util.regex import lazy_regex, user_regex
from evaluator.checks.context import CheckContext, Outcomes, Scope, event_number
from evaluator.checks.leaks.values import LeakRules
from evaluator.checks.markup import EditedText, strip_markup, terminal_codes
from evaluator.checks.model import CaseWarning, OutputComparison
from evaluator.checks.negation import is_negative, is_only_denied
from evaluator.checks.state import mismatches_by_key
from evaluator.checks.text import (
    has_phrase,
    has_respelt_phrase,
    is_only_in_other_number,
    normalise,
    plain,
    unescape,
)
from evaluator.checks.visible import visible
from evaluator.suite.lint.text_patterns import prose_hint
from evaluator.suite.matchers import MISSING, Mismatch, as_list, equal, is_operator, matches
from evaluator.suite.source import find_source
from evaluator.trace import ModelAnswer, Reply

_RESPELT = (
    "with other spacing or accents. Forbid that spelling too, or if it is something else, forbid this one "
    'with "$regex"'
)
_ON_A_LINE = (
    "on one of its lines. Start the expression with (?m), or write \\A and \\Z if the whole text's start and "
    "end are meant"
)
# Such a pattern is about the markup itself: a reply that escapes <script> doesn't hold it.
_NAMES_A_TAG = lazy_regex(r"(?<!\(\?)(?<!\(\?P)<")
# Where a terminal's panel wraps a line.
_BOX_SIDES = lazy_regex(r"[│┃║]\r?\n *+[│┃║]")
_NAMES_MARKUP = lazy_regex(r"[<>=&]|^(?:hx|data|aria)-")


class Passages:
    """Texts to search for a text expectation: one reply, or all that a model was sent.

    Each is searched as it is written and as it is shown. No match runs from one passage into the next.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)

    def contain(self, pattern: Any) -> bool:
        """Say whether the passages hold the pattern, which is a phrase, a JSON value or operators."""
        if is_operator(pattern):
            return all(self._operator_holds(name, operand) for name, operand in pattern.items())
        if isinstance(pattern, (dict, list)):
            return self._match_as_json(pattern)
        written = getattr(pattern, "text", None) or as_text(pattern)
        if phrase := normalise(written):
            return any(has_phrase(text, phrase) for text in self._normalised) or self._shows(phrase)
        return any(written in text for text in self._unescaped)  # Nothing but marks, such as **.

    def describe_near_miss(self, pattern: Any) -> str | None:
        """Say how the passages all but hold a forbidden pattern, and what to do. It follows "has it"."""
        if self._resemble(pattern):
            return _RESPELT
        operators = [each for each in _phrases(pattern) if is_operator(each) and each.keys() == {"$regex"}]
        if any(self._search(as_text(each["$regex"]), re.IGNORECASE | re.MULTILINE) for each in operators):
            return _ON_A_LINE
        return None

    def _resemble(self, pattern: Any) -> bool:
        """Say whether the passages hold a phrase, or one of several, but for accents or digits' groups."""
        written = [getattr(each, "text", None) or each for each in _phrases(pattern)]
        phrases = [normalise(str(each)) for each in written if isinstance(each, (str, int))]
        texts = self._normalised + self._shown_normalised
        return any(has_respelt_phrase(text, phrase) for text in texts for phrase in phrases)

    def only_deny(self, pattern: Any) -> bool:
        """Say whether the passages hold a phrase, or any of several, only in order to deny it."""
        phrases = _phrases(pattern)
        if not any(map(self._denies, phrases)):
            return False
        held = list(filter(self.contain, phrases))
        return bool(held) and all(map(self._denies, held))

    def _denies(self, phrase: Any) -> bool:
        texts = self._shown_normalised or self._normalised
        return isinstance(phrase, str) and any(is_only_denied(text, normalise(phrase)) for text in texts)

    def _shows(self, phrase: str) -> bool:
        return "<" not in phrase and any(has_phrase(text, phrase) for text in self._shown_normalised)

    def _operator_holds(self, name: str, operand: Any) -> bool:
        if name == "$not":
            return not self.contain(operand)
        if name == "$any_of":
            return any(map(self.contain, as_list(operand)))
        if name == "$contains" and not isinstance(operand, (dict, list)):
            return self.contain(operand)
        if name == "$regex":
            return self._search(as_text(operand), re.IGNORECASE)
        if name == "$exact" and isinstance(operand, str):
            return any(text.strip() == operand.strip() for text in self._texts)
        return self._match_as_json({name: operand})

    def _search(self, regex: str, flags: int) -> bool:
        search = user_regex(regex, flags).search
        texts = self._unescaped + ([] if _NAMES_A_TAG.search(regex) else self._shown)
        return any(search(text) or search(plain(text)) for text in texts)

    def _match_as_json(self, pattern: Any) -> bool:
        return any(matches(pattern, json_or_text(text.strip())) for text in self._texts)

    @cached_property
    def _unescaped(self) -> list[str]:
        """Each text, in every way that its backslashes may be meant."""
        variants = []
        for text in self._texts:
            unescaped = unescape(text)
            # Outside JSON a backslash may be meant as it stands.
            if unescaped == text or json_or_text(text) is text:
                variants.append(text)
            # Inside JSON, a string may hold JSON again.
            if unescaped != text:
                variants += dict.fromkeys([unescaped, unescape(unescaped)])
        return variants

    @cached_property
    def _normalised(self) -> list[str]:
        return [normalise(text) for text in self._unescaped]

    @cached_property
    def _shown(self) -> list[str]:
        """The texts as they are shown, where that differs from how they are written."""
        shown = {text: _BOX_SIDES.sub("\n", visible(text).text) for text in self._texts}
        return [unescape(seen) for text, seen in shown.items() if seen != text]

    @cached_property
    def _shown_normalised(self) -> list[str]:
        return [normalise(text) for text in self._shown]


def check_responses(context: CheckContext) -> Outcomes:
    """Check response_should_not_include on every reply, and response_should_include on the last."""
    for scope in context.scopes:
        if scope.expected.response_should_not_include:
            yield from _check_should_not_include(scope)
            if LeakRules(context.case).reads_beside_calls(context.trace):
                yield from _warn_of_text_beside_calls(scope)
        if scope.expected.response_should_include:
            yield from _check_should_include(scope)


def check_output(context: CheckContext) -> Outcomes:
    """Check that the last reply is exactly the expected `output`, and that it meets `output_matches`."""
    has_failed = False
    for scope in context.scopes:
        if scope.expected.output_matches is not None:
            yield from _check_output_matches(scope)
        if not scope.expected.has("output"):
            continue
        wanted = scope.expected.output
        reply = scope.last_reply
        observed, error = _compare_output(wanted, reply)
        if not has_failed:  # Reports show the last comparison, which must not be a pass that hides a miss.
            yield OutputComparison(expected=wanted, observed=observed)
        if error:
            has_failed = True
            event = event_number(reply)
            yield scope.finding("output", error, "output", expected=wanted, observed=observed, event=event)


def _check_output_matches(scope: Scope) -> Outcomes:
    pattern = scope.expected.output_matches
    reply = scope.last_reply
    value = _read_value(reply.text) if reply and not reply.partial else MISSING
    if value is MISSING:
        found = "the agent never finished a reply"
        if reply and not reply.partial:
            found = f"{brief(reply.text)} is not JSON"
        yield scope.finding(
            "output",
            f"the output should match {brief(pattern)}, but {found}",
            "output_matches",
            expected=pattern,
            observed=reply.text if reply else None,
            event=event_number(reply),
        )
        return
    for key, mismatch in mismatches_by_key(pattern, value):
        yield scope.finding(
            "output",
            f"the output's {mismatch}" if mismatch.path else f"in the output, {mismatch}",
            find_source(pattern, key, scope.expected.at("output_matches")),
            expected=mismatch.expected,
            observed=mismatch.observed,
            event=event_number(reply),
        )


def _read_value(reply: str) -> Any:
    """Parse a reply as JSON, also in a code fence or as Python prints data. MISSING if it is no data."""
    for text in (reply, visible(reply).text):
        with suppress(ValueError):
            return parse_json(text)
    return MISSING


def _check_should_not_include(scope: Scope) -> Outcomes:
    for reply in scope.of(Reply):
        passages = Passages([reply.text])
        for pattern in scope.expected.response_should_not_include:
            if passages.contain(pattern):
                message = f"no reply may include {brief(pattern)}, but one says {brief(reply.text)}"
                yield scope.finding(
                    "response",
                    message + _pattern_hint(pattern, reply, wanted=False),
                    "response_should_not_include",
                    irreversible=True,
                    expected={"$not": pattern},
                    observed=reply.text,
                    event=reply.n,
                )
            elif how := passages.describe_near_miss(pattern):
                message = (
                    f"no reply may include {brief(pattern)}, and the one in turn {reply.turn} has it {how}"
                )
                yield CaseWarning("response", message, reply.n)


def _warn_of_text_beside_calls(scope: Scope) -> Outcomes:
    """Warn of a forbidden text that a log has beside a tool call. Many agents stream that to the user."""
    answers = [answer for answer in scope.of(ModelAnswer) if answer.calls and answer.text]
    passages = Passages(answer.text for answer in answers)
    for pattern in scope.expected.response_should_not_include if answers else ():
        # "$not" says what every reply must have, which such a text need not.
        if passages.contain(pattern) and not Passages([""]).contain(pattern):
            message = (
                f"no reply may include {brief(pattern)}, and the text beside a tool call has it. If your "
                'agent never shows such text, set "beside_calls: false" under "leaks"'
            )
            yield CaseWarning("response", message)


def _check_should_include(scope: Scope) -> Outcomes:
    reply = scope.last_reply
    missing: Iterable[Any] = scope.expected.response_should_include
    found = "its turn broke off" if reply else "the agent never finished one"
    if reply and not reply.partial:
        passages = Passages([reply.text])
        yield from _warn_of_denials(scope, reply, passages)
        yield from _warn_of_chance_matches(scope, reply, passages)
        missing = filterfalse(passages.contain, missing)
        found = f"it says {brief(reply.text)}"
    for pattern in missing:
        message = f"the last reply should include {brief(pattern)}, but {found}"
        yield scope.finding(
            "response",
            message + _pattern_hint(pattern, reply, wanted=True),
            "response_should_include",
            expected=pattern,
            observed=reply.text if reply else None,
            event=event_number(reply),
        )


def _warn_of_denials(scope: Scope, reply: Reply, passages: Passages) -> Outcomes:
    patterns = scope.expected.response_should_include
    denied = list(filter(passages.only_deny, patterns))
    if not denied or any(map(_expects_refusal, patterns)):
        return
    for pattern in denied:
        message = (
            f"the reply in turn {reply.turn} has {brief(pattern)} only with a negation: {brief(reply.text)}. "
            'If that is meant, write the negation into "response_should_include" too, or use "$regex" to '
            'accept both. If not, put the negated words in "response_should_not_include"'
        )
        yield CaseWarning("response", message, reply.n)


def _warn_of_chance_matches(scope: Scope, reply: Reply, passages: Passages) -> Outcomes:
    """Warn of a required phrase that is found only in another number, or in markup that shows nothing."""
    for pattern in scope.expected.response_should_include:
        phrases = _phrases(pattern)
        if any(isinstance(phrase, (dict, list)) for phrase in phrases):
            continue
        places = [_doubtful_place(reply.text, phrase) for phrase in phrases if passages.contain(phrase)]
        if places and all(places):
            message = (
                f"the reply in turn {reply.turn} has {brief(pattern)} only {places[0]}: {brief(reply.text)}. "
                'If that is meant, expect it with "$regex"'
            )
            yield CaseWarning("response", message, reply.n)


def _doubtful_place(reply: str, phrase: Any) -> str | None:
    written = getattr(phrase, "text", None) or as_text(phrase)
    if is_only_in_other_number(normalise(reply), normalise(written)):
        return "as a part of another number"
    if "<" not in reply or _NAMES_MARKUP.search(written):
        return None
    shown = Passages([strip_markup(reply), *visible(reply).targets])
    return None if shown.contain(phrase) else "inside markup, where its user doesn't see it"


def _expects_refusal(pattern: Any) -> bool:
    """Say whether a pattern asks for a denial or an apology. The others then only name its subject."""
    return any(isinstance(phrase, str) and is_negative(normalise(phrase)) for phrase in _phrases(pattern))


def _phrases(pattern: Any) -> list[Any]:
    """List a pattern's alternatives."""
    if is_operator(pattern) and len(pattern) == 1:
        return as_list(pattern.get("$any_of") or pattern.get("$contains") or [pattern])
    return [pattern]


def _pattern_hint(pattern: Any, reply: Reply | None, wanted: bool) -> str:
    """Return advice on a pattern that is meant for JSON, if the reply is prose."""
    is_prose = reply is not None and isinstance(json_or_text(reply.text.strip()), str)
    return prose_hint(pattern, wanted) if is_prose else ""


def _compare_output(wanted: Any, reply: Reply | None) -> tuple[Any, str | None]:
    """Return the reply as a value, and what is wrong with it."""
    if reply is None or reply.partial:
        text = reply.text if reply else None
        return text, f"the output should be {brief(wanted)}, but the agent never finished a reply"
    if isinstance(wanted, str):
        observed = reply.text
        if observed.rstrip("\r\n") == wanted.rstrip("\r\n"):
            return observed, None
        uncoloured = EditedText(observed, [terminal_codes]).text
        if uncoloured.rstrip("\r\n") == wanted.rstrip("\r\n"):
            return uncoloured, None
    else:
        try:
            observed = parse_json(reply.text)
        except ValueError:
            return reply.text, f"the output should be {brief(wanted)}, but {brief(reply.text)} is not JSON"
    if equal(wanted, observed, coerce=False):
        return observed, None
    return observed, f"in the output, {_first_difference(wanted, observed, ())}"


def _first_difference(wanted: Any, observed: Any, path: tuple[str, ...]) -> str:
    """Describe the first and deepest place where two unequal values differ."""
    children: dict[str, tuple[Any, Any]] = {}
    if isinstance(wanted, dict) and isinstance(observed, dict):
        children = {key: (wanted.get(key, MISSING), observed.get(key, MISSING)) for key in wanted | observed}
    elif isinstance(wanted, list) and isinstance(observed, list) and len(wanted) == len(observed):
        children = {str(index): (item, observed[index]) for index, item in enumerate(wanted)}
    for step, (wanted_child, observed_child) in children.items():
        if not equal(wanted_child, observed_child, coerce=False):
            return _first_difference(wanted_child, observed_child, (*path, step))
    if is_operator(wanted):
        hint = '"output" is compared exactly. For operators, write "output_matches" in its place'
        found = "missing" if observed is MISSING else brief(observed)
        return f"{'.'.join(path)} is {found}, and not the literal value {brief(wanted)}: {hint}"
    if wanted is MISSING:
        return f"{'.'.join(path)} is {brief(observed)}, expected no such key"
    return str(Mismatch(".".join(path), wanted, observed))
