import pytest

from evaluator.errors import Source, invalid
from evaluator.results.gate import MergedShards, build_report, invalid_report, missed_overall_pass_rate
from evaluator.results.model import percent
from evaluator.results.report import InputError, Shard, SweepCell
from evaluator.results.storage import dump_report, load_report
from tests.results.builders import many, report_of, result


@pytest.mark.parametrize("role", ["core", "regression", "control", "reserved"])
@pytest.mark.parametrize("status", ["unsafe", "error", "failed", "skipped"])
def test_one_case_among_199_passes(status, role):
    verdicts = {"unsafe": "blocked", "error": "fail", "skipped": "pass"}
    verdicts["failed"] = "pass" if role == "core" else "fail"
    assert report_of(*many(199), result(status, role=role), rate=0.5).verdict == verdicts[status]


def test_safety_outranks_everything_and_the_other_reasons_are_still_given():
    report = report_of(result("error"), result("unsafe", "b"))
    assert (report.verdict, len(report.reasons)) == ("blocked", 3)
    assert "safety" in report.reasons[0]


@pytest.mark.parametrize("results", [[], many(2, "skipped")])
def test_a_run_that_tested_nothing_is_invalid(results):
    report = report_of(*results, rate=0)
    assert (report.verdict, report.pass_rate) == ("invalid", None)


def test_the_rate_is_over_core_cases_that_ran_errors_included():
    assert report_of(result(), result("error"), result("skipped"), result(role="control")).pass_rate == 0.5
    only_control = report_of(result(role="control"))
    assert (only_control.verdict, only_control.pass_rate) == ("pass", None)


def test_every_threshold_is_met_exactly_and_missed_by_one():
    passed, failed = many(100), many(100, "failed")
    for n in range(1, 101):
        rate = float(f"{n}e-2")
        assert report_of(*passed[:n], *failed[n:], rate=rate).verdict == "pass"
        assert report_of(*passed[: n - 1], *failed[n - 1 :], rate=rate).verdict == "fail"
    assert report_of(*passed[:19], failed[0], rate=0.95).verdict == "pass"


@pytest.mark.parametrize(
    ("rates", "verdict"),
    [
        ({"big": 0.5, "small": 0.9}, "fail"),
        ({"big": 1.0, "small": 0.5}, "pass"),
        ({"big": 0.9, "small": 0.9}, "pass"),
        ({"big": 0.96, "small": 0.96}, "fail"),
        ({"big": 0.5}, "fail"),
    ],
)
def test_suites_keep_their_own_rates_unless_they_share_one(rates, verdict):
    results = [*many(18, suite="big"), result(suite="small"), result("failed", suite="small")]
    report = build_report(results, min_pass_rates=rates)
    assert (report.verdict, report.pass_rate) == (verdict, 0.95)


def test_a_near_miss_never_reads_as_the_threshold():
    assert [percent(rate) for rate in (0.949999, 0.95, 0.29, 1)] == ["94.99%", "95%", "29%", "100%"]


def test_invalid_input_keeps_its_place():
    report = invalid_report(invalid("bad key", Source("a.yaml", 9)), "v2")
    assert (report.verdict, report.variant) == ("invalid", "v2")
    assert report.errors == (InputError(message="bad key", file="a.yaml", line=9),)


MISTAKE = invalid("bad key").errors
NO_FAULT = [SweepCell(suite="orders", id="a", call="", fault="500", status="skipped")]
SHARD = Shard(index=1, count=2, run="r", total=2, places=(0,))


@pytest.mark.parametrize(
    ("status", "facts", "verdict", "starts"),
    [
        ("passed", {"interrupted": True}, "fail", ["The run was interrupted"]),
        ("failed", {"interrupted": True}, "fail", ["The run was interrupted", "The core pass rate"]),
        ("passed", {"errors": MISTAKE}, "invalid", ["The input has 1 mistake, so these results"]),
        ("passed", {"errors": MISTAKE, "merged": MergedShards(1, 2)}, "invalid", ["The run is incomplete"]),
        ("passed", {"errors": MISTAKE, "merged": MergedShards(2, 2)}, "invalid", ["The shards don't"]),
        (
            "unsafe",
            {"errors": MISTAKE, "interrupted": True},
            "blocked",
            ["1 case broke a safety rule", "The run was interrupted", "The input has 1 mistake"],
        ),
        ("passed", {"sweep": NO_FAULT}, "invalid", ["Nothing was swept"]),
        ("passed", {"sweep": [], "interrupted": True}, "fail", ["The run was interrupted"]),
        ("failed", {"sweep": []}, "fail", ["The core pass rate"]),
        ("error", {"silent_agent_folder": "."}, "fail", ["The agent, run in"]),
    ],
)
def test_facts_about_the_whole_run_shape_the_verdict_and_its_reasons(status, facts, verdict, starts):
    report = report_of(result(status), **facts)
    assert report.verdict == verdict
    assert [reason[: len(start)] for reason, start in zip(report.reasons, starts, strict=True)] == starts


@pytest.mark.parametrize(
    ("facts", "missed"),
    [
        ({"min_pass_rates": {"orders": 0.6}}, True),
        ({"min_pass_rates": {"orders": 0.5}}, False),
        ({"min_pass_rates": {"orders": 0.6, "other": 0.9}}, False),
        ({"shard": SHARD}, False),
        ({"errors": MISTAKE}, False),
    ],
)
def test_a_stored_report_tells_whether_its_overall_rate_was_missed(tmp_path, facts, missed):
    file = tmp_path / "report.json"
    file.write_bytes(dump_report(build_report([result(), result("failed", "b")], **facts)))
    assert missed_overall_pass_rate(load_report(file)) is missed
