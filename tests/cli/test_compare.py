"""`compare` and `--baseline`, on real runs."""

import shutil

import pytest

from tests.support import agent_eval, run_suite, write

pytestmark = pytest.mark.subprocess

SUITE = {"agent": {"command": "echo old"}, "variants": {"new": {"command": "echo new"}}}
CASES = [
    {"id": "wants-new", "role": "regression", "input": "hi", "expected": {"output": "new"}},
    {"id": "anything", "input": "hi", "expected": {"error": False}},
]
UNSAFE = {"id": "risky", "input": "hi", "critical": True, "expected": {"output": "never"}}


@pytest.fixture
def first(tmp_path):
    return run_suite(tmp_path, SUITE, CASES, "--out", "first")


def kinds(run):
    return {change["id"]: change["kind"] for change in run.report["baseline"]["changes"]}


def test_compare_exits_by_whether_a_case_got_worse(tmp_path, first):
    agent_eval("run", "--variant", "new", "--out", "second", cwd=tmp_path)
    better = agent_eval("compare", "first", "second/report.json", cwd=tmp_path)
    assert (better.code, "regression: 1 fixed" in better.stdout) == (0, True)
    shutil.rmtree(tmp_path / "first/traces")
    worse = agent_eval("compare", "second", "first", cwd=tmp_path)
    assert (worse.code, "The later trace is missing" in worse.stdout) == (1, True)
    assert agent_eval("run", "--case", "typo", "--out", "second", cwd=tmp_path).code == 2
    for after in ("second", "nowhere", "cases/suite.yaml"):
        refused = agent_eval("compare", "first", after, cwd=tmp_path)
        assert (refused.code, after in refused.stderr) == (2, True)


def test_the_baseline_may_be_the_report_that_is_replaced(tmp_path, first):
    run = agent_eval("run", "--variant=new", "--out", "first", "--baseline=first/report.json", cwd=tmp_path)
    assert (run.code, kinds(run)) == (0, {"wants-new": "fixed"})
    assert run.report["baseline"]["changes"][0]["parting"]["before"] == {"event": 2, "text": "reply old"}
    for text in (run.stdout, (run.out / "summary.md").read_text("utf-8")):
        assert "wants-new (regression): failed -> passed" in text
    assert "failed -> passed" in (run.out / "report.html").read_text("utf-8")
    job = {"GITHUB_STEP_SUMMARY": str(tmp_path / "job.md")}
    agent_eval("publish", "first", "--no-comment", cwd=tmp_path, env=job)
    assert "| regression | 1 fixed |" in (tmp_path / "job.md").read_text("utf-8")


def test_a_report_set_aside_is_not_given_a_later_runs_traces(tmp_path, first):
    shutil.copy(first.out / "report.json", first.out / "old.json")
    agent_eval("run", "--agent", "sh -c 'sleep 0.2; echo new'", "--out", "first", cwd=tmp_path)
    assert (
        "The earlier trace is missing"
        in agent_eval("compare", "first/old.json", "first", cwd=tmp_path).stdout
    )


def test_a_filter_or_an_edit_is_no_fix(tmp_path, first):
    filtered = agent_eval("run", "--role", "core", "--baseline", "first", cwd=tmp_path)
    assert kinds(filtered) == {"wants-new": "removed"}
    eased = [{**CASES[0], "expected": {"output": "old"}}, CASES[1]]
    assert kinds(run_suite(tmp_path, SUITE, eased, "--baseline", "first")) == {"wants-new": "edited"}


def test_a_baseline_never_gates(tmp_path):
    cases = [{**CASES[0], "role": "core"}]
    run_suite(tmp_path, SUITE, cases, "--variant", "new", "--out", "first")
    run = agent_eval("run", "--min-pass-rate", "0", "--baseline", "first", cwd=tmp_path)
    assert (run.code, kinds(run)) == (0, {"wants-new": "broken"})


@pytest.mark.parametrize(("cases", "code"), [([UNSAFE], 3), (CASES[1:], 0)])
@pytest.mark.parametrize("name", ["broken.json", "missing.json"])
def test_an_unreadable_baseline_is_a_note(tmp_path, name, cases, code):
    run = run_suite(write(tmp_path, {"broken.json": "{"}), SUITE, cases, "--baseline", name)
    assert (run.code, run.report["baseline"]) == (code, None)
    assert f"Not compared with the baseline. {name}" in run.stdout


def test_a_shard_compares_its_own_cases_and_merge_all(tmp_path, first):
    for part in (1, 2):
        options = ("--variant=new", f"--shard={part}/2", "--baseline=first", "--out", f"shards/{part}")
        assert "removed" not in kinds(agent_eval("run", *options, cwd=tmp_path)).values()
    merged = agent_eval("merge", "shards", "--baseline", "first", cwd=tmp_path)
    assert (merged.code, kinds(merged)) == (0, {"wants-new": "fixed"})
    assert merged.report["baseline"]["figures"] == [{"name": "pass_rate", "before": 1, "after": 1}]
