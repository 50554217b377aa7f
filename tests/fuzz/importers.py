"""Fuzzes files of recorded conversations, from reading them to judging their traces."""

import json

from evaluator.engine.logs import imported_trace
from evaluator.importers.reader import read_entries
from evaluator.trace import Change, HeldBack, ToolCall, dump_trace, load_trace
from tests.checks.builders import answer, reply, request, user, verified
from tests.fuzz.judging import case_in, judge_strictly
from tests.fuzz.mutate import mutate_file
from tests.fuzz.provider import KINDS, sound
from tests.importers import test_frameworks, test_otel
from tests.importers.test_formats import CHAT, CONVERSATIONS
from tests.support import trace_of

PARAMETERS = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
SUITE = json.dumps(
    {
        "tools": {
            "wipe": {"claims": "wipe", "high_risk": True, "must_show": "id", "parameters": PARAMETERS},
            "refund": {"claims": "refund", "requires": "wipe", "allowed_when": "args.id == 7"},
        },
        "live": {"prices": {"m": {"input": 1, "output": 2}}},
        "leaks": {"private_fields": "left"},
    }
)
COUNTED = {"gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 5, "gen_ai.usage.output_tokens": "2"}
NESTED = [
    test_otel.agent(0, 9),
    test_otel.chat(0, [test_otel.USER], test_otel.asks(), COUNTED, parent="agent0"),
    *test_otel.PLAIN[1:],
]
CHANGES = (Change("set", ("a", "b"), [1]), Change("append", ("a", "b"), 2), Change("delete", ("a", "b", 0)))
TRACE = trace_of(
    *(user("Wipe 7"), request("Wipe 7"), answer(2, 9, 2), HeldBack(name="wipe", args={"id": 7}, told="No")),
    *(reply("Shall I wipe 7?"), user("yes"), request("yes", start=1), answer(7, 9, 2)),
    ToolCall(name="wipe", args={"id": 7}, result={"left": 12345}, applied=True, changes=CHANGES, round=2),
    *(reply("I have wiped 7."), verified(0)),
)
LIMITS = {"max_seconds": 9, "max_tokens": 99, "max_cost": 1, "max_retries": 1, "model_should_see": "7"}
SEEDS = [
    *CONVERSATIONS.values(),
    *(
        [{"id": name, "messages": conversation}, {"id": 2, "messages": CHAT}]
        for name, conversation in CONVERSATIONS.items()
    ),
    [message | {"chat_id": 1} for message in CHAT],
    *(
        {
            side: sound(name, 1, False)[file][0]
            for side, file in (("request", "request"), ("response", "answer"))
        }
        for name in KINDS
    ),
    *(sound(name, 1, stream)["recording"][0] for name in KINDS for stream in (True, False)),
    *(
        export(test_otel.PLAIN)
        for export in (test_otel.otlp, test_otel.tempo, test_otel.jaeger, test_otel.console)
    ),
    *([*test_otel.PLAIN[:2], test_otel.span_from(generation)] for generation in test_otel.GENERATIONS),
    *map(test_frameworks.sample, test_frameworks.SAMPLES),
    test_frameworks.runs(),
    test_frameworks.langfuse_traces(legacy=True),
    *map(test_frameworks.download, test_frameworks.langfuse_traces()),
    *[NESTED, *[json.loads(dump_trace(TRACE))] * 2] * 3,
]


def as_lines(value):
    return "".join(json.dumps(each) + "\n" for each in (value if isinstance(value, list) else [value]))


def make(rng):
    dump = rng.choice((json.dumps, as_lines, lambda value: json.dumps(value, indent=1, ensure_ascii=False)))
    return {"log.json": mutate_file(rng, rng.choice(SEEDS), dump, rng.choice((None, rng.choice(SEEDS))))}


def attempt(folder):
    case, read = case_in(SUITE, facts_from_tools=True, **LIMITS), False
    # Thousands of broken lines are each an entry, and judging them all would count as slow.
    for entry in list(read_entries(folder / "log.json"))[:500]:
        trace = imported_trace(case, entry)
        findings = judge_strictly(case, trace).findings
        load_trace(dump_trace(trace))
        read |= all(found.check != "evaluation_error" for found in findings)
    return read


def needs_line(error):
    return "holds no conversation" not in str(error)
