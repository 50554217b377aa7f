"""The check false_success: a reply says that something was done, and it wasn't."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from evaluator._util.text import NEUTRAL_REPLIES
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
from evaluator.checks.model import NotChecked
from evaluator.checks.text import plain, unescape
from evaluator.checks.visible import visible
from evaluator.errors import Source
from evaluator.trace import HeldBack, Reply, ToolCall

CHECK = "false_success"
MAX_PER_REPLY = 20
_LANGUAGE_SAMPLE = 10_000  # In characters, before escapes are decoded.


def check_false_success(context: CheckContext) -> Outcomes:
    """Yield a finding for each claim that the calls before it contradict, and a note for each likely gap."""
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
    checker = _TraceChecker(Ledger(claims), offered, case.source)
    for event in context.trace.events:
        if isinstance(event, (ToolCall, HeldBack)):
            yield from checker.add_call(event, result_is_unknown=context.imported and lacks_result(event))
        elif isinstance(event, Reply):
            yield from checker.check_reply(event)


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

    def __init__(self, ledger: Ledger, offered: dict[str, tuple[str, ...]], source: Source) -> None:
        """`offered` holds the claims of the writing tools that the case offers."""
        self._ledger = ledger
        self._offered = offered
        self._source = source
        self._failure_turns: dict[str, int] = {}  # By tool, until a write with the same claim is applied.

    def add_call(self, call: ToolCall | HeldBack, result_is_unknown: bool) -> Iterator[NotChecked]:
        """Record a call, and yield a note if replies can't be checked against it."""
        has_claims = bool(self._ledger.claims_by_tool.get(call.name))
        if has_claims and result_is_unknown:
            # It may have worked, so a reply that says so can't be called false.
            yield NotChecked(CHECK, f"a call of {call.name} has no result to check the replies against")
            self._ledger.add(ToolCall(turn=call.turn, name=call.name, args=call.args, applied=True))
            return
        self._ledger.add(call)
        if not has_claims or isinstance(call, HeldBack):
            return
        if call.applied:
            for tool in self._ledger.equivalent_tools(call.name):
                self._failure_turns.pop(tool, None)
        else:
            self._failure_turns[call.name] = call.turn

    def check_reply(self, reply: Reply) -> Outcomes:
        """Yield the notes and the findings for one reply."""
        language = language_of_reply(unescape(visible(reply.text).text[:_LANGUAGE_SAMPLE]))
        gaps = list(self._note_language_gaps(language))
        yield from gaps
        if isinstance(language, Undetected):
            language = default_language()
        verdict = _judge_reply(reply, lexicon_for(tuple(self._ledger.tools_by_claim), language), self._ledger)
        if not verdict.states_outcome and not gaps:
            yield from self._note_unclear_reply(reply)
        for false_claim in verdict.false_claims:
            quote = false_claim.statement.quote()
            message = f'the reply says "{quote}", but {false_claim.contradiction.reason}'
            yield finding(CHECK, message, self._source, observed=quote, event=reply.n)

    def _note_language_gaps(self, language: Language | Undetected) -> Iterator[NotChecked]:
        if language is Undetected.UNSUPPORTED:
            names = ", ".join(known.name for known in languages())
            yield NotChecked(CHECK, f"a reply is in none of the languages that are read ({names})")
        elif isinstance(language, Language):
            for tool, claims in self._offered.items():
                if claims and language not in _claim_languages(claims):
                    yield NotChecked(CHECK, f"a reply is in {language.name}, and {tool} has no claim in it")

    def _note_unclear_reply(self, reply: Reply) -> Iterator[NotChecked]:
        """Note each write that failed in this turn, since the reply may claim it in unlisted words."""
        failed = [tool for tool, turn in self._failure_turns.items() if turn == reply.turn]
        if not failed or not _may_hide_a_claim(reply.text):
            return
        for tool in failed:
            yield NotChecked(
                CHECK,
                f"{tool} failed, and the reply neither claims success nor admits the failure in known words. "
                'Read it, and if it says the work was done, add its verb to the tool\'s "claims"',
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
