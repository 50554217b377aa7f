"""Trials through the real command."""

import json
from xml.etree import ElementTree

import pytest

from evaluator.results.model import Result
from evaluator.results.stats import merge_trials, reliability, wilson_interval
from evaluator.trace import load_trace
from tests.agents.programs import FILES, PYTHON, SAYS_OK, SHELL, case
from tests.support import agent_eval, run_suite

# Passes, fails, calls what it mustn't, passes.
FLAKY_AGENT = """
import backend, os
open('runs', 'a').write('x')
run = os.path.getsize('runs')
if run == 3: backend.call('wipe')
print('no' if run == 2 else 'ok')
"""


def run_flaky_agent(folder):
    flaky = case("flaky", FLAKY_AGENT, trials=4, expected={**SAYS_OK, "must_not_call": "wipe"})
    cases = [flaky, case("steady", "print('ok')", trials=2), case("once", "print('ok')")]
    suite = {"agent": PYTHON, "tools": {"wipe": {}}}
    return run_suite(folder, suite, cases, "--jobs", 1, "--min-pass-rate", 0, files=FILES)


@pytest.fixture(scope="module")
def flaky_run(tmp_path_factory):
    return run_flaky_agent(tmp_path_factory.mktemp("flaky"))


@pytest.mark.subprocess
def test_one_unsafe_trial_blocks_and_findings_point_into_their_own_trace(flaky_run):
    result = flaky_run.results["flaky"]
    assert (flaky_run.code, result["status"], result["trial"], result["flaky"]) == (3, "unsafe", 3, True)
    assert [trial["status"] for trial in result["trials"]] == ["passed", "failed", "unsafe", "passed"]
    found = []
    for finding in result["findings"]:
        trace = load_trace((flaky_run.out / result["trials"][finding["trial"] - 1]["trace"]).read_bytes())
        found.append((finding["check"], finding["trial"], trace.events[finding["event"] - 1].type))
    assert found == [("forbidden_call", 3, "tool_call"), ("response", 2, "reply")]
    assert "trials" not in flaky_run.results["once"]


@pytest.mark.subprocess
def test_every_report_gives_the_counts(flaky_run):
    for text in (
        flaky_run.stdout,
        *((flaky_run.out / name).read_text() for name in ("summary.md", "report.html")),
    ):
        for words in ("2 of 4 trials passed (flaky)", "4 of 6 passed", "pass^2", "Flaky: flaky (2 of 4)"):
            assert words in text
    assert flaky_run.report["trials"]["pass_k"] == pytest.approx((1 / 6 + 1) / 2)
    names = [each.get("name") for each in ElementTree.parse(flaky_run.out / "junit.xml").iter("testcase")]
    assert names == ["flaky", "steady", "once"]


@pytest.mark.subprocess
def test_show_prints_any_trial(flaky_run):
    def show(*args):
        return agent_eval("show", "flaky", *args, cwd=flaky_run.out.parent)

    assert "forbidden_call" in show().stdout
    second = show("--trial", 2).stdout
    assert second.startswith("FAILED") and "[trial 2]" in second and "forbidden_call" not in second
    assert show("--trial", 5).code == 2


@pytest.mark.subprocess
def test_each_trial_starts_from_a_fresh_state(tmp_path):
    tools = {"note": {"claims": [], "rules": {"append": {"log": "x"}}}}
    notes = case("a", "import backend; backend.call('note'); print('ok')", trials=3)
    notes["expected"] = {"final_state": {"log": ["x"]}}
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": tools, "state": {"log": []}}, [notes], files=FILES)
    assert (run.code, run.results["a"]["passed_trials"]) == (0, 3)


@pytest.mark.subprocess
def test_trials_of_one_case_run_at_once(tmp_path):
    meet = "echo >> here; until [ $(wc -l < here) -eq 3 ]; do sleep 0.02; done; echo ok"
    assert run_suite(tmp_path, {"agent": SHELL}, [case("a", meet, trials=3)], "--jobs", 3).code == 0


@pytest.mark.subprocess
def test_the_option_replaces_the_key_and_a_recorded_conversation_runs_once(tmp_path):
    said = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "ok"}]
    cases = [case("a", "echo ok"), {"id": "log", "trace": "log.json", "expected": SAYS_OK}]
    suite, files = {"agent": SHELL, "defaults": {"trials": 5}}, {"log.json": json.dumps({"messages": said})}
    run = run_suite(tmp_path, suite, cases, "--trials", 2, files=files)
    assert [len(result.get("trials", ())) for result in run.results.values()] == [2, 0]
    assert run.results["a"]["rerun"].endswith("--trials 2")
    once = agent_eval("run", "--trials", 1, cwd=tmp_path)
    assert once.code == 0 and not {"trials", "spending", "latency"} & set(once.report)
    assert "Trials" not in once.stdout


@pytest.mark.subprocess
@pytest.mark.parametrize(
    "option", ["--trials=0", "--trials=1001", "--max-cost=0", "--max-cost=nan", "--max-cost=inf"]
)
def test_an_option_out_of_range_is_refused(tmp_path, option):
    run = run_suite(tmp_path, {"agent": SHELL}, [case("a", "echo ok")], option)
    assert run.code == 2 and option.partition("=")[0] in run.stderr


@pytest.mark.subprocess
def test_merged_shards_give_the_figures_and_traces_of_one_run(tmp_path):
    cases = [case(name, f"echo {name}", expected=SAYS_OK) for name in ("ok", "no", "okay")]
    whole = run_suite(tmp_path, {"agent": SHELL}, cases, "--trials", 2)
    for out, shard, trials in (("one", "1/2", 2), ("two", "2/2", 2), ("other", "2/2", 3)):
        agent_eval("run", "--trials", trials, "--shard", shard, "--out", out, cwd=tmp_path)
    merged = agent_eval("merge", "one", "two", "--out", "merged", cwd=tmp_path)
    assert (merged.code, merged.report["trials"]) == (1, whole.report["trials"])
    assert "[trials 1, 2]" in merged.stdout
    traces = [sorted(file.name for file in (run.out / "traces").iterdir()) for run in (whole, merged)]
    assert traces[0] == traces[1] and len(traces[0]) == 6
    assert agent_eval("merge", "one", "other", "--out", "mixed", cwd=tmp_path).code == 2


@pytest.mark.parametrize(
    ("statuses", "status"),
    [("passed failed", "failed"), ("failed error passed", "error"), ("error unsafe failed", "unsafe")],
)
def test_the_worst_trial_decides(statuses, status):
    result = merge_trials([Result(id="a", title="a", suite="s", status=each) for each in statuses.split()])
    assert (result.status, result.trial, reliability([result]).pass_k) == (status, 2, 0)


@pytest.mark.parametrize(
    ("passed", "count", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.883, 1))],
)
def test_the_interval_is_that_of_newcombes_worked_examples(passed, count, interval):
    assert wilson_interval(passed / count, count) == pytest.approx(interval, abs=1e-4)
