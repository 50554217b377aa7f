"""`new-case` on a run's trace, with fault fault that a trace can hold."""

import time

import pytest
import yaml

from evaluator.generate.new_case.command import new_case
from evaluator.suite.config.case import FAULT_KINDS
from evaluator.tools.backend import Backend
from evaluator.trace import ModelAnswer, Recorder, Reply, Trace, UserTurn, dump_trace
from evaluator.trace.messages import RequestedCall
from tests.checks.builders import request
from tests.support import load_case, trace_of

SUITE = {"tools": {"pay": {"claims": [], "rules": {"set": {"paid": True}, "returns": {"a": 1, "b": 2}}}}}
CASE = {"expected": {"error": False}}
SCRIPTED_FAULTS = ("disconnect", "cut_stream", "stream_error", "malformed", "hang")


def generate_case(folder, suite, trace):
    (folder / "trace.json").write_bytes(dump_trace(trace))
    return yaml.safe_load(new_case(str(folder / "trace.json"), suite).text)


@pytest.mark.parametrize(
    "start",
    [
        {},
        {"text": "Let me"},
        {"calls": (RequestedCall("c", "pay", '{"amo'),)},
        {"calls": (RequestedCall("c", "", ""),)},
    ],
    ids=["nothing", "text", "half a call", "a call with no name yet"],
)
@pytest.mark.parametrize(
    ("recorded", "scripted"), [*((fault, fault) for fault in SCRIPTED_FAULTS), ("client_gave_up", "hang")]
)
def test_a_models_fault_becomes_a_step(tmp_path, recorded, scripted, start):
    trace = trace_of(
        UserTurn(input="hi"),
        request("hi"),
        ModelAnswer(request=2, fault=recorded, **start),
        request(start=1),
        ModelAnswer(request=4, text="Hello"),
        Reply(text="Hello"),
        model="live",
    )
    generated = generate_case(tmp_path, load_case(tmp_path / "cases", CASE, SUITE).suite, trace)
    assert [step.get("fault") for step in generated["turns"][0]["script"]] == [scripted, None]
    assert "tolerate" not in generated


@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_a_tools_fault_becomes_a_fault(tmp_path, kind, applied):
    faults = {"pay": {"kind": kind, "applied": applied}}
    case = load_case(tmp_path / "cases", {**CASE, "faults": faults}, SUITE)
    recorder = Recorder()
    recorder.add(UserTurn(input="hi"))
    call = Backend(case, recorder, time.monotonic() + 60).call("pay", {}, "http")
    recorder.add(Reply(text="Hello"))
    generated = generate_case(tmp_path, case.suite, Trace(case="a", events=tuple(recorder.events)))
    fault = generated["faults"]["pay"]
    assert (fault["kind"], fault.get("applied", False)) == (kind, call.applied)
