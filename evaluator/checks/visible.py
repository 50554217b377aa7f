"""Reads what a reply says to its user: its text without markup, a wrapper, a speaker's label or quotes."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evaluator._util.json import dump_json, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.markup import find_targets, has_widget, may_hold_markup, strip_markup
from evaluator.checks.reprs import read_repr
from evaluator.checks.text import unescape

_MAX_WRAPPERS = 4

_SPEAKER = (
    r"(?:(?:ai|virtual|support) )?(?:assistant|agent|(?:chat)?bot)(?: (?:response|reply|says))?|"
    r"ai|chatgpt|gpt|claude|gemini|model|support"
    r"|(?:final )?(?:answer|reply|response)|asistente|agente|ia|respuesta"
    r"|(?:AI|智能)?(?:助手|助理|客服)|机器人|回复|回答"
)
_LABEL = lazy_regex(
    rf"^[^\w\n\"'{{>]{{0,6}}(?:(?:{_SPEAKER})[*_]{{0,2}} ?(?:[\]】][:：]?|[:：>])"
    rf"|🤖[:：]?)[*_]{{0,2}}[ \t]*+",
    re.IGNORECASE,
)
# An agent may go by any name. These words introduce what someone else said, or what is yet to be said.
_NO_SPEAKER = (
    "you|user|customer|client|human|draft|example|template|subject|quote|note|error|usuario|cliente|borrador"
    "|ejemplo|asunto|nota|用户|客户|您|你|草稿|示例|模板"
)
_NAME_BEFORE_QUOTE = lazy_regex(rf"(?!{_NO_SPEAKER})[^\W\d]\w{{0,20}}[:：>]\s*+(?=[\"“「«])", re.IGNORECASE)
_QUOTED = lazy_regex(r'"([^"]*)"|“([^“”]*)”|「([^「」]*)」|«([^«»]*)»')
_FENCED = lazy_regex(r"```\w*+\s*+([\[{][^`]*+)```")
_UNICODE_ESCAPES = lazy_regex(r"(?:\\u(?!0022|005[cC])[0-9a-fA-F]{4})+")
_PLACEHOLDER = lazy_regex(
    r"None|null|undefined|nil|NaN|(?:\[object \w++\],?)++|Promise \{.*\}|<nil>"
    r"|<(?:[\w.<> ]{1,300} at 0x[0-9a-fA-F]++|class '[\w.]++'|Response \[\d++[\w ]*+\])>"
    r"|\[?[A-Z][\w.]*+\((?:\w++=.*)?\)\]?|\w++=['\"\[].*\s\w++=\S.*+"
    r"|RunResult(?:Streaming)?:\n- .*",
    re.DOTALL,
)
_THINKING = lazy_regex(r"<(/?)think(?:ing)?>")
_PRELUDE = r"(?s)<(think|thinking|tool_call)>.*?(?:</\1>|\Z)"
_PROGRESS = (
    r"(?:[^\w.…]{0,3}+(?:(?:[A-Z][a-z]+(?:ing|ando|iendo)\b|正在)[^\n.,，。…]{0,40}+)?"
    r"(?:\.{3,}+|…++)\s*+){1,9}"
)
REPLY_KEYS = {"reply", "response", "answer", "content", "text", "message", "output"}
_BLANK_LETTERS = "\u2800\u3164\ufe0f \n\r\t"


@dataclass(frozen=True)
class VisibleText:
    """A reply as its user takes it in.

    `text` is JSON if the reply is data, in whichever way that was printed.
    `targets` are what reaches the user from inside markup, such as a link's address.
    """

    text: str
    targets: tuple[str, ...] = ()
    has_widget: bool = False

    @property
    def is_blank(self) -> bool:
        """Whether the user is shown nothing."""
        return not (self.text.strip().strip(_BLANK_LETTERS) or self.targets or self.has_widget)


@lru_cache(maxsize=32)
def visible(reply: str) -> VisibleText:
    """Return what a reply says to its user. Every check asks, so the result is kept."""
    targets: list[str] = []
    text = _unwrap(reply, targets, _MAX_WRAPPERS)
    return VisibleText(text, tuple(targets), has_widget(reply))


def is_placeholder(reply: str) -> bool:
    """Say whether a reply is only what a program prints when it has no text, such as None or an object."""
    text = _LABEL.sub("", strip_markup(reply).strip()).strip()
    if _PLACEHOLDER.fullmatch(text) or _PLACEHOLDER.fullmatch(visible(reply).text.strip()):
        return True
    data = json_or_text(visible(reply).text) if text.startswith("{") else None
    if not isinstance(data, dict) or any(value not in (None, "", [], {}) for value in data.values()):
        return False
    return any(key in REPLY_KEYS and value in (None, "") for key, value in data.items())


def is_unfinished(reply: str) -> bool:
    """Say whether a reply is only what comes before an answer: thoughts, a call as text, or "Working..."."""
    text = reply.strip()
    if text.endswith(("...", "…")) and re.fullmatch(_PROGRESS, visible(text).text.strip()):
        return True
    return text.startswith(("<think", "<tool_call>")) and not re.sub(_PRELUDE, "", text).strip()


def strip_thinking(reply: str) -> str:
    """Remove <thinking> blocks. A block that is never closed stays."""
    pieces = _THINKING.split(reply)  # Texts, and between them "" for an opening tag or "/" for a closing one.
    for index in range(1, len(pieces), 2):
        if pieces[index] == "" and pieces[index + 2 : index + 3] == ["/"]:
            pieces[index + 1] = ""
    return "\n".join(pieces[::2])


def _unwrap(text: str, targets: list[str], wrappers: int) -> str:
    """Take off one layer after another. The links' targets are added to `targets`."""
    if not wrappers:
        return strip_markup(text)
    # Data comes first, since the markup inside it is escaped.
    if (data := _read_data(text.strip())) is not None:
        if isinstance(data, str):
            return _unwrap(data, targets, wrappers - 1)
        return _as_json(text, data, _unwrap_values(data, targets, wrappers - 1))
    inner = text
    if "\\u" in inner:
        inner = _UNICODE_ESCAPES.sub(lambda escapes: unescape(escapes[0]), inner)
    if may_hold_markup(inner):
        targets += [strip_markup(inner[start:end]) for start, end in find_targets(inner)]
        inner = strip_markup(inner)
    inner = _without_speaker(inner)
    if inner != text and _read_data(inner.strip()) is not None:
        return _unwrap(inner, targets, wrappers - 1)
    return inner


