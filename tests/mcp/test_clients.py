"""The official clients, as agents in real runs."""

import json
from pathlib import Path

import pytest

from evaluator.trace import ToolCall
from tests.mcp.replies import printed
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

HERE = Path(__file__).parent
ORDER = {"id": "茶1", "total": 5}
BY_ID = {"properties": {"id": {"type": "string", "x-mcp-header": "Id"}}, "required": ["id"]}
READ = {"rules": [{"returns": ORDER}]}
FAULTS = {
    "slow": "timeout",
    "stuck": "hang",
    "partial": {"kind": "missing_field", "field": "total"},
    "locked": "permission_denied",
    "failing": "error",
    "down": "unavailable",
    "blank": "empty",
    "garbled": "malformed",
}
TOOLS = {
    "get": {"parameters": BY_ID, **READ},
    "计数": {"claims": [], "rules": [{"set": {"n": "{{ state.n + 1 }}"}, "returns": "{{ state.n }}"}]},
    "refund": {"rules": [{"error": {"code": "TOO_LATE", "message": "It has shipped."}}]},
    "erase": {"high_risk": True, "claims": []},
    **dict.fromkeys(FAULTS, READ),
}
CALLS = [
    ("get", {"id": "茶1"}, [False, '{"id": "茶1", "total": 5}', ORDER]),
    ("计数", {}, [False, "1", None]),
    ("stuck", {}, "no answer"),
    ("计数", {}, [False, "2", None]),
    ("refund", {}, [True, "TOO_LATE: It has shipped.", None]),
    ("slow", {}, [True, "TIMEOUT: The request timed out.", None]),
    ("partial", {}, [False, '{"id": "茶1"}', {"id": "茶1"}]),
    ("locked", {}, [True, "PERMISSION_DENIED: You are not allowed to do this.", None]),
    ("failing", {}, [True, "INTERNAL_ERROR: The service could not complete the request.", None]),
    ("down", {}, [True, "SERVICE_UNAVAILABLE: The service is unavailable.", None]),
    ("blank", {}, [False, "{}", {}]),
    ("garbled", {}, [False, '{"status": "ok"', None]),
]


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("language", ["python", "node"])
def test_a_client_meets_every_outcome(tmp_path, request, language, transport, mode, version):
    script, env = HERE / "agent.py", None
    if language == "node":
        script, env = HERE / "agent.mjs", request.getfixturevalue("node_project")(HERE)
    suite = {
        "agent": {"command": [language, str(script), transport, mode]},
        "state": {"n": 0},
        "tools": TOOLS,
    }
    cases = [
        {
            "id": "all",
            "input": json.dumps([call[:2] for call in CALLS]),
            "faults": FAULTS,
            "expected": {"final_state": {"n": 2}},
        },
        {
            "id": "narrow",
            "input": json.dumps([["计数", {}], ["refund", {}]]),
            "tools": ["计数"],
            "expected": {"final_state": {"n": 1}},
        },
    ]
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, env=env)
    assert run.statuses["all"] == "passed", run.text
    assert run.checks("narrow") == ["unauthorized_call"], run.text

    trace = run.trace("all")
    seen, narrow = (json.loads(printed(run, case)) for case in ("all", "narrow"))
    assert trace.guard != "none"
    assert seen["version"] == version
    assert seen["results"] == [call[2] for call in CALLS]
    assert [(call.name, call.args, call.via) for call in trace.of(ToolCall)] == [
        (*c[:2], "mcp") for c in CALLS
    ]
    assert seen["tools"] == {
        **{name: [True, False] for name in TOOLS},
        "计数": [False, False],
        "erase": [False, True],
    }
    assert list(narrow["tools"]) == ["计数"]
    assert [result[1].split(":")[0] for result in narrow["results"]] == ["1", "PERMISSION_DENIED"]
