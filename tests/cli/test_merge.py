import json
import shutil
import subprocess

import pytest

from evaluator.results.shards import take_shard
from evaluator.suite.loader import load
from tests.support import agent_eval, write

SUITE = {"agent": {"command": "cat"}, "gate": {"min_pass_rate": 0.7}}


def case(name, wanted="hi", **keys):
    return {"id": name, "input": "hi", "expected": {"response_should_include": wanted}, **keys}


CASES = [case("z", "no"), case("b"), case("a"), case("c"), case("skipped", skip="later")]


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    write(folder, {"cases/suite.yaml": SUITE, "cases/all.yaml": CASES})
    for index in (1, 2):
        assert agent_eval("run", "--shard", f"{index}/2", "--out", f"parts/{index}", cwd=folder).code == 0
    assert agent_eval("run", "--out", "whole", cwd=folder).code == 0
    return folder


@pytest.fixture
def folder(ran, tmp_path):
    return shutil.copytree(ran, tmp_path / "copy")


@pytest.mark.subprocess
def test_merging_gives_what_one_run_gives(folder):
    run = agent_eval("merge", "parts", cwd=folder)
    whole = json.loads((folder / "whole/report.json").read_text())

    def timeless(report):
        return {**report, "seconds": 0, "results": [{**each, "seconds": 0} for each in report["results"]]}

    assert run.code == 0
    assert timeless(run.report) == timeless(whole)
    assert run.trace("z").case == "z"


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("folders", "words"),
    [
        (["parts/1"], "shard 2/2 is missing"),
        (["parts", "parts/2"], "shard 2/2 is repeated"),
        (["parts", "whole"], "whole: this is the report of a whole run"),
        (["parts", "nowhere"], "nowhere/report.json: the report can't be read"),
    ],
)
def test_wrong_shards_are_named(folder, folders, words):
    run = agent_eval("merge", *folders, cwd=folder)
    assert (run.code, run.report["verdict"]) == (2, "invalid")
    assert words in run.stderr


@pytest.mark.subprocess
def test_a_merge_that_lacks_a_shard_shows_nothing_green(folder):
    run = agent_eval("merge", "parts/1", cwd=folder)
    summary = (folder / "agent-eval-results/summary.md").read_text(encoding="utf-8")
    assert "only 1 of 2 shards reported" in summary
    assert "unknown: the run is incomplete" in summary
    assert [word for word in ("✅", "%", "mistake") if word in summary] == []
    assert run.report["pass_rate"] is None
    assert {line["answer"] for line in run.report["checklist"]} <= {"unknown", "no"}


@pytest.mark.subprocess
def test_a_shard_of_other_cases_is_foreign_and_still_blocks(folder):
    write(folder, {"cases/all.yaml": [case("a"), case("b", "no", critical=True)]})
    assert agent_eval("run", "--shard", "2/2", "--out", "other", cwd=folder).code == 3
    run = agent_eval("merge", "parts", "other", cwd=folder)
    assert run.code == 3
    assert "other: shard 2/2 is from another run" in run.stderr


@pytest.mark.subprocess
def test_the_pass_rate_is_judged_on_the_whole_and_an_empty_shard_reports(tmp_path):
    write(tmp_path, {"cases/suite.yaml": SUITE, "cases/all.yaml": CASES[:1]})
    assert [agent_eval("run", "--shard", f"{n}/2", "--out", f"p/{n}", cwd=tmp_path).code for n in (1, 2)] == [
        0,
        0,
    ]
    assert agent_eval("merge", "p", cwd=tmp_path).code == 1


@pytest.mark.subprocess
def test_a_shard_is_never_merged_over(folder):
    assert agent_eval("merge", "parts/1", "parts/2", "--out", "parts/1", cwd=folder).code == 2
    assert json.loads((folder / "parts/1/report.json").read_text())["shard"]["index"] == 1


@pytest.mark.subprocess
@pytest.mark.parametrize("written", ["0/2", "3/2", "1", "a/b"])
def test_a_wrong_shard_exits_2(folder, written):
    run = agent_eval("run", "--shard", written, cwd=folder)
    assert (run.code, "is not I/N" in run.stderr) == (2, True)


@pytest.mark.subprocess
def test_the_split_is_even_and_ignores_the_order_of_files(tmp_path):
    cases = load(write(tmp_path, {"suite.yaml": SUITE, "a.yaml": [case(f"c{n}") for n in range(23)]})).cases
    parts, reversed_parts = (
        [{each.id for each in take_shard(order, f"{n}/4", None)[0]} for n in range(1, 5)]
        for order in (cases, cases[::-1])
    )
    assert parts == reversed_parts
    assert sorted(map(len, parts)) == [5, 6, 6, 6]
    assert len(set().union(*parts)) == 23


@pytest.mark.subprocess
@pytest.mark.parametrize("from_git", [True, False])
def test_shards_from_different_commits_get_a_warning_that_fails_under_strict(tmp_path, from_git):
    write(tmp_path / "cases", {"suite.yaml": {**SUITE, "gate": {"strict": True}}, "all.yaml": CASES[1:3]})
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.test"]
    for index in (1, 2):
        if from_git:
            subprocess.run([*git, "init", "-q"], check=True)
            subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Change"], check=True)
        env = {"GITHUB_SHA": "abc" if from_git else f"abc{index}"}
        agent_eval("run", "--shard", f"{index}/2", "--out", f"parts/{index}", cwd=tmp_path, env=env)
    run = agent_eval("merge", "parts", cwd=tmp_path)
    assert run.code == 1 and "ran on different commits (1/2 on " in run.stdout, run.text
