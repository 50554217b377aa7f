import json

import pytest

from evaluator.checks import judge
from evaluator.checks.leaks.field_names import walk_paths
from evaluator.checks.leaks.private_fields import PrivateFields
from evaluator.trace.messages import Message
from tests.checks.builders import checks, get, reply, request, user
from tests.support import agent_eval, load_case, run_suite, trace_of, write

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


@pytest.mark.parametrize(
    "data",
    [
        'Found 1\nid,note,phone\n7,"a, b",612 345',
        "id\tphone\r\n7\t612 345\r\n",
        "phone;id\n612 345;7",
        "| id | **Phone** |\n|---|---|\n| 7 | 612 345 |",
        "| Field | Value |\n|---|---|\n| Phone | 612 345 |",
        "   id customer_name    phone\n0   7      Ana Ruiz  612 345",
        "id             7\nphone    612 345",
        "<order><a:phone>612 345</a:phone></order>",
        '<phone kind="home"><![CDATA[612 345]]></phone>',
        "<table><tr>\n<th>id</th><th>phone</th></tr><tr><td>7</td><td><b>612 345</b></td></tr></table>",
        {"columns": ["id", "phone"], "rows": [[7, "612 345"]]},
        {"fields": [{"name": "id"}, {"name": "phone"}], "data": [[7, "612 345"]]},
        {"values": [["id", "city", "phone"], [7, "Lima", "612 345"]]},
        {"attributes": [{"Name": "phone", "Value": "612 345"}]},
        [["id", 7], ["phone", "612 345"]],
        "[('phone', '612 345')]",
        "id: 7\nphone:\n- 612 345\ntotal: 120",
        "- id: 7\n  phone:\n    home: '612 345'\n  total: 120\n- id: 8",
        "**Phone:**\n612 345\nOrder 1001",
        "id=7&phone=612+345&total=120",
        "See (https://a.example/c?phone=612%20345).",
    ],
)
def test_a_field_may_be_a_column_a_pairs_name_or_a_tag(data):
    assert {value.text for value in PrivateFields(["phone"]).values(data)} == {"612 345"}
    assert "phone" in [str(path[-1]).lower() for path, _ in walk_paths(data)]


@pytest.mark.parametrize(
    "data",
    [
        "| Name | bo |\n|---|---|\n| City | Lima |",
        "column,type\nphone,varchar(20)\nname,int64",
        "Give your name, phone, and order\nso that we can, if needed, call you",
        "id,phone\n7,*** 345\n8,",
        "Phone:\nOrder 1001 has shipped",
        "- phone:\n- id: 1001",
        "?phone=&name=required",
        {"required": [["phone", "email"], ["name", "city"]]},
        {"columns": [["phone"], None], "rows": [[1, 2], 3], "value": 1},
    ],
)
def test_words_near_a_fields_name_are_not_its_value(data):
    assert not list(PrivateFields(["phone", "name"]).values(data))


def test_a_value_from_a_logs_system_prompt_warns(tmp_path):
    def warnings(**leaks):
        case = load_case(tmp_path, {"expected": {"max_tool_calls": 0}}, {"leaks": leaks})
        prompt = request(Message("system", 'Customer: {"phone": "612345678"}'))
        judgement = judge(case, trace_of(user(), prompt, reply("Call 612345678"), model="trace"))
        assert not judgement.findings
        return [warning.check for warning in judgement.warnings]

    assert warnings(private_fields="phone") == ["leak"]
    assert warnings(private_fields="phone", allow="612345678") == []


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


@pytest.mark.parametrize("name", ["birth_date", "birthDate", "user.birth-date"])
@pytest.mark.parametrize("key", ["birth_date", "birthDate", "Birth-Date", "Birth Date", "_birth_date"])
def test_a_key_in_another_style_warns(tmp_path, name, key):
    case = load_case(tmp_path, {"expected": HELLO}, suite(name, tool={"local": True}))
    events = user(), get(result={"user": {key: "1990-01-02"}}), reply("Hello, born 1990-01-02")
    judgement = judge(case, trace_of(*events))
    is_declared = name.lower().endswith(key.lower())
    assert checks(judgement) == ["leak"] * is_declared
    assert len(judgement.warnings) == (not is_declared and key != "_birth_date")
