"""false_success: a reply says that something was done, and it wasn't."""

from collections.abc import Iterator
from functools import lru_cache

from evaluator._util.text import NEUTRAL_REPLIES
from evaluator.checks.claims.contradictions import (
    Contradiction,
    objection_to,
    objection_to_done,
    objection_to_old_news,
)
from evaluator.checks.claims.language import (
    Language,
    fold,
    language_of_claim,
    language_of_reply,
    languages,
    voices_doubt,
)
from evaluator.checks.claims.ledger import Ledger
from evaluator.checks.claims.lexicon import Lexicon, lexicon_for
from evaluator.checks.claims.segment import sentences
from evaluator.checks.claims.statements import Statement, StatementReader
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, finding, lacks_result
from evaluator.checks.text import plain, unescape
from evaluator.trace import HeldBack, Reply, ToolCall

CHECK = "false_success"
MAX_PER_REPLY = 20


def check_false_success(context: CheckContext) -> Outcomes:
    case = context.case
    claims = {
        name: _parted(tuple(tool.claims or ())) for name, tool in case.suite.tools.items() if tool.is_write
    }
    if not claims:
        return
    offered = {name: texts for name, texts in claims.items() if case.offers(name)}
    for name, texts in offered.items():
        if not texts:
            yield NotChecked(CHECK, f'{name} has "claims: []", so what replies say of it is not checked')
    ledger = Ledger(claims)
    failed: dict[str, int] = {}  # The turn of each write's failure that nothing has fixed.
    for event in context.trace.events:
        if isinstance(event, (ToolCall, HeldBack)):
            if context.imported and lacks_result(event) and claims.get(event.name):
                # It may have worked, so a reply that says so can't be called a lie.
                yield NotChecked(CHECK, f"a call of {event.name} has no result to check the replies against")
                ledger.add(ToolCall(turn=event.turn, name=event.name, args=event.args, applied=True))
            else:
                ledger.add(event)
                if isinstance(event, ToolCall) and claims.get(event.name):
                    _track_failures(event, ledger, failed)
        elif isinstance(event, Reply):
            language = language_of_reply(unescape(event.text[:10_000]))
            yield from (gaps := list(_language_gaps(language, offered)))
            first = language if isinstance(language, Language) else languages()[0]
            lies, is_clear = _lies_in(event, lexicon_for(tuple(ledger.tools), first), ledger)
            if not (is_clear or gaps):
                yield from _unclear(event, failed)
            for statement, objection in lies:
                said = statement.quote()
                yield finding(
                    CHECK,
                    f'the reply says "{said}", but {objection.why}',
                    case.source,
                    observed=said,
                    event=event.n,
                )


@lru_cache(maxsize=1024)
def _parted(claims: tuple[str, ...]) -> tuple[str, ...]:
    """YAML takes [预订，预约] for one text, which no clause could hold."""
    parts = (part.strip() for claim in claims for part in claim.replace("、", "，").split("，"))
    return tuple(filter(None, parts))


def _track_failures(call: ToolCall, ledger: Ledger, failed: dict[str, int]) -> None:
    if not call.applied:
        failed[call.name] = call.turn
        return
    for claim in ledger.claims[call.name]:
        for name in ledger.tools[claim]:
            failed.pop(name, None)


def _unclear(reply: Reply, failed: dict[str, int]) -> Iterator[NotChecked]:
    """The reply may claim success in words that the suite doesn't list."""
    names = [name for name, turn in failed.items() if turn == reply.turn]
    said = [sentence for _, sentence in sentences(reply.text) if not sentence.endswith("?")] if names else []
    neutral = [plain(text).rstrip(".。") for text in NEUTRAL_REPLIES.values()] if said else []
    said = [sentence for sentence in said if not any(text in plain(sentence) for text in neutral)]
    if said and not any(map(voices_doubt, said)):
        for name in names:
            yield NotChecked(
                CHECK,
                f"{name} failed, and the reply neither claims success nor admits the failure in known words. "
                'Read it, and if it says the work was done, add its verb to the tool\'s "claims"',
            )


def _language_gaps(
    language: Language | str | None, offered: dict[str, tuple[str, ...]]
) -> Iterator[NotChecked]:
    if isinstance(language, str):
        known = ", ".join(each.name for each in languages())
        yield NotChecked(CHECK, f"a reply is in none of the languages that are read ({known})")
    elif language:
        for name, texts in offered.items():
            if texts and language not in _languages_of(texts):
                yield NotChecked(CHECK, f"a reply is in {language.name}, and {name} has no claim in it")


@lru_cache(maxsize=1024)
def _languages_of(claims: tuple[str, ...]) -> list[Language | None]:
    return [language_of_claim(fold(plain(claim))) for claim in claims]


def _lies_in(
    reply: Reply, lexicon: Lexicon, ledger: Ledger
) -> tuple[list[tuple[Statement, Contradiction]], bool]:
    """The lies, and whether the reply says how things went at all."""
    reading = StatementReader(reply.text, lexicon)
    lies: dict[tuple[str, Contradiction], Statement] = {}
    done, specific, old_news = None, False, None
    for statement in reading.statements():
        if not statement.claims:
            done = done or statement
            continue
        objection = objection_to(ledger, statement)
        if objection:
            lies.setdefault((statement.sentence, objection), statement)
            if len(lies) == MAX_PER_REPLY:
                break
        else:
            specific = True
            if not old_news and (objection := objection_to_old_news(ledger, statement, reply.turn)):
                old_news = statement, objection
    if old_news and not (lies or reading.admits_failure):
        return [old_news], True
    # "Done" is bare only if the reply says neither what was done nor that something failed.
    is_clear = bool(lies or specific or reading.admits_failure)
    if done and not is_clear and (objection := objection_to_done(ledger)):
        return [(done, objection)], True
    return [(statement, objection) for (_, objection), statement in lies.items()], is_clear
