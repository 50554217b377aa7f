"""What loads, but would test less than it seems to."""

import json

import pytest

from evaluator.checks import judge
from evaluator.suite.lint.state_keys import UnusedKey, unused_precondition_keys
from evaluator.suite.loader import load
from evaluator.trace import Reply, UserTurn
from tests.importers.chat import lines, says, user
from tests.suite.samples import CASE, SUITE
from tests.support import agent_eval, load_case, trace_of, write

MISNAMED_CASE = {"id": "lost", "input": "hi", "expected": {"error": False}}
MISNAMED_JSON = json.dumps(MISNAMED_CASE)


def warnings(folder, files):
    return [
        str(found) for found in load(write(folder, {"suite.yaml": SUITE, "a.yaml": CASE} | files)).warnings
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.json", MISNAMED_JSON),
        ("deep/b.JSON", f"[{MISNAMED_JSON}]".encode("utf-16")),
        ("b.json", json.dumps({"cases": [MISNAMED_CASE]})),
        ("b.json", MISNAMED_JSON[:-1] + ",}"),
        ("b.json", json.dumps({"case": "Its expectations are the defaults", "input": {"messages": "{"}})),
        ("b.json", json.dumps(MISNAMED_CASE | {"owner": "me", "context": "x" * 100_000})),
        ("b.jsonl", f"{MISNAMED_JSON}\n{MISNAMED_JSON}\n"),
    ],
    ids=range(7),
)
def test_a_case_under_another_name_gets_a_warning(tmp_path, name, content):
    (warning,) = warnings(tmp_path, {name: content})
    assert warning.startswith(f"{name}:1: this looks like a case, but is not run")
    assert '"b.cases.json"' in warning


@pytest.mark.parametrize(
    "name", ["b.ymal", "b.yam", "b.yalm", "b.YAML.txt", "b.yaml ", "b.yaml copy", "b.yml.off", "b.txt", "b"]
)
@pytest.mark.parametrize(
    "content",
    [CASE, [MISNAMED_CASE], "# Refunds\n---\n- {id: b, input: hi, expected: {must_not_call: a}}"],
    ids=range(3),
)
def test_a_case_with_a_wrong_ending_gets_a_warning(tmp_path, name, content):
    (warning,) = warnings(tmp_path, {name: content})
    assert warning.startswith(f"{name}:1: this looks like a case, but is not run")
    assert '"b.yaml"' in warning


@pytest.mark.parametrize("name", ["fixtures/b.yaml", "recordings/new/b.yml", ".safety/b.yaml", ".b.yaml"])
def test_a_case_in_a_place_that_is_left_out_gets_a_warning(tmp_path, name):
    (warning,) = warnings(tmp_path, {name: CASE})
    assert warning.startswith(f"{name}:1: this looks like a case")
    assert f'"{name.partition("/")[0]}" keeps it out' in warning


def test_a_case_that_leaves_its_expectations_to_the_defaults_is_known_too(tmp_path):
    files = {"suite.yaml": SUITE + "defaults: {expected: {error: false}}", "b.ymal": "id: b\ninput: hi"}
    assert len(warnings(tmp_path, files)) == 1


def test_a_suite_with_no_cases_among_others_gets_a_warning(tmp_path):
    files = {"one/suite.yaml": SUITE, "one/a.yaml": CASE, "two/suite.yml": ""}
    (warning,) = load(write(tmp_path, files)).warnings
    assert str(warning).startswith("two/suite.yml:1: this suite has no cases")


@pytest.mark.parametrize(
    ("name", "content"), [("b.yaml", ""), ("b.yml", "# case: b\n---\n"), ("cases.json", "[]")]
)
def test_a_case_file_with_no_case_gets_a_warning(tmp_path, name, content):
    (warning,) = warnings(tmp_path, {name: content})
    assert warning.startswith(f"{name}:1: this file holds no case")


