"""Splits a sentence's words into clauses."""

from dataclasses import dataclass, field

from evaluator.checks.claims.tags import AUXILIARIES, CONDITIONS, INFLECTED, PARTICIPLES, Mark, Role
from evaluator.checks.claims.words import Word

_MAX_ASIDES = 7
_PREDICATES = (
    AUXILIARIES
    | INFLECTED
    | {Role.MODAL, Role.WISH, Role.HEDGE, Role.NOT, Role.FAILURE}
    | {Role.PERFORMED, Role.ASPECT, Role.DONE, Role.MANAGED, Role.COMPLETED}
)
_OPENERS = CONDITIONS | {
    Role.COMMA,
    Role.AND,
    Role.OR,
    Role.BUT,
    Role.BECAUSE,
    Role.GIVEN,
    Role.QUESTION_OPENS,
}
_SUBJECTS = frozenset(
    {Role.DEFINITE, Role.INFORMAL, Role.SELF, Role.SELF_HAVE, Role.YOU, Role.PRONOUN, Role.RELATIVE}
)
_ENDS_REPORT = INFLECTED | {Role.DONE, Role.COMPLETED}
_CONTINUES_REPORT = frozenset(
    {Role.MODAL_OR_OBJECT, Role.CONDITION_AFTER, Role.UNINFLECTED, Role.DONE, Role.SUCCESS, Role.COMPLETED}
)
_HAVE_OR_BE = frozenset({Role.HAVE, Role.BE, Role.ARE, Role.WAS})


@dataclass(slots=True)
class Clause:
    """The words of a clause. `opener` is the role of the word that opened it, which is not among them."""

    opener: Role | None
    words: list[Word] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
    has_predicate: bool = False
    follows_comma: bool = False  # Another word, such as "if", may then be its opener.
    follows_comma_and: bool = False

    def role_at(self, index: int) -> Role | None:
        """Return a word's role, or None outside the clause."""
        if 0 <= index < len(self.roles):
            return self.roles[index]
        return None

    def mark_at(self, index: int) -> Mark | None:
        """Return a word's mark, or None outside the clause."""
        if 0 <= index < len(self.words):
            return self.words[index].mark
        return None

    def has_role(self, *roles: Role) -> bool:
        """Tell whether a word has one of these roles."""
        return any(role in self.roles for role in roles)

    def has_mark(self, *marks: Mark) -> bool:
        """Tell whether a word has one of these marks."""
        return any(word.mark in marks for word in self.words)

    def append(self, word: Word) -> None:
        """Add a word at the end."""
        self.words.append(word)
        self.roles.append(word.role)
        if word.role in _PREDICATES:
            self.has_predicate = True

    def absorb(self, other: "Clause") -> None:
        """Add another clause's words, after an "and"."""
        for word in (Word("", Role.AND), *other.words):
            self.append(word)


def split_clauses(words: list[Word]) -> list[Clause]:
    """Return a sentence's clauses, without those that ask a question."""
    clauses: list[Clause] = []
    for piece in _drop_questions(_split_at_openers(words)):
        if not piece.words:
            continue
        if clauses and _continues_list(clauses[-1], piece):
            clauses[-1].absorb(piece)
        elif len(clauses) > 1 and _resumes_after_aside(clauses[-2], clauses[-1], piece):
            del clauses[-1]
            for word in piece.words:
                clauses[-1].append(word)
        elif (start := _find_subject(piece, clauses)) is not None:
            for rest in (*clauses[start + 1 :], piece):
                clauses[start].absorb(rest)
            del clauses[start + 1 :]
        else:
            clauses.append(piece)
    return clauses


def _split_at_openers(words: list[Word]) -> list[Clause]:
    """Cut at every word that may open a clause. Some pieces are only parts of a clause."""
    pieces = [Clause(None)]
    ends_in_question = any(word.role is Role.QUESTION for word in words[-2:])
    for index, word in enumerate(words):
        if ends_in_question and word.mark is Mark.OFFER and _has_reported(pieces[-1]):
            pieces.append(Clause(Role.COMMA))
        piece = pieces[-1]
        role = word.role
        if role is Role.PAUSE:
            if not _pause_ends_clause(piece, words[index + 1 : index + 2], ends_in_question):
                continue
            role = Role.COMMA
        if role not in _OPENERS:
            piece.append(word)
        elif piece.words or piece.opener is Role.QUESTION_OPENS:
            pieces.append(Clause(role))
        else:
            _merge_openers(piece, role)
    return pieces


