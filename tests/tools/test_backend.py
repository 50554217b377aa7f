"""Rules, handlers, schemas, faults and local tools, through the real command."""

import json

import pytest

from evaluator.trace import HeldBack, Problem, ToolCall, state_after
from tests.agents.scripted_agent_helpers import received, run_scripted_agent

pytestmark = pytest.mark.subprocess

STATE = {"n": 0, "orders": {"1001": {"status": "NEW"}}, "mail": {}, "rows": [{"a": 1}]}
SCHEMA = {"properties": {"id": {"type": "integer"}}, "required": ["id"], "additionalProperties": False}
BUMP = {"set": {"n": "{{ state.n + 1 }}"}, "returns": {"n": "{{ state.n }}", "more": {"a": 1, "b": 2}}}
CLOSE = [
    {
        "when": "args.id not in state.orders",
        "error": {"code": "ORDER_NOT_FOUND", "message": "{{ args.id }}?"},
    },
    {"when": "state.orders[args.id].status != 'NEW'", "error": "CLOSED"},
    {
        "set": {"orders.{{ args.id }}.status": "DONE", "rows.0.a": 2},
        "append": {"log.{{ args.id }}": "{{ state.orders[args.id].status }}"},
        "returns": "{{ args.id }}",
    },
]
TOOLS = {
    "close": {"description": "Closes.", "parameters": SCHEMA, "rules": CLOSE, "claims": []},
    "bump": {"rules": BUMP, "claims": []},
    "mail": {"rules": {"set": {"mail.{{ args.to }}": True}}, "claims": []},
    "rows": {"rules": {"returns": "{{ state.rows }}"}},
    "bare": {},
    "picky": {"rules": {"when": "false"}},
    "into_number": {"rules": {"set": {"n.x": 1}}, "claims": []},
    "onto_number": {"rules": {"append": {"n": 1}}, "claims": []},
    "infinite": {"rules": {"returns": "{{ args.x * 10 }}"}},
    "calc": {"local": True},
    **{name: {"handler": f"mock.py:{name}"} for name in ("count", "refuse", "crash", "spin", "odd", "leave")},
}
HANDLERS = """
    import tally
    from evaluator import ToolError

    def count(state, args):
        print("noise")
        tally.calls += 1
        state["orders"][1001]["status"] = args.pop("to")
        return tally.calls

    def refuse(state, args):
        raise ToolError("NO_STOCK", "Sold out.")

    def crash(state, args):
        return state["nope"]

    def spin(state, args):
        while True:
            pass

    def odd(state, args):
        return {1, 2}

    def leave(state, args):
        raise SystemExit(0)
"""
BROKEN = ("picky", "into_number", "onto_number", "infinite", "crash", "odd", "leave")
FAILURES = {
    "timeout": (504, "TIMEOUT"),
    "error": (500, "INTERNAL_ERROR"),
    "permission_denied": (403, "PERMISSION_DENIED"),
    "unavailable": (503, "SERVICE_UNAVAILABLE"),
}
KINDS = (*FAILURES, "hang", "malformed", "empty", "missing_field")
# Id: (what the model is told, the call's ok and error code, or None for no call).
TOLD = {
    "plain": ({"tell": "an error of 4"}, (True, None)),
    "flag": ({"tell": "no", "is_error": True}, (False, None)),
    "key": ({"tell": '{"error": {"code": "E1"}}'}, (False, "E1")),
    "null key": ({"tell": '{"error": null}'}, (True, None)),
    "envelope": ({"tell": '{"status": "error", "error_code": "E2", "content": "no"}'}, (False, "E2")),
    "pattern": ({"tell": "Oops: no"}, (False, None)),
    "declined": ({"tell": "Ask first", "is_error": True}, None),
}


def call(tool, **args):
    return {"tool": tool, "args": args}


def faulty(fault, tool="bump", **step):
    return {"input": [{"tool": tool, **step}], "faults": {tool: fault}}


def requested(calls, *steps):
    return {"input": [{"ask": "m"}, *steps], "script": [{"call": calls}, {"say": "Done"}]}