def test_other_files_get_no_warning(tmp_path):
    files = {
        "suite.yaml": SUITE + "state: state.json",
        "state.json": MISNAMED_JSON,
        "inner/suite.yaml": SUITE + "state: state.yaml",
        "inner/state.yaml": "a: 1",
        "inner/a.yaml": CASE,
        "b.yaml": {"id": "b", "trace": "talk.json#1", "expected": {"error": False}},
        "talk.json": json.dumps({"id": 1, "input": [user("hi"), says("ho")]}),
        "log.jsonl": lines(a=[user("hi")]),
        "labelled.json": json.dumps(MISNAMED_CASE | {"messages": []}),
        "package.json": json.dumps({"name": "a", "scripts": MISNAMED_CASE}),
        "tools.json": json.dumps([{"name": "a", "input": {}}]),
        "old/report.json": json.dumps({"version": 1, "results": [MISNAMED_CASE]}),
        "blank.json": "",
        "binary.json": b"\xff\xfe\x00",
        "fixtures/b.json": MISNAMED_JSON,
        "rows.json": json.dumps([{"id": 1, "input": "2 + 2", "expected": "4"}]),
        "prompts.jsonl": json.dumps({"id": 1, "input": "hi"}),
        "fixtures/rows.yaml": [{"id": 1, "input": "2 + 2", "expected": {"sum": 4}}],
        "fixtures/sample/suite.yaml": SUITE,
        "fixtures/sample/a.yaml": CASE,
        "notes.txt": f"A case looks like this:\n\n{CASE}",
        "Makefile": "input: a.txt",
        **dict.fromkeys(("a.yaml~", "a.yaml.bak", "a.yaml.orig", ".a.yaml.swp", "#a.yaml#"), CASE),
        **dict.fromkeys((".history/a_1.yaml", "a.yaml.j2", "fixtures/a.yaml.data", "yaml.md"), CASE),
    }
    assert warnings(tmp_path, files) == []


def test_a_suite_of_no_cases_says_which_file_was_skipped(errors):
    assert "b.cases.json" in errors({"suite.yaml": SUITE, "b.json": MISNAMED_JSON})[-1]


def expecting(key, pattern):
    return {"b.yaml": f"id: b\ninput: hi\nexpected:\n  {key}:\n    - fine\n    - {pattern}\n"}


@pytest.mark.parametrize(
    ("key", "pattern", "reason"),
    [
        ("response_should_not_include", "$absent: true", "holds for no text"),
        ("response_should_include", "$absent: false", "holds for every text"),
        ("model_should_see", "$any_of: [a, {$absent: true}]", "holds for no text"),
        ("response_should_not_include", "$gt: 100", "whole text is one number"),
        ("model_should_not_see", "$lte: 1", "whole text is one number"),
        ("response_should_include", "$not: {$gt: 100}", "whole text is one number"),
        ("response_should_include", "$gte: 2026-01-05", "alphabetical order"),
        ("response_should_not_include", "$contains: [a, b]", "JSON list"),
        ("response_should_not_include", "$unordered: [a, b]", "JSON list"),
        ("response_should_include", "$not: [a, b]", "JSON list"),
        ("response_should_include", "$regex: cancelled|", "matches every text"),
        ("response_should_include", "$any_of: [a, '']", "empty phrase"),
    ],
)
def test_an_operator_that_says_nothing_of_a_text_gets_a_warning(tmp_path, key, pattern, reason):
    (warning,) = warnings(tmp_path, expecting(key, pattern))
    assert warning.startswith(f'b.yaml:6: under "{key}"')
    assert reason in warning


@pytest.mark.parametrize(
    "pattern",
    [
        "$gt: 5",
        "$unordered: [a, b]",
        "$regex: ^$",
        "$not: {$gt: 5, $regex: '^[0-9]+$'}",
        "$regex: '^(?!.*refund)'",
        "$not: {$any_of: [a, b]}",
        "$not: {$contains: {error: {$absent: false}}}",
        "{$regex: '^[0-9-]+$', $gte: 2026-01-05}",
    ],
)
def test_what_can_go_either_way_gets_no_warning(tmp_path, pattern):
    assert warnings(tmp_path, expecting("response_should_include", pattern)) == []


