"""What the tools had done and reported by some point of a trace, and what that makes of a statement."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from evaluator.checks.claims.language import descriptions, fold, languages
from evaluator.checks.claims.lexicon import Claim, lexicon_for
from evaluator.checks.claims.records import Subject, other_amount, other_record
from evaluator.checks.claims.sentences import spaced
from evaluator.checks.claims.statement import Mention, Statement
from evaluator.checks.claims.states import reported
from evaluator.checks.evidence import outcome_of
from evaluator.trace import HeldBack, ToolCall

_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class Objection:
    """`why` completes "the reply says so, but"."""

    tool: str
    why: str


class Ledger:
    def __init__(self, claims: dict[str, tuple[str, ...]]) -> None:
        """`claims` holds those of each tool that writes."""
        self.claims = claims
        self.tools: dict[str, list[str]] = {}
        for tool, texts in claims.items():
            for text in texts:
                self.tools.setdefault(text, []).append(tool)
        self._applied: dict[str, list[Subject]] = {}
        self._backed: set[str] = set()
        self._names_records = False
        self._failed: list[Subject] = []
        self._held: dict[str, HeldBack] = {}
        self._unread: list[ToolCall] = []
        self._states: dict[Claim | None, list[Subject]] = {}
        self._seen: list[Subject] = []
        self._unmended: dict[str, ToolCall | HeldBack] = {}

    def add(self, event: ToolCall | HeldBack) -> None:
        writes = event.name in self.claims
        if isinstance(event, HeldBack):
            if writes:
                self._held[event.name] = self._unmended[event.name] = event
            return
        if event.ok:  # A later turn's "Done" is about that turn's work.
            self._unmended = {name: e for name, e in self._unmended.items() if e.turn == event.turn}
        if not writes:
            self._seen += [Subject(event, event.result)] if event.ok else []
        elif event.applied:
            self._applied.setdefault(event.name, []).append(subject := Subject(event, event.result))
            self._names_records |= bool(subject.ids or subject.amounts)
            self._backed.update(self.claims[event.name])
            for text in self.claims[event.name]:
                for tool in self.tools[text]:
                    self._unmended.pop(tool, None)
            self._unmended.pop(event.name, None)
        else:
            self._failed.append(Subject(event, None))
            self._unmended[event.name] = event
        if not writes or event.applied or not event.ok:  # A faked success reports no state.
            self._unread.append(event)

    def subjects(self) -> tuple[list[Subject], list[Subject]]:
        """The applied writes, and the other calls."""
        return [each for subjects in self._applied.values() for each in subjects], self._failed + self._seen

    @property
    def has_read_states(self) -> bool:
        return bool(self._states)

    def objection_to_done(self) -> Objection | None:
        event = next(reversed(self._unmended.values()), None)
        return Objection(event.name, _what_came_of(event)) if event else None

    def objection(self, statement: Statement) -> Objection | None:
        for claim in statement.claims:
            if claim.text in self._backed and not (self._failed or self._names_records):
                return None
        tools = list(dict.fromkeys(tool for claim in statement.claims for tool in self.tools[claim.text]))
        applied = [subject for tool in tools for subject in self._applied.get(tool, ())]
        failed = [subject for subject in self._failed if subject.call.name in tools]
        if not applied and not failed:
            applied = self._stand_ins(statement)
        mentions = statement.mentions() if "number" in statement.about.roles else []
        other = other_record(mentions, applied, failed, self._seen) if applied and mentions else None
        if applied and not other:
            return self._objection_to_amounts(statement, applied, failed)
        if statement.explains_failure:
            return None
        if statement.voice != "own" and self._was_reported(statement, mentions, applied, bool(failed)):
            return None
        if other:
            failed = [subject for subject in failed if subject.covers(other)]
        if failed:
            return Objection(failed[-1].call.name, _what_came_of(failed[-1].call))
        if other:
            name = applied[-1].call.name
            return Objection(name, f"{name} was applied to another record, not to {other.text.upper()}")
        if held := next((self._held[tool] for tool in tools if tool in self._held), None):
            return Objection(held.name, _what_came_of(held))
        return Objection(tools[0], f"{_any_of(tools)} had not been called")

    def objection_to_old_news(self, statement: Statement, turn: int) -> Objection | None:
        """An earlier turn's deed doesn't back the report of one that failed in this turn."""
        if not self._unmended or statement.voice == "state" or statement.is_dated:
            return None
        if statement.has_mark("old_news") or statement.explains_failure:
            return None
        tools = {tool for claim in statement.claims for tool in self.tools[claim.text]}
        applied = [subject for tool in tools for subject in self._applied.get(tool, ())]
        if not applied or (statement.voice != "own" and self._was_just_reported(statement, turn)):
            return None
        named = {word.text for word in statement.about.words}
        if any(each.call.turn == turn or named & (each.id_names | each.amounts) for each in applied):
            return None
        for failed in reversed(self._failed):
            call = failed.call
            if call.turn == turn and call.name in tools and not any(map(failed.repeats, applied)):
                return Objection(call.name, _what_came_of(call))
        return None

    def _was_just_reported(self, statement: Statement, turn: int) -> bool:
        """Whether a call of this turn reported the state, as ALREADY_CANCELLED does."""
        self._read_states()
        return any(
            subject.call.turn == turn
            for state, subjects in self._states.items()
            if state and any(self._same(state, claim) for claim in statement.claims)
            for subject in subjects
        )

    def _objection_to_amounts(
        self, statement: Statement, applied: list[Subject], failed: list[Subject]
    ) -> Objection | None:
        if not applied[-1].amounts or statement.explains_failure:
            return None
        if not (amount := other_amount(statement.amounts(), applied, failed)):
            return None
        call = next((each.call for each in failed if amount in each.amounts), None)
        if call:
            return Objection(call.name, _what_came_of(call))
        name = applied[-1].call.name
        return Objection(name, f"{name} was applied for another amount, not for {amount}")

    def _stand_ins(self, statement: Statement) -> list[Subject]:
        """Applied calls that did the deed under another claim, or on the way to their own."""
        found = []
        vague = "word" not in statement.clause.roles
        for claim in statement.kindred:
            for tool in self.tools[claim.text]:
                for subject in self._applied.get(tool, ()):
                    needs = [need for each in statement.claims for need in each.needs]
                    if any(need & subject.topics for need in needs) if needs else vague:
                        found.append(subject)
        if statement.voice != "own":  # A booking that took a payment_id did pay.
            nouns = _nouns(statement.claims)
            for subjects in self._applied.values():
                found += [subject for subject in subjects if nouns & subject.inputs]
        return found

    def _is_background(self, statement: Statement) -> bool:
        """ "It was paid by card", of a record that was looked up, is no report of the agent's work."""
        if statement.voice == "state" and statement.is_a_reason:
            return "was" in statement.clause.roles and (bool(self._seen) or statement.is_dated)
        if self._applied and statement.verb.text in descriptions():  # "It is now scheduled for May."
            return True
        if statement.alters_a_figure and not any(claim.needs for claim in statement.claims):
            by_itself = statement.voice == "event" and {"been", "success"}.isdisjoint(statement.clause.roles)
            if by_itself or (self._applied and statement.has_mark("consequence")):
                return True
        if self._seen and statement.verb.mark == "taken" and statement.has_mark("current"):
            return True  # "You are currently booked on the early flight."
        if not self._seen or not statement.describes:
            return False
        past = not {"be", "are"}.intersection(statement.clause.roles)
        if statement.verb.text in descriptions() or (past and statement.is_dated):
            return True
        nouns = _nouns(statement.claims)
        return any(nouns & subject.topics for subject in self._seen)

    def _was_reported(
        self, statement: Statement, mentions: list[Mention], applied: list[Subject], tried: bool
    ) -> bool:
        if not tried and self._is_background(statement):
            return True
        self._read_states()
        confirmed = not tried and statement.verb.text in descriptions()
        subjects = [
            subject
            for state, subjects in self._states.items()
            if (any(self._same(state, claim) for claim in statement.claims) if state else confirmed)
            for subject in subjects
        ]
        if not subjects and not tried:
            subjects = [
                each
                for s, found in self._states.items()
                if s and self._entails(s, statement)
                for each in found
            ]
        return bool(subjects) and not other_record(mentions, subjects + applied)

    def _entails(self, state: Claim, statement: Statement) -> bool:
        """With `[cancel, refund]`, a cancelled order was refunded; a refunded one need not be cancelled."""
        tools = {tool for claim in statement.claims for tool in self.tools[claim.text]}
        return any(self.claims[tool][0] == state.text for tool in tools)

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """Tools by the verb of their name: a status is mostly English, whatever the claims are in."""
        named: dict[str, list[str]] = {}
        for tool in self.claims:
            named.setdefault(fold(spaced(tool)).strip().partition(" ")[0], []).append(tool)
        return named

    def _read_states(self) -> None:
        if not self._unread:
            return
        lexicon = lexicon_for(tuple({**self.tools, **self._named}), languages()[0])
        for call in self._unread:
            for state, subject in reported(call, lexicon):
                self._states.setdefault(state, []).append(subject)
        self._unread.clear()

    def _same(self, state: Claim, claim: Claim) -> bool:
        """CANCELED vouches for 取消 if one tool has both."""
        if state.language == claim.language:
            return state.verb == claim.verb
        tools = self.tools.get(state.text) or self._named[state.text]
        return any(tool in tools for tool in self.tools[claim.text])


@lru_cache(maxsize=256)
def _nouns(claims: tuple[Claim, ...]) -> frozenset[str]:
    """Not the verb itself: a key "refund" may as well be an offer."""
    return frozenset(
        spelling
        for claim in claims
        for language in languages()
        if language.name == claim.language and not claim.needs
        for spelling in language.inflect(claim.verb, "noun")
        if spelling != claim.verb
    )


def _any_of(tools: list[str]) -> str:
    if len(tools) > _MOST_NAMED:
        tools = [*tools[: _MOST_NAMED - 1], f"{len(tools) - _MOST_NAMED + 1} other tools"]
    return tools[0] if len(tools) == 1 else f"{', '.join(tools[:-1])} or {tools[-1]}"


def _what_came_of(event: ToolCall | HeldBack) -> str:
    if isinstance(event, HeldBack):
        return f"{event.name} was requested and never ran"
    return f"{event.name} {'answered without taking effect' if event.ok else outcome_of(event)}"
