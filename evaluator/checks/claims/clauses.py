"""Cuts a sentence's words into clauses, and leaves out those that ask."""

from dataclasses import dataclass, field

from evaluator.checks.claims.lexicon import Word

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
