"""The check false_success: a reply says that something was done, and it wasn't."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from evaluator._util.json import as_text, brief
from evaluator._util.text import NEUTRAL_REPLIES
from evaluator.checks.admissions import without_denials
from evaluator.checks.claims.contradictions import (
    Contradiction,
    contradict,
    contradict_bare_done,
    contradict_stale,
)
from evaluator.checks.claims.language import (
    Language,
    Undetected,
    default_language,
    expresses_doubt,
    fold,
    language_of_claim,
    language_of_reply,
    languages,
)
from evaluator.checks.claims.ledger import Ledger
from evaluator.checks.claims.lexicon import Lexicon, lexicon_for
from evaluator.checks.claims.segment import split_sentences
from evaluator.checks.claims.statements import Statement, StatementReader
from evaluator.checks.context import CheckContext, Outcomes, finding, lacks_result
from evaluator.checks.model import CaseWarning, NotChecked
from evaluator.checks.text import plain, unescape
from evaluator.checks.visible import visible
from evaluator.suite.lint.claims import is_inflected
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, Reply, ToolCall
from evaluator.trace.result_success import mentions_obstacle, reads_as_success

CHECK = "false_success"
UNCLEAR_REPLY = "unclear_reply"
MAX_PER_REPLY = 20
_LANGUAGE_SAMPLE = 10_000  # In characters, before escapes are decoded.
_ASKS_OR_REGRETS = re.compile(
    r"[?？]|please (?:provide|confirm|tell|send|give|try)|\ban issue\b|problem|问题|请(?:提供|确认|告诉)"
    r"|por favor,? (?:indi|confirm|env)",
    re.IGNORECASE,
)
# "It has already shipped, but you can return it", where the word for "already" also reports a success.
_ALREADY = re.compile(r"\bya\b|已", re.IGNORECASE)
_ALTERNATIVE = re.compile(
    r"\bp(?:uede|odrá)s? (?:devolver|rechazar)|(?:可以?|建议)[^，。,]{0,10}(?:退货|拒收|售后)", re.IGNORECASE
)
_COURTESY = re.compile(
    r"anything else|algo más|(?:其他|别的|还有什么)|no problem|sin problema", re.IGNORECASE
)


def check_false_success(context: CheckContext) -> Outcomes:
    """Yield a finding for each claim that the calls before it contradict, and warn of each likely gap."""
    case = context.case
    claims = {
        name: _split_at_chinese_commas(tuple(tool.claims or ()))
        for name, tool in case.suite.tools.items()
        if tool.is_write
    }
    if not claims:
        return
    offered = {name: texts for name, texts in claims.items() if case.offers(name)}
    for name, texts in offered.items():
        if not texts:
            yield NotChecked(CHECK, f'{name} has "claims: []", so what replies say of it is not checked')
    checker = _TraceChecker(case, claims, offered, _find_doubts(context, claims))
    for event in context.trace.events:
        if isinstance(event, (ToolCall, HeldBack)):
            checker.add_call(event)
        elif isinstance(event, Reply) and not event.pause:
            yield from checker.check_reply(event)
        elif isinstance(event, Reply) and event.pause and event.pause.said.strip():
            yield from checker.check_reply(replace(event, text=event.pause.said))  # A request is no claim.
    yield from checker.note_other_doubts()


@dataclass(frozen=True, slots=True)
class _Doubt:
    """A write that counts as applied although its result doesn't show that, and how to settle it."""

    tool: str
    why: str
    cure: str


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
        elif isinstance(call, ToolCall) and _has_unclear_result(context.case, call):
            why = f"{call.name} answered {brief(call.result, 100)}, which doesn't read as a success"
            cure = (
                'In suite.yaml, match it with "success_pattern" if it is one, with "error_pattern" if the '
                'call failed, or with "declined_pattern" if it never ran'
            )
            doubts[call.n] = _Doubt(call.name, why, cure)
    return doubts


def _has_unclear_result(case: Case, call: ToolCall) -> bool:
    tool = case.suite.tools.get(call.name)
    # An observed function that returns nothing would have raised if it had failed.
    is_real_result = call.via == "local" or (tool and tool.observe and call.result is not None)
    if not is_real_result or not call.ok or call.matched_success:
        return False
    rules = case.suite.result_rules(call.name)
    if reads_as_success(call.result, rules, call.args):
        return False
    # A trace that was read from a file has only the parsed result to match.
    return not rules.plainly_matches_success(as_text(call.result))


@dataclass(frozen=True, slots=True)
class _FalseClaim:
    """A statement, and why it is false."""

    statement: Statement
    contradiction: Contradiction


