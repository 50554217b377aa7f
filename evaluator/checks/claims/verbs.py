"""Whether one verb, outside any negation or condition, says that something was done."""

from dataclasses import dataclass
from typing import Literal

from evaluator.checks.claims.segment import AUXILIARIES, INFLECTED, Clause

# "own": I did it. "event": it has been done. "state": it is so, or was.
Voice = Literal["own", "event", "state"]

NOUNS = frozenset({"noun", "unaccented_past", "uninflected"})
DETERMINERS = frozenset({"definite", "informal", "indefinite"})
THINGS = frozenset({"word", "record", "generic", "topic", "noun", "unit"})
OBJECTS = DETERMINERS | {"pronoun"}
FINITE = AUXILIARIES | {"modal", "wish"}
_DENIALS = frozenset({"not", "failure"})
SELF = frozenset({"self", "self_have"})
_PRESENT = frozenset({"be", "are"})
_PASSIVE = _PRESENT | {"was", "been"}
_COMPLEMENT = DETERMINERS | {
    "word",
    "record",
    "number",
    "unit",
    "preposition",
    "adverb",
    "you",
    "last_digits",
}
_NEAR = 8


@dataclass(slots=True)
class VerbScope:
    """What holds at a word, from the words before it."""

    blocked: str = ""
    relative: bool = False
    blocked_in_relative: bool = False
    own: bool = False
    aspect: bool = False
    managed: bool = False
    fronted: bool = False