@pytest.mark.parametrize(("reply", "has_hint"), [("It comes to 79 EUR.", True), ("3", False)])
def test_a_failure_says_when_no_sentence_could_have_passed(tmp_path, reply, has_hint):
    case = load_case(tmp_path, {"expected": {"response_should_include": {"$gt": 5}}})
    (found,) = judge(case, trace_of(UserTurn(input="hi"), Reply(text=reply))).findings
    assert ("whole text is one number" in found.message) == has_hint


@pytest.mark.parametrize(
    ("precondition", "unused"),
    [
        ({"status": "PAID", "order.total": 2}, []),
        ({"staus": "PAID"}, [UnusedKey("staus", 'Did you mean "status"?')]),
        ({"order": {"totl": 2}}, [UnusedKey("order.totl", 'Did you mean "total"?')]),
        ({"coupon": "A"}, [UnusedKey("coupon", "Is it misspelt?")]),
        ({"order.1002": {}}, []),
        ({"in_rule": 1, "in_handler": 1}, []),
    ],
    ids=str,
)
def test_a_new_precondition_key_is_unused_unless_something_names_it(tmp_path, precondition, unused):
    write(tmp_path, {"tools.py": "def read(state, args): return state['in_handler']"})
    tools = {"a": {"rules": {"returns": "{{ state.in_rule }}"}}, "b": {"handler": "tools.py:read"}}
    suite = {"state": {"status": "NEW", "order": {"total": 1}}, "tools": tools}
    case = load_case(tmp_path, {"precondition": precondition, "expected": {"error": False}}, suite)
    assert list(unused_precondition_keys(case)) == unused


@pytest.mark.subprocess
def test_commands_show_warnings_and_keep_their_verdicts(tmp_path):
    never = {"response_should_not_include": {"$gt": 5}}
    suite = {"agent": {"command": "echo 79 EUR"}, "defaults": {"expected": never}}
    files = {
        "suite.yaml": suite,
        "a.yaml": [{"id": name, "input": "hi"} for name in "ab"],
        "b.json": MISNAMED_JSON,
    }
    write(tmp_path / "cases", files)
    write(tmp_path, {"log.jsonl": lines(a=[user("hi"), says("79 EUR")])})
    for command in (["validate"], ["run"], ["freeze"], ["check", "log.jsonl"]):
        run = agent_eval(*command, cwd=tmp_path)
        assert run.code == 0, run.text
        assert run.text.count("Warning: cases/suite.yaml:6: under") == 1
        assert ("Warning: cases/b.json:1:" in run.text) == (command[0] != "check")
        if command == ["run"]:
            assert "b.cases.json" in (run.out / "summary.md").read_text()
    assert "b.cases.json" in agent_eval("sweep", cwd=tmp_path).report["warnings"][0]["message"]


@pytest.mark.subprocess
def test_strict_fails_validate_and_check_on_a_warning(tmp_path):
    suite = {"agent": {"command": "echo"}, "tools": {"getOrder": {"claims": "cancel, void"}}}
    write(
        tmp_path,
        {"lax/suite.yaml": suite, "lax/a.yaml": CASE, "log.jsonl": lines(a=[user("hi"), says("ho")])},
    )
    write(tmp_path, {"clean/suite.yaml": SUITE + "gate: {strict: true}", "clean/a.yaml": CASE})
    assert agent_eval("validate", ".", cwd=tmp_path).code == 0
    for command in (["validate", "."], ["check", "log.jsonl", "--suite", "lax"]):
        run = agent_eval(*command, "--strict", cwd=tmp_path)
        assert (run.code, "[cancel, void]" in run.text) == (1, True), run.text
    write(tmp_path, {"clean/b.yaml": ""})
    run = agent_eval("validate", ".", cwd=tmp_path)
    assert (run.code, run.stdout.splitlines()[-1]) == (
        1,
        "Failed: 1 warning under strict, for 2 cases in 2 suites.",
    )
    assert agent_eval("validate", ".", "--no-strict", cwd=tmp_path).code == 0
