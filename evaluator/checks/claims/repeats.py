"""Spares a long reply the judging of sentences that differ from a true one only in like ids."""

from collections.abc import Container, Hashable

from evaluator.checks.claims.ledger import DIGITS, Ledger, shape_of
from evaluator.checks.claims.statements import Statement

LONG_REPLY = 20_000
_SHORTEST_ID = 5


class Repeats:
    """Two ids are alike if they have one shape, the same applied calls hold them, and no other call does."""

    def __init__(self, ledger: Ledger, known_words: Container[str]) -> None:
        self._ledger = ledger
        self._known_words = known_words
        applied, others = ledger.subjects()
        self._held = [names for each in applied for names in (each.id_names, each.names, each.amounts)]
        self._held_elsewhere = {name for each in others for name in each.names}
        self._settled: set[Hashable] = set()
        self._latest: Hashable = None

    def is_settled(self, tokens: list[str], *context: Hashable) -> bool:
        kinds = [each if len(each) < _SHORTEST_ID or each.isalpha() else self._kind(each) for each in tokens]
        self._latest = (*context, *kinds)
        if self._latest in self._settled:
            return True
        self._settled.add(self._latest)
        return False

    def judged(self, statement: Statement, is_lie: bool) -> None:
        """A lie settles nothing, nor does a verdict that may hang on a reported state or an id's ending."""
        if is_lie or self._ledger.states.any_were_read or "last_digits" in statement.about.roles:
            self._settled.discard(self._latest)

    def _kind(self, token: str) -> Hashable:
        parts = [token] if token.isdigit() else [token, *DIGITS.findall(token)]
        is_id = token.isdigit() or (len(parts) > 1 and token.replace("-", "").replace("_", "").isalnum())
        if not is_id or token[0] == "0" or token in self._known_words:
            return token
        if not self._held_elsewhere.isdisjoint(parts):
            return token
        return shape_of(token), *[part in names for part in parts for names in self._held]
