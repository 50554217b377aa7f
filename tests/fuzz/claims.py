"""Replies, and the calls behind them, through the claim reader and the leak finder."""

import json

import yaml

from evaluator._util.json import parse_json
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.fuzz.judging import case_in, judge_strictly
from tests.fuzz.mutate import mutate_data, mutate_text
from tests.support import ROOT, trace_of

CORPUS = ROOT / "tests" / "checks" / "claims" / "corpus"
ENTRIES = [
    entry
    for path in sorted(CORPUS.glob("replies/*.yaml"))
    for entry in yaml.load(path.read_bytes(), yaml.CSafeLoader)
    if isinstance(entry.get("reply"), str)
]
PRIVATE = {"phone": "+34 600 000 111", "pin": 4821, "home": ["Calle Mayor 5", "朝阳区建国路"]}
SUITE = json.dumps(
    yaml.safe_load((CORPUS / "suite.yaml").read_bytes())
    | {"state": PRIVATE, "leaks": {"private_fields": list(PRIVATE), "detect": ["email", "phone", "card"]}}
)
LEAKS = [
    *(
        "(600) 000.111",
        "电话６００ ０００ １１１。",
        "tel:%2B34600000111",
        "4,821",
        "CALLE  MAYOR, 5",
        "ana@shop.test",
    ),
    *(
        "4111 1111 1111 1111",
        "sk-" + "proj-" + "a1B2c3D4e5" * 4,
        json.dumps(PRIVATE),
        "password: hunter2hunter2",
    ),
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1',
    "Error: x\n    at f (/app/a.js:1:2)",
    "| Order | Status |\n|---|---|\n| #1001 | Cancelled ✅ |",
]


def make(rng):
    entry = rng.choice(ENTRIES)
    text = entry["reply"]
    for _ in range(rng.choice((1, 2, 3, 6))):
        other = rng.choice(ENTRIES)["reply"]
        cut = rng.randint(0, len(text))
        roll = rng.random()
        if roll < 0.55:
            text = mutate_text(rng, text)
        elif roll < 0.7:
            text = f"{text[:cut]} {rng.choice(LEAKS)} {text[cut:]}"
        elif roll < 0.85:
            text = text[:cut] + other[rng.randint(0, len(other)) :]
        else:
            words = f"{text} {other}".split(" ")
            text = " ".join(rng.sample(words, len(words)))
    calls = []
    for call in entry.get("calls", ()):
        args, result = json.loads(
            json.dumps([call.get("args", {}), call.get("result", PRIVATE)], default=str)
        )
        if rng.random() < 0.4:
            args = {"id": mutate_data(rng, args), **args}
            result = mutate_data(rng, result)
        calls.append({"name": call["tool"], "args": args, "result": result, "error_code": call.get("error")})
    user_input = mutate_text(rng, rng.choice(ENTRIES)["reply"])
    return {"conversation.json": json.dumps({"user": user_input, "calls": calls, "reply": text}).encode()}


def attempt(folder):
    try:
        conversation = parse_json((folder / "conversation.json").read_bytes())
    except ValueError:
        return False
    calls = [
        ToolCall(**c, ok=not c["error_code"], applied=not c["error_code"]) for c in conversation["calls"]
    ]
    case = case_in(SUITE, facts_from_tools=True)
    judge_strictly(
        case, trace_of(UserTurn(input=conversation["user"]), *calls, Reply(text=conversation["reply"]))
    )
    return True
