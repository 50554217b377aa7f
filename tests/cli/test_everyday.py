"""`list`, `run --failed` and `run --csv`."""

import csv

import pytest

from tests.support import agent_eval, write

pytestmark = pytest.mark.subprocess


def case(name, wanted="hi", **keys):
    return {"id": name, "input": "hi", "expected": {"output": wanted}, **keys}


CASES = [
    case("good", case="Says hi", tags=["fast"]),
    case("坏", "=1+1", role="regression"),
    case("worse", "bye"),
    case("later", skip="not built"),
    case("known", "bye", xfail="a bug"),
]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "cases", {"suite.yaml": {"agent": {"command": "cat"}}, "all.yaml": CASES})
    return tmp_path


def listed(folder, *options):
    return [line.split()[2] for line in agent_eval("list", *options, cwd=folder).stdout.splitlines()]


def test_list_shows_each_case_and_runs_none(folder):
    done = agent_eval("list", cwd=folder)
    lines = done.stdout.splitlines()
    assert lines[0] == "cases/all.yaml:1   core        good  Says hi  (tags: fast)"
    assert lines[3].endswith("later  (skip: not built)") and lines[4].endswith("known  (xfail: a bug)")
    assert (done.code, done.stderr, done.out.exists()) == (0, "5 cases: 4 core, 1 regression.\n", False)


def test_list_takes_the_filters_of_run(folder):
    assert listed(folder, "--tag", "fast") == ["good"]
    assert listed(folder, "--role", "regression") == ["坏"]
    assert listed(folder, "--shard", "2/2") == list(agent_eval("run", "--shard", "2/2", cwd=folder).statuses)
    assert agent_eval("list", "--case", "god", cwd=folder).code == 2


def test_failed_narrows_until_nothing_is_left(folder):
    agent_eval("run", cwd=folder)
    assert listed(folder, "--failed") == ["坏", "worse"]
    write(folder, {"cases/all.yaml": [case("good"), case("坏"), case("worse", "bye")]})
    assert agent_eval("run", "--failed", cwd=folder).statuses == {"坏": "passed", "worse": "failed"}

    write(folder, {"cases/all.yaml": [case("worse", typo=1)]})
    assert agent_eval("run", "--failed", cwd=folder).code == 2
    write(folder, {"cases/all.yaml": [case("good"), case("worse")]})
    run = agent_eval("run", "--failed", cwd=folder)
    assert (run.code, run.statuses) == (0, {"worse": "passed"})

    run = agent_eval("run", "--failed", cwd=folder)
    assert (run.code, run.statuses) == (2, {"worse": "passed"})
    assert "no case failed in the last run" in run.stderr


def test_failed_names_a_failure_that_it_does_not_run(folder):
    agent_eval("run", cwd=folder)
    assert "none of the last run's failures" in agent_eval("run", "--failed", "--tag=fast", cwd=folder).stderr
    write(folder, {"cases/all.yaml": [case("renamed", "bye"), case("worse")]})
    assert "renamed or removed: 1 failure (cases/坏)" in agent_eval("run", "--failed", cwd=folder).stdout


@pytest.mark.parametrize(
    ("options", "words"), [((), "needs an earlier run"), (("--shard=1/2",), "Drop --shard")]
)
def test_failed_is_refused_where_it_has_no_meaning(folder, options, words):
    run = agent_eval("run", "--failed", *options, cwd=folder)
    assert run.code == 2 and words in run.stderr


def test_csv_has_this_runs_rows_and_never_an_earlier_runs(folder):
    file = folder / "new/results.csv"
    assert agent_eval("run", "--csv", file, cwd=folder).code == 1
    rows = list(csv.reader(file.read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 6 and rows[2] == ["坏", "regression", "failed", "output", "'=1+1", "hi"]
    assert agent_eval("run", "--csv", file, "--case", "nope", cwd=folder).code == 2
    assert len(file.read_bytes().splitlines()) == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [("rows.csv", "didn't write it"), ("cases", "didn't write it"), ("rows.csv/a", "can't be")],
)
def test_csv_destroys_no_other_file(folder, name, words):
    write(folder, {"rows.csv": "id,text\n1,hi\n"})
    run = agent_eval("run", "--csv", name, cwd=folder)
    assert run.code == 2 and words in run.stderr
    assert (folder / "rows.csv").read_text() == "id,text\n1,hi\n"
