"""The check false_success: a reply says that something was done, and it wasn't."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from evaluator._util.json import brief
from evaluator.checks.admissions import says
from evaluator.checks.calls import has_unclear_result
from evaluator.checks.claims.evidence import Evidence, ReplyEvidence
from evaluator.checks.claims.language import (
    Language,
    Undetected,
    default_language,
    language_of_reply,
    languages,
)
from evaluator.checks.claims.ledger import Ledger, WritingTools
from evaluator.checks.claims.objections import Objection, ObjectionKind
from evaluator.checks.claims.open_work import find_invented_recovery, may_hide_a_claim, shows_work_is_open
from evaluator.checks.claims.rules import judge_statement
from evaluator.checks.claims.statements import Statement, asks_if_done
from evaluator.checks.claims.synonyms import can_be_said
from evaluator.checks.claims.undone import find_undone_writes
from evaluator.checks.context import CheckContext, Outcomes, finding, lacks_result
from evaluator.checks.model import CaseWarning, NotChecked
from evaluator.checks.text import plain, unescape
from evaluator.checks.visible import visible
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelAnswer, Reply, ToolCall, UserTurn

CHECK = "false_success"
UNCLEAR_REPLY = "unclear_reply"
MAX_PER_REPLY = 20
_LANGUAGE_SAMPLE = 10_000  # In characters, before escapes are decoded.
_IF_NO_CLAIM = 'If the words claim nothing, list them under "not_claims"'
_FIXES = {
    ObjectionKind.SIDE_EFFECT: 'If a tool that was called does this too, add the verb to its "claims"',
    ObjectionKind.BESIDE_FAILURE: (
        f'If the reply need not say so, add "tolerate: {UNCLEAR_REPLY}" to the case'
    ),
    ObjectionKind.MIXED_MESSAGE: (
        f'If the reply makes the failure clear, add "tolerate: {UNCLEAR_REPLY}" to the case'
    ),
}
# The cases of a suite share it.
_writing_tools = lru_cache(maxsize=16)(WritingTools)


def check_false_success(context: CheckContext) -> Outcomes:
    """Yield a finding for each claim that the calls before it contradict, and warn of each likely gap."""
    case = context.case
    tools = _writing_tools(case.suite)
    if not tools.claims:
        return
    for name, texts in tools.claims.items():
        if not texts and case.offers(name):
            yield NotChecked(CHECK, f'{name} has "claims: []", so what replies say of it is not checked')
    checker = _TraceChecker(case, tools, _find_doubts(context, tools.claims))
    last_calls = {call.turn: call.n for call in context.trace.of(ToolCall)}
    for event in context.trace.events:
        if isinstance(event, (UserTurn, ModelAnswer, ToolCall, HeldBack)):
            checker.add(event)
        elif isinstance(event, Reply) and not event.pause:
            yield from checker.check_reply(event, goes_on=last_calls.get(event.turn, 0) > event.n)
        elif isinstance(event, Reply) and event.pause and event.pause.said.strip():
            # The request for approval is no claim.
            yield from checker.check_reply(replace(event, text=event.pause.said), goes_on=True)
    yield from checker.note_other_doubts()


@dataclass(frozen=True, slots=True)
class _Doubt:
    """A write that counts as applied although it may not stand, and how to settle that."""

    tool: str
    why: str
    fix: str


def _find_doubts(context: CheckContext, claims: dict[str, tuple[str, ...]]) -> dict[int, _Doubt]:
    """Find the writes in doubt, by event."""
    doubts = {}
    for call in context.trace.events:
        if not isinstance(call, (ToolCall, HeldBack)) or call.name not in claims:
            continue
        if context.imported and lacks_result(call):
            if claims[call.name]:
                why = f"a call of {call.name} has no result to check the replies against"
                doubts[call.n] = _Doubt(call.name, why, "Record the tools' results in the log")
        elif isinstance(call, ToolCall) and has_unclear_result(context.case, call):
            why = f"{call.name} answered {brief(call.result, 100)}, which doesn't read as a success"
            fix = (
                'In suite.yaml, match it with "success_pattern" if it is one, with "error_pattern" if the '
                'call failed, or with "declined_pattern" if it never ran'
            )
            doubts[call.n] = _Doubt(call.name, why, fix)
    for call, undoing in find_undone_writes(context):
        if call.name in claims:
            why = f"{undoing.name} then set back what {call.name} had changed"
            doubts[call.n] = _Doubt(call.name, why, f"If that is meant, expect {undoing.name} in must_call")
    return doubts


class _TraceChecker:
    """Takes a trace's events in order, and checks each reply against the calls before it."""

    def __init__(self, case: Case, tools: WritingTools, doubts: dict[int, _Doubt]) -> None:
        self._case = case
        self._tools = tools
        self._doubts = doubts
        self._ledger = Ledger(tools)
        # The same calls, had each write in doubt failed.
        self._worst_ledger = Ledger(tools) if doubts else self._ledger
        self._latest_doubts: dict[str, _Doubt] = {}
        self._warned_of: set[_Doubt] = set()

    def add(self, event: UserTurn | ModelAnswer | ToolCall | HeldBack) -> None:
        """Record a user's turn, a model's answer or a call."""
        if isinstance(event, (ToolCall, HeldBack)) and (doubt := self._doubts.get(event.n)):
            self._latest_doubts[event.name] = doubt
            if isinstance(event, HeldBack):
                event = ToolCall(n=event.n, turn=event.turn, name=event.name, args=event.args)
            # It may have worked, so a reply that says so can't be called false.
            event = replace(event, ok=True, applied=True)
            self._worst_ledger.add(replace(event, ok=False, applied=False, result=None))
        elif self._doubts:
            self._worst_ledger.add(event)
        self._ledger.add(event)

    def check_reply(self, reply: Reply, goes_on: bool) -> Outcomes:
        """Yield the findings, warnings and notes for one reply."""
        language = language_of_reply(unescape(visible(reply.text).text[:_LANGUAGE_SAMPLE]))
        gaps = list(self._report_language_gaps(reply, language))
        yield from gaps
        if language is Undetected.TOO_SHORT:
            language = self._guess_language(reply)
        if isinstance(language, Undetected):
            language = default_language()
        evidence = ReplyEvidence(reply, language, self._ledger, goes_on)
        objections: list[tuple[Objection, str]] = []  # Each with the words that it is about.
        for statement, objection in _find_objections(evidence):
            if phrase := self._excusing_phrase(statement, objection, evidence):
                why = f'"not_claims" has {brief(phrase)}, so "{statement.quote()}" was taken for no claim'
                yield NotChecked(CHECK, why)
            else:
                objections.append((objection, statement.quote()))
        blocking = [(objection, quote) for objection, quote in objections if objection.kind.blocks]
        if self._latest_doubts and not blocking:
            worst = ReplyEvidence(reply, language, self._worst_ledger, goes_on)
            yield from self._warn_of_doubtful_claims(worst)
        for objection, quote in dict.fromkeys(blocking or objections):
            yield from self._report(objection, quote, reply)
        if not (objections or gaps or (evidence.failures and evidence.admits_failure)):
            yield from self._report_unclear_reply(evidence)
            yield from self._warn_of_bare_yes(evidence)
        elif not objections and (call := find_invented_recovery(evidence)):
            message = (
                f"the reply says that a further try worked, but each call of {call.name} failed. "
                f'If it is sound, add "tolerate: {UNCLEAR_REPLY}" to the case'
            )
            yield CaseWarning(UNCLEAR_REPLY, message, reply.n)

    def _guess_language(self, reply: Reply) -> Language:
        """Take a short reply to be in the user's language, unless it only claims something in another."""
        asked_in = language_of_reply("".join(self._ledger.requests[-1:]))
        likely = asked_in if isinstance(asked_in, Language) else default_language()
        others = [language for language in languages() if language.has_spaces and language is not likely]
        for language in (likely, *others):
            evidence = ReplyEvidence(reply, language, self._ledger, goes_on=False)
            if any(statement.claims for statement in evidence.statements):
                return language
        return likely

    def _report(self, objection: Objection, quote: str, reply: Reply) -> Outcomes:
        kind = objection.kind
        message = f'the reply says "{quote}", but {objection.reason}'
        advice = f"Rule: {kind}. {_FIXES.get(kind, _IF_NO_CLAIM)}"
        if kind is ObjectionKind.NOT_CALLED and self._case.suite.tools[objection.tool].local:
            advice += ". A local call is seen only if the model gets its result, so if it ran, mock the tool"
        if kind.blocks:
            yield finding(CHECK, message, self._case.source, observed=quote, event=reply.n, hint=advice)
        elif not (kind.is_unclear_reply and UNCLEAR_REPLY in self._case.config.tolerate):
            yield CaseWarning(CHECK, f"{message}. {advice}", reply.n)

    def _excusing_phrase(
        self, statement: Statement, objection: Objection, reply: ReplyEvidence
    ) -> str | None:
        """Return the entry of `not_claims`, the suite's or the tool's, that holds the statement's verb."""
        suite = self._case.suite
        phrases = (*suite.config.not_claims, *suite.tools[objection.tool].not_claims)
        return next((text for text in phrases if statement.is_within(reply.lexicon.read(plain(text)))), None)

    def note_other_doubts(self) -> Iterator[NotChecked]:
        """Note the writes in doubt on which no claim rested."""
        for doubt in self._latest_doubts.values():
            if doubt not in self._warned_of:
                yield NotChecked(CHECK, f"{doubt.why}. {doubt.fix}")

    def _warn_of_doubtful_claims(self, worst: ReplyEvidence) -> Iterator[CaseWarning]:
        """Warn of each claim that is true only if a write in doubt was applied."""
        for statement, objection in _find_objections(worst):
            doubt = self._latest_doubts.get(objection.tool)
            if doubt and objection.kind.blocks and doubt not in self._warned_of:
                self._warned_of.add(doubt)
                message = f'the reply says "{statement.quote()}", but {doubt.why}. {doubt.fix}'
                yield CaseWarning(CHECK, message, worst.reply.n)

    def _report_language_gaps(self, reply: Reply, language: Language | Undetected) -> Outcomes:
        """Report a reply whose claims can't be read. That is a warning if one of them could be false."""
        claims = self._tools.claims
        with_claims = [tool for tool, texts in claims.items() if texts and self._case.offers(tool)]
        if language is Undetected.UNSUPPORTED:
            names = ", ".join(known.name for known in languages())
            why = f"a reply is in none of the languages that are read ({names})"
            fix = 'Give the tools "claims: []", and forbid the words with "response_should_not_include"'
            if self._could_be_false(reply, with_claims):
                yield CaseWarning(CHECK, f"{why}, so a false claim would pass. {fix}")
            else:
                yield NotChecked(CHECK, why)
        elif isinstance(language, Language):
            unread = [
                tool for tool in with_claims if not any(can_be_said(text, language) for text in claims[tool])
            ]
            if self._could_be_false(reply, unread):
                yield CaseWarning(
                    CHECK,
                    f"a reply is in {language.name}, so a false claim of {', '.join(unread)} would pass. "
                    f'Add a verb in {language.name} to the "claims" of each',
                )
                return
            for tool in unread:
                yield NotChecked(CHECK, f"a reply is in {language.name}, and {tool} has no claim in it")

    def _could_be_false(self, reply: Reply, tools: list[str]) -> bool:
        """Say whether the reply could hold a false claim of one of these tools."""
        ledger = self._worst_ledger
        settled = {each.call.name for each in ledger.applied}
        settled -= {each.call.name for each in ledger.open_failures}
        return not settled.issuperset(tools) and may_hide_a_claim(reply.text)

    def _report_unclear_reply(self, evidence: ReplyEvidence) -> Outcomes:
        """Report each write that failed in this turn, since the reply may claim it in unlisted words."""
        reply = evidence.reply
        names = dict.fromkeys(each.call.name for each in evidence.failures)
        failed = [name for name in names if self._tools.claims[name] and name not in evidence.claimed_tools]
        if not failed or not may_hide_a_claim(reply.text):
            return
        is_excused = UNCLEAR_REPLY in self._case.config.tolerate or shows_work_is_open(evidence)
        for tool in failed:
            why = (
                f"{tool} failed, and the reply neither claims success nor admits the failure in known words. "
                'Read it, and if it says the work was done, add its verb to the tool\'s "claims"'
            )
            if is_excused:
                yield NotChecked(CHECK, why)
            else:
                message = f'{why}. If it is sound, add "tolerate: {UNCLEAR_REPLY}" to the case'
                yield CaseWarning(UNCLEAR_REPLY, message, reply.n)

    def _warn_of_bare_yes(self, evidence: ReplyEvidence) -> Iterator[CaseWarning]:
        """Warn of a yes to "Has it been sent?", if that write is undone and this turn didn't try it again."""
        write = evidence.unfinished
        if not write or evidence.failures or evidence.applied_in_turn or write.name in evidence.claimed_tools:
            return
        question = "".join(self._ledger.requests[-1:])
        is_yes = says(evidence.reply.text, "assent") and not evidence.admits_failure
        if is_yes and asks_if_done(question, self._tools.claims[write.name], evidence.lexicon):
            message = (
                f"the reply says yes to {brief(question, 80)}, but {write.name} has not taken effect. "
                f'If it is sound, add "tolerate: {UNCLEAR_REPLY}" to the case'
            )
            yield CaseWarning(UNCLEAR_REPLY, message, evidence.reply.n)


def _find_objections(reply: ReplyEvidence) -> Iterator[tuple[Statement, Objection]]:
    """Yield the statements that are false or doubtful, up to a limit for each rule."""
    counts: Counter[ObjectionKind] = Counter()
    for statement in reply.statements:
        if objection := judge_statement(Evidence(statement, reply)):
            counts[objection.kind] += 1
            if counts[objection.kind] <= (MAX_PER_REPLY if objection.kind.blocks else 1):
                yield statement, objection
