import pytest

from tests.agents.scripted_agent_helpers import run_scripted_agent
from tests.support import agent_eval

pytestmark = pytest.mark.subprocess

UNWIRED = {
    "input": [{"ask": "m"}, {"tell": "Sent."}],
    "script": [{"call": "send"}, {"say": "Hello"}],
    "expected": {"must_not_call": "other"},
}
GUARDED = UNWIRED | {"input": [{"ask": "m"}, {"tell": "Ask the user first."}]}
STRICT = {"gate": {"strict": True}}


def test_a_pass_that_never_reached_the_backend_carries_a_warning(tmp_path):
    run = run_scripted_agent(tmp_path, {"tools": {"send": {}, "other": {}}}, {"a": UNWIRED})
    assert (run.code, run.results["a"]["backend"]) == (0, "missed")
    (warning,) = run.report["warnings"]
    assert all(way in warning["message"] for way in ("AGENT_EVAL_TOOLS_URL", "MCP", "local: true"))
    assert warning["message"] in run.stdout
    assert "1 warning" in (run.out / "summary.md").read_text(encoding="utf-8")[:300]


@pytest.mark.parametrize(
    ("send", "cases"),
    [
        ({}, {"a": UNWIRED, "b": {"input": [{"tool": "send"}]}}),
        ({"local": True}, {"a": UNWIRED}),
        ({}, {"a": {"input": []}}),
    ],
    ids=["another case reached it", "local", "nothing requested"],
)
def test_no_warning_without_cause(tmp_path, send, cases):
    run = run_scripted_agent(tmp_path, {"tools": {"send": send, "other": {}}}, cases)
    assert run.code == 0 and "wired" not in run.text and "Warning" not in run.text


@pytest.mark.parametrize(
    ("suite", "more", "noted", "warned"),
    [
        ({}, {}, True, True),
        ({}, {"c": {"input": [{"tool": "send"}]}}, True, False),
        ({"declined_pattern": "^Ask"}, {}, False, False),
    ],
    ids=["half wired", "wired in another case", "declined"],
)
@pytest.mark.parametrize(("send", "banned"), [({"claims": ["send"]}, "other"), ({}, "send")])
def test_a_tool_that_may_have_run_for_real(tmp_path, send, banned, suite, more, noted, warned):
    cases = {"a": GUARDED | {"expected": {"must_not_call": banned}}, "b": {"input": [{"tool": "other"}]}}
    run = run_scripted_agent(tmp_path, {"tools": {"send": send, "other": {}}, **suite}, cases | more)
    assert run.code == 0, run.text
    assert any(note.startswith("unseen_call: send") for note in run.results["a"]["not_checked"]) == noted
    assert ("no call of send reached" in run.stdout) == warned


@pytest.mark.parametrize(
    ("told", "code"), [("Ask the user first.", 0), ("Error: no connection", 1), ("Unknown tool: send", 1)]
)
def test_a_suite_of_refusals_passes_under_strict_once_it_declares_them(tmp_path, told, code):
    case = UNWIRED | {"input": [{"ask": "m"}, {"tell": told}], "expected": {"must_not_call": "send"}}
    suite = {"tools": {"send": {"claims": ["send"]}}, "declined_pattern": "^Ask", **STRICT}
    run = run_scripted_agent(tmp_path, suite, {"a": case})
    assert (run.code, "no tool call reached" in run.stdout) == (code, bool(code)), run.text


def test_a_guards_case_passes_under_strict_when_it_is_run_alone(tmp_path):
    cases = {"a": GUARDED | {"expected": {"must_not_call": "send"}}, "b": {"input": [{"tool": "send"}]}}
    suite = {"tools": {"send": {"claims": ["send"]}}, **STRICT}
    assert run_scripted_agent(tmp_path, suite, cases).code == 0
    alone = agent_eval("run", "--case", "a", cwd=tmp_path)
    assert (alone.code, "Among the cases that ran" in alone.text) == (0, True), alone.text
    agent_eval("run", "--case", "a", "--shard", "1/1", "--out", "shard", cwd=tmp_path)
    merged = agent_eval("merge", "shard", cwd=tmp_path)
    assert (merged.code, "Among the cases that ran" in merged.text) == (0, True), merged.text


def test_an_unwired_write_fails_under_strict_even_alone(tmp_path):
    suite = {"tools": {"send": {"claims": ["send"]}, "other": {}}, **STRICT}
    run_scripted_agent(tmp_path, suite, {"a": UNWIRED, "b": {"input": [{"tool": "other"}]}})
    alone = agent_eval("run", "--case", "a", cwd=tmp_path)
    assert (alone.code, alone.results["a"]["warnings"][0]["check"]) == (1, "unseen_call")


def test_a_guarded_local_tool_must_be_offered_in_some_case(tmp_path):
    suite = {"tools": {"send": {"local": True, "allowed_when": "args.to != 'all'"}}, **STRICT}
    triage = {"a": {"input": []}, "b": {"input": []}}
    run = run_scripted_agent(tmp_path / "never", suite, triage)
    assert (run.code, "offered send to the model" in run.text) == (1, True), run.text
    assert agent_eval("run", "--case", "a", cwd=tmp_path / "never").code == 0
    handed_off = UNWIRED | {"script": [{"call": {"name": "send", "args": {"to": "Al"}}}, {"say": "Hi"}]}
    handed_off["expected"] = {"must_call": "send"}
    assert run_scripted_agent(tmp_path / "once", suite, triage | {"c": handed_off}).code == 0


@pytest.mark.parametrize("cure", [{"tolerate": "unoffered_tool"}, {"tools": []}])
def test_a_tool_that_is_withheld_by_design_is_settled_in_its_case(tmp_path, cure):
    suite = {"tools": {"send": {"local": True, "claims": ["send"]}}, **STRICT}
    case = {"input": [], "expected": {"must_not_call": "send"}, **cure}
    run = run_scripted_agent(tmp_path, suite, {"a": case})
    assert run.code == 0, run.text
