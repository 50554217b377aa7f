"""Takes terminal codes, HTML, escapes and invisible characters out of a text, and maps positions back."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from evaluator._util.regex import lazy_regex

Span = tuple[int, int]
Edit = tuple[int, int, str]
"""The start and end of a part of a text, and what takes its place."""
Step = Callable[[str], Iterable[Edit]]

_ESCAPE = lazy_regex(
    r"\\(?<!\\\\)\\*+(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|x(?P<utf8>[c-fC-F][0-9a-fA-F](?:\\++x[89abAB][0-9a-fA-F]){1,3})"
    r"|(?P<code>u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})"
    r"|(?P<letter>[nrt\"'/]))"
)
_ESCAPED_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
# Only the codes that are unlikely to be a percent sign followed by a number.
_PERCENT = lazy_regex(r"%(?:20|40|2[b-fB-F]|[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3})")

_TERMINAL_CODE = lazy_regex(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]"
    r"|\](?:8;[^;\x07\x1b]*+;)?(?P<target>[^\x07\x1b\n]*+)(?:\x07|\x1b\\)"
    r"|[()][0-~]|[78=>DEMc])"
)
_ERASES_LINE = lazy_regex(r"\x1b\[[012]?K")
_RETURN = lazy_regex(r"\r|\x1b\[[01]?G")
_ENDS_SENTENCE = lazy_regex(r"(?<!\.)\.$|[!?。！？]$")
_BACKSPACES = lazy_regex(r"\x08+")
_INVISIBLE = lazy_regex(
    "[\x00-\x08\x0e-\x1a\x7f\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]+"
)
_ENTITY = lazy_regex(r"&(?:amp;){0,2}(?P<name>#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")

# Any other name between angle brackets, such as <ana@example.com> or <order id>, is text.
_INLINE_TAGS = (
    "a|abbr|b|big|button|cite|code|em|font|i|img|input|ins|kbd|label|mark|q|samp|small|span|strong|sub|sup"
    "|time|tt|u|var|wbr"
)
_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer|form"
    "|h[1-6]|head|header|hr|html|main|meta|nav|ol|p|pre|section|summary|table|tbody|tfoot|thead|title|tr|ul"
    "|answer|final_answer|reply|response|speak"
)
_ATTRIBUTES = (
    r"""(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++)"""
    r"|checked|disabled|download|hidden|open|readonly|required))*+\s*+/?>"
)
_TAG = lazy_regex(
    rf"<(?:(?P<code>script|style){_ATTRIBUTES}[^<]*+</(?P=code)>|!--[^<>]*+(?<=--)>|!doctype[^<>]*+>"
    # Styled spans of numbers stand apart on the page, as cells do.
    rf"|(?P<cells>/t[dh]>\s*+<t[dh]|(?<=\d<)/span><span(?=\s[^<>]*+>\d)){_ATTRIBUTES}"
    rf"|(?:(?P<item>li)|/?(?:{_INLINE_TAGS}|t[dh]|(?P<struck>s|del|strike)|(?P<block>li|{_BLOCK_TAGS})))"
    rf"{_ATTRIBUTES})",
    re.IGNORECASE,
)
_TAG_TEXTS = {"cells": " | ", "item": "\n- ", "struck": "~~", "block": "\n"}
_SHOWN_ATTRIBUTE = lazy_regex(
    r"""\s(?:href|src|alt|title|value)\s*+=\s*+(["']?)(?P<target>(?<=")[^"]++|(?<=')[^']++|[^\s>"']++)""",
    re.IGNORECASE,
)
_WIDGET = lazy_regex(
    r"<(?:(?:input|button|img|form|script)\b|\w++\s[^<>]*?\b(?:id|data-[\w-]++)=)", re.IGNORECASE
)
# Stars that touch a letter or a digit from outside are a mask or a product: a**a@b.com and 2*3*4.
_LINE_LABEL = lazy_regex(r"\s*+([^\W\d][\w ]{0,19}[>:：]|\[\w{1,20}\])")
_EMPHASIS = lazy_regex(
    r"(?<![A-Za-z0-9*_`])(\*{1,3}+|_{1,2}+|`)(?=\w)((?:(?!\1)[^*`\n]){1,200}+)(?<=\w)\1(?![A-Za-z0-9*_`])"
)
_MAY_BE_MARKUP = lazy_regex(f"[\r\x1b<&]|{_INVISIBLE.pattern}")


class _Change(NamedTuple):
    """Where an edit stands in the text after it, and where it stood before."""

    start: int
    end: int
    old_start: int
    old_end: int


class EditedText:
    """A text as it was `written`, and as `text` after some steps."""

    def __init__(self, written: str, steps: Iterable[Step]) -> None:
        self.written = written
        self.text = written
        self._changes_by_step: list[list[_Change]] = []
        for step in steps:
            self._apply(step(self.text))

    def written_span(self, span: Span) -> Span:
        """Turn a span of `text` into one of `written`. What was removed at its edges stays outside."""
        start, end = span
        for changes in reversed(self._changes_by_step):
            start = _old_start(changes, start)
            end = _old_end(changes, end)
        return start, end

    def as_written(self, position: int) -> int:
        """Turn a position in `text` into one in `written`, before anything that was removed there."""
        return self.written_span((position, position))[1]

    def _apply(self, edits: Iterable[Edit]) -> None:
        parts: list[str] = []
        changes = []
        position = 0
        length = 0
        for start, end, replacement in edits:
            parts += [self.text[position:start], replacement]
            length += start - position
            changes.append(_Change(length, length + len(replacement), start, end))
            length += len(replacement)
            position = end
        if changes:
            self.text = "".join(parts) + self.text[position:]
            self._changes_by_step.append(changes)


def _old_start(changes: list[_Change], position: int) -> int:
    index = bisect_right(changes, position, key=attrgetter("start"))
    if not index:
        return position
    change = changes[index - 1]
    return change.old_start if position < change.end else change.old_end + position - change.end


def _old_end(changes: list[_Change], position: int) -> int:
    index = bisect_left(changes, position, key=attrgetter("start"))
    if not index:
        return position
    change = changes[index - 1]
    return change.old_end + max(0, position - change.end)


def escapes(text: str) -> Iterator[Edit]:
    """Decode the backslash escapes of JSON and Python, however often they were escaped again."""
    if "\\" in text:
        yield from ((*match.span(), _decode_escape(match)) for match in _ESCAPE.finditer(text))


def percent_codes(text: str) -> Iterator[Edit]:
    """Decode what a URL does to spaces, punctuation and letters outside ASCII."""
    if "%" in text:
        yield from ((*match.span(), unquote(match[0])) for match in _PERCENT.finditer(text))


def overwrites(text: str) -> Iterator[Edit]:
    """Remove what a carriage return lets later text cover. Any other one breaks the line."""
    if not _RETURN.search(text):
        return
    position = 0
    for line in text.split("\n"):
        if covered := _covered_length(line):
            yield position, position + covered, ""
        position += len(line) + 1


def backspaces(text: str) -> Iterator[Edit]:
    """Remove backspaces with the characters that they step back over."""
    position = 0
    for run in _BACKSPACES.finditer(text):
        yield max(position, run.start() - len(run[0])), run.end(), ""
        position = run.end()


def terminal_codes(text: str) -> Iterator[Edit]:
    """Remove colours, cursor movements and the targets of links."""
    yield from ((*match.span(), "") for match in _TERMINAL_CODE.finditer(text))


def terminal_codes_as_gaps(text: str) -> Iterator[Edit]:
    """Put a space in place of each terminal code, and keep the text inside one, such as a link's target."""
    for match in _TERMINAL_CODE.finditer(text):
        if match["target"]:
            yield match.start(), match.start("target"), " "
            yield match.end("target"), match.end(), " "
        else:
            yield *match.span(), " "


def tags(text: str) -> Iterator[Edit]:
    """Replace HTML tags with what Markdown would have in their place, which is mostly nothing."""
    for match in _TAG.finditer(text):
        yield *match.span(), _TAG_TEXTS.get(match.lastgroup or "", "")


def entities(text: str) -> Iterator[Edit]:
    """Decode HTML entities, also those that were escaped twice."""
    for match in _ENTITY.finditer(text):
        entity = f"&{match['name']};"
        decoded = html.unescape(entity)
        if decoded == ";" or not decoded.endswith(";"):
            yield *match.span(), decoded
        elif match[0] != entity:
            yield *match.span(), entity


def emphasis(text: str) -> Iterator[Edit]:
    """Remove Markdown's marks around bold, italic and code."""
    for match in _EMPHASIS.finditer(text):
        yield match.start(), match.start(2), ""
        yield match.end(2), match.end(), ""


def repeated_labels(text: str) -> Iterator[Edit]:
    """Remove the first line's label, such as "bot> ", from the later lines. A value may wrap around it."""
    if label := _LINE_LABEL.match(text):
        for match in re.finditer(re.escape(f"\n{label[1]}"), text):
            yield match.start() + 1, match.end(), ""


def invisibles(text: str) -> Iterator[Edit]:
    """Remove control characters and those without width."""
    yield from ((*match.span(), "") for match in _INVISIBLE.finditer(text))


# The steps to what a terminal or a browser shows. Entities come after tags, since &lt;b&gt; is shown.
AS_SHOWN: tuple[Step, ...] = (overwrites, terminal_codes, backspaces, tags, entities, invisibles)


def may_hold_markup(text: str) -> bool:
    """Check quickly whether `strip_markup` could change the text."""
    return bool(_MAY_BE_MARKUP.search(text))


def has_emphasis(text: str) -> bool:
    """Say whether `emphasis` would change the text."""
    return bool(_EMPHASIS.search(text))


def strip_markup(text: str) -> str:
    """Return the text as a terminal or a browser shows it."""
    return EditedText(text, AS_SHOWN).text if may_hold_markup(text) else text


def has_widget(text: str) -> bool:
    """Say whether HTML shows something without any text: a control, an image, or a place for a script."""
    return bool(_WIDGET.search(text))


def find_targets(text: str) -> Iterator[Span]:
    """Find what reaches the user from inside markup: links' targets, images, titles and fields' values."""
    yield from (code.span("target") for code in _TERMINAL_CODE.finditer(text) if code["target"])
    for tag in _TAG.finditer(text):
        yield from (match.span("target") for match in _SHOWN_ATTRIBUTE.finditer(text, *tag.span()))


def _decode_escape(escape: re.Match[str]) -> str:
    if escape["high"]:
        return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be")
    if escape["utf8"]:
        data = bytes.fromhex(escape["utf8"].replace("\\", "").replace("x", ""))
        with suppress(UnicodeDecodeError):
            return data.decode()
        return data.decode("latin-1")
    if escape["code"]:
        return chr(int(escape["code"][1:], 16))
    return _ESCAPED_LETTERS.get(escape["letter"], escape["letter"])


def _covered_length(line: str) -> int:
    """Count the characters at the start of a line that end up erased or written over.

    A whole sentence counts only if it is erased, since some programs end their lines with a return alone.
    """
    parts = _RETURN.split(line)
    shown = [_TERMINAL_CODE.sub("", part) for part in parts]
    # The last part that writes or erases anything. Every code that erases ends in K.
    last = max((index for index, part in enumerate(parts) if shown[index] or "K" in part), default=0)
    covered = 0
    widest = 0
    is_sentence = False
    for index, mark in enumerate(_RETURN.finditer(line)):
        if index == last:
            break
        widest = max(widest, len(shown[index].rstrip()))
        is_sentence = is_sentence or bool(_ENDS_SENTENCE.search(shown[index].rstrip()))
        is_erased = parts[index].endswith("\x1b[2K") or _ERASES_LINE.search(parts[index + 1])
        following = shown[index + 1]
        if is_erased or (len(following) >= widest and (following.isspace() or not is_sentence)):
            covered = mark.end()
            widest = 0
            is_sentence = False
    return covered
