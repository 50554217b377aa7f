"""Fuzzes the loader with suite, case and state files. What loads is judged against a short trace."""

import json
from pathlib import Path

import yaml

from evaluator.suite.lint.files import START_BYTES
from evaluator.suite.loader import load
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.fuzz.engine import Defect
from tests.fuzz.judging import judge_strictly
from tests.fuzz.mutate import mutate_file
from tests.suite.samples import FULL_CASE, FULL_SUITE, HANDLER
from tests.support import trace_of

# The last is no case file by its name, so it is only looked at for a warning.
CASE_FILES = ("cases.yaml", "cases.yaml", "a.yml", "cases.json", "a.cases.json", "a.json")
OTHER_CASE = {"id": "spare", "input": "hi", "expected": {"error": False}}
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


def as_indented_json(value):
    return json.dumps(value, indent=2, ensure_ascii=False)


def make(rng):
    """Return the files of a valid suite in which one file has been mutated."""
    case = rng.choice(CASE_FILES)
    suffix = case.rpartition(".")[2]
    dump = rng.choice((json.dumps, as_indented_json)) if suffix == "json" else as_yaml
    state = f"data/state.{suffix}"
    valid = {"suite.yaml": FULL_SUITE, case: rng.choice((FULL_CASE, [FULL_CASE]))}
    if rng.random() < 0.2:
        valid |= {"suite.yaml": FULL_SUITE | {"state": state}, state: STATE}
    files = {name: json.dumps(value, ensure_ascii=False).encode() for name, value in valid.items()}
    name = rng.choice(list(valid))
    files[name] = mutate_file(rng, valid[name], dump, rng.choice((None, None, FULL_SUITE, FULL_CASE)))
    return files | {"tools.py": HANDLER, "spare.yaml": OTHER_CASE}


def attempt(folder):
    """Load and judge the suite. A case file must give a case or a warning."""
    loaded = load(folder)
    for case in loaded.cases:
        judge_strictly(case, TRACE)
    reported = {Path(item.source.file).name for item in (*loaded.cases, *loaded.warnings)}
    if reported.isdisjoint(CASE_FILES) and _must_be_reported(folder):
        raise Defect("a file of cases is passed over in silence")
    return True


def _must_be_reported(folder):
    """Return False only for a misnamed file that is too long for the lint, or that holds no case."""
    if not (misnamed := folder / "a.json").exists():
        return True
    if misnamed.stat().st_size > START_BYTES:
        return False
    misnamed.rename(folder / "a.cases.json")
    return len(load(folder).cases) > 1


def needs_line(error):
    """Return whether this error must name a line."""
    return "no cases here" not in str(error)
