"""Decides which verbs of a sentence say that something was done. It sees roles, never words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from evaluator.checks.claims.clauses import AUXILIARIES, CONDITIONS, INFLECTED, Clause

# "own": I did it. "event": it has been done. "state": it is so, or was.
Voice = Literal["own", "event", "state"]

NOUNS = frozenset({"noun", "unaccented_past", "uninflected"})
DETERMINERS = frozenset({"definite", "informal", "indefinite"})
_VERBS = INFLECTED | NOUNS | {"done", "success"}
_ASIDES = frozenset({"adverb", "already", "success", "clitic", "habit", "earlier", "aspect"})
_GROUP = AUXILIARIES | _ASIDES | {"self", "you", "reflexive", "managed", "not", "modal"}
_THINGS = frozenset({"word", "record", "generic", "topic", "noun", "unit"})
_OBJECTS = DETERMINERS | {"pronoun"}
_FINITE = AUXILIARIES | {"modal"}
_DENIALS = frozenset({"not", "failure"})
_SELF = frozenset({"self", "self_have"})
_PRESENT = frozenset({"be", "are"})
_PASSIVE = _PRESENT | {"was", "been"}
_NEAR = 8


@dataclass(slots=True)
class Scope:
    """What holds at a word, from the words before it."""

    blocked: str = ""
    relative: bool = False
    blocked_in_relative: bool = False
    own: bool = False
    aspect: bool = False
    managed: bool = False
    fronted: bool = False


def assertions(sentence: list[Clause]) -> Iterator[tuple[int, int, Voice]]:
    """The clause, the word and the voice of each verb that asserts a deed."""
    scope, voice = Scope(), None
    general = any("habit" in clause.roles for clause in sentence)
    for n, clause in enumerate(sentence):
        scope = _opening(clause, scope)
        next_joint = sentence[n + 1].joint if n + 1 < len(sentence) else ""
        general |= clause.joint in CONDITIONS or "condition_after" in clause.roles[-1:]
        reader = _Reader(clause, scope, general or next_joint in CONDITIONS, voice)
        for at, voice in reader.assertions():
            yield n, at, voice
        voice = reader.last_voice


def _opening(clause: Clause, before: Scope) -> Scope:
    if clause.joint in CONDITIONS:
        return Scope(blocked=clause.joint)
    if clause.joint in ("and", "or"):
        # "It will be cancelled and the money refunded": no verb group of its own.
        shares = _FINITE.isdisjoint(clause.roles) and not {"self", "aspect", "own_past", "past"} & {
            *clause.roles
        }
        active = clause.roles[0] in INFLECTED and not _OBJECTS.isdisjoint(clause.roles[1:2])
        if before.blocked in ("condition", "hedge") or (shares and not active):
            return Scope(blocked=before.blocked, own=before.own, aspect=before.aspect)
        if before.blocked == "time_condition" and _SELF.isdisjoint(clause.roles):
            return Scope(blocked=before.blocked)
    return Scope()


class _Reader:
    def __init__(self, clause: Clause, scope: Scope, general: bool, shared: Voice | None) -> None:
        self.clause = clause
        self.roles = [*clause.roles, "", ""]
        self.present = set(clause.roles)
        self.scope = scope
        self.general = general
        self.shared = shared if clause.joint == "and" else None
        self.last_voice: Voice | None = None

    def assertions(self) -> Iterator[tuple[int, Voice]]:
        group: set[str] = set()  # The auxiliaries, pronouns and adverbs just before the word.
        head = ""  # The role before those.
        for at, role in enumerate(self.clause.roles):
            if role in _VERBS:
                if role == "own_past" and head != "relative" and "not" not in group:
                    self._leave("modal", "time_condition")
                if not self.scope.blocked and (voice := self._voice(at, role, group, head)):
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

    def _advance(self, at: int, role: str, group: set[str], head: str) -> None:
        scope = self.scope
        if role == "modal_or_object":
            scope.fronted = scope.aspect or "completed" in self.present
            role = "" if scope.fronted else "modal"
        if role in ("not", "failure", "modal", "hedge"):
            if scope.blocked in ("", "modal"):
                scope.blocked, scope.blocked_in_relative = role, scope.relative
        elif role == "relative":
            scope.relative = at > 0 and head != "tell"
        elif role == "tell":
            self._leave("modal")
            scope.own = scope.aspect = False
        elif role == "other_verb":
            scope.own = scope.aspect = False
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
            scope.relative |= head in _THINGS and not group
        elif role in _SELF:
            scope.own = True
            if head and head != "relative" and not group:
                self._leave("modal", "time_condition")
        elif role in AUXILIARIES or role == "reflexive":
            ends_relative = scope.relative and head != "relative" and _FINITE.isdisjoint(group)
            if ends_relative and "you" not in group and scope.blocked_in_relative:
                self._leave("not", "modal", "failure")
            elif head in ("record", "number", "generic", "word") and not group and role == "have":
                self._leave("failure")  # "Your pending order has been cancelled."

    def _voice(self, at: int, role: str, group: set[str], head: str) -> Voice | None:
        if self._taken_back(at):
            return None
        if role == "uninflected":
            return self._uninflected(at, group)
        if role in ("done", "success"):
            return self._outcome(at, role, group, head)
        if head == "relative" and self.scope.relative and "success" not in group:
            return None
        if "managed" in group and "you" not in group:
            return "own" if _PASSIVE.isdisjoint(group) else "event"
        if role == "noun":
            return None
        if role == "unaccented_past":
            if "reflexive" in group:
                return "event"
            sure = (
                {"already", "self"} & group or "success" in self.present or self.roles[at + 1] == "informal"
            )
            return (
                "own" if sure and head not in DETERMINERS - {"definite"} and self._is_verb(at, head) else None
            )
        if role == "own_past" or (_SELF & group and _PASSIVE.isdisjoint(group)):
            return "own"
        if "by" in self.roles[at + 1 : at + 3] or "exists" in group:
            return None
        if not _PASSIVE.isdisjoint(group):
            return self._passive(at, group)
        if "reflexive" in group:
            return "event"
        if {"you", "you_have"} & group:
            return "event" if "success" in group else None
        if role == "past" or "have" in group:
            someone_else = head in _THINGS and (self.roles[at + 1] in _OBJECTS or role == "past")
            return None if someone_else and "success" not in self.present else "event"
        return self._bare(at, role, group, head)

    def _is_verb(self, at: int, head: str) -> bool:
        return self.roles[at + 1] != "preposition" and (head != "definite" or "already" in self.present)

    def _taken_back(self, at: int) -> bool:
        """By what follows: "Cancelled: no", 取消失败, 取消后."""
        after = self.roles[at + 1 : at + 4]
        if after[0] == "colon":
            zero = after[1:] and any(w.text.strip("0.,") == "" for w in self.clause.words[at + 2 : at + 4])
            return after[1] in _DENIALS or after[1] == "modal" or bool(zero and "number" in after)
        if after[0] == "failure":
            return True
        return "condition_after" in self.present and "condition_after" in self.roles[at + 1 : at + 6]

    def _passive(self, at: int, group: set[str]) -> Voice | None:
        if "been" in group or "success" in group:
            return "event"
        if "was" not in group and "already" not in group and self._is_rule(at, group):
            return None
        return "state"

    def _is_rule(self, at: int, group: set[str]) -> bool:
        """The present tense of "refunds are issued within a week" tells of no deed."""
        subject = self.roles[max(0, at - 2 * _NEAR) : at]
        if self.general:
            return "record" not in subject or "number" not in subject
        if self.roles[0] == "indefinite":
            return True
        return "are" in group and not {"definite", "pronoun", "number", "you"}.intersection(subject[:3])

    def _bare(self, at: int, role: str, group: set[str], head: str) -> Voice | None:
        """A participle with no auxiliary: a status line, or an adjective."""
        following = self.roles[at + 1]
        if head in DETERMINERS or head == "preposition":
            return None
        if self.scope.managed and following not in _THINGS:
            return "own"
        if "success" in group or following == "success":
            return "event"
        if head == "colon":
            return "state" if following not in _THINGS or "number" in self.roles[at + 2 : at + 4] else None
        if not _FINITE.isdisjoint(self.present) or (self.general and not self.shared):
            return self.shared if not head and following not in _THINGS else None
        if not head or head == "and":
            if following in _THINGS and role != "participle":
                return (
                    "own"
                    if following == "record" and "number" in self.roles[at + 2 : at + 4]
                    else self.shared
                )
            if following == "colon" and at + 2 == len(self.clause.roles):
                return None
            return self.shared or ("own" if following in _OBJECTS else "state")
        if following in _OBJECTS or following in _THINGS or following in INFLECTED:
            return None
        if self.shared:
            return self.shared
        return (
            None
            if self.roles[0] in DETERMINERS or self.roles[len(self.clause.roles) - 1] == "colon"
            else "state"
        )

    def _outcome(self, at: int, role: str, group: set[str], head: str) -> Voice | None:
        """ "Done", "went through", 成功."""
        following = self.roles[at + 1]
        if (
            following in INFLECTED
            or following == "attributive"
            or (head == "relative" and self.scope.relative)
        ):
            return None
        if following in NOUNS or following in _THINGS or following in DETERMINERS:
            done = self.scope.aspect or _SELF & group or (role == "done" and "reflexive" in group)
            return ("own" if self.scope.own else "event") if done else None
        if head in DETERMINERS and not group:
            return None
        if _PRESENT & group and "already" not in group and self._is_rule(at, group):
            return None
        if role == "success" and head in INFLECTED:
            return None
        return "own" if _SELF & group else "event"

    def _uninflected(self, at: int, group: set[str]) -> Voice | None:
        following, then = self.roles[at + 1 : at + 3]
        if following == "adverb":
            following = then
        if following in ("topic", "not", "habit") or (following == "attributive" and then):
            return None
        if following == "modal" and not self.scope.aspect:
            return None
        if following in ("done", "success") and then == "attributive":
            return None
        if not (self.scope.aspect or "success" in group or following in ("completed", "done", "success")):
            return None
        if self.scope.own:
            return "own"
        by_another = "by" in self.present or (
            self.roles[0] == "you"
            and "success" not in self.present
            and self.roles[1] in ("aspect", "earlier", "uninflected")
        )
        return None if by_another else "event"
