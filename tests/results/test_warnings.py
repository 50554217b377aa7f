"""Warnings in the verdict, over trials and between two runs."""

from dataclasses import replace

import pytest

from evaluator.errors import invalid
from evaluator.results.compare import build_comparison, changed_pairs, pair_results
from evaluator.results.stats import merge_trials, select_trial
from evaluator.results.storage import dump_report, load_report
from tests.results.builders import CASE_WARNING, SUITE_WARNING, report_of, result, warned


@pytest.mark.parametrize(
    ("status", "facts", "verdict"),
    [
        ("passed", {}, "pass"),
        ("failed", {}, "fail"),
        ("unsafe", {"strict": ["orders"]}, "blocked"),
        ("passed", {"strict": ["orders"]}, "fail"),
        ("passed", {"interrupted": True}, "fail"),
        ("passed", {"errors": invalid("bad").errors}, "invalid"),
    ],
)
def test_the_first_reason_counts_the_warnings_whatever_the_verdict(status, facts, verdict):
    report = report_of(result(status), warned("b"), warnings=[SUITE_WARNING], **facts)
    assert report.verdict == verdict
    assert "2 warnings" in report.reasons[0]


@pytest.mark.parametrize(
    ("suite", "strict", "verdict"),
    [
        ("orders", ["orders"], "fail"),
        ("orders", ["other"], "pass"),
        ("", ["other"], "fail"),
        ("", [], "pass"),
    ],
)
def test_a_suites_warning_fails_if_that_suite_is_strict(suite, strict, verdict):
    report = report_of(result(), rate=0, warnings=[replace(SUITE_WARNING, suite=suite)], strict=strict)
    assert report.verdict == verdict
    assert " ".join(report.reasons).count("1 warning") == 1


def test_warnings_are_stored_whole(tmp_path):
    report = report_of(warned(strict=True), warnings=[SUITE_WARNING], strict=["orders"])
    (tmp_path / "report.json").write_bytes(dump_report(report))
    assert load_report(tmp_path / "report.json") == report


def test_the_trial_with_the_warning_is_shown_and_only_it_has_the_event():
    merged = merge_trials([result(trace="1"), warned(trace="2"), result(trace="3")])
    assert (merged.status, merged.trace, merged.warnings) == ("passed", "2", (CASE_WARNING,))
    assert [select_trial(merged, number).warnings[0].event for number in (1, 2)] == [None, 3]


def test_one_trials_warning_fails_a_strict_case():
    merged = merge_trials([result(trace="1"), warned(strict=True, trace="2")])
    assert (merged.status, merged.lenient_warnings) == ("failed", ())
    assert select_trial(merged, 1).warnings == ()


CLEAN = report_of(result())
WARNED = report_of(warned())
STRICT = report_of(warned(strict=True), strict=["orders"])


@pytest.mark.parametrize(
    ("before", "after", "kinds", "note"),
    [
        (CLEAN, WARNED, [], "a new warning in 1 case"),
        (CLEAN, STRICT, ["broken"], "a new warning in 1 case"),
        (WARNED, STRICT, ["broken"], "Only one of the runs was strict"),
        (STRICT, WARNED, ["edited"], "Only one of the runs was strict"),
        (STRICT, report_of(result(), strict=["orders"]), ["fixed"], None),
        (WARNED, WARNED, [], None),
        (CLEAN, report_of(result(), warnings=[SUITE_WARNING]), [], "0 before, 1 after"),
    ],
)
def test_a_comparison_says_how_warnings_and_strict_changed(before, after, kinds, note):
    pairs = pair_results(before, after)
    comparison = build_comparison(before, after, pairs, [change for _, change in changed_pairs(pairs)])
    assert [change.kind for change in comparison.changes] == kinds
    notes = " ".join(comparison.notes)
    assert note in notes if note else "warning" not in notes.lower()