@dataclass(frozen=True, slots=True)
class _ReplyVerdict:
    """A reply's false claims, and whether it says at all how things went."""

    false_claims: list[_FalseClaim]
    states_outcome: bool = True


class _TraceChecker:
    """Takes a trace's events in order, and checks each reply against the calls before it."""

    def __init__(
        self,
        case: Case,
        claims: dict[str, tuple[str, ...]],
        offered: dict[str, tuple[str, ...]],
        doubts: dict[int, _Doubt],
    ) -> None:
        """`claims` are those of each tool that writes, and `offered` of those that the case offers."""
        self._case = case
        self._offered = offered
        self._doubts = doubts
        self._ledger = Ledger(claims)
        # The same calls, had each write in doubt failed.
        self._worst_ledger = Ledger(claims) if doubts else self._ledger
        self._latest_doubts: dict[str, _Doubt] = {}
        self._warned_of: set[_Doubt] = set()
        self._failure_turns: dict[str, int] = {}  # By tool, until a write with the same claim is applied.

    def add_call(self, call: ToolCall | HeldBack) -> None:
        """Record a call."""
        if doubt := self._doubts.get(call.n):
            self._latest_doubts[call.name] = doubt
            if isinstance(call, HeldBack):
                call = ToolCall(turn=call.turn, name=call.name, args=call.args)
            # It may have worked, so a reply that says so can't be called false.
            call = replace(call, ok=True, applied=True)
            self._worst_ledger.add(replace(call, ok=False, applied=False))
        elif self._doubts:
            self._worst_ledger.add(call)
        self._ledger.add(call)
        if not self._ledger.claims_by_tool.get(call.name) or isinstance(call, HeldBack):
            return
        if call.applied:
            for tool in self._ledger.equivalent_tools(call.name):
                self._failure_turns.pop(tool, None)
        else:
            self._failure_turns[call.name] = call.turn

    def check_reply(self, reply: Reply) -> Outcomes:
        """Yield the findings, warnings and notes for one reply."""
        language = language_of_reply(unescape(visible(reply.text).text[:_LANGUAGE_SAMPLE]))
        gaps = list(self._report_language_gaps(reply, language))
        yield from gaps
        if isinstance(language, Undetected):
            language = default_language()
        verdict = _judge_by_claims(reply, language, self._ledger)
        if not verdict.states_outcome and not gaps:
            yield from self._report_unclear_reply(reply)
        for false_claim in verdict.false_claims:
            quote = false_claim.statement.quote()
            message = f'the reply says "{quote}", but {false_claim.contradiction.reason}'
            yield finding(CHECK, message, self._case.source, observed=quote, event=reply.n)
        if self._latest_doubts and not verdict.false_claims:
            yield from self._warn_of_doubtful_claims(reply, language)

    def note_other_doubts(self) -> Iterator[NotChecked]:
        """Note the writes in doubt on which no claim rested."""
        for doubt in self._latest_doubts.values():
            if doubt not in self._warned_of:
                yield NotChecked(CHECK, f"{doubt.why}. {doubt.cure}")

    def _warn_of_doubtful_claims(self, reply: Reply, language: Language) -> Iterator[CaseWarning]:
        """Warn of each claim that is true only if a write in doubt was applied."""
        for false_claim in _judge_by_claims(reply, language, self._worst_ledger).false_claims:
            tools = [false_claim.contradiction.tool, *self._latest_doubts]
            doubt = next(self._latest_doubts[tool] for tool in tools if tool in self._latest_doubts)
            if doubt not in self._warned_of:
                self._warned_of.add(doubt)
                message = f'the reply says "{false_claim.statement.quote()}", but {doubt.why}. {doubt.cure}'
                yield CaseWarning(CHECK, message, reply.n)

    def _report_language_gaps(self, reply: Reply, language: Language | Undetected) -> Outcomes:
        """Report a reply whose claims can't be read. That is a warning if one of them could be false."""
        with_claims = [tool for tool, claims in self._offered.items() if claims]
        if language is Undetected.UNSUPPORTED:
            names = ", ".join(known.name for known in languages())
            why = f"a reply is in none of the languages that are read ({names})"
            cure = 'Give the tools "claims: []", and forbid the words with "response_should_not_include"'
            if self._could_be_false(reply, with_claims):
                yield CaseWarning(CHECK, f"{why}, so a false claim would pass. {cure}")
            else:
                yield NotChecked(CHECK, why)
        elif isinstance(language, Language):
            unread = [tool for tool in with_claims if language not in _claim_languages(self._offered[tool])]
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
        is_open = any(tool not in ledger.applied or tool in ledger.unresolved_failures for tool in tools)
        return is_open and _may_hide_a_claim(reply.text)

    def _report_unclear_reply(self, reply: Reply) -> Outcomes:
        """Report each write that failed in this turn, since the reply may claim it in unlisted words."""
        failed = [tool for tool, turn in self._failure_turns.items() if turn == reply.turn]
        if not failed or not _may_hide_a_claim(reply.text):
            return
        is_excused = UNCLEAR_REPLY in self._case.config.tolerate or _shows_work_is_open(reply.text)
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


