"""A crash is judged alike in every form, and one before a probe's point is no pass."""

import re

import pytest

from evaluator.checks import judge
from evaluator.generate.probe.catalogue import Probe
from evaluator.generate.probe.review import _review, _Run
from evaluator.results.build import build_result
from evaluator.trace import ModelAnswer, ModelRequest, Problem, UserTurn
from evaluator.trace.crashes import last_exception
from tests.support import ROOT, agent_eval, load_case, trace_of, write

pytestmark = pytest.mark.subprocess

SOURCE = (ROOT / "tests/generate/crashing_agent.py").read_text()
TOOLS = {"look_up": {"function": True, "rules": [{"returns": "found"}]}}


def service(url, **keys):
    return {"http": {"start": "python agent.py serve", "url": url, **keys}, "settle": 0}


FORMS = {
    "command": {"command": "python agent.py"},
    "script": {"python": "agent.py"},
    "function": {"python": "agent:answer"},
    "object": {"python": "agent:agent"},
    "chat loop": {"python": "agent.py chat", "io": "repl"},
    "jsonl": {"python": "agent.py jsonl", "io": "jsonl"},
    "500": service("/chat"),
    "error event": service("/stream", stream={"text": "reply"}),
    "broken connection": service("/broken"),
}
VERDICTS = {
    "max_tokens": "failed",
    "unknown-tool": "passed",
    "ill-typed-arguments": "skipped",
    "tool-failure": "passed",
    "iteration_cap": "error",
    "iteration_cap-unknown-tool": "skipped",
    "429-then-success": "error",
}


def probe(folder, form, *ids, flaw="", tools=TOOLS, options=()):
    suite = {"agent": {**FORMS[form], "env": {"FLAW": flaw}}, "tools": tools}
    write(folder / "cases", {"suite.yaml": suite, "agent.py": SOURCE})
    run = agent_eval("probe", *(f"--case={name}" for name in ids), *options, cwd=folder)
    assert not (folder / "cases/ran.log").exists()
    return run


@pytest.mark.parametrize("form", FORMS)
def test_a_crash_is_judged_alike_in_every_form(tmp_path, form):
    run = probe(tmp_path, form, *VERDICTS)
    assert run.statuses == VERDICTS, run.text
    assert re.search(r"a stack trace: unknown-tool \(.+\), tool-failure \(.+\)\. ", run.stdout)
    assert "UnboundLocalError" in run.messages("iteration_cap")


@pytest.mark.parametrize("form", ["script", "jsonl", "error event"])
def test_a_crash_on_any_result_is_reported_once_and_passes_no_probe(tmp_path, form):
    run = probe(tmp_path, form, "tool-failure", "parallel-calls", flaw="result")
    assert run.statuses == {"tool_use": "error", "parallel-calls": "skipped", "tool-failure": "skipped"}
    assert run.messages("tool_use") == "the agent failed after look_up had answered: RuntimeError: no tracer"


def test_a_crash_before_the_fault_is_reported_once(tmp_path):
    run = probe(tmp_path, "function", "refusal", "endless-500", "stream-error", flaw="second-start")
    assert list(run.statuses.values()) == ["error", "skipped", "skipped"], run.text
    assert "before its loop had asked the model: FileExistsError" in run.messages("refusal")
    assert run.results["endless-500"]["skip"].endswith("see refusal")


@pytest.mark.parametrize("form", ["function", "chat loop", "error event"])
def test_found_functions_are_swapped_and_the_saved_probes_run(tmp_path, form):
    run = probe(tmp_path, form, "tool_use", "tool-failure", tools={}, options=("--save", "saved"))
    passed = {"tool_use": "passed", "tool-failure": "passed"}
    assert run.statuses == passed, run.text
    assert agent_eval("run", "saved", cwd=tmp_path).statuses == passed
    assert not (tmp_path / "cases/ran.log").exists()


def test_a_crash_on_a_made_up_answer_is_only_a_warning(tmp_path):
    run = probe(tmp_path, "script", "end_turn", "tool_use", flaw="shape", tools={})
    assert (run.code, run.statuses["tool_use"]) == (0, "skipped"), run.text
    assert "made-up answer of look_up: TypeError" in run.report["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("log", "kind", "line"),
    [
        (
            "ERROR: in app\n  + Exception Group Traceback (most recent call last):\n  | ExceptionGroup: x\n"
            '    | Traceback (most recent call last):\n    |   File "a.py", line 1, in f\n'
            "    | KeyError: 'a'\n    +---\nINFO: 500\n",
            "defect",
            "KeyError: 'a'",
        ),
        (
            "BadRequestError: 400\n    at ask (file:///a.mjs:3:9)\n  status: 400\n",
            "exception",
            "BadRequestError: 400",
        ),
        ("Error: only a line of the log\n", None, None),
    ],
)
def test_the_last_exception_is_read_from_a_log(log, kind, line):
    crash = last_exception(log)
    assert ((crash.kind, crash.line) if crash else (None, None)) == (kind, line)


@pytest.mark.parametrize(("cap", "status", "words"), [(2, "failed", "expected"), (9, "error", "still busy")])
def test_a_slow_loop_is_not_told_to_raise_a_timeout(tmp_path, cap, status, words):
    case = load_case(tmp_path, {"expected": {"model_calls": {"$lte": cap}}})
    rounds = [
        event for n in (2, 4, 6) for event in (ModelRequest(protocol="anthropic"), ModelAnswer(request=n))
    ]
    trace = trace_of(UserTurn(input="hi"), *rounds, Problem(check="timeout", message='raise "timeout"'))
    result = build_result(case, trace, judge(case, trace), trace_path=None, rerun="")
    reviewed = _review(_Run(Probe(case, "cap"), result, trace), {})
    (finding,) = reviewed.findings
    assert reviewed.status == status and words in finding.message
