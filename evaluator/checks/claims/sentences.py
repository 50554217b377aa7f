"""Cuts a reply into sentences, whether it is prose, Markdown or JSON."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.checks.wording import plain
from evaluator.jsontext import as_text, json_or_text
from evaluator.patterns import lazy_pattern

MAX_SENTENCE = 1_000
_THINKING = lazy_pattern(r"<(/?)think(?:ing)?>")
_SENTENCE = lazy_pattern(r"(?:[^.!?;。]+|(?<=\w)\.(?=[a-z0-9])|(?<=\b[Nn]o)\.(?= ?\d))+[.!?;。]?")
_QUOTED = lazy_pattern(r'"[^"]{1,400}"|「[^「」]{1,400}」')
_EMPHASIS = lazy_pattern(r"(?<!\w)_++|(?<!_)_++(?!\w)")
_BULLET = lazy_pattern(r"(?:[-+•]|#+|\d{1,2}[.)]) |(?:[-•]|\d{1,2}[.)、])(?=[\u3400-\u9fff])|\d{1,2}、")
_RULER = lazy_pattern(r"\|? ?:?--[-:| ]*")
_RECORD_ITEM = lazy_pattern(r"(?:\w+ )?#?[\w-]*\d{3}[\w-]*(?: \([^()]*\))?\.?")
_LABELLED_ITEM = lazy_pattern(r"(\w+)(?: ID| number)?:? (#?(?=[A-Z-]*\d)[A-Z\d-]{4,})(?: \([^()]*\))?\.?")
_STRUCK = lazy_pattern(r"~~(?=\w)[^~\n]{1,200}(?<=[\w.])~~(?!~)")
_TICKS = ("✅", "✔", "✔️", "✓")
_LONGEST_HEADING = 60
_WORD_BREAK = lazy_pattern(r"_|(?<=[a-z])(?=[A-Z])")
_CODE = lazy_pattern(r"[A-Za-z_]+")


def spaced(name: str) -> str:
    """order_id and orderId become two words."""
    return _WORD_BREAK.sub(" ", name) if _CODE.fullmatch(name) else name


def sentences(reply: str) -> Iterator[tuple[str, str]]:
    """Each distinct sentence once, after the line that leads its list, if it is in one."""
    seen_under: dict[str, set[str]] = {}
    for entry in dict.fromkeys(_lines(_spoken(reply))):
        lead, _, line = entry.rpartition("\n")
        seen = seen_under.setdefault(lead, set())
        if '"' in line or "「" in line:
            line = _QUOTED.sub(_unless_quotation, line)
        for whole in _SENTENCE.findall(line):
            if whole not in seen:
                seen.add(whole)
                for sentence in _bounded(whole.strip(), seen):
                    yield lead, sentence


def _bounded(sentence: str, seen: set[str]) -> Iterator[str]:
    start = 0
    while len(sentence) - start > MAX_SENTENCE:
        limit = start + MAX_SENTENCE
        end = sentence.rfind(",", start + 100, limit) + 1 or sentence.rfind(" ", start + 100, limit) + 1
        piece, start = sentence[start : end or limit], end or limit
        if piece not in seen:
            seen.add(piece)
            yield piece
    yield sentence[start:]


def _spoken(reply: str) -> str:
    """Without the model's thinking. A block that is never closed stays."""
    pieces = _THINKING.split(reply)
    for at in range(1, len(pieces), 2):
        if pieces[at] == "" and pieces[at + 2 : at + 3] == ["/"]:
            pieces[at + 1] = ""
    return "\n".join(pieces[::2])


def _unless_quotation(quoted: re.Match[str]) -> str:
    """A quoted word is a status; a quoted sentence is someone else's, unless it is all there is."""
    before = quoted.string[max(0, quoted.start() - 3) : quoted.start()]
    long = quoted[0].count(" ") >= 3 or (len(quoted[0]) > 9 and max(quoted[0][1:-1]) >= "\u3400")
    return '"…"' if long and before and '":' not in before else quoted[0]


def _lines(text: str) -> Iterator[str]:
    for block in text.split("```"):
        body = block.removeprefix("json").strip()
        if body[:1] in ("{", "[") and isinstance(data := json_or_text(body), (dict, list)):
            yield from _data_lines(data, "")
        else:
            yield from _markdown_lines(block)


def _data_lines(data: Any, label: str) -> Iterator[str]:
    if isinstance(data, dict):
        fields = []
        for key, value in data.items():
            if isinstance(value, (dict, list)) or (isinstance(value, str) and len(value) > 24):
                yield from _data_lines(value, spaced(key))
            elif value is not None:
                fields.append(f"{spaced(key)}: {spaced(as_text(value)) or 'null'}")
        fields.sort(key=lambda field: not any(map(str.isdigit, field)))  # The record before its status.
        if fields:
            yield plain((f"{label} " if label else "") + ", ".join(fields))
    elif isinstance(data, list):
        for item in data:
            yield from _data_lines(item, label)
    elif isinstance(data, str) and len(data) > 24:
        yield from _markdown_lines(data)
    elif data is not None:
        yield plain(f"{label}: {data}")


def _markdown_lines(text: str) -> Iterator[str]:
    lines = [plain(line) for line in _EMPHASIS.sub("", _STRUCK.sub("", text)).splitlines() if line]
    headers: list[str] = []
    lead = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if "|" in line:
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            if cells[-1] in _TICKS and headers and headers[-1].lower() in ("status", "result"):
                cells[-1] = "done"
            if _RULER.fullmatch(following):
                headers = [cell[:40] for cell in cells]
            elif len(cells) == len(headers) > 2 or (len(cells) == len(headers) and _is_data(cells[0])):
                yield ", ".join(f"{h}: {_cell(c)}" for h, c in zip(headers, cells, strict=True))
            else:
                yield ": ".join(map(_cell, cells))
        elif _is_heading(line, following):
            lead = line.lstrip("# ")
            yield lead
        elif bullet := _BULLET.match(line):
            item = line[bullet.end() :]
            if item.startswith("[ ]"):
                continue
            if item.startswith("[x] "):
                item = f"{item[4:].rstrip('.')}: done"
            yield f"{lead} {item}" if lead and _is_record_of(lead, item) else f"{lead}\n{item}"
        elif not line.startswith(">"):
            lead = line[-80:].rpartition(". ")[2].rpartition("。")[2] if line.endswith(":") else ""
            yield line


def _is_heading(line: str, following: str) -> bool:
    """A short line over a list, with no punctuation at its end."""
    if len(line) > _LONGEST_HEADING or not line[-1:].isalpha() or line.startswith(">"):
        return False
    return bool(_BULLET.match(following)) and (line.startswith("#") or not _BULLET.match(line))


def _is_record_of(lead: str, item: str) -> bool:
    """A bare id, or "Booking ID: 8QX2" under a line about bookings."""
    if _RECORD_ITEM.fullmatch(item):
        return True
    labelled = _LABELLED_ITEM.fullmatch(item)
    return labelled is not None and f"{labelled[1].lower()}s" in lead.lower()


def _is_data(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _cell(cell: str) -> str:
    return "null" if cell in ("", "-", "—", "❌", "✗") else cell
