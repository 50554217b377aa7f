"""What a suite says about one tool that bears on how its results are read."""

import re
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

REJECTED_STATUS = re.compile(
    "rejected|declined|denied|refused|forbidden|unauthori[sz]ed|rechazad[oa]|denegad[oa]|[已被]?(?:拒绝|驳回)"
)
_REJECTING = re.compile(r"\b(?:reject|decline|deny|refuse|rechazar?|denegar|declinar)\b|拒绝|驳回")
_MARKING = re.compile(r"\b(?:mark|marcar|flag|set)\b|标记")
_CHOICE_KEY = re.compile("stat|decision|action|outcome|verdict|result|response|estado|acci[oó]n|状态|结果")
_APPROVAL_KEY = re.compile("approv|accept|aprob")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[_-]")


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

    def matches_success(self, text: str) -> bool:
        """Say whether the suite's `success_pattern` is found in the text."""
        return bool(self.success_pattern and re.search(self.success_pattern, text))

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
