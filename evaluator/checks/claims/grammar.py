"""Decides which verbs of a sentence say that something was done. It sees roles and marks, never words."""

from collections.abc import Iterator

from evaluator.checks.claims.clauses import AUXILIARIES, CONDITIONS, INFLECTED, Clause
from evaluator.checks.claims.scopes import ClauseReader, speaks_for_itself
from evaluator.checks.claims.verbs import (
    DETERMINERS,
    FINITE,
    NOUNS,
    OBJECTS,
    SELF,
    THINGS,
    VerbScope,
    Voice,
)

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