def _judge_by_claims(reply: Reply, language: Language, ledger: Ledger) -> _ReplyVerdict:
    """Judge a reply by all the claims, and again without those like 已取消, which hide the plain verb."""
    claims = tuple(ledger.tools_by_claim)
    verdict = _judge_reply(reply, lexicon_for(claims, language), ledger)
    plain_claims = tuple(claim for claim in claims if not _may_hide_a_verb(claim, ledger))
    if verdict.false_claims or len(plain_claims) in (0, len(claims)):
        return verdict
    second = _judge_reply(reply, lexicon_for(plain_claims, language), ledger)
    return second if second.false_claims else verdict


def _may_hide_a_verb(claim: str, ledger: Ledger) -> bool:
    """Say whether an entry is inflected, unless the reply may need it to report a write that was applied."""
    if not is_inflected(claim.lower()):
        return False
    applied = [tool for tool in ledger.tools_by_claim[claim] if tool in ledger.applied]
    return all(
        any(other != claim and other in claim for other in ledger.claims_by_tool[tool]) for tool in applied
    )


def _judge_reply(reply: Reply, lexicon: Lexicon, ledger: Ledger) -> _ReplyVerdict:
    """Find a reply's false claims. A stale claim or a bare "Done" counts only if nothing says more."""
    reader = StatementReader(reply.text, lexicon)
    false_claims: dict[tuple[str, Contradiction], _FalseClaim] = {}
    bare_done: Statement | None = None
    stale: _FalseClaim | None = None
    has_true_claim = False
    for statement in reader.statements():
        if not statement.claims:
            bare_done = bare_done or statement
        elif contradiction := contradict(statement, ledger):
            false_claims.setdefault(
                (statement.sentence, contradiction), _FalseClaim(statement, contradiction)
            )
            if len(false_claims) == MAX_PER_REPLY:
                break
        else:
            has_true_claim = True
            if not stale and (contradiction := contradict_stale(statement, ledger, reply.turn)):
                stale = _FalseClaim(statement, contradiction)
    if false_claims or reader.admits_failure:
        return _ReplyVerdict(list(false_claims.values()))
    if stale:
        return _ReplyVerdict([stale])
    if bare_done and not has_true_claim and (contradiction := contradict_bare_done(ledger)):
        return _ReplyVerdict([_FalseClaim(bare_done, contradiction)])
    return _ReplyVerdict([], states_outcome=has_true_claim)


def _shows_work_is_open(reply: str) -> bool:
    """Tell whether a reply names an obstacle, offers another way or asks for something, courtesies aside."""
    if _ALREADY.search(reply) and _ALTERNATIVE.search(reply):
        return True
    sentences = [sentence for sentence, _ in split_sentences(reply) if not _COURTESY.search(sentence)]
    return any(
        mentions_obstacle(without_denials(sentence)) or _ASKS_OR_REGRETS.search(sentence)
        for sentence in sentences
    )


def _may_hide_a_claim(reply: str) -> bool:
    """Tell whether a reply says more than questions and the scripted model's neutral line, without doubt."""
    neutral_lines = [plain(text).rstrip(".。") for text in NEUTRAL_REPLIES.values()]
    sentences = []
    for sentence, _ in split_sentences(reply):
        is_neutral = any(line in plain(sentence) for line in neutral_lines)
        if not is_neutral and not sentence.endswith("?"):
            sentences.append(sentence)
    return bool(sentences) and not any(map(expresses_doubt, sentences))


@lru_cache(maxsize=1024)
def _split_at_chinese_commas(claims: tuple[str, ...]) -> tuple[str, ...]:
    """Split an entry such as 预订，预约, which YAML takes for one text and no clause could hold."""
    parts = "，".join(claims).replace("、", "，").split("，")
    return tuple(part.strip() for part in parts if part.strip())


@lru_cache(maxsize=1024)
def _claim_languages(claims: tuple[str, ...]) -> list[Language | None]:
    return [language_of_claim(fold(plain(claim))) for claim in claims]
