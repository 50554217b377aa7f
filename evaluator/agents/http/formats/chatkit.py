"""The events of OpenAI's ChatKit, which add items to a thread."""

from collections import defaultdict

from evaluator.agents.http.events import Stream
from evaluator.agents.http.formats.base import Answer, StreamFormat, final_with_pieces, paragraphs
from evaluator.protocols.common import as_object, objects_in, text_at

_WHOLE_ITEMS = ("thread.item.done", "thread.item.replaced")


class ChatKit(StreamFormat):
    """Reads the assistant's items, and not the user's. An item comes in pieces, and whole once it is done."""

    name = "chatkit"

    @staticmethod
    def recognises(stream: Stream) -> bool:
        return any(text_at(event, "type").startswith("thread.item.") for event in stream.objects)

    def read(self, stream: Stream) -> Answer:
        texts = []
        unfinished: dict[str, list[str]] = defaultdict(list)
        for event in stream.objects:
            item = as_object(event.get("item"))
            update = as_object(event.get("update"))
            if update.get("type") == "assistant_message.content_part.text_delta":
                unfinished[text_at(event, "item_id")].append(text_at(update, "delta"))
            elif event.get("type") in _WHOLE_ITEMS and item.get("type") == "assistant_message":
                pieces = unfinished.pop(text_at(item, "id"), [])
                whole = "".join(text_at(part, "text") for part in objects_in(item.get("content")))
                texts.append(final_with_pieces(whole, pieces))
            elif event.get("type") == "thread.item.removed":
                texts.append("".join(unfinished.pop(text_at(event, "item_id"), [])))  # The user has seen it.
            elif event.get("type") == "notice":
                texts.append(text_at(event, "message"))
        return Answer(
            text=paragraphs([*texts, *map("".join, unfinished.values())]),
            missing_end='a "thread.item.done" event' if unfinished else None,
            text_path="update.delta",
        )