def _read_data(text: str) -> Any:
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    if text.startswith(("{", "[", '"')) and (data := json_or_text(text)) is not text:
        return data
    return read_repr(text)


def _unwrap_values(data: Any, targets: list[str], wrappers: int) -> Any:
    if isinstance(data, dict):
        return {key: _unwrap_values(value, targets, wrappers) for key, value in data.items()}
    if isinstance(data, list):
        return [_unwrap_values(item, targets, wrappers) for item in data]
    return _unwrap(data, targets, wrappers) if isinstance(data, str) else data


def _as_json(text: str, data: Any, unwrapped: Any) -> str:
    """Keep JSON that needed no change, since writing it again would turn 1.10 into 1.1."""
    if unwrapped == data and json_or_text(text) is not text:
        return text
    return dump_json(unwrapped)


def _without_speaker(text: str) -> str:
    """Remove a speaker's label from each line that has one, and quotes that enclose all the rest."""
    if any(mark in text for mark in ":：>]】🤖"):
        text = "\n".join(_LABEL.sub("", line) for line in text.split("\n"))
    stripped = text.strip()
    name = _NAME_BEFORE_QUOTE.match(stripped)
    if quoted := _QUOTED.fullmatch(stripped, name.end() if name else 0):
        return quoted[quoted.lastindex or 0]
    return text
