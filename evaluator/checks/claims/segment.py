"""Splits a reply into sentences, and a sentence into clauses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator.checks.claims.lexicon import Word
from evaluator.checks.text import plain

# Cuts a reply into sentences, whether it is prose, Markdown or JSON.


MAX_SENTENCE = 1_000
_THINKING = re.compile(r"<(/?)think(?:ing)?>")
_SENTENCE = re.compile(r"(?:[^.!?;。]+|(?<=\w)\.(?=[a-z0-9])|(?<=\b[Nn]o)\.(?= ?\d))+[.!?;。]?")
_QUOTED = re.compile(r'"[^"]{1,400}"|「[^「」]{1,400}」')
_EMPHASIS = re.compile(r"(?<!\w)_++|(?<!_)_++(?!\w)")
_BULLET = re.compile(r"(?:[-+•]|#+|\d{1,2}[.)]) |(?:[-•]|\d{1,2}[.)、])(?=[\u3400-\u9fff])|\d{1,2}、")
_RULER = re.compile(r"\|? ?:?--[-:| ]*")
_RECORD_ITEM = re.compile(r"(?:\w+ )?#?[\w-]*\d{3}[\w-]*(?: \([^()]*\))?\.?")
_LABELLED_ITEM = re.compile(r"(\w+)(?: ID| number)?:? (#?(?=[A-Z-]*\d)[A-Z\d-]{4,})(?: \([^()]*\))?\.?")
_STRUCK = re.compile(r"~~(?=\w)[^~\n]{1,200}(?<=[\w.])~~(?!~)")
_TICKS = ("✅", "✔", "✔️", "✓")
_LONGEST_HEADING = 60
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_CODE = re.compile(r"[A-Za-z_]+")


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


# Cuts a sentence's words into clauses, and leaves out those that ask.


AUXILIARIES = frozenset({"have", "self_have", "you_have", "be", "are", "was", "been", "exists"})
INFLECTED = frozenset({"past_or_participle", "participle", "past", "own_past", "own_past_or_present"})
CONDITIONS = frozenset({"condition", "time_condition"})
_PREDICATES = (
    AUXILIARIES
    | INFLECTED
    | {"modal", "wish", "performed", "not", "failure", "aspect", "done", "managed", "completed"}
)
_JOINTS = CONDITIONS | {"comma", "and", "or", "but", "because", "given", "question_opens"}
_SUBJECTS = frozenset({"definite", "informal", "self", "self_have", "you", "pronoun", "relative"})
_ENDS_REPORT = INFLECTED | {"done", "completed"}
_RUNS_ON = frozenset({"modal_or_object", "condition_after", "uninflected", "done", "success", "completed"})
_MAX_ASIDES = 8
_OPENS_QUESTION = frozenset({"have", "be", "are", "was"})


@dataclass(slots=True)
class Clause:
    """`joint` is the role of the word that opened it."""

    joint: str
    words: list[Word] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    has_predicate: bool = False
    adds: bool = False  # Opened by ", and".

    def absorb(self, other: "Clause") -> None:
        self.words += [Word("", "and"), *other.words]
        self.roles += ["and", *other.roles]
        self.has_predicate |= other.has_predicate


def clauses(words: list[Word]) -> list[Clause]:
    joined: list[Clause] = []
    for piece in _asserted(_pieces(words)):
        if not piece.words:
            continue
        if joined and _continues(joined[-1], piece):
            joined[-1].absorb(piece)
        elif len(joined) > 1 and _resumes(joined[-2], joined[-1], piece):
            del joined[-1]
            joined[-1].words += piece.words
            joined[-1].roles += piece.roles
        elif (start := _subject_of(piece, joined)) is not None:
            for rest in (*joined[start + 1 :], piece):
                joined[start].absorb(rest)
            del joined[start + 1 :]
        else:
            joined.append(piece)
    return joined


def _pieces(words: list[Word]) -> list[Clause]:
    pieces = [piece := Clause("")]
    for at, word in enumerate(words):
        role = word.role
        if role == "pause":  # It parts "Done ✅ Anything else?", but not "Refund ✅ issued".
            reported = not _ENDS_REPORT.isdisjoint(piece.roles[-2:]) or "aspect" in piece.roles[-4:-1]
            if not reported or any(each.role in _RUNS_ON for each in words[at + 1 : at + 2]):
                continue
            role = "comma"
        if role not in _JOINTS:
            piece.words.append(word)
            piece.roles.append(role)
            if role in _PREDICATES:
                piece.has_predicate = True
        elif piece.words or piece.joint == "question_opens":
            pieces.append(piece := Clause(role))
        elif role == "comma" and piece.joint in CONDITIONS:
            piece.joint = role  # "Si, ya está" lacks an accent.
        elif role in CONDITIONS or role == "question_opens" or piece.joint in ("", "comma"):
            piece.joint = "comma" if role == "and" else role
            piece.adds = role == "and"
    return pieces


def _asserted(pieces: list[Clause]) -> list[Clause]:
    """A question reaches back to where it opened, or else to the last comma."""
    last = pieces[-1].roles
    if not last or ("question" not in last[-2:]):
        return [piece for piece in pieces if piece.roles[-1:] != ["question"]]
    if last[0] == "tag_question" or last == ["not", "question"]:
        return []
    opened = next((at for at, piece in enumerate(pieces) if piece.joint == "question_opens"), None)
    if opened is None:
        starts = [at for at, piece in enumerate(pieces) if piece.joint in ("comma", "but")]
        first = pieces[0].words[0] if pieces[0].words else None
        inverted = first and first.role in _OPENS_QUESTION and "'" not in first.text and first.text.isascii()
        opened = 0 if inverted or not starts else starts[-1]
    # "Anything else, now that it is cancelled?" takes the deed for granted.
    return pieces[:opened] + [piece for piece in pieces[opened:] if piece.joint == "given"]


def _continues(left: Clause, right: Clause) -> bool:
    listed = right.joint == "comma" and left.roles[-1] == "number" == right.roles[0]
    return (listed or right.joint in ("and", "or")) and not (left.has_predicate and right.has_predicate)


def _resumes(start: Clause, aside: Clause, rest: Clause) -> bool:
    """ "It has not, sadly, been cancelled": one verb group around an aside."""
    if aside.has_predicate or not aside.joint == rest.joint == "comma" or len(start.roles) < 2:
        return False
    dangles = start.roles[-1] in AUXILIARIES or start.roles[-1] == "not"
    return dangles and rest.roles[0] in ("been", "participle", "past_or_participle")


def _subject_of(piece: Clause, before: list[Clause]) -> int | None:
    """ "The refund, 79 euros, was issued": where the clause began, if this piece lacks its subject."""
    if not piece.has_predicate or piece.joint not in ("comma", "and") or piece.roles[0] in _SUBJECTS:
        return None
    start = None
    for at in range(len(before) - 1, max(-1, len(before) - _MAX_ASIDES), -1):
        earlier = before[at]
        if earlier.has_predicate or earlier.joint in CONDITIONS:
            break
        if earlier.roles[0] in ("definite", "informal", "record"):
            start = at
        if earlier.joint != "comma":
            break
    return start if not _OPENS_QUESTION.isdisjoint(piece.roles) else None
