"""Suite, case and state files through the loader. What loads is then judged against a short trace."""

import json

import yaml

from evaluator.suite.loader import load
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.fuzz.judging import judge_strictly
from tests.fuzz.mutate import mutate_file
from tests.suite.samples import FULL_CASE, FULL_SUITE, HANDLER
from tests.support import trace_of

STATE = FULL_SUITE["state"]
TRACE = trace_of(
    UserTurn(input="Cancel it"),
    ToolCall(name="getOrder", args={"order_id": 1001}, result={"status": "WAIT_PAY"}, applied=True),
    Reply(text="Shall I cancel order 1001?"),
    UserTurn(input="yes"),
    ToolCall(name="cancelOrder", args={"order_id": 1001}, ok=False, error_code="DOWN"),
    Reply(text="I have cancelled it, and 79 is on its way."),
)


def as_yaml(value):
    try:
        return yaml.dump(value, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False)
    except UnicodeError:
        return json.dumps(value)


def make(rng):
    suffix, dump = rng.choice((("yaml", as_yaml), ("yaml", as_yaml), ("json", json.dumps)))
    state, case = f"data/state.{suffix}", f"cases.{suffix}"
    sound = {"suite.yaml": FULL_SUITE, case: rng.choice((FULL_CASE, [FULL_CASE]))}
    if rng.random() < 0.2:
        sound |= {"suite.yaml": FULL_SUITE | {"state": state}, state: STATE}
    files = {name: json.dumps(value, ensure_ascii=False).encode() for name, value in sound.items()}
    name = rng.choice(list(sound))
    files[name] = mutate_file(rng, sound[name], dump, rng.choice((None, None, FULL_SUITE, FULL_CASE)))
    return files | {"tools.py": HANDLER}


def attempt(folder):
    for case in load(folder).cases:
        judge_strictly(case, TRACE)
    return True


def needs_line(error):
    return "no cases here" not in str(error)