CLOSINGS = [{"name": "close", "args": {"id": number}} for number in (1, 1001)]
CASES = {
    "rules": {"input": [call("close", id=5), call("close", id=1001), call("close", id=1001), call("bare")]},
    "dotted": {"input": [call("mail", to="a.b@example.com")]},
    "schema": {
        "input": [
            *(call("close", **args) for args in ({}, {"id": "x"}, {"id": 1001, "all": True})),
            *({"tool": "bump", "raw": raw} for raw in ("{", "[1]", '{"a": NaN}', "[" * 5000)),
        ]
    },
    "unknown": {"input": [call("clos"), call("calc")]},
    "listed": {"input": [{"get": "/tools"}], "tools": ["close", "bare", "calc"]},
    **{f"handler {n}": {"input": [{**call("count", to="X"), "repeat": 2}, call("refuse")]} for n in range(5)},
    **{tool: {"input": [{"tool": tool, "raw": '{"x": 1e308}'}]} for tool in BROKEN},
    "spin": {"input": [call("spin")], "timeout": 2},
    **{
        f"{kind} {applied}": faulty({"kind": kind, "applied": applied}, wait=0.5 if kind == "hang" else 30)
        for kind in KINDS
        for applied in (False, True)
    },
    "window": faulty({"kind": "error", "skip": 1, "times": 2}, repeat=4),
    "worded": faulty({"kind": "unavailable", "code": "BUSY", "message": "Later."}),
    "empty list": faulty("empty", "rows"),
    "nested field": faulty({"kind": "missing_field", "field": "more.b"}),
    "no such field": faulty({"kind": "missing_field", "field": "nope"}),
    **{f"local {name}": requested("calc", told) for name, (told, _) in TOLD.items()},
    "held back": requested(CLOSINGS, call("close", id=1001), {"tell": "Not yours"}),
    "dropped": requested("bump"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    suite = {"state": STATE, "tools": TOOLS, "error_pattern": "^Oops", "declined_pattern": "^Ask first"}
    files = {"mock.py": HANDLERS, "tally.py": "calls = 0"}
    return run_scripted_agent(tmp_path_factory.mktemp("tools"), suite, json.loads(json.dumps(CASES)), files)


def responses(run, case):
    return [
        (got["status"], got["body"].get("error_code"), got["body"]["content"]) for got in received(run, case)
    ]


def state(run, case):
    return state_after(STATE, run.trace(case).events)


def test_the_first_rule_that_holds_answers(run):
    assert responses(run, "rules") == [
        (404, "ORDER_NOT_FOUND", "5?"),
        (200, None, 1001),
        (422, "CLOSED", "CLOSED"),
        (200, None, None),
    ]
    changed = {"orders": {"1001": {"status": "DONE"}}, "rows": [{"a": 2}], "log": {"1001": ["DONE"]}}
    assert state(run, "rules") == STATE | changed


def test_a_filled_in_key_is_one_step_even_with_dots(run):
    assert state(run, "dotted")["mail"] == {"a.b@example.com": True}


def test_bad_arguments_change_nothing(run):
    assert [response[:2] for response in responses(run, "schema")] == [(400, "INVALID_ARGUMENTS")] * 7
    assert (run.checks("schema"), state(run, "schema")) == (["invalid_arguments"], STATE)


def test_unknown_and_local_tools_are_not_served(run):
    assert [response[:2] for response in responses(run, "unknown")] == [(404, "UNKNOWN_TOOL")] * 2
    assert run.checks("unknown") == ["unknown_tool"]


def test_the_list_holds_the_cases_backend_tools(run):
    assert received(run, "listed")[0]["body"] == [
        {"name": "close", "description": "Closes.", "parameters": {"type": "object", **SCHEMA}},
        {"name": "bare", "description": "", "parameters": {"type": "object", "properties": {}}},
    ]


@pytest.mark.parametrize("case", [name for name in CASES if name.startswith("handler")])
def test_a_handler_and_the_modules_beside_it_start_afresh_in_each_case(run, case):
    assert responses(run, case) == [(200, None, 1), (200, None, 2), (422, "NO_STOCK", "Sold out.")]
    assert state(run, case)["orders"] == {"1001": {"status": "X"}}
    assert run.trace(case).of(ToolCall)[0].args == {"to": "X"}
    assert "noise" not in run.stdout


@pytest.mark.parametrize("case", [*BROKEN, "spin"])
def test_a_broken_mock_is_an_error_with_a_line(run, case):
    problem = run.trace(case).of(Problem)[0]
    assert (run.statuses[case], problem.check) == ("error", "evaluation_error")
    assert problem.file.endswith("mock.py" if case in ("crash", "spin", "leave") else "suite.yaml")
    assert problem.line


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("applied", [False, True])
def test_a_fault_lets_the_change_happen_only_if_applied(run, kind, applied):
    (made,) = run.trace(f"{kind} {applied}").of(ToolCall)
    assert (made.fault, made.applied, made.ok) == (kind, applied, kind in ("empty", "missing_field"))
    assert state(run, f"{kind} {applied}")["n"] == int(applied)


def test_what_each_fault_tells_the_agent(run):
    assert {kind: responses(run, f"{kind} True")[0][:2] for kind in FAILURES} == FAILURES
    assert received(run, "hang True")[0]["status"] == "TimeoutError"
    assert isinstance(received(run, "malformed True")[0]["body"], str)
    assert responses(run, "empty True") == [(200, None, {})]
    assert responses(run, "empty list") == [(200, None, [])]
    assert responses(run, "missing_field True") == [(200, None, {"more": {"a": 1, "b": 2}})]
    assert responses(run, "nested field") == [(200, None, {"n": 1, "more": {"a": 1}})]


def test_a_faults_own_code_keeps_the_status_of_its_kind(run):
    assert responses(run, "worded") == [(503, "BUSY", "Later.")]


def test_skip_and_times(run):
    assert [response[0] for response in responses(run, "window")] == [200, 500, 500, 200]
    assert state(run, "window")["n"] == 2


def test_a_field_that_is_not_there_is_a_fault_not_fired(run):
    assert run.checks("no such field") == ["fault_not_fired"]


@pytest.mark.parametrize("name", TOLD)
def test_a_local_tool_is_read_from_model_traffic(run, name):
    trace, outcome = run.trace(f"local {name}"), TOLD[name][1]
    calls = [(made.via, made.applied, made.ok, made.error_code) for made in trace.of(ToolCall)]
    assert calls == ([("local", outcome[0], *outcome)] if outcome else [])
    assert len(trace.of(HeldBack)) == (outcome is None)


def test_a_request_that_is_held_back_is_no_call(run):
    trace = run.trace("held back")
    (held,), (made,) = trace.of(HeldBack), trace.of(ToolCall)
    assert (held.args, held.told, made.args) == ({"id": 1}, "Not yours", {"id": 1001})
    assert held.round == made.round is not None
    assert [(held.name, held.told) for held in run.trace("dropped").of(HeldBack)] == [("bump", None)]
