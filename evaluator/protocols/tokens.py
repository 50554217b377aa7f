"""Token counts without a tokenizer."""

from collections.abc import Iterable

from evaluator.conversation import Message

_CHARACTERS_A_TOKEN = 4


def tokens_in(characters: int) -> int:
    return characters // _CHARACTERS_A_TOKEN + 1


def input_tokens(messages: Iterable[Message]) -> int:
    return tokens_in(sum(len(message.text) for message in messages))