def _pause_ends_clause(piece: Clause, following: list[Word], ends_in_question: bool) -> bool:
    """Tell "Done ✅ Anything else?", which is two clauses, from "Refund ✅ issued"."""
    if any(word.role in _CONTINUES_REPORT for word in following):
        return False
    if ends_in_question and following and following[0].role is not Role.QUESTION and _has_reported(piece):
        return True
    return not _ENDS_REPORT.isdisjoint(piece.roles[-2:]) or Role.ASPECT in piece.roles[-4:-1]


def _has_reported(piece: Clause) -> bool:
    return piece.has_role(*_ENDS_REPORT, Role.ASPECT, Role.SUCCESS)


def _merge_openers(piece: Clause, role: Role) -> None:
    """Choose between two openers in a row, as in ", but" and "and if"."""
    if role is Role.COMMA and piece.opener in CONDITIONS:
        piece.opener = role  # "Si, ya está" lacks the accent of "sí".
    elif role in CONDITIONS or role is Role.QUESTION_OPENS or piece.opener in (None, Role.COMMA):
        piece.follows_comma = piece.follows_comma or piece.opener is Role.COMMA
        piece.follows_comma_and = role is Role.AND
        piece.opener = Role.COMMA if role is Role.AND else role


def _drop_questions(pieces: list[Clause]) -> list[Clause]:
    last = pieces[-1].roles
    if Role.QUESTION not in last[-2:]:
        return [piece for piece in pieces if piece.roles[-1:] != [Role.QUESTION]]
    if last[0] is Role.TAG_QUESTION or last == [Role.NOT, Role.QUESTION]:
        return []
    start = _find_question_start(pieces)
    return pieces[:start] + [piece for piece in pieces[start:] if _is_taken_for_granted(piece)]


def _is_taken_for_granted(piece: Clause) -> bool:
    """Tell whether it is like "now that it is cancelled" or ", which I have cancelled"."""
    is_own_deed = piece.role_at(0) is Role.RELATIVE and piece.role_at(1) in (Role.SELF, Role.SELF_HAVE)
    return piece.opener is Role.GIVEN or (piece.opener is Role.COMMA and is_own_deed)


def _find_question_start(pieces: list[Clause]) -> int:
    """Return where the final question starts: at "¿", at an opening "Has" or "Is", or at the last comma."""
    for index, piece in enumerate(pieces):
        if piece.opener is Role.QUESTION_OPENS:
            return index
    if pieces[0].role_at(0) in _HAVE_OR_BE:
        first = pieces[0].words[0].text
        if first.isascii() and "'" not in first:  # "It's" and "Está" open a statement.
            return 0
    starts = [index for index, piece in enumerate(pieces) if _may_start_question(piece)]
    return max(starts, default=0)


def _may_start_question(piece: Clause) -> bool:
    """Tell whether a statement may end before it, as in "It was cancelled, if that's OK?"."""
    if _is_taken_for_granted(piece):
        return False
    return piece.opener in (Role.COMMA, Role.BUT) or (piece.follows_comma and piece.opener is Role.CONDITION)


def _continues_list(left: Clause, right: Clause) -> bool:
    """Tell whether two pieces are one clause: "Orders 1001, 1002 and 1003 are cancelled"."""
    if left.has_predicate and right.has_predicate:
        return False
    if right.opener is Role.COMMA:
        # "I added Alice, Bob and Eve".
        is_name = not right.has_predicate and right.role_at(1) in (None, Role.AND, Role.PREPOSITION)
        role = right.roles[0]
        return left.roles[-1] is role and (role is Role.NUMBER or (role is Role.WORD and is_name))
    return right.opener in (Role.AND, Role.OR)


def _resumes_after_aside(start: Clause, aside: Clause, rest: Clause) -> bool:
    """Tell whether one verb group stands around an aside: "It has not, sadly, been cancelled"."""
    if aside.has_predicate or aside.opener is not Role.COMMA or rest.opener is not Role.COMMA:
        return False
    is_unfinished = len(start.roles) > 1 and (start.roles[-1] in AUXILIARIES or start.roles[-1] is Role.NOT)
    return is_unfinished and (rest.roles[0] is Role.BEEN or rest.roles[0] in PARTICIPLES)


def _find_subject(piece: Clause, before: list[Clause]) -> int | None:
    """Return where the clause began, if the piece lacks its subject: "The refund, 79 euros, was issued"."""
    if piece.opener not in (Role.COMMA, Role.AND) or piece.roles[0] in _SUBJECTS:
        return None
    if _HAVE_OR_BE.isdisjoint(piece.roles):
        return None
    start = None
    for index in reversed(range(len(before))[-_MAX_ASIDES:]):
        earlier = before[index]
        if earlier.has_predicate or earlier.opener in CONDITIONS:
            break
        if earlier.roles[0] in (Role.DEFINITE, Role.INFORMAL, Role.RECORD):
            start = index
        if earlier.opener is not Role.COMMA:
            break
    return start
