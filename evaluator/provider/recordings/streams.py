"""A recorded answer in the form that the agent now asks for, streamed or whole."""

from collections.abc import Iterator
from typing import Any

from evaluator.jsontext import as_text, dump_json, utf8
from evaluator.protocols.anthropic.api import Anthropic
from evaluator.protocols.openai_chat.api import OpenAIChat
from evaluator.protocols.openai_responses.api import OpenAIResponses
from evaluator.protocols.openai_responses.streams import response_events
from evaluator.protocols.shapes import as_object, objects_in, text_at
from evaluator.protocols.sse import frame, pieces
from evaluator.provider.exchange import Exchange
from evaluator.provider.relayed import RawResponse

Json = dict[str, Any]


def relayed_as_asked(exchange: Exchange, status: int, body: Any, stream: list[Json] | None) -> RawResponse:
    protocol, request = exchange.protocol, exchange.request
    if status != 200 or not request.stream:
        whole = protocol.join_stream(stream)[0] if stream else body
        media_type = "text/plain" if isinstance(whole, str) else "application/json"
        return RawResponse(status=status, media_type=media_type, body=utf8(as_text(whole)))
    named = isinstance(protocol, (Anthropic, OpenAIResponses))
    frames = [
        frame(each, text_at(each, "type") if named else "") for each in stream or _split(exchange, body)
    ]
    if isinstance(protocol, OpenAIChat):
        frames.append(b"data: [DONE]\n\n")
    data, media_type = protocol.stream_body(request, frames, cut=False)
    return RawResponse(status=status, media_type=media_type, body=data)


def _split(exchange: Exchange, body: Json) -> list[Json]:
    if isinstance(exchange.protocol, Anthropic):
        return list(_anthropic_events(body))
    if isinstance(exchange.protocol, OpenAIResponses):
        return response_events(body)
    if isinstance(exchange.protocol, OpenAIChat):
        return _chat_chunks(body)
    return [body]


def _anthropic_events(message: Json) -> Iterator[Json]:
    stop = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details") if key in message}
    yield {"type": "message_start", "message": message | dict.fromkeys(stop) | {"content": []}}
    for index, block in enumerate(objects_in(message.get("content"))):
        opened, deltas = dict(block), []
        for key in ("text", "thinking", "signature"):
            if text := text_at(block, key):
                opened[key] = ""
                parts = [text] if key == "signature" else pieces(text)
                deltas += [{"type": f"{key}_delta", key: part} for part in parts]
        if isinstance(block.get("input"), dict):
            opened["input"] = {}
            deltas += [
                {"type": "input_json_delta", "partial_json": p} for p in pieces(dump_json(block["input"]))
            ]
        yield {"type": "content_block_start", "index": index, "content_block": opened}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": stop, "usage": as_object(message.get("usage"))}
    yield {"type": "message_stop"}


def _chat_chunks(body: Json) -> list[Json]:
    heading: Json = body | {"object": "chat.completion.chunk", "choices": [], "usage": None}
    chunks = []
    for choice in objects_in(body.get("choices")):
        message = dict(as_object(choice.get("message")))
        texts = pieces(text_at(message, "content"))
        calls = objects_in(message.pop("tool_calls", None))
        deltas = [
            message | ({"content": ""} if texts else {}),
            *({"content": text} for text in texts),
            *({"tool_calls": [call | {"index": index}]} for index, call in enumerate(calls)),
            {},
        ]
        for delta in deltas:
            reason = None if delta is not deltas[-1] else choice.get("finish_reason") or "stop"
            part = {"index": choice.get("index", 0), "delta": delta, "finish_reason": reason}
            chunks.append(heading | {"choices": [part]})
    return [*chunks, heading | {"usage": body["usage"]}] if body.get("usage") else chunks
