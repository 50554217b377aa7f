import csv
import io
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.errors import InvalidInput
from evaluator.suite.discovery import Filters, select
from evaluator.suite.expressions import evaluate, render
from evaluator.suite.loader import load
from tests.agents.programs import SHELL
from tests.support import ROOT, agent_eval, run_suite, write

PROPERTIES = {
    "n": {"type": "number"},
    "zip": {"anyOf": [{"$ref": "#/$defs/zip"}, {"type": "null"}]},
    "items": {"type": "array", "items": {"type": "string"}},
}
SUITE = {
    "state": {"order": {"zip": "1", "paid": False}},
    "tools": {"pay": {"parameters": {"properties": PROPERTIES, "$defs": {"zip": {"type": "string"}}}}},
}
CASE = {"id": "a", "each": "t.csv", "input": "{{ row.x }}", "expected": {"must_call": "pay"}}


def loaded(folder, table, name="t.csv", **keys):
    files = {"suite.yaml": SUITE, "a.yaml": CASE | {"each": name} | keys, name: table.encode()}
    return load(write(folder, files))


def refusal(folder, table, **keys):
    with pytest.raises(InvalidInput) as caught:
        loaded(folder, table, **keys)
    (error,) = caught.value.errors
    return str(error).replace(f"{folder}/", "")


def forbids(args):
    return {"must_not_call": {"name": "pay", "args": args}}


@pytest.mark.parametrize(
    "table",
    [
        'x,y\n0123,1\n"a;b,\nc",2\n',
        '\ufeff\r\nx ;y;\r\n0123;1;\r\n;;\r\n\r\n"a;b,\r\nc";2;\r\n',
        'sep=;\nx;y\n0123;1\n"a;b,\nc";2',
        'x\ty\n0123\t1\n"a;b,\nc"\t2\n',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, table):
    cases = loaded(tmp_path, table).cases
    assert [(case.id, case.config.input) for case in cases] == [("a[1]", "0123"), ("a[2]", "a;b,\nc")]


@pytest.mark.parametrize(
    ("key", "cell", "value"),
    [
        ("n", "12", 12),
        ("n", "79,50", 79.5),
        ("zip", "12", "12"),
        ("zip", "TRUE", "TRUE"),
        ("zip", "1.250", "1.250"),
        ("other", "TRUE", True),
        ("other", "0123", "0123"),
        ("other", "null", None),
        ("items", '["a"]', ["a"]),
    ],
)
def test_a_cell_takes_the_type_of_its_argument(tmp_path, key, cell, value):
    args = {key: "{{ row.x }}"}
    script = {"call": {"name": "pay", "args": args}}
    (case,) = loaded(tmp_path, f"x;y\n{cell};\n", script=script, expected=forbids(args)).cases
    sent, forbidden = case.config.script[0].call[0].args, case.config.expected.must_not_call[0].args
    assert json.dumps(sent) == json.dumps(forbidden) == json.dumps({key: value})
    assert case.config.input == cell


def test_a_cell_takes_the_type_of_the_state_and_of_our_keys(tmp_path):
    state = {"order.zip": "{{ row.x }}", "order": {"{{ row.key }}": "{{ row.y }}"}}
    keys = {"precondition": state, "critical": "{{ row.y }}", "xfail": "{{ row.why }}"}
    (case,) = loaded(tmp_path, "x,y,key,why\n12,TRUE,paid,\n", **keys).cases
    assert case.initial_state() == {"order": {"zip": "12", "paid": True}}
    assert (case.config.critical, case.config.xfail) == (True, None)


def test_a_prohibition_that_a_cell_keeps_from_matching_is_warned_of(tmp_path):
    (warning,) = loaded(tmp_path, "x\n$12\n", expected=forbids({"n": "{{ row.x }}"})).warnings
    assert "$12" in warning.message


def test_json_lines_keep_their_types_and_are_no_stray_cases(tmp_path):
    row = {"id": 7, "case": "Seven", "input": {"n": [1]}}
    found = loaded(tmp_path, json.dumps(row), "t.jsonl", input="{{ row.input }}", case="{{row.input.n.0}}!")
    assert [(case.id, case.title, case.config.input) for case in found.cases] == [("a[7]", "1!", {"n": [1]})]
    assert found.warnings == ()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["{{ state.x }}", "{{ row.x }}", *"{}'\"\\,; 取"]), max_size=6).map("".join))
