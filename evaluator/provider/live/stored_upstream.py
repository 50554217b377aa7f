"""Side calls that a live run must pass on: only the upstream knows the ids of what it stores."""

import re
from contextlib import suppress

from evaluator.jsontext import json_or_text
from evaluator.protocols import InvalidRequest
from evaluator.protocols.shapes import as_object, objects_in, text_at
from evaluator.protocols.side import stored
from evaluator.protocols.side.call import AuxiliaryCall
from evaluator.protocols.side.routes import Handler


def is_stored_upstream(vendor: str, path: str) -> bool:
    return vendor == "openai" and bool(re.match("(/v1)?/(conversations|responses/(?!input_tokens))", path))


def mirror(handler: Handler, call: AuxiliaryCall, answer: bytes) -> None:
    """Makes the same change to our own store, from which the trace learns what the model read."""
    said = as_object(json_or_text(answer.decode("utf-8", "replace")))
    with suppress(InvalidRequest):
        if handler is stored.create_conversation:
            call.store.add(text_at(said, "id"), call.store.resolve(call.body.get("items")))
        elif handler is stored.add_items:
            call.store.add(call.ids[0], objects_in(said.get("data")))
        else:
            handler(call)
