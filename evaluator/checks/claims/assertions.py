"""Decides which verbs of a sentence say that something was done. It sees roles and marks, never words."""

from collections.abc import Iterator

from evaluator.checks.claims.lexicon import Word
from evaluator.checks.claims.segment import AUXILIARIES, CONDITIONS, INFLECTED, Clause
from evaluator.checks.claims.verbs import (
    DETERMINERS,
    FINITE,
    NOUNS,
    OBJECTS,
    SELF,
    THINGS,
    Verbs,
    VerbScope,
    Voice,
)

# How far a negation, a modal or a hedge reaches within one clause.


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


# Decides which verbs of a sentence say that something was done. It sees roles and marks, never words.


_PARTICIPLES = frozenset({"participle", "past_or_participle"})
_REPORTS = INFLECTED | AUXILIARIES | {"aspect", "done", "success"}
_UNFINISHED = INFLECTED | {"not", "failure", "modal", "wish", "hedge", "done"}
_AROUND_REFUSAL = AUXILIARIES | {"pronoun", "adverb", "reflexive", "completed"}
_HAPPENED = SELF | {"been", "was", "have", "already", "aspect", "past", "own_past"}
_NOT_TERSE = FINITE | INFLECTED | {"not", "failure", "hedge", "colon", "tell", "topic"}


def assertions(sentence: list[Clause], has_full_stop: bool) -> Iterator[tuple[int, int, Voice]]:
    """The clause, the word and the voice of each verb that asserts a deed."""
    scope = VerbScope()
    voice: Voice | None = None
    general = False
    for n, clause in enumerate(sentence):
        scope = _opening(clause, scope)
        if n and clause.adds and _HAPPENED.isdisjoint(clause.roles) and _supposes(sentence[n - 1]):
            scope = VerbScope(blocked="condition")  # "Confirm, and it is cancelled."
        next_joint = sentence[n + 1].joint if n + 1 < len(sentence) else ""
        general |= (
            clause.joint in CONDITIONS or "habit" in clause.roles or "condition_after" in clause.roles[-1:]
        )
        if next_joint == "but" and _reports_refusal(sentence[n + 1]):
            continue
        if not scope.blocked and (copula := _lone_copula(clause.roles)):
            yield n, copula, "event"
        elif not n and not general and _is_terse_report(clause, has_full_stop):
            yield n, 0, (voice := "event")
        reader = ClauseReader(clause, scope, general or next_joint in CONDITIONS, voice)
        for at, voice in reader.assertions():
            yield n, at, voice
        voice = reader.last_voice
        if not (voice or scope.blocked or general) and not {"was", "been"}.isdisjoint(clause.roles):
            voice = "state"  # "The bug was fixed and the service restarted."


def _reports_refusal(clause: Clause) -> bool:
    """ "I sent it, but it was declined" takes the deed back. "But the refund failed" is about another."""
    rest = [word for word in clause.words if word.role not in _AROUND_REFUSAL and word.mark != "machine"]
    if len(rest) == 2 and rest[0].role == "not" and rest[1].mark in ("passing", "outcome"):
        return True  # "But it didn't go through."
    if 1 < len(rest) < 4 and rest[-2].role == "indefinite" and rest[-1].mark == "fault":
        return True  # "But I got an error."
    return bool(rest) and rest[0].mark == "refusal" and (len(rest) == 1 or rest[1].role == "by")


def _lone_copula(roles: list[str]) -> int | None:
    """The verb of "Ya está", "Ya quedó tu reserva" and "Tu reserva ya quedó"."""
    if "already" not in roles or not _UNFINISHED.isdisjoint(roles):
        return None
    at = roles.index("already") + 1
    if roles[at : at + 1] not in (["be"], ["was"]):
        return None
    subject = roles[: at - 1] + roles[at + 1 :]
    named = len(subject) > 1 and subject[0] in DETERMINERS and subject[1] in NOUNS
    return at if not subject or (named and (at == 1 or at + 1 == len(roles))) else None


def _is_terse_report(clause: Clause, has_full_stop: bool) -> bool:
    """ "Deleted old logs", but not "Deleted files stay in the bin"."""
    roles = clause.roles
    if roles[0] != "past_or_participle" or len(roles) < 2 or roles[1] not in THINGS | {"number"}:
        return False
    if not has_full_stop and roles[-2:] != ["record", "number"]:  # It may be a heading.
        return False
    return _NOT_TERSE.isdisjoint(roles[1:]) and all(word.mark != "lasting" for word in clause.words)


def _supposes(clause: Clause) -> bool:
    """ "Had I deleted it" and "Reply YES and it's cancelled", but not "Reply sent"."""
    if clause.joint not in ("", "comma", "but"):
        return False
    at = int(clause.roles[0] == "adverb" and len(clause.roles) > 1)
    starts = [at, clause.roles.index("colon") + 1] if "colon" in clause.roles[:-1] else [at]
    return any(
        clause.words[at].mark == "supposing" and _REPORTS.isdisjoint(clause.roles[at + 1 : at + 2])
        for at in starts
    )


def _opening(clause: Clause, before: VerbScope) -> VerbScope:
    if clause.joint in CONDITIONS:
        return VerbScope(blocked=clause.joint)
    if _supposes(clause):
        return VerbScope(blocked="condition")
    listed = (
        clause.joint == "comma"
        and clause.roles[0] in _PARTICIPLES
        and clause.roles[1:2] in ([], ["and"], ["not"])
    )
    if clause.joint in ("and", "or") or listed:
        # "It will be cancelled and the money refunded": no verb group of its own.
        shares = FINITE.isdisjoint(clause.roles) and not {"self", "aspect", "own_past", "past"} & {
            *clause.roles
        }
        active = clause.roles[0] == "past_or_participle" and not OBJECTS.isdisjoint(clause.roles[1:2])
        if before.blocked == "hedge" and speaks_for_itself(clause.words):
            return VerbScope()
        if before.blocked in ("condition", "hedge") or (shares and not active):
            return VerbScope(blocked=before.blocked, own=before.own, aspect=before.aspect)
        if before.blocked == "time_condition" and SELF.isdisjoint(clause.roles):
            return VerbScope(blocked=before.blocked)
    return VerbScope()
