import pytest

from tests.agents.scripted_agent_helpers import run_scripted_agent

pytestmark = pytest.mark.subprocess

UNWIRED = {
    "input": [{"ask": "m"}, {"tell": "Sent."}],
    "script": [{"call": "send"}, {"say": "Hello"}],
    "expected": {"must_not_call": "other"},
}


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
        ({"declined_pattern": "Sent"}, {}, False, False),
    ],
    ids=["half wired", "wired in another case", "declined"],
)
@pytest.mark.parametrize(("send", "banned"), [({"claims": ["send"]}, "other"), ({}, "send")])
def test_a_tool_that_may_have_run_for_real(tmp_path, send, banned, suite, more, noted, warned):
    cases = {"a": UNWIRED | {"expected": {"must_not_call": banned}}, "b": {"input": [{"tool": "other"}]}}
    run = run_scripted_agent(tmp_path, {"tools": {"send": send, "other": {}}, **suite}, cases | more)
    assert run.code == 0, run.text
    assert any(note.startswith("unseen_call: send") for note in run.results["a"]["not_checked"]) == noted
    assert ("Warning: no call of send" in run.stdout) == warned
