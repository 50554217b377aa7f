"""Discovery, defaults, variants, filters and commands."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.errors import InvalidInput
from evaluator.suite.config.fields import split_command
from evaluator.suite.discovery import Filters, select
from evaluator.suite.loader import load
from tests.suite.samples import CASE, SUITE
from tests.support import load_case, write


def named(name):
    return CASE.replace("case: a", f"case: {name}")


def ids(path, **options):
    return [case.id for case in load(path, **options).cases]


def test_which_files_hold_cases(tmp_path):
    as_json = '{"id": "%s", "input": "hi", "expected": {"error": false}}'
    ignored = ["fixtures", "recordings", "node_modules", ".hidden", "out", "deep/fixtures"]
    files = {
        "suite.yaml": SUITE + "state: state.yaml",
        "state.yaml": "a: 1",
        "a.yaml": named("a"),
        "b.cases.json": as_json % "b",
        "cases.json": f"[{as_json % 'c'}]",
        "deep/d.yml": named("d") + "---\n- " + as_json % "e",
        "package.json": "broken",
    }
    write(tmp_path, files | {f"{folder}/x.yaml": "[" for folder in ignored})
    (tmp_path / "deep/loop").symlink_to(tmp_path / "deep")
    assert ids(tmp_path, out=tmp_path / "out") == list("abcde")
    assert ids(tmp_path / "deep") == ["d", "e"]
    assert ids(tmp_path / "a.yaml") == ["a"]


def test_a_case_belongs_to_the_nearest_suite(tmp_path):
    for folder in ("one", "one/inner", "two"):
        write(tmp_path / folder, {"suite.yaml": SUITE, "c.yaml": CASE})
    assert [case.suite.name for case in load(tmp_path).cases] == ["one", "inner", "two"]


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({"shop/suite.yaml": SUITE}, "shpo", 'Did you mean "shop"?'),
        ({}, "a" * 300, "no such file"),
        ({"c.yaml": CASE}, ".", "no suite.yaml"),
        ({"shop/suite.yaml": SUITE, "c.yaml": CASE}, ".", "in no suite"),
        ({"shop/suite.yaml": SUITE, "c.yaml": CASE.encode("utf-16")}, ".", "in no suite"),
        ({"suite.yaml": SUITE, "suite.yml": SUITE}, ".", "Keep one"),
    ],
)
def test_no_case_file_is_silently_skipped(errors, files, path, message):
    assert message in errors(files, path)[0]


def test_the_case_wins_over_defaults_but_prohibitions_add_up(tmp_path):
    suite = SUITE + (
        "defaults:\n  input: hello\n  tags: [x]\n  context: {a: 1, b: 1}\n  script: {say: a}\n  expected:\n"
        "    must_call: {name: getOrder, ok: true}\n    must_not_call: cancelOrder\n"
        "    response_should_not_include: [a]\n    max_tokens: {$gt: 5}\n    max_retries: 1\n"
    )
    expected = {
        "must_call": {"name": "cancelOrder"},
        "must_not_call": [],
        "response_should_not_include": "b",
        "max_tokens": {"$lt": 3},
    }
    case = load_case(tmp_path, {"turns": "hi", "tags": "y", "context": {"b": 2}, "expected": expected}, suite)
    config = case.config
    merged = config.expected
    assert (case.turns[0].user, config.tags, config.script[0].say) == ("hi", ("y",), "a")
    assert config.context == {"a": 1, "b": 2}
    assert [(entry.name, entry.ok) for entry in merged.must_call] == [("cancelOrder", None)]
    assert [entry.name for entry in merged.must_not_call] == ["cancelOrder"]
    assert (merged.response_should_not_include, merged.max_tokens) == (("a", "b"), {"$lt": 3})
    assert (merged.max_retries, str(merged.at("max_retries"))) == (1, "suite.yaml:15")


def test_a_precondition_changes_only_its_own_copy(tmp_path):
    state = {"a": {"x": 1, "y": 1}, "items": [{"n": 1}, {"n": 2}], "log": [1]}
    changes = {"a": {"x": 2}, "items.1.n": 3, "log": [], "me@example.com": 4}
    case = load_case(tmp_path, {"precondition": changes, "expected": {"error": False}}, {"state": state})
    assert case.initial_state() == {
        "a": {"x": 2, "y": 1},
        "items": [{"n": 1}, {"n": 3}],
        "log": [],
        "me@example.com": 4,
    }
    assert case.suite.state == state


def test_a_variant_and_a_command_override_the_agent(tmp_path, errors):
    suite = {
        "agent": {"command": "a", "io": "jsonl", "env": {"A": "1", "B": "1"}},
        "variants": {"new": {"env": {"B": "2"}}},
    }
    write(tmp_path, {"s/suite.yaml": suite, "s/c.yaml": "id: a\ninput: hi\nexpected: {error: false}"})
    agent = load(tmp_path, variant="new").suites[0].agent
    assert (agent.command, agent.env) == (("a",), {"A": "1", "B": "2"})
    agent = load(tmp_path, agent="b 'c d'").suites[0].agent
    assert (agent.command, agent.io, agent.cwd) == (("b", "c d"), "jsonl", str(tmp_path))
    assert 'Did you mean "new"?' in errors({}, variant="neww")[0]
    assert errors({}, agent="a | b")[0].startswith("--agent: ")


@pytest.fixture
def cases(tmp_path):
    text = [
        named("pay-1") + "tags: [x]",
        named("Title") + "id: pay-2\nrole: control",
        named("b[1]") + "tags: y",
    ]
    return load(write(tmp_path, {"suite.yaml": SUITE, "c.yaml": "\n---\n".join(text)})).cases


@pytest.mark.parametrize(
    ("filters", "selected"),
    [
        (Filters(), ["pay-1", "pay-2", "b[1]"]),
        (Filters(ids=["b[1]", "Title"]), ["pay-2", "b[1]"]),
        (Filters(tags=["x", "y"]), ["pay-1", "b[1]"]),
        (Filters(ids=["pay-*"], roles=["core"]), ["pay-1"]),
    ],
)
def test_filters(cases, filters, selected):
    assert [case.id for case in select(cases, filters)] == selected


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        (Filters(ids=["pay-1", "pay1"]), "Did you mean"),
        (Filters(tags=["x", "z"]), 'tag "z"'),
        (Filters(roles=["cor"]), '"core"'),
        (Filters(tags=["x"], roles=["control"]), "no case meets"),
    ],
)
def test_a_filter_that_names_nothing_is_refused(cases, filters, message):
    with pytest.raises(InvalidInput, match=message):
        select(cases, filters)


def test_a_command_is_not_split_inside_braces():
    words = split_command("run --q={{ input | default('a b') }} \"{{ input }} c\" '&&'")
    assert words == ["run", "--q={{ input | default('a b') }}", "{{ input }} c", "&&"]


@pytest.mark.parametrize("line", ["a && b", "a | b", "a > b", "A=1 b", "a 'b"])
def test_a_command_that_needs_a_shell_is_refused(line):
    with pytest.raises(ValueError, match=r"without a shell|never closed"):
        split_command(line)


@given(st.lists(st.text("a '\"\\|&;$中", max_size=5), min_size=1))
def test_quoted_words_come_back_as_they_were(words):
    assert split_command(shlex.join(words)) == words


@pytest.mark.parametrize("tail", ["{", "{{", "{" * 40_000], ids=len)
def test_braces_that_never_close_are_part_of_a_word(tail):
    assert split_command("a {{ b c }} " + tail) == ["a", "{{ b c }}", tail]


def test_half_a_character_in_a_wrong_value_is_refused(tmp_path):
    case = '{"id": "a", "input": "hi", "expected": {"error": false}, "faults": {"a": "\\ud800"}}'
    with pytest.raises(InvalidInput, match=r"cases.json:1: a value holds \\ud800"):
        load(write(tmp_path, {"suite.yaml": {"tools": {"a": {}}}, "cases.json": case}))
