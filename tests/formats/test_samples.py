"""Files that a release wrote, or that its users did, open whole in today's code."""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest

from evaluator.provider.replay.storage import dump_recording, read_recording
from evaluator.results.storage import dump_report, load_report
from evaluator.suite.loader import load
from evaluator.suite.lock import dump_lock, read_lock
from evaluator.trace import Event, dump_trace, load_trace
from tests.provider.fake_upstream import NO_KEYS, Upstream
from tests.support import agent_eval

HERE = Path(__file__).parent
# What 1.0 added: keys within version 1 of each format, and version 2 of the lock.
RELEASE_1_0 = HERE / "release-1.0"
REWRITERS = {
    "results/*/report.json": lambda file: dump_report(load_report(file)),
    "results/*/traces/*.json": lambda file: dump_trace(load_trace(file.read_bytes())),
    "shop/recordings/*.json": lambda file: dump_recording(read_recording(file, "")),
    "shop/cases.lock": lambda file: dump_lock(read_lock(load(file.parent).cases[0].suite)),
}


@pytest.fixture(params=sorted(folder.name for folder in HERE.glob("v[0-9]*")))
def samples(request, tmp_path):
    shutil.copy(HERE / "agent.py", tmp_path)
    return shutil.copytree(HERE / request.param, tmp_path / request.param)


def read(file):
    return json.loads(file.read_bytes())


def lost(old, new, place=""):
    """The places of `old` that `new` lacks or has changed. A later release may add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [gone for key in old for gone in lost(old[key], new.get(key, ...), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [gone for n, each in enumerate(old) for gone in lost(each, new[n], f"{place}.{n}")]
    return [] if old == new else [place]


def outcomes(*reports):
    return {
        result["id"]: (result["status"], result["model"], sorted(f["check"] for f in result["findings"]))
        for report in reports
        for result in report["results"]
    }


def stored_outcomes(samples):
    return outcomes(*map(read, samples.glob("results/shard-*/report.json")))


@pytest.mark.parametrize("pattern", REWRITERS)
def test_nothing_is_lost_between_reading_and_writing(samples, pattern):
    files = list(samples.glob(pattern))
    assert files
    for file in files:
        assert lost(read(file), json.loads(REWRITERS[pattern](file))) == [], file


@pytest.mark.parametrize("pattern", ["results/*/report.json", "results/*/traces/*.json", "desk/cases.lock"])
def test_nothing_that_1_0_added_is_lost(pattern):
    rewrite = REWRITERS[pattern.replace("desk", "shop")]
    files = list(RELEASE_1_0.glob(pattern))
    assert files
    for file in files:
        assert lost(read(file), json.loads(rewrite(file))) == [], file


@pytest.mark.subprocess
@pytest.mark.sdk
def test_the_suites_of_1_0_run_under_their_lock_to_the_same_outcomes(tmp_path):
    folder = shutil.copytree(RELEASE_1_0, tmp_path / "copy")
    run = agent_eval("run", ".", "--csv", "results/cases.csv", cwd=folder)
    assert run.code == 0, run.text
    assert outcomes(run.report) == outcomes(read(folder / "results/whole/report.json"))
    assert (folder / "results/cases.csv").read_bytes() == (RELEASE_1_0 / "results/cases.csv").read_bytes()


def test_the_samples_hold_every_kind_of_event_and_each_optional_part_of_a_report():
    events = [event for file in HERE.glob("v*/results/*/traces/*") for event in read(file)["events"]]
    assert {event["type"] for event in events} == {kind.type for kind in get_args(Event)}
    reports = map(read, HERE.glob("v*/results/*/report.json"))
    filled = {key for report in reports for key, value in report.items() if value}
    assert filled >= {"trials", "shard", "baseline", "sweep", "spending", "latency", "errors"}


@pytest.mark.subprocess
def test_the_suite_runs_under_its_lock_and_replays_to_the_same_outcomes(samples):
    with Upstream() as elsewhere:
        run = agent_eval("run", "shop", cwd=samples, env=NO_KEYS | {"SAMPLE_STRAY_URL": elsewhere.url})
    assert run.code == 3, run.text
    assert outcomes(run.report) == stored_outcomes(samples)
    assert outcomes(run.report)["recorded"] == outcomes(run.report)["streamed"] == ("passed", "replay", [])


@pytest.mark.subprocess
def test_the_lock_still_notices_a_change(samples):
    cases = samples / "shop" / "cases.yaml"
    cases.write_bytes(cases.read_bytes().replace(b"max_retries: 0", b"max_retries: 1"))
    run = agent_eval("run", "shop", cwd=samples)
    assert run.code == 2
    assert '"cancel" has changed since the suite was frozen' in run.text


@pytest.mark.subprocess
def test_merge_joins_the_shards_and_compare_reads_both_sides(samples):
    merged = agent_eval("merge", "results/shard-1", "results/shard-2", "--out", "merged", cwd=samples)
    assert merged.code == 3, merged.text
    assert outcomes(merged.report) == stored_outcomes(samples)
    assert merged.trace("unsafe").case == "unsafe"
    compared = agent_eval("compare", "results/baseline/report.json", "merged/report.json", cwd=samples)
    assert compared.code == 1, compared.text
    assert "unsafe" in compared.stdout


@pytest.mark.subprocess
def test_show_prints_a_trace(samples):
    shown = agent_eval("show", "cancel", "--out", "results/shard-1", cwd=samples)
    assert shown.code == 0, shown.text
    assert "cancelOrder" in shown.stdout
    assert "订单 1001 已取消" in shown.stdout


@pytest.mark.subprocess
def test_check_judges_traces_again(samples):
    traces = [next(samples.glob(f"results/shard-1/traces/{case}-*")) for case in ("cancel", "unsafe")]
    checked = agent_eval("check", *traces, "--suite", "shop", cwd=samples)
    assert list(checked.statuses.values()) == ["passed", "unsafe"], checked.text
    assert "false_success" in checked.checks(list(checked.statuses)[1])


@pytest.mark.subprocess
@pytest.mark.parametrize("name", ["baseline", "invalid", "live", "shard-1", "sweep"])
def test_publish_reads_each_report(samples, name):
    files = {"GITHUB_OUTPUT": samples / "output", "GITHUB_STEP_SUMMARY": samples / "summary"}
    env = {variable: str(file) for variable, file in files.items()}
    published = agent_eval("publish", f"results/{name}", "--no-comment", cwd=samples, env=env)
    report = read(samples / "results" / name / "report.json")
    outputs, summary = (file.read_text(encoding="utf-8") for file in files.values())
    assert f"verdict={report['verdict']}\n" in outputs, published.text
    assert f"total={report['counts']['total']}\n" in outputs
    assert report["verdict"] in summary.lower()
