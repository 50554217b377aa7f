"""What a comparison calls each change, and where it says that two traces diverge."""

from dataclasses import replace

import pytest

from evaluator.reports.compare.baseline import Run, compare_runs
from evaluator.reports.compare.format import baseline_cases_markdown, baseline_summary_markdown, compare_lines
from evaluator.reports.compare.trace_diff import find_divergence
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import build_report
from evaluator.results.model import Result
from evaluator.trace import ModelRequest, Reply, ToolCall, UserTurn
from evaluator.trace.messages import Message
from tests.support import trace_of


def result(status, **fields):
    known = {"id": "a", "title": "a", "suite": "s", "case_hash": "c", "suite_hash": "s"}
    return Result(status=status, **{**known, **fields})


def compare(before, after):
    folder = OutputFolder("nowhere")
    return compare_runs(*(Run(build_report(run, min_pass_rates={}), folder) for run in (before, after)))


@pytest.mark.parametrize(
    ("before", "after", "edit", "kind", "worse", "sets_differ"),
    [
        ("passed", "passed", {}, None, 0, False),
        ("skipped", "skipped", {}, None, 0, False),
        ("failed", "passed", {}, "fixed", 0, False),
        ("unsafe", "passed", {"suite": "renamed"}, "fixed", 0, False),
        ("passed", "failed", {}, "broken", 1, False),
        ("failed", "error", {}, "broken", 1, False),
        ("failed", "unsafe", {}, "newly_unsafe", 1, False),
        ("unsafe", "failed", {}, "still_failing", 0, False),
        ("unsafe", "unsafe", {}, "still_failing", 0, False),
        (None, "unsafe", {}, "newly_unsafe", 1, True),
        (None, "failed", {}, "added", 0, True),
        ("skipped", "passed", {}, "added", 0, True),
        ("failed", None, {}, "removed", 0, True),
        ("failed", "skipped", {}, "skipped", 0, True),
        ("failed", "passed", {"case_hash": "x"}, "edited", 0, True),
        ("failed", "passed", {"suite_hash": "x"}, "edited", 0, True),
        ("passed", "passed", {"suite_hash": "x"}, None, 0, True),
        ("passed", "failed", {"case_hash": "x"}, "broken", 1, True),
    ],
)
def test_each_change_has_its_name(before, after, edit, kind, worse, sets_differ):
    outcome = compare([result(before)] if before else [], [result(after, **edit)] if after else [])
    assert [change.kind for change in outcome.changes] == ([kind] if kind else [])
    assert (outcome.worse, outcome.sets_differ) == (worse, sets_differ)
    assert ("The sets differ" in "".join(compare_lines(outcome))) == sets_differ


def test_one_id_in_two_suites_is_two_cases():
    before = [result("passed"), result("failed", suite="t")]
    outcome = compare(before, [result("failed"), result("passed", suite="t")])
    assert [(change.suite, change.kind) for change in outcome.changes] == [("s", "broken"), ("t", "fixed")]


def test_missing_hashes_and_traces_are_reported():
    text = "\n".join(compare_lines(compare([result("failed", case_hash=None)], [result("passed")])))
    assert "holds no hashes" in text
    assert "Both traces are missing" in text


def test_markdown_stays_short_and_names_stay_text():
    before = [result("passed", id=f"```\n@team {n}") for n in range(500)]
    outcome = compare(before, [replace(old, status="failed") for old in before])
    assert "| core | 500 broken |" in baseline_summary_markdown(outcome)
    lines = baseline_cases_markdown(outcome).splitlines()
    assert (lines[0], lines[-1]) == ("````text", "````")
    assert "490 more" in lines[-2]


def conversation(run, reply="done", system="Be kind.", order=7):
    stamp = f"http://127.0.0.1:400{run}/{str(run) * 10}abcdef/tools at 2026-01-0{run}T10:00:0{run}.5Z"
    messages = (Message("system", f"{stamp} {'x' * 300} {system}"), Message("tool", call_id=f"c{run}"))
    calls = [ToolCall(name=name, args={"id": order}, call_id=f"{name}{run}", round=2) for name in "ab"]
    request = ModelRequest(protocol="openai_chat", new_messages=messages)
    return trace_of(
        UserTurn(input="hi"), request, *calls[:: 1 if run == 1 else -1], Reply(text=reply, stderr=str(run))
    )


def test_times_ids_ports_and_races_are_not_a_divergence():
    assert find_divergence(conversation(1), conversation(2)).traces == "same"


@pytest.mark.parametrize(
    ("change", "event", "old", "new"),
    [
        ({"reply": "no"}, 5, "reply done", "reply no"),
        ({"order": 8, "reply": "no"}, 3, "a(id=7)", "a(id=8)"),
        ({"system": "Be terse."}, 2, "Be kind.", "Be terse."),
    ],
)
def test_the_first_difference_is_shown(change, event, old, new):
    outcome = find_divergence(conversation(1), conversation(2, **change))
    assert (outcome.before.event, old in outcome.before.text, new in outcome.after.text) == (
        event,
        True,
        True,
    )


def test_a_trace_may_end_early_or_be_missing():
    outcome = find_divergence(conversation(1), trace_of(UserTurn(input="hi")))
    assert (outcome.before.event, outcome.after) == (2, None)
    assert find_divergence(None, conversation(1)).traces == "missing_before"
    assert find_divergence(conversation(1), None).traces == "missing_after"
