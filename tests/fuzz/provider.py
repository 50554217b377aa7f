"""One exchange with a provider: the request, an auxiliary call, a real response and its recording."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache

from evaluator._util.json import dump_json, parse_json, utf8
from evaluator.protocols import InvalidRequest, ModelResponse, all_protocols
from evaluator.protocols.auxiliary import AuxiliaryCall, match_route
from evaluator.protocols.aws_event_stream import NamedEvents
from evaluator.protocols.common import as_object
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.protocols.storage_routes import OPENAI_STORAGE_ROUTES
from evaluator.protocols.stream_codecs import ServerSentEvents
from evaluator.protocols.vendors import choose_vendor, find_vendor
from evaluator.provider.exchange import Exchange, RawResponse
from evaluator.provider.replay.placeholders import Placeholders, SecretInResponse
from evaluator.provider.replay.request_key import Matcher, build_request_key, format_diff
from evaluator.provider.replay.source import replay_response
from evaluator.provider.replay.storage import LiveCapture, Recording, dump_recording, read_recording
from evaluator.trace import Recorder, Trace, dump_trace, load_trace
from evaluator.trace.messages import RequestedCall, Usage
from tests.fuzz.engine import Defect
from tests.fuzz.mutate import mutate_data, mutate_file, mutate_text
from tests.importers.test_formats import CONTENTS, ITEMS
from tests.protocols.test_clouds import HI, THINKING, TOOLS, answering, calling
from tests.protocols.test_requests import SCHEMA, SOUND_FOR_ANTHROPIC, SOUND_FOR_CHAT

# A cloud's form of a protocol has the same name, and comes after it.
KINDS = {kind.name: kind for kind in reversed(list(all_protocols()))}
ANSWER = ModelResponse(
    "Un momento 好", (RequestedCall("c1", "get", '{"id": 7}'),), "tool_use", Usage(9, 2, 4)
)
GET = {"name": "get", "description": "Gets", "parameters": SCHEMA}
REQUESTS = {
    "bedrock-converse": [
        {"messages": [HI], "system": [{"text": "Be brief"}], **THINKING},
        {"messages": [HI, calling("a", "b"), answering("a", "b", status="error")], "toolConfig": TOOLS},
    ],
    "anthropic": [*SOUND_FOR_ANTHROPIC, SOUND_FOR_ANTHROPIC[0] | {"thread": {"type": "create"}}],
    "openai-chat": [each | {"stream_options": {"include_usage": False}, "n": 1} for each in SOUND_FOR_CHAT],
    "openai-responses": [
        {
            "model": "m",
            "input": "Hi",
            "instructions": "Be brief",
            "store": True,
            "previous_response_id": None,
        },
        {"model": "m", "input": ITEMS, "tools": [{"type": "function", **GET}], "conversation": None},
    ],
    "gemini": [
        {"contents": CONTENTS[0], "generationConfig": {"candidateCount": 1}},
        {
            "contents": CONTENTS[:3],
            "systemInstruction": CONTENTS[0],
            "tools": [{"functionDeclarations": [GET]}],
        },
    ],
}
AUXILIARY_CALLS = [
    ("anthropic POST /v1/messages/count_tokens", SOUND_FOR_ANTHROPIC[-1]),
    ("openai POST /responses/input_tokens", {"input": ITEMS, "conversation": "ID"}),
    ("openai POST /embeddings", {"input": ["a b", [1]], "dimensions": 4, "encoding_format": "base64"}),
    ("openai POST /conversations", {"items": ITEMS, "metadata": {}}),
    ("openai POST /conversations/ID/items", {"items": [*ITEMS, {"type": "item_reference", "id": "a"}]}),
    ("openai GET /conversations/ID/items", {"limit": "2", "order": "asc", "after": ""}),
    ("openai DELETE /conversations/ID/items/a", {}),
    ("gemini POST /models/m:countTokens", {"generateContentRequest": REQUESTS["gemini"][1]}),
    (
        "gemini POST /models/m:batchEmbedContents",
        {"requests": [{"content": CONTENTS[0], "outputDimensionality": 4}]},
    ),
]


def make_exchange(name, body, stream):
    protocol, recorder, rejected = KINDS[name](), Recorder(), None
    target = f"/models/m:{'streamGenerateContent?alt=sse' if stream else 'generateContent'}"
    if name == "bedrock-converse":
        target = f"/model/m/{'converse-stream' if stream else 'converse'}"
    elif name != "gemini" and isinstance(body, dict):
        body = {"stream": stream, **body}
    try:
        request = protocol.parse_request(target, body)
    except InvalidRequest as error:
        dump_json(protocol.build_error(error.status, str(error), error.code))
        if not (request := error.request):  # A live run passes on whatever could be read.
            raise
        rejected = str(error)
    event = recorder.add_request(name, request.model, request.messages, request.tools, rejected=rejected)
    return Exchange(
        vendor=choose_vendor(KINDS[name]),
        protocol=protocol,
        request=request,
        number=event.n,
        recorder=recorder,
        target=target,
        headers={},
    )


def as_stream(events):
    each = events if isinstance(events, list) else [events]
    return "".join(f"data: {json.dumps(event)}\n\n" for event in each) + "data: [DONE]\n\n"


def as_response(exchange, data):
    """Streams are changed as server-sent events. Bedrock's are framed afterwards, so their checksums hold."""
    if exchange.request.stream and isinstance(exchange.request.codec, NamedEvents):
        data = exchange.request.codec.encode(ServerSentEvents().decode(data))
    return RawResponse(status=200, media_type="", body=data)


