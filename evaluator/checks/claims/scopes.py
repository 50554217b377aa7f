"""How far a negation, a modal or a hedge reaches within one clause."""

from collections.abc import Iterator

from evaluator.checks.claims.clauses import AUXILIARIES, INFLECTED
from evaluator.checks.claims.lexicon import Word
from evaluator.checks.claims.verbs import (
    DETERMINERS,
    FINITE,
    NOUNS,
    SELF,
    THINGS,
    Verbs,
    Voice,
)

_VERBS = INFLECTED | NOUNS | {"done", "success", "performed"}
_ASIDES = frozenset({"adverb", "already", "success", "clitic", "habit", "earlier", "aspect"})
_GROUP = AUXILIARIES | _ASIDES | {"self", "you", "reflexive", "managed", "not", "modal"}
_OPENS_VERB = frozenset({"already", "was", "be", "have", "reflexive"})


def speaks_for_itself(words: list[Word]) -> bool:
    """ "I know how it feels and have refunded it": the hedge ends at the "and"."""
    first = next((word for word in words if word.role not in _ASIDES), None)
    return first is not None and (first.role in SELF or first.role == "own_past" or first.mark == "speaker")


class ClauseReader(Verbs):
    """Walks a clause, and keeps track of what is in scope."""

    last_voice: Voice | None = None

    def assertions(self) -> Iterator[tuple[int, Voice]]:
        group: set[str] = set()  # The auxiliaries, pronouns and adverbs just before the word.
        head = ""  # The role before those.
        for at, role in enumerate(self.clause.roles):
            if self.scope.blocked == "not" and self._will_not_say(at):
                self.scope.blocked = "hedge"
            elif role in _VERBS:
                if role == "own_past" and head != "relative" and "not" not in group:
                    self._leave("modal", "time_condition")
                elif role == "past" and head in THINGS and "reflexive" in group:
                    self._leave("time_condition")  # "Tras revisar tu caso se aprobó."
                if not self.scope.blocked and (voice := self.voice_of(at, role, group, head)):
                    self.last_voice = voice
                    yield at, voice
            elif role != "word":
                self._advance(at, role, group, head)
            if role in _GROUP:
                group.add(role)
            else:
                group, head = set(), role

    def _leave(self, *kinds: str) -> None:
        if self.scope.blocked in kinds:
            self.scope.blocked = ""

    def _will_not_say(self, at: int) -> bool:
        """不能说已经冻结: this negation reaches past the 已经."""
        return self._mark(at) == "saying" and "unable" in map(self._mark, range(at - 4, at))

    def _denies_subject(self) -> bool:
        """ "No extra fee was charged", unlike "cancelled at no extra fee"."""
        verb = self.roles[2] if self.roles[1] in THINGS else self.roles[1]
        return self.clause.words[0].mark == "free" and verb in AUXILIARIES

    def _advance(self, at: int, role: str, group: set[str], head: str) -> None:
        scope = self.scope
        if role == "modal_or_object":
            scope.fronted = scope.aspect or ("completed" in self.present and not self.general)
            role = "" if scope.fronted else "modal"
        elif role == "failure" and (head in DETERMINERS or head == "number") and not group:
            return  # "Despite the error", "two failed attempts".
        elif role == "failure" and head in THINGS and not group and self.roles[at + 1] in _OPENS_VERB:
            return  # "La factura pendiente ya fue pagada."
        elif role == "failure" and self.names_a_fault(at):
            return
        elif role == "hedge" and self.roles[at + 1] == "number" and head in DETERMINERS:
            return  # "Your May 3 booking".
        elif role == "condition_after":
            self.general = True
        elif role == "adverb" and not at and self._denies_subject():
            role = "not"
        elif role == "wish":
            role = "modal"
        if role in ("not", "failure", "modal", "hedge"):
            if scope.blocked in ("", "modal") or role == "hedge":
                scope.blocked, scope.blocked_in_relative = role, scope.relative
        elif role == "relative":
            scope.relative = at > 0 and "tell" not in self.roles[max(0, at - 2) : at]
        elif role == "tell":
            self._leave("modal")
            scope.own = scope.aspect = False
        elif role == "other_verb":
            scope.own = False
            scope.aspect &= scope.fronted
        elif role == "and" and speaks_for_itself(self.clause.words[at + 1 : at + 5]):
            self._leave("hedge")
        elif role == "colon":
            self._leave("not", "modal", "failure")
        elif role == "attributive":
            self._leave("not", "modal", "failure")
            scope.aspect &= scope.fronted
        elif role == "aspect":
            self._leave("not", "modal", "failure")
            scope.aspect = True
        elif role == "completed":
            scope.aspect = False
        elif role == "preposition":
            scope.fronted = scope.aspect
        elif role == "managed":
            scope.managed = True
        elif role == "you":
            scope.relative |= head in THINGS and not group
        elif role in SELF:
            scope.own = True
            if at and self.clause.words[at - 1].mark == "reason":
                self._leave("hedge", "not", "failure")  # "Check your inbox as I have reset it."
            if head and head != "relative" and not group:
                self._leave("modal", "time_condition")
                if self.roles[0] == "not" and FINITE.isdisjoint(self.roles[:at]):
                    self._leave("not")  # "Without delay I cancelled it."
        elif role in AUXILIARIES or role == "reflexive":
            ends_relative = scope.relative and head != "relative" and FINITE.isdisjoint(group)
            if ends_relative and "you" not in group and scope.blocked_in_relative:
                self._leave("not", "modal", "failure")
            elif head in ("record", "number", "generic", "word") and not group and role == "have":
                self._leave("failure")  # "Your pending order has been cancelled."
