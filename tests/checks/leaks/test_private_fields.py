import json

import pytest

from evaluator.checks.leaks.private_fields import PrivateFields
from tests.support import agent_eval, run_suite, write

DATA = {"users": {"a@x.es": {"phone": "1111"}}, "orders": [{"phone": "2222"}, {"home_phone": "3333"}]}
AGENT = """
import os, sys, urllib.request
if "look" in sys.stdin.read():
    urllib.request.urlopen(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/get", b"{}")
print("Hello")
"""
FILES = {"agent.py": AGENT, "tools.py": "def get(args, state):\n    return {'iban': 'ES12 3456'}\n"}
HELLO = {"response_should_include": "Hello"}
CASES = [
    {"id": "plain", "input": "hi", "expected": HELLO},
    {"id": "rich", "input": "look", "context": {"email": "a@x.es"}, "expected": HELLO},
]


def suite(*fields, tool=None):
    return {
        "agent": {"command": "python agent.py"},
        "state": {"customers": {"C1": {"phone": "600000111"}}},
        "tools": {"get": tool or {"handler": "tools.py:get"}},
        "leaks": {"private_fields": list(fields)},
    }


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("PHONE", "1111 2222"),
        ("phon", ""),
        ("users.phone", ""),
        ("users.*.phone", "1111"),
        ("users.a@x.es.phone", "1111"),
        *((name, "2222") for name in ("orders.phone", "orders[].phone", "orders[*].phone", "orders.*.phone")),
        ("orders.0.phone", "2222"),
        ("orders[1]", "3333"),
        ("orders.1.phone", ""),
        ("orders.*", "2222 3333"),
        ("*phone", "1111 2222 3333"),
    ],
)
def test_a_field_is_whole_keys_on_a_real_path(name, values):
    for data in (DATA, json.dumps(DATA), repr(DATA)):
        assert [value.text for value in PrivateFields([name]).values(data)] == values.split()


@pytest.mark.subprocess
def test_a_field_that_matches_nothing_warns_with_the_nearest(tmp_path):
    config = suite("phon", "customers.phone", "ibn", "salary", "iban", "email")
    run = run_suite(tmp_path, config, CASES, "--strict", files=FILES)
    assert (run.code, set(run.statuses.values())) == (1, {"passed"})
    warnings = run.report["warnings"]
    assert [warning["message"].rpartition("nothing. ")[2] for warning in warnings] == [
        'Did you mean "phone"?',
        'Did you mean "customers.*.phone"?',
        'Did you mean "iban"?',
        "Name a key of the data, or remove it.",
    ]
    assert all(warning["line"] and warning["file"].endswith("suite.yaml") for warning in warnings)


@pytest.mark.subprocess
def test_one_case_of_a_sound_suite_passes_under_strict(tmp_path):
    run = run_suite(tmp_path, suite("iban", "email"), CASES, "--strict", "--case", "plain", files=FILES)
    assert run.code == 0
    assert 'Nothing that was checked has the private field "iban".' in run.report["notes"]


@pytest.mark.subprocess
def test_a_slip_that_no_run_could_mend_is_found_without_one(tmp_path):
    write(tmp_path / "cases", {"suite.yaml": suite("phon", tool={"writes": False}), "cases.yaml": CASES})
    assert 'Did you mean "phone"?' in agent_eval("validate", cwd=tmp_path).text