def make_recording(exchange, raw):
    return dump_recording(Recording("a", "passed", LiveCapture([(exchange, raw)] * 2, {}).exchanges()))


@cache
def sound(name, number, stream):
    """Each file's data, and how it is written."""
    request = REQUESTS[name][number]
    exchange = make_exchange(name, request, stream)
    answer, dump = exchange.protocol.build_body(exchange.request, ANSWER), json.dumps
    if stream:
        codec = exchange.request.codec
        answer = codec.decode(codec.encode(exchange.protocol.build_stream(exchange.request, ANSWER)))
        dump = as_stream
    recording = make_recording(exchange, as_response(exchange, dump(answer).encode()))
    return {
        "request": (request, json.dumps),
        "answer": (answer, dump),
        "recording": (json.loads(recording), json.dumps),
    }


def make(rng):
    name, stream = rng.choice(list(KINDS)), rng.random() < 0.5
    if rng.random() < 0.15:
        route, body = rng.choice(AUXILIARY_CALLS)
        route = mutate_text(rng, route) if rng.random() < 0.1 else route
        return {"side": json.dumps([route, mutate_data(rng, body)]).encode()}
    seeds = sound(name, rng.randrange(len(REQUESTS[name])), stream)
    files = {file: dump(data).encode() for file, (data, dump) in seeds.items()}
    file = rng.choice(("request", *seeds))
    files[file] = mutate_file(rng, *seeds[file], rng.choice((None, None, REQUESTS)))
    return files | {"how": json.dumps([name, stream]).encode()}


def attempt(folder):
    side = folder / "side"
    try:
        body = parse_json((side if side.exists() else folder / "request").read_bytes())
    except ValueError:
        return False
    try:
        if side.exists():
            return call_auxiliary(*body)
        name, stream = json.loads((folder / "how").read_bytes())
        exchange = make_exchange(name, body, stream)
    except InvalidRequest:
        return False
    if not exchange.recorder.events[0].rejected:
        exchange.protocol.build_body(exchange.request, ANSWER)
        exchange.request.codec.encode(exchange.protocol.build_stream(exchange.request, ANSWER))
    raw = as_response(exchange, (folder / "answer").read_bytes())
    if not record(exchange, raw).fault:
        with suppress(SecretInResponse):
            (folder / "taken").write_bytes(make_recording(exchange, raw))
            replay(folder / "taken", exchange, must_load=True)
    replay(folder / "recording", exchange)
    return True


def record(exchange, raw):
    answer = exchange.record_response(raw)
    exchange.for_agent(raw.body)
    load_trace(dump_trace(Trace(case="a", events=tuple(exchange.recorder.events))))
    return answer


def replay(path, exchange, must_load=False):
    try:
        recorded = read_recording(path, "record").exchanges
    except Exception as error:
        if must_load:
            raise Defect(f"its own recording is refused: {str(error).partition(': ')[2][:70]}") from error
        raise
    matcher, placeholders = Matcher(()), Placeholders({})
    asked = matcher.entries(build_request_key(exchange, placeholders.hide_in_request))
    for each, stream in zip(recorded, (True, False), strict=False):
        format_diff(matcher.entries(each.key), asked)
        again = replace(exchange, request=replace(exchange.request, stream=stream))
        record(again, replay_response(again, each, placeholders))


def call_auxiliary(route, body):
    protocol = OpenAIResponses()
    create = match_route(OPENAI_STORAGE_ROUTES, "POST", "/conversations").handler
    conversation = create(AuxiliaryCall((), {}, {"items": ITEMS}, protocol))["id"]
    words, body = route.replace("ID", conversation).split(" ", 2), as_object(body)
    vendor = find_vendor(words[0])
    if len(words) < 3 or not vendor or not (found := match_route(vendor.auxiliary_routes, *words[1:])):
        return False
    if body.get("conversation") == "ID":
        body["conversation"] = conversation
    query = {key: str(value) for key, value in body.items()}
    utf8(dump_json(found.handler(AuxiliaryCall(found.ids, query, body, protocol))))
    return True


def needs_line(error):
    return True
