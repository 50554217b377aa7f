"""A real Anthropic answer in neutral form. Nothing here refuses its input."""

from typing import Any

from evaluator.conversation import Usage
from evaluator.jsontext import json_or_text
from evaluator.protocols.anthropic.requests import read_messages
from evaluator.protocols.base import ModelResponse
from evaluator.protocols.shapes import as_object, count_at, objects_in, text_at

_PIECES = ("text", "thinking", "signature", "partial_json")


def must_buffer(event: dict[str, Any]) -> bool:
    is_call = text_at(event.get("content_block"), "type") == "tool_use"
    return is_call or event.get("type") in ("message_delta", "message_stop")


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    message: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    for event in events:
        kind, index, delta = event.get("type"), count_at(event, "index"), as_object(event.get("delta"))
        if kind == "message_start":
            message = dict(as_object(event.get("message")))
        elif kind == "content_block_start":
            blocks[index] = dict(as_object(event.get("content_block")))
        elif kind == "content_block_delta" and index in blocks:
            for key in delta.keys() & _PIECES:
                pieces.setdefault((index, key), []).append(text_at(delta, key))
            if "citation" in delta:
                blocks[index]["citations"] = [*objects_in(blocks[index].get("citations")), delta["citation"]]
        elif kind == "message_delta":
            counted = {key: n for key, n in as_object(event.get("usage")).items() if n is not None}
            message |= delta | {"usage": as_object(message.get("usage")) | counted}
    for (index, key), texts in pieces.items():
        if key != "partial_json":
            blocks[index][key] = text_at(blocks[index], key) + "".join(texts)
        elif any(texts):
            blocks[index]["input"] = json_or_text("".join(texts))
    ended = any(event.get("type") == "message_stop" for event in events)
    return message | {"content": list(blocks.values())}, ended


def read_answer(body: dict[str, Any]) -> ModelResponse:
    (said,) = read_messages([{"role": "assistant", "content": body.get("content")}])
    usage = body.get("usage")
    cached = count_at(usage, "cache_read_input_tokens")
    read = count_at(usage, "input_tokens") + count_at(usage, "cache_creation_input_tokens") + cached
    stop = text_at(body, "stop_reason") or "end_turn"
    return ModelResponse(said.text, said.calls, stop, Usage(read, count_at(usage, "output_tokens"), cached))