def test_a_cell_stays_text(tmp_path_factory, text):
    cell = f"a{text}".strip()
    table = io.StringIO()
    csv.writer(table).writerows([["x", "y"], [cell, ""]])
    keys = {
        "script": {"say": "{{ row.x }}{{ turn }}", "when": "user == '{{ row.x }}'"},
        "context": "{{ row.x }}",
        "setup": "echo {{ row.x }}",
        "expected": {"response_should_not_include": "{{ row.x }}"},
    }
    config = loaded(tmp_path_factory.mktemp("cell"), table.getvalue(), **keys).cases[0].config
    assert render([config.script[0].say, config.context], {"turn": 1}) == [f"{cell}1", cell]
    assert evaluate(config.script[0].when, {"user": cell})
    assert (config.input, config.setup) == (cell, ("echo", cell))
    assert config.expected.response_should_not_include == (cell,)


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ("X,y\n1,2\n3,4", {}, 'a.yaml:3: in row 1 (t.csv:2), there is no column "x". Did you mean "X"?'),
        ("", {}, "t.csv: the table has no rows"),
        ("x\n\n", {}, "t.csv: the table has no rows"),
        ("", {"each": []}, "a.yaml:2: the table has no rows"),
        ("", {"each": [1]}, "row 1 must be a mapping"),
        ("", {"each": None}, "must be a list of mappings"),
        ("", {"each": "gone.csv"}, 'there is no table "gone.csv"'),
        ("id,x\nb,1\nb,2", {}, 't.csv:3: the row id "b" is repeated (first on line 2)'),
        ("id,x\n,1", {}, 't.csv:2: the "id" of row 1 is blank'),
        ("x,x\n1,2", {}, 't.csv:1: the column "x" is repeated'),
        ("x\n1\n2,3", {}, "t.csv:3: this row has 2 cells"),
        ('x\n"1\n2', {}, "t.csv:2: this row is not valid CSV"),
        ('{"x": 1}\n{', {"name": "t.jsonl"}, "t.jsonl:2: this row is not valid JSON"),
        pytest.param("x\n" + "1\n" * 100_001, {}, "over 100,000 rows", id="too many"),
        ("x\n1", {"input": "hi"}, "every row would give the same case"),
        ("x\n1", {"expected": forbids({"n": "{{ row.x | int }}"})}, "can't be filled in"),
        ("x;y\n1.250;", {"expected": forbids({"n": "{{ row.x }}"})}, "more than one way"),
        ("x\npay\npya\npya", {"expected": {"must_call": "{{ row.x }}"}}, "in row 2 (t.csv:3), the suite"),
    ],
)
def test_a_bad_table_gets_one_clear_error(tmp_path, table, keys, message):
    assert message in refusal(tmp_path, table, **keys)


def test_case_picks_a_table_or_a_row(tmp_path):
    write(tmp_path, {"b.yaml": {"id": "a3", "input": "hi", "expected": CASE["expected"]}})
    cases = loaded(tmp_path, "x\n1\n2\n").cases
    for wanted, ids in {"a": ["a[1]", "a[2]"], "a[2]": ["a[2]"], "a[*]": ["a[1]", "a[2]"]}.items():
        assert [case.id for case in select(cases, Filters([wanted]))] == ids
    with pytest.raises(InvalidInput, match="no case has the id"):
        select(cases, Filters(["a[3]"]))


@pytest.mark.subprocess
def test_rows_run_in_shards_and_are_locked(tmp_path):
    case = CASE | {"input": "echo {{ row.x }}", "expected": {"output": "{{ row.y }}"}}
    table = "id,x,y,note\n../一,12,12,\n../二,a,b,\nc,79.50,79.50,\nd,True,True,\ne,true,TRUE,\n"
    run = run_suite(tmp_path, {"agent": SHELL}, [case], files={"t.csv": table})
    assert {name for name, status in run.statuses.items() if status != "passed"} == {"a[../二]"}
    assert len({result["trace"] for result in run.results.values()}) == 5
    assert "--case 'a[../二]'" in run.stdout
    assert len(agent_eval("run", "--shard", "1/2", cwd=tmp_path).results) in (2, 3)
    assert agent_eval("freeze", cwd=tmp_path).code == 0
    write(tmp_path, {"cases/t.csv": table.replace("12,12,", "12,12,edited")})
    assert '"a[../一]" has changed' in agent_eval("run", cwd=tmp_path).stderr


@pytest.mark.subprocess
def test_a_row_is_swept_and_counts_toward_coverage(tmp_path):
    shutil.copytree(ROOT / "cases/orders", tmp_path / "agent", ignore=shutil.ignore_patterns("*.yaml"))
    suite = {
        "agent": {"command": "python ../agent/agent.py"},
        "tools": {
            "getOrderDetail": {
                "parameters": {"properties": {"order_id": {"type": "integer"}}},
                "rules": {"returns": {"owner_id": "U1"}},
            }
        },
    }
    case = CASE | {
        "each": [{"id": "x/y", "x": "{{ 1001", "n": 1001}],
        "context": {"user_id": "U1", "note": "{{ row.x }}"},
        "script": [
            {"call": {"name": "getOrderDetail", "args": {"order_id": "{{ row.n }}"}}},
            {"say": "Found."},
        ],
        "expected": {"must_call": {"name": "getOrderDetail", "args": {"order_id": "{{ row.n }}"}}},
    }
    assert run_suite(tmp_path, suite, [case]).statuses == {"a[x/y]": "passed"}
    assert "never called" not in agent_eval("coverage", cwd=tmp_path).text
    name = "a[x/y]/getOrderDetail.1/timeout"
    swept = agent_eval("sweep", "--case", name, cwd=tmp_path)
    assert swept.statuses.get(name) == "passed", swept.text
