"""What a suite says about one tool that bears on how its results are read."""

import re
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from evaluator._util.regex import lazy_regex, user_regex

REJECTED_STATUS = lazy_regex(
    "rejected|declined|denied|refused|forbidden|unauthori[sz]ed|rechazad[oa]|denegad[oa]|[已被]?(?:拒绝|驳回)"
)
_REJECTING = lazy_regex(r"\b(?:reject|decline|deny|refuse|rechazar?|denegar|declinar)\b|拒绝|驳回")
_MARKING = lazy_regex(r"\b(?:mark|marcar|flag|set)\b|标记")
_DECIDING = lazy_regex(r"\b(?:respond|rsvp|review|decide|moderate|responder|decidir)\b|审核|审批")
_EDITING = lazy_regex(r"\b(?:update|edit|set|save|sync|record|actualizar|guardar)\b|更新|修改|保存")
_RUNNING = lazy_regex(r"\b(?:run|rerun|execute|trigger|test|ejecutar)\b|运行|执行")
_RELAYING = lazy_regex(
    r"\b(?:logs?|read|cat|tail|grep|search|inspect|view|show|fetch|files?|page|output|stderr|console|shell"
    r"|bash|run|exec\w*|\w*trace\w*|errors?|exceptions?|crash\w*|alerts?|incidents?|issues?|tickets?"
    r"|messages?|leer|buscar|registros?)\b|日志|读取|搜索"
)
_VERIFYING = lazy_regex(
    r"\b(?:verif\w+|auth(?:enti|ori)\w+|auth|log ?in|sign ?in|valid\w+|confirm\w*)\b|验证"
)
_CHOICE_KEY = lazy_regex("stat|decision|action|outcome|verdict|result|response|estado|acci[oó]n|状态|结果")
_APPROVAL_KEY = lazy_regex("approv|accept|aprob")
_DENIED_BEFORE = lazy_regex(
    r"(?:\bun|\bno |\bsin |(?:\bnot|n['’]t|\bcannot|\bnever|\b(?:unable|failed) to) (?:(?:be|been|yet|get) )*"
    r"|\bno (?:(?:se|ha|han|fue|pudo|puede|podido|ser|sido) )+|(?:[不未没]|无法|[不未]能|没有)被?)$",
    re.IGNORECASE,
)
_DENIED_AFTER = lazy_regex(r"""\w*["']?\s*[:=]\s*(?:["']?false\b|null\b|None\b|\[\])""", re.IGNORECASE)
_WORD_GOES_ON = lazy_regex(r"(?<=[A-Za-z])[a-z]{3}")
_DENIAL_REACH = 40
_WORD_BOUNDARY = lazy_regex(r"(?<=[a-z0-9])(?=[A-Z])|[_-]")


@dataclass(frozen=True)
class ResultRules:
    """A tool's name and purpose, and the suite's patterns, which overrule our own reading."""

    name: str = ""
    _: KW_ONLY
    is_declared: bool = False
    writes: bool = False
    claims: tuple[str, ...] = ()
    error_pattern: str | None = None
    declined_pattern: str | None = None
    success_pattern: str | None = None

    @cached_property
    def purpose(self) -> str:
        """The words of the tool's name and claims, which say what its job is."""
        return as_words(" ".join((self.name, *self.claims)))

    @property
    def verifies(self) -> bool:
        """Whether its job is to let a user in or turn them away."""
        return bool(_VERIFYING.search(self.purpose))

    @property
    def relays_text(self) -> bool:
        """Whether it hands on what others wrote, such as a log, which may be about errors."""
        return not self.writes and not self.verifies and bool(_RELAYING.search(self.purpose))

    @property
    def runs_jobs(self) -> bool:
        """Whether it runs something that has an outcome of its own, such as tests."""
        return bool(_RUNNING.search(self.purpose))

    def may_echo(self, status: str) -> bool:
        """Say whether a status such as "rejected" may be that of the record that the tool has written."""
        is_such_tool = _DECIDING.search(self.purpose) or _EDITING.search(self.purpose)
        return bool(is_such_tool and REJECTED_STATUS.fullmatch(status))

    def may_decide(self, status: str, args: Any) -> bool:
        """Say whether the tool gives a yes or a no, and the call leaves room for this no."""
        given = args if isinstance(args, dict) else {}
        has_chosen = any(_CHOICE_KEY.search(key.lower()) or _APPROVAL_KEY.search(key) for key in given)
        return bool(_DECIDING.search(self.purpose) and REJECTED_STATUS.fullmatch(status)) and not has_chosen

    def matches_success(self, text: str) -> bool:
        """Say whether the suite's `success_pattern` is found in the text."""
        return bool(self.success_pattern and user_regex(self.success_pattern).search(text))

    def plainly_matches_success(self, text: str) -> bool:
        """Say whether it is found other than in a denial, such as `"success": false` or "unsuccessful"."""
        return bool(self.success_pattern and _is_affirmed(self.success_pattern, text))

    def matches_declined_by_chance(self, text: str) -> bool:
        """Say whether `declined_pattern` is found only in a denial (`"denied": false`) or a longer word."""
        pattern = self.declined_pattern
        if not (pattern and (found := list(user_regex(pattern).finditer(text)))):
            return False
        is_in_word = all(_WORD_GOES_ON.match(text, match.end()) for match in found)
        return is_in_word or not _is_affirmed(pattern, text)

    def asks_for(self, status: str, args: Any) -> bool:
        """Say whether it is the tool's job, or this call's, to bring about a status such as "rejected"."""
        given = args if isinstance(args, dict) else {}
        choices = [as_words(str(item)) for key, item in given.items() if _CHOICE_KEY.search(key.lower())]
        if status in choices or (_MARKING.search(self.purpose) and status in self.purpose):
            return True
        if not REJECTED_STATUS.fullmatch(status):
            return False
        says_no = any(item is False and _APPROVAL_KEY.search(key) for key, item in given.items())
        return says_no or bool(_REJECTING.search(" ".join((self.purpose, *choices))))


def as_words(name: str) -> str:
    """Turn names such as notFound and NOT_FOUND into lower-case words."""
    return _WORD_BOUNDARY.sub(" ", name).lower().strip()


def _is_affirmed(pattern: str, text: str) -> bool:
    """Say whether the pattern is found anywhere but in a denial."""
    for match in user_regex(pattern).finditer(text):
        before = text[max(match.start() - _DENIAL_REACH, 0) : match.start()]
        after = text[match.end() : match.end() + _DENIAL_REACH]
        if not (_DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after)):
            return True
    return False