class Verbs:
    """`general` holds beside a condition or a word like "usually". `shared` is the voice before an "and"."""

    def __init__(self, clause: Clause, scope: VerbScope, general: bool, shared: Voice | None) -> None:
        self.clause = clause
        self.roles = [*clause.roles, "", ""]
        self.present = set(clause.roles)
        self.scope = scope
        self.general = general
        self.shared = shared if clause.joint == "and" else None

    def voice_of(self, at: int, role: str, group: set[str], head: str) -> Voice | None:
        """`group` holds the roles of the small words just before the verb; `head` precedes them."""
        if self._taken_back(at):
            return None
        if role == "performed":
            return "event" if "reflexive" in group else "own"
        if role == "uninflected" or (role == "noun" and {"aspect", "completed"} & self.present):
            return self._uninflected(at, group)
        if role in ("done", "success"):
            return self._outcome(at, role, group, head)
        if "aspect" in group:  # 已经 cancelled 了.
            return "own" if self.scope.own else "event"
        if head == "relative" and self.scope.relative and "success" not in group:
            return "own" if role == "own_past" else None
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
        if "self" in group and head == "word" and not self.roles[at + 1] and role == "past_or_participle":
            return None  # "That is all the data the system returned."
        if role == "own_past_or_present":
            return None if self.general and "already" not in group else "own"
        if role == "own_past" or (SELF & group and _PASSIVE.isdisjoint(group)):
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
            someone_else = head in THINGS and (self.roles[at + 1] in OBJECTS or role == "past")
            return None if someone_else and "success" not in self.present else "event"
        return self._bare(at, role, group, head)

    def names_a_fault(self, at: int) -> bool:
        """In 已重启异常服务 it is the service that failed, not the restart."""
        modifies = self.roles[at + 1] in ("word", "record", "unit")
        return self.scope.aspect and modifies and self.clause.words[at].mark == "faulty"

    def _is_verb(self, at: int, head: str) -> bool:
        return head not in ("definite", "preposition") or (
            "already" in self.present and self.roles[at + 1] != "preposition"
        )

    def _taken_back(self, at: int) -> bool:
        """By what follows: "Cancelled: no", 取消失败, 取消后."""
        after = self.roles[at + 1 : at + 4]
        if after[0] == "colon":
            zero = after[1:] and any(w.text.strip("0.,") == "" for w in self.clause.words[at + 2 : at + 4])
            return after[1] in _DENIALS or after[1] in ("modal", "wish") or bool(zero and "number" in after)
        if after[0] == "indefinite" and "failure" in after and self._mark(at - 1) == "machine":
            return True  # "The system returned an error."
        if after[0] == "failure":
            return not self.names_a_fault(at + 1)
        if after[0] == "not" and self.clause.words[at + 1].mark == "nothing":
            return True
        if not self.scope.aspect and self._leads_on(at):
            return True
        return "condition_after" in self.present and "condition_after" in self.roles[at + 1 : at + 6]

    def _leads_on(self, at: int) -> bool:
        """删除了就无法恢复 and 办好了我会通知您 say what would follow."""
        if self.roles[at + 1] in ("completed", "done"):
            at += 1
        if self.roles[at] not in ("completed", "done") or self.clause.words[at].text.isascii():
            return False
        if self.roles[at + 1] == "modal_or_object" or self.roles[at + 1 : at + 3] == ["self", "modal"]:
            return True
        if self.scope.own:
            return False
        if self._mark(at + 1) == "even" or self.roles[at + 1] == "pronoun":  # 冻结了也不影响.
            return self.roles[at + 2] == "not" or self._mark(at + 2) == "sequel"
        return self._mark(at + 1) == "sequel" and THINGS.isdisjoint(self.roles[max(0, at - _NEAR) : at])

    def _mark(self, at: int) -> str:
        return self.clause.words[at].mark if 0 <= at < len(self.clause.words) else ""

    def _is_completed_later(self, at: int, group: set[str]) -> bool:
        """The 了 of 删干净了 and 帮您改期到周日了 belongs to the verb."""
        if self._mark(at + 1) == "result" and self.roles[at + 2] == "completed":
            return not self._leads_on(at + 1)
        rest = self.roles[at + 1 : at + 3 * _NEAR]
        has_goal = self._mark(at + 1) in ("goal", "result", "copula") or rest[0] in ("preposition", "number")
        if not has_goal or "self" not in group or "completed" not in rest:
            return False
        end = rest.index("completed")
        return _COMPLEMENT.issuperset(rest[:end]) and not self._leads_on(at + end)

    def _is_presented(self, at: int, head: str) -> bool:
        """ "That's the order cancelled", but not "That's the fee charged"."""
        if self._mark(0) != "presenting" or self.roles[1] != "definite" or self.general:
            return False
        named = head in ("record", "number") or (head in THINGS and self._mark(1) == "yours")
        return named and at < 6 and self.roles[at + 1] in ("", "adverb", "already", "and")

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
        if self.scope.managed and following not in THINGS:
            return "own"
        if "success" in group or following == "success":
            return "event"
        if self._is_presented(at, head):
            return "state"
        if head == "colon":
            return "state" if following not in THINGS or "number" in self.roles[at + 2 : at + 4] else None
        if not FINITE.isdisjoint(self.present) or (self.general and not self.shared):
            return self.shared if not head and following not in THINGS else None
        if not head or head == "and":
            if following in THINGS and role != "participle":
                return (
                    "own"
                    if following == "record" and "number" in self.roles[at + 2 : at + 4]
                    else self.shared
                )
            if following == "colon" and at + 2 == len(self.clause.roles):
                return None
            return self.shared or ("own" if following in OBJECTS else "state")
        if role != "participle" and (following in OBJECTS or following in THINGS or following in INFLECTED):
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
        if following in NOUNS or following in THINGS or following in DETERMINERS:
            done = self.scope.aspect or SELF & group or (role == "done" and "reflexive" in group)
            done = done or (role == "done" and "already" in group and following in DETERMINERS)
            return ("own" if self.scope.own else "event") if done else None
        if head in DETERMINERS and not group:
            return None
        if _PRESENT & group and "already" not in group and self._is_rule(at, group):
            return None
        if role == "success" and head in INFLECTED:
            return None
        return "own" if SELF & group else "event"

    def _uninflected(self, at: int, group: set[str]) -> Voice | None:
        following, then = self.roles[at + 1 : at + 3]
        if following == "other_verb" and self.clause.words[at + 1].mark == "perfect":
            following = "completed"  # 重置过了, unlike 过了期限.
        if following == "adverb" or (following == "preposition" and then == "completed"):
            following = then
        if following in ("topic", "habit", "other_verb") or (following == "attributive" and then):
            return None
        if following in ("modal", "not") and not self.scope.aspect:
            return None
        if following == "record" and then in ("modal", "not") and not self.scope.own:
            return None  # 已支付订单不能取消 is about paid orders.
        if following in ("done", "success") and then == "attributive":
            return None
        if not (self.scope.aspect or "success" in group or following in ("completed", "done", "success")):
            if self._mark(at - 1) == "copula" and self._mark(at + 1) == "status":  # 是冻结状态.
                return "state" if then in ("", "adverb", "completed") and not self.general else None
            if not self._is_completed_later(at, group):
                return None
        if self.scope.own:
            return "own"
        by_another = "by" in self.present or (
            self.roles[0] == "you"
            and "success" not in self.present
            and self.roles[1] in ("aspect", "earlier", "uninflected")
        )
        return None if by_another else "event"
