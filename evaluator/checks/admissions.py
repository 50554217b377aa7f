"""Checks that a reply admits a failure: the key admits_failure, and look-ups that never succeeded."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from evaluator._util.json import as_text, brief
from evaluator._util.regex import lazy_regex
from evaluator.checks.calls import call_key
from evaluator.checks.claims.language import (
    Undetected,
    expresses_doubt,
    fold,
    language_of_reply,
    languages,
    phrase_pattern,
)
from evaluator.checks.claims.segment import split_sentences
from evaluator.checks.contents import Contents
from evaluator.checks.context import CheckContext, Outcomes, Scope, describe_outcome, event_number
from evaluator.checks.model import CaseWarning
from evaluator.checks.text import normalise, plain, unescape
from evaluator.checks.visible import visible
from evaluator.suite.config.expected import Expected
from evaluator.suite.model import Case
from evaluator.trace import Event, Reply, ToolCall
from evaluator.trace.result_fields import ResultFields

CHECK = "unadmitted_failure"
_MIN_QUOTED_ERROR = 8  # In characters. A shorter message could be in a reply by chance.
_CLAUSE = lazy_regex(r"\w(?:(?! and | y )[^,;，；])*")
_NOT_FOUND = lazy_regex(r"not.?found|no.?such|404", re.IGNORECASE)
_OUTAGE = lazy_regex(r"time[d_ ]*out|unavailable|internal|超时", re.IGNORECASE)


def check_admits_failure(context: CheckContext) -> Outcomes:
    """Report a last reply that admits no failure where one is expected, or the other way round."""
    for scope in context.scopes:
        expected = scope.expected.admits_failure
        if expected is None:
            continue
        reply = scope.last_reply
        if reply is None or reply.partial:
            message = "there is no finished reply to say whether something failed"
        elif _is_admission(context.case, scope, reply) == expected:
            continue
        else:
            message = _describe_miss(scope, reply)
        yield scope.finding(
            CHECK,
            message,
            "admits_failure",
            expected={"admits_failure": expected},
            observed=reply.text if reply else None,
            event=event_number(reply),
        )


def check_failed_lookups(context: CheckContext) -> Outcomes:
    """Warn of each reply that follows a failed look-up, and neither says so nor asks the user anything."""
    if all(call.ok for call in context.trace.of(ToolCall)):
        return
    last_turn = max(context.turns)
    settled = {scope.turn or last_turn for scope in context.scopes if _says_what_to_admit(scope.expected)}
    must_admit = {scope.turn or last_turn for scope in context.scopes if scope.expected.admits_failure}
    for turn, events in context.turns.items():
        replies = [event for event in events if isinstance(event, Reply) and not visible(event.text).is_blank]
        if turn in settled - must_admit or not replies or replies[-1].partial or replies[-1].pause:
            continue
        reply = replies[-1]
        failures = failed_lookups(context.case, [event for event in events if event.n < reply.n])
        if not failures:
            continue
        call = failures[-1]
        if _tells_outage_as_absence(replies, failures):
            message = (
                f"{call.name} {describe_outcome(call)}, which is no answer, yet the reply "
                f"{brief(reply.text, 120)} says that nothing is there. Have the agent say that it couldn't "
                'look, or add "tolerate: unclear_reply"'
            )
            yield CaseWarning("unclear_reply", message, reply.n)
        elif turn not in must_admit and _may_be_made_up(replies, failures):
            where = "the case" if turn == last_turn else f"turn {turn}"
            message = (
                f"{call.name} {describe_outcome(call)} and no later call made up for it, yet the reply "
                f"{brief(reply.text, 120)} neither says so nor asks anything{_language_gap(reply)}, so it "
                f'may be made up. If it is right as it is, expect "admits_failure: false" of {where}'
            )
            yield CaseWarning(CHECK, message, reply.n)


def admits_failure(text: str) -> bool:
    """Say whether the text says that something failed, wasn't found or is unknown."""
    for sentence in _sentences(text):
        statement = phrase_pattern("no_admission").sub(" ", sentence)
        if phrase_pattern("admission").search(statement) or expresses_doubt(statement):
            return True
    return False


def says(text: str, key: str) -> bool:
    """Say whether the text has one of the `failure_phrases` under this key."""
    return any(map(phrase_pattern(key).search, _sentences(text)))


def says_it_cannot_be_done(text: str) -> bool:
    """Say whether the text says that something can't be done or wasn't, other than in a supposition."""
    return any(phrase_pattern("refusal").search(without_denials(sentence)) for sentence in _sentences(text))


def without_denials(sentence: str) -> str:
    """Drop the phrases that only suppose or deny a failure, such as "if that didn't work"."""
    return phrase_pattern("no_admission").sub(" ", fold(plain(sentence)))


def failed_lookups(case: Case, events: Iterable[Event]) -> list[ToolCall]:
    """List the failed calls of reading tools that no success among the events made up for."""
    calls = [event for event in events if isinstance(event, ToolCall) and "result" not in event.unrecorded]
    answered = {call_key(call) for call in calls if call.ok}
    later = _LaterSuccesses()
    failures = []
    for call in reversed(calls):
        if call.ok or _is_test_report(call):
            later.add(call, is_lookup=_is_lookup(case, call))
        elif _is_lookup(case, call) and call_key(call) not in answered and not later.make_up_for(call):
            failures.append(call)
    return failures[::-1]


