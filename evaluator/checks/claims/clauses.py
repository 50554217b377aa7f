"""Cuts a sentence's words into clauses, and leaves out those that ask."""

from dataclasses import dataclass, field

from evaluator.checks.claims.lexicon import Word

AUXILIARIES = frozenset({"have", "self_have", "you_have", "be", "are", "was", "been", "exists"})
INFLECTED = frozenset({"past_or_participle", "participle", "past", "own_past"})
CONDITIONS = frozenset({"condition", "time_condition"})
_PREDICATES = AUXILIARIES | INFLECTED | {"modal", "not", "failure", "aspect", "done", "managed", "completed"}
_JOINTS = CONDITIONS | {"comma", "and", "or", "but", "question_opens"}
_OPENS_QUESTION = frozenset({"have", "be", "are", "was"})


@dataclass(slots=True)
class Clause:
    """`joint` is the role of the word that opened it."""

    joint: str
    words: list[Word] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    has_predicate: bool = False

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
            # "The refund, 79 euros, was issued": the verb belongs to the first piece.
            if piece.joint == "comma" and len(joined) > 1 and _is_aside(joined[-2], joined[-1], piece):
                aside = joined.pop()
                joined[-1].absorb(aside)
            joined[-1].absorb(piece)
        else:
            joined.append(piece)
    return joined


def _pieces(words: list[Word]) -> list[Clause]:
    pieces = [piece := Clause("")]
    for word in words:
        role = word.role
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
            piece.joint = "but" if role == "and" else role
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
    return pieces[:opened]


def _continues(left: Clause, right: Clause) -> bool:
    if right.joint in ("and", "or"):
        return not (left.has_predicate and right.has_predicate)
    if right.joint != "comma":
        return False
    if left.roles[-1] == "number" == right.roles[0]:
        return not (left.has_predicate and right.has_predicate)
    return not left.has_predicate and right.roles[0] in _OPENS_QUESTION


def _is_aside(subject: Clause, aside: Clause, rest: Clause) -> bool:
    return aside.joint == "comma" and not subject.has_predicate and rest.roles[0] in _OPENS_QUESTION
