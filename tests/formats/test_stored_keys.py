"""The keys that traces and reports are written with, in their order."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator.checks.model import Finding
from evaluator.reports.html.page import run_data
from evaluator.results.storage import dump_report, load_report
from evaluator.trace import Reply, Trace, dump_trace, load_trace

RESULTS = Path(__file__).parent / "v1" / "results"
EVENTS = {
    "user": "input",
    "model_request": "protocol model stream tools new_tools new_messages spans rejected",
    "model_answer": "request text calls stop status fault usage",
    "tool_call": (
        "name args via ok result error_code applied changes fault refused reason call_id round unrecorded"
    ),
    "held_back": "name args call_id round told",
    "reply": "text error partial exit_code stderr",
    "command": "stage command exit_code output",
    "stray_request": "host port way ignored",
    "problem": "check message stderr file line",
}
REPORT = (
    "version verdict reasons variant guard pass_rate min_pass_rates strict seconds errors warnings notes "
    "shard baseline counts checklist sweep trials spending latency results"
)
RESULT = (
    "id title suite role tags status model file line seconds trace skip rerun advice findings warnings "
    "not_checked covers backend reached unoffered confirmations facts trial trials recording "
    "case_hash suite_hash expected observed passed_trials flaky spending"
)
FINDING = "check message safety expected observed event file line"


def keys(data):
    return " ".join(data)


def written_events():
    traces = [load_trace(file.read_bytes()) for file in RESULTS.glob("*/traces/*.json")]
    return [event for trace in traces for event in json.loads(dump_trace(trace))["events"]]


def full_report(finding=None):
    """A report of one result, with every optional part."""
    report = load_report(RESULTS / "live" / "report.json")
    finding = finding or Finding(check="output", message="differs")
    result = replace(
        report.results[0],
        advice="Ask first.",
        unoffered=("mail",),
        recording="Saved.",
        has_output=True,
        findings=(finding,),
    )
    return replace(report, results=(result,), sweep=load_report(RESULTS / "sweep" / "report.json").sweep)


def test_the_keys_of_a_trace():
    plain = json.loads(dump_trace(Trace(case="a")))
    assert keys(plain) == "format version case suite model guard seconds events"
    flagged = json.loads(dump_trace(Trace(case="a", listed=True, asides=True)))
    assert keys(flagged) == "format version case suite model guard seconds listed asides events"


def test_the_keys_of_each_event():
    written = {(event["type"], keys(event)) for event in written_events()}
    assert written == {(kind, f"n turn at type {own}") for kind, own in EVENTS.items()}


def test_the_keys_inside_events():
    events = written_events()

    def keys_under(key):
        return {keys(item) for event in events for item in event.get(key, [])}

    assert keys_under("new_tools") == {"name description parameters"}
    assert keys_under("new_messages") == {"role text calls call_id is_error"}
    assert keys_under("calls") == {"id name arguments"}
    assert keys_under("changes") == {"op path value"}
    assert {keys(event["usage"]) for event in events if "usage" in event} == {"input output cached"}


def test_the_keys_of_a_report_a_result_and_a_finding():
    written = json.loads(dump_report(full_report()))
    (result,) = written["results"]
    assert keys(written) == REPORT
    assert keys(result) == RESULT
    assert keys(result["findings"][0]) == f"{FINDING} trial"


def test_a_finding_has_no_trial_if_its_case_ran_once():
    report = full_report()
    once = replace(report, results=(replace(report.results[0], trial=None, trials=()),))
    assert keys(json.loads(dump_report(once))["results"][0]["findings"][0]) == FINDING


def test_a_new_field_stays_in_memory():
    @dataclass(frozen=True, kw_only=True)
    class LongerReply(Reply):
        note: str = "in memory"

    @dataclass(frozen=True, kw_only=True)
    class LongerFinding(Finding):
        note: str = "in memory"

    longer = Trace(case="a", events=(LongerReply(text="hi"),))
    assert dump_trace(longer) == dump_trace(Trace(case="a", events=(Reply(text="hi"),)))
    report = full_report(LongerFinding(check="output", message="differs"))
    assert dump_report(report) == dump_report(full_report())
    assert run_data(report, []) == run_data(full_report(), [])
