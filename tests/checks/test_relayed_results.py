"""The checks on what the model was told, around a real agent on every protocol and transport."""

from itertools import product
from pathlib import Path

import pytest

from tests.support import run_suite

CALLS = [("get", 1001), ("get", 1002), ("cancel", 1001), ("refund", 1002)]
SUITE = {
    "agent": {"command": ["python", str(Path(__file__).with_name("relay_agent.py"))]},
    "state": {"orders": {"1001": {"status": "WAIT_PAY"}, "1002": {"status": "PAID"}}},
    "tools": {
        "get": {"http": "GET /orders/{id}", "rules": [{"returns": "{{ state.orders[args.id] }}"}]},
        "cancel": {"http": "POST /orders/{id}/cancel", "claims": "cancel"},
        "refund": {"http": "POST /orders/{id}/refund", "claims": "refund"},
    },
    "defaults": {
        "input": "Help",
        "faults": {"refund": "error"},
        "script": [{"call": [{"name": name, "args": {"id": id}} for name, id in CALLS]}, {"say": "ok"}],
        "expected": {"model_calls": 2},
    },
}


@pytest.mark.subprocess
def test_every_protocol_and_transport(tmp_path):
    forms = product(["chat", "responses", "anthropic", "gemini"], ["http", "rest", "mcp"], [False, True])
    cases = [
        {
            "id": f"{protocol}-{transport}-{bug}",
            "context": {"protocol": protocol, "transport": transport, "bug": bug},
        }
        for protocol, transport, bug in forms
    ]
    run = run_suite(tmp_path, SUITE, cases)
    assert len(run.results) == 24, run.text
    for case in cases:
        checks = (
            ["hidden_tool_error", "repeated_write", "wrong_tool_result"] if case["context"]["bug"] else []
        )
        assert run.checks(case["id"]) == checks, run.messages(case["id"])
        warned = {warning["check"] for warning in run.results[case["id"]]["warnings"]}
        assert warned <= {"unclear_reply"}  # The reply doesn't mention the refund.
