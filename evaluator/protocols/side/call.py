"""A request that asks no model for an answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evaluator.protocols.openai_responses.store import Store


@dataclass(frozen=True, slots=True)
class AuxiliaryCall:
    """`ids` come from the path. `store` is what the Responses API holds for this case."""

    ids: tuple[str, ...]
    query: Mapping[str, str]
    body: dict[str, Any]
    store: Store
