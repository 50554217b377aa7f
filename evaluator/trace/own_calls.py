"""Finds the calls in a model request that have an id which the model didn't give.

The agent's code made such a call itself, as a router or a prefetch does, or gave a requested call a new id.
Every request repeats the conversation, and ids may be fixed or change each time, so calls are told apart
by name, arguments and number. Examples in a prompt, and a stored history, come before the user's message.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import as_text
from evaluator.trace.messages import Message, RequestedCall


@dataclass(frozen=True, slots=True)
class OwnCall:
    """A call with the agent's id. `position` is its result's index among the request's messages.

    It `opens_prompt` if it comes before every message of the user.
    """

    id: str
    name: str
    args: Any
    result: Message
    position: int
    opens_prompt: bool


@dataclass(frozen=True, slots=True)
class _Sighting:
    """Where a call was seen: in which turn, with which input, and after which user message, if any."""

    turn: int
    user_input: str
    user_message: str | None

    def repeats(self, earlier: "_Sighting") -> bool:
        """Say whether it is the same call. An input that isn't passed on, such as a yes, adds no message."""
        if self.turn == earlier.turn:
            return True
        return self.user_message in (None, earlier.user_message) and self.user_input != earlier.user_input


class OwnCallFinder:
    """Reads one case's requests in order, and reports each such call once."""

    def __init__(self) -> None:
        self._turn = 0
        self._user_input = ""
        self._sightings: dict[tuple[str, str, int], tuple[_Sighting, Message]] = {}

    def start_turn(self, user_input: Any) -> None:
        """Note the user's next input. An answer to a pause is none."""
        self._turn += 1
        self._user_input = as_text(user_input).strip()

    def find_new(self, messages: Sequence[Message], model_ids: Counter[str]) -> list[OwnCall]:
        """Return this turn's new calls, apart from the model's. `model_ids` counts the ids that it gave."""
        found = []
        by_model = _results_of_requests(messages, model_ids)
        counts: Counter[tuple[str, str]] = Counter()
        for user_message, positions in self._parts_of_turn(messages):
            sighting = _Sighting(self._turn, self._user_input, user_message)
            for call, position in calls_with_results(messages, positions):
                args = call.args
                content = (call.name, as_text(args))
                counts[content] += 1
                key = (*content, counts[content])
                result = messages[position]
                if self._is_known(key, sighting, result):
                    continue
                self._sightings[key] = (sighting, result)
                if position not in by_model:
                    opens_prompt = user_message is None
                    found.append(OwnCall(call.id, call.name, args, result, position, opens_prompt))
        return found

    def _is_known(self, key: tuple[str, str, int], sighting: _Sighting, result: Message) -> bool:
        if key not in self._sightings:
            return False
        earlier, old = self._sightings[key]
        # A turn that was started over has another id and another receipt. A pruned result is shorter.
        is_other_result = result.text != old.text and len(result.text) >= len(old.text)
        return sighting.repeats(earlier) and not (is_other_result and result.call_id != old.call_id)

    def _parts_of_turn(self, messages: Sequence[Message]) -> list[tuple[str | None, range]]:
        """Return the positions before all user messages, and those after this turn's, with its text."""
        users = [position for position, message in enumerate(messages) if message.role == "user"]
        if not users:
            return [("", range(len(messages)))]
        answers = [
            at for at in range(users[-1]) if messages[at].role == "assistant" and not messages[at].calls
        ]
        # A user message that has been answered is an example's or an earlier turn's, whatever it says.
        unanswered = [position for position in users if not answers or position > answers[-1]]
        with_input = [position for position in unanswered if self._holds_input(messages[position].text)]
        user = start = (with_input or users)[-1]
        if answers and not with_input:  # The agent has kept a yes to itself, or put it in other words.
            user, start = unanswered[0], max(answers[-1], users[0])
        return [(None, range(users[0])), (messages[user].text, range(start, len(messages)))]

    def _holds_input(self, text: str) -> bool:
        """Say whether the text has the input, and not only as "eyes" has "yes"."""
        before, found, after = text.partition(self._user_input) if self._user_input else ("", "", "")
        return bool(found) and not any(side.isascii() and side.isalnum() for side in (before[-1:], after[:1]))


def _results_of_requests(messages: Sequence[Message], model_ids: Counter[str]) -> set[int]:
    """Return the positions of the results that the model asked for. One more under an id is a further run."""
    counts: Counter[str] = Counter()
    positions = set()
    for position, message in enumerate(messages):
        if message.role == "tool":
            counts[message.call_id] += 1
            if counts[message.call_id] <= model_ids[message.call_id]:
                positions.add(position)
    return positions


def calls_with_results(messages: Sequence[Message], positions: range) -> Iterator[tuple[RequestedCall, int]]:
    """Yield each call that has a result, with the result's position."""
    waiting: dict[str, list[RequestedCall]] = {}
    for position in positions:
        message = messages[position]
        for call in message.calls:
            waiting.setdefault(call.id, []).append(call)
        if message.role == "tool" and waiting.get(message.call_id):
            yield waiting[message.call_id].pop(0), position
