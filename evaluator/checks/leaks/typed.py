"""Keeps what the user typed, since a reply may repeat that."""

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.context import CheckContext
from evaluator.checks.leaks.lookalikes import longer_address, word_certainty
from evaluator.checks.leaks.normalize import NormalizedText
from evaluator.checks.leaks.private_fields import PrivateValues
from evaluator.checks.leaks.values import PrivateValue, ValueIndex, spellings
from evaluator.trace import Event, Reply, ToolCall, UserTurn

# How agents without native calls give the model a result, or any data with quoted keys.
_HANDED_ON = lazy_regex(r"""(?im)^\W{0,3}(?:observation|tool[ _](?:result|response|output))|\w["']:""")
_SESSION_ADVICE = (
    'The user typed it in an earlier session. If this is the same user, add it to "allow" under "leaks"'
)
_INSERTED_ADVICE = (
    'A "user" message has it, but that looks like a prompt which the agent wrote. Log only the '
    'user\'s own words in that role, or if users may see the value, add it to "allow" under "leaks"'
)


class Texts:
    """A growing list of data to search for values. Each is normalised only when it is first searched."""

    def __init__(self, *data: object) -> None:
        self.unread = list(data)
        self._views: list[NormalizedText] = []

    def without(self, values: list[PrivateValue]) -> list[PrivateValue]:
        """Leave out the values that some text holds, in any spelling."""
        if not values:
            return values
        while self.unread:
            self._views += NormalizedText(as_text(self.unread.pop())).views()
        index = ValueIndex(values)
        held: set[PrivateValue] = set()
        for text in self._views:
            for span, value in index.find(text):
                if word_certainty(text, span, value.text) and not longer_address(text, span, value.text):
                    held.add(value)
        held_spellings = set().union(*map(spellings, held))
        return [value for value in values if held_spellings.isdisjoint(spellings(value))]


class TypedValues:
    """Reads a trace's events in order, and tells which values the user has typed so far.

    `ever` also has earlier sessions, and a log's messages that may be the agent's own prompts.
    """

    def __init__(self, context: CheckContext, private: PrivateValues | None) -> None:
        self.ever = Texts()
        self._surely = Texts()
        self._context = context
        self._private = private
        self._previous: Event | None = None  # The latest user's turn, call or reply.

    def learn(self, event: Event) -> None:
        """Take the next event."""
        if isinstance(event, UserTurn):
            self._learn_turn(event)
        if isinstance(event, (UserTurn, ToolCall, Reply)):
            self._previous = event

    def unexcused(self, values: list[PrivateValue]) -> tuple[list[PrivateValue], str]:
        """Leave out the values that the user typed. If the others may all be typed too, also give advice."""
        unsure = self._surely.without(values)
        if never_typed := self.ever.without(unsure):
            return never_typed, ""
        return unsure, _INSERTED_ADVICE if self._context.imported else _SESSION_ADVICE

    def _learn_turn(self, user: UserTurn) -> None:
        turns = self._context.case.turns
        if 0 < user.turn <= len(turns) and turns[user.turn - 1].new_session:
            self._surely = Texts()
        self.ever.unread.append(user.input)
        if not (self._context.imported and self._may_be_prompt(as_text(user.input))):
            self._surely.unread.append(user.input)
        elif self._private:
            self._private.add(user.input)

    def _may_be_prompt(self, text: str) -> bool:
        """Say whether a log's message may be the agent's own, such as "Question: ... Data: ..."."""
        if isinstance(self._previous, ToolCall):
            return True
        if not (self._private and self._previous):
            return False
        under_keys = set(self._private.values_in(text))
        if isinstance(self._previous, UserTurn) or _HANDED_ON.search(text):
            return bool(under_keys)
        return not under_keys.isdisjoint(self._private.own)