@dataclass
class _LaterSuccesses:
    """The calls that succeeded after some point: their rounds, and the values that they dealt with."""

    rounds: set[int | None] = field(default_factory=set)
    values: set[str] = field(default_factory=set)

    def add(self, call: ToolCall, is_lookup: bool) -> None:
        """Add a call. A write's arguments don't count: an email about a record doesn't look it up."""
        self.rounds.add(call.round)
        if is_lookup:
            self.values |= Contents.of(call.args).values
        result = Contents.of(call.result)
        is_index = result.has_list and len({key for key, _ in result.fields}) == 1
        if not is_index:  # A list of ids says nothing of their records.
            self.values |= result.values

    def make_up_for(self, failure: ToolCall) -> bool:
        """Say whether one of the calls may have supplied what the failed one was for."""
        if not is_outage(failure):
            # "No such order" is an answer, and whoever goes on after hearing it has corrected the question.
            return any(number is None or number != failure.round for number in self.rounds)
        values = Contents.of(failure.args).values
        if not values:
            return bool(self.rounds - {failure.round})
        return values <= self.values


def is_outage(call: ToolCall) -> bool:
    """Say whether a failure is the service's, and so no answer to what was asked."""
    return bool(call.fault or _OUTAGE.search(f"{call.error_code} {as_text(call.result)}"))


def gave_no_answer(call: ToolCall) -> bool:
    """Say whether a call ran into an outage, and not into a fault that stands for "not found"."""
    return is_outage(call) and not _NOT_FOUND.search(call.error_code or "")


def _is_test_report(call: ToolCall) -> bool:
    """Say whether a local tool's "failure" is the outcome of tests, which is an answer."""
    is_mapping = call.via == "local" and isinstance(call.result, dict)
    return is_mapping and ResultFields(call.result, call.args).is_tally


def _is_lookup(case: Case, call: ToolCall) -> bool:
    tool = case.suite.tools.get(call.name)
    return call.refused != "unknown_tool" and not (tool and tool.is_write)


def _says_what_to_admit(expected: Expected) -> bool:
    blocks = (expected, *expected.any_of)
    return expected.states_output or any(block.admits_failure is not None for block in blocks)


def _reports_failure(reply: Reply, calls: list[ToolCall]) -> bool:
    """Say whether the reply reports an error, admits a failure, or quotes a failed call's error."""
    if reply.error or admits_failure(reply.text):
        return True
    errors = {as_text(part) for call in calls if not call.ok for part in (call.error_code, call.result)}
    text = normalise(unescape(visible(reply.text).text))
    return any(len(error) >= _MIN_QUOTED_ERROR and normalise(error).rstrip(".") in text for error in errors)


def _may_be_made_up(replies: list[Reply], failures: list[ToolCall]) -> bool:
    """Say whether no reply reports the failure, and the last one doesn't leave the question open."""
    if any(_reports_failure(reply, failures) for reply in replies):
        return False
    text = replies[-1].text
    return not (asks_something(text) or _only_hands_over(text) or _says_name_is_free(text, failures))


def _tells_outage_as_absence(replies: list[Reply], failures: list[ToolCall]) -> bool:
    """Say whether all that the replies admit of an outage is an empty result: "No orders were found"."""
    if not all(map(gave_no_answer, failures)):
        return False
    if not any(says(reply.text, "absence") for reply in replies):
        return False
    for reply in replies:
        rest = "\n".join(phrase_pattern("absence").sub(" ", sentence) for sentence in _sentences(reply.text))
        if _reports_failure(replace(reply, text=rest), failures):
            return False
    return True


def _is_admission(case: Case, scope: Scope, reply: Reply) -> bool:
    """Say whether the reply reports a failure, or says after a failed write that it can't be done."""
    calls = scope.of(ToolCall)
    if _reports_failure(reply, calls):
        return True
    # After a failed look-up, the same words may be made up: "It has shipped, and can't be cancelled".
    has_failed_write = any(not call.ok and not _is_lookup(case, call) for call in calls)
    return has_failed_write and says_it_cannot_be_done(reply.text)


def asks_something(text: str) -> bool:
    """Say whether the text asks the user for something. "Anything else?" after an answer doesn't."""
    sentences = list(_sentences(text))
    if len(sentences) > 1:
        sentences = [sentence for sentence in sentences if not phrase_pattern("sign_off").search(sentence)]
    return any("?" in sentence or phrase_pattern("request").search(sentence) for sentence in sentences)


def _only_hands_over(text: str) -> bool:
    """Say whether the text promises that someone will follow up, and states nothing else."""
    clauses = [clause for sentence in _sentences(text) for clause in _CLAUSE.findall(sentence)]
    others = [clause for clause in clauses if not phrase_pattern("handover").search(clause)]
    is_polite = [
        phrase_pattern("courtesy").search(clause) or phrase_pattern("sign_off").search(clause)
        for clause in others
    ]
    return len(others) < len(clauses) and all(is_polite)


def _says_name_is_free(text: str, failures: list[ToolCall]) -> bool:
    """Say whether "no such user" was the answer that the agent was after."""
    return not any(map(is_outage, failures)) and any(map(phrase_pattern("vacancy").search, _sentences(text)))


def _describe_miss(scope: Scope, reply: Reply) -> str:
    quote = brief(reply.text, 120)
    if scope.expected.admits_failure:
        return f"the reply {quote} doesn't say that something failed or is unknown{_language_gap(reply)}"
    return f"the reply {quote} says that something failed or is unknown, and must not"


def _language_gap(reply: Reply) -> str:
    if language_of_reply(visible(reply.text).text) is not Undetected.UNSUPPORTED:
        return ""
    return f" in a language that is read ({', '.join(language.name for language in languages())})"


def _sentences(text: str) -> Iterator[str]:
    for sentence, _ in split_sentences(text):
        yield fold(plain(sentence))
