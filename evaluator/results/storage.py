"""Writes and reads report.json, which has one result a line.

Every stored key is named here, so a field that is added to a result stays in memory.
Reading fills each field from the key of the same name.
"""

import json
from pathlib import Path
from typing import Any

from evaluator._util.files import NewerFormatError, check_format_version
from evaluator._util.json import utf8
from evaluator.checks.model import (
    NEVER_STARTED,
    STOPPED_EARLY,
    UNSEEN_CALL_TEXT,
    CaseWarning,
    Finding,
    NotChecked,
    unseen_call_note,
)
from evaluator.errors import Source, display_path, invalid
from evaluator.results.checklist import build_checklist
from evaluator.results.model import Result, Spending, Trial, count_statuses
from evaluator.results.report import (
    CaseChange,
    Divergence,
    EventRef,
    Figure,
    InputError,
    Report,
    RunComparison,
    Shard,
    SuiteWarning,
    SweepCell,
)
from evaluator.results.stats import (
    Reliability,
    count_passed_trials,
    is_flaky,
    latency,
    reliability,
    spending_in_mode,
)

REPORT_VERSION = 1
_HINT = "Run the cases again to write a new one."

# A finding may quote any value, and no value is worth losing the report for.
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)

# Written for other programs. We work them out again from the results, so they are never read into a field.
_DERIVED_REPORT_KEYS = ("counts", "checklist", "trials", "spending", "latency")
_DERIVED_RESULT_KEYS = ("passed_trials", "flaky")


def dump_report(report: Report) -> bytes:
    """Return a report as the bytes of report.json."""
    head: dict[str, Any] = {
        "version": REPORT_VERSION,
        "verdict": report.verdict,
        "reasons": report.reasons,
        "variant": report.variant,
        "guard": report.guard,
        "pass_rate": report.pass_rate,
        "min_pass_rates": report.min_pass_rates,
        "strict": report.strict,
        "seconds": report.seconds,
        "errors": [_error_data(error) for error in report.errors],
        "warnings": [_suite_warning_data(warning) for warning in report.warnings],
        "notes": report.notes,
        "shard": _shard_data(report.shard) if report.shard else None,
        "baseline": _baseline_data(report.baseline) if report.baseline else None,
        "counts": count_statuses(report.results),
        "checklist": checklist_data(report),
    }
    if report.sweep:
        head["sweep"] = [_cell_data(cell) for cell in report.sweep]
    if report.goals:
        head["goals"] = report.goals
    head |= _statistics_data(report.results)
    results = ",\n".join(_encoder.encode(_result_data(result)) for result in report.results)
    unclosed_head = _encoder.encode(head).removesuffix("}")
    return utf8(f'{unclosed_head}, "results": [\n{results}\n]}}\n')


def load_report(path: Path | str) -> Report:
    """Read a report.json. Raises InvalidInput if it is missing, damaged or too new."""
    source = Source(display_path(path))
    try:
        data = json.loads(Path(path).read_bytes())
    except OSError as error:
        hint = "Run the cases first, or name the output folder of a run."
        raise invalid(f"the report can't be read ({error.strerror}). {hint}", source) from None
    except (ValueError, RecursionError) as error:
        raise invalid(f"the report is not JSON ({error}). {_HINT}", source) from None
    try:
        return _parse_report(data)
    except NewerFormatError as error:
        raise invalid(f"{error}.", source) from None
    except ValueError as error:
        raise invalid(str(error), source) from None


def finding_data(finding: Finding) -> dict[str, Any]:
    """Return a finding under its stored keys."""
    return {
        "check": finding.check,
        "message": finding.message,
        "safety": finding.safety,
        "expected": finding.expected,
        "observed": finding.observed,
        "event": finding.event,
        "file": finding.file,
        "line": finding.line,
        "trial": finding.trial,
    }


def warning_data(warning: CaseWarning) -> dict[str, Any]:
    """Return a case's warning under its stored keys."""
    return {"check": warning.check, "message": warning.message, "event": warning.event}


def trial_data(trial: Trial) -> dict[str, Any]:
    """Return a trial under its stored keys."""
    return {"trial": trial.trial, "status": trial.status, "seconds": trial.seconds, "trace": trial.trace}


def checklist_data(report: Report) -> list[dict[str, Any]]:
    """Return a report's release checklist under its stored keys."""
    return [
        {"id": item.id, "text": item.text, "answer": item.answer, "cases": item.cases, "failed": item.failed}
        for item in build_checklist(report.results, whole=not report.errors)
    ]


def _spending_data(spending: Spending) -> dict[str, Any]:
    return {
        "requests": spending.requests,
        "input": spending.input,
        "output": spending.output,
        "cached": spending.cached,
        "uncounted": spending.uncounted,
        "unpriced": spending.unpriced,
        "cost": spending.cost,
        "known_cost": spending.known_cost,
    }


def _result_data(result: Result) -> dict[str, Any]:
    data: dict[str, Any] = {
        "id": result.id,
        "title": result.title,
        "suite": result.suite,
        "role": result.role,
        "tags": result.tags,
        "status": result.status,
        "model": result.model,
        "file": result.file,
        "line": result.line,
        "seconds": result.seconds,
        "trace": result.trace,
        "skip": result.skip,
        "rerun": result.rerun,
        "advice": result.advice,
        "findings": [finding_data(finding) for finding in result.findings],
        "warnings": [warning_data(warning) for warning in result.warnings],
        "not_checked": [str(note) for note in result.not_checked],
        "covers": result.covers,
        "backend": result.backend,
        "reached": result.reached,
        "unoffered": result.unoffered,
        "confirmations": result.confirmations,
        "facts": result.facts,
        "trial": result.trial,
        "trials": [trial_data(trial) for trial in result.trials],
        "recording": result.recording,
        "case_hash": result.case_hash,
        "suite_hash": result.suite_hash,
    }
    if not result.advice:
        del data["advice"]
    if not result.unoffered:
        del data["unoffered"]
    if not result.recording:
        del data["recording"]
    if result.xfail and result.status == "skipped":  # A recording that can't be saved is still an error.
        data["xfail"] = True
    if result.fact_origins:
        data["fact_origins"] = result.fact_origins
    if result.tested is not None:
        data["tested"] = result.tested
    if result.undeclared:
        data["undeclared"] = result.undeclared
    if result.expects_no_outcome:
        data["expects_no_outcome"] = True
    if result.has_output:
        data |= {"expected": result.expected, "observed": result.observed}
    if result.trials:
        data |= {"passed_trials": count_passed_trials(result), "flaky": is_flaky(result)}
    else:
        del data["trial"], data["trials"]
        for finding in data["findings"]:
            del finding["trial"]
    if result.spending:
        data["spending"] = {**_spending_data(result.spending), "latencies": result.spending.latencies}
    return data


def _error_data(error: InputError) -> dict[str, Any]:
    return {"message": error.message, "file": error.file, "line": error.line}


def _suite_warning_data(warning: SuiteWarning) -> dict[str, Any]:
    return {"message": warning.message, "suite": warning.suite, "file": warning.file, "line": warning.line}


def _shard_data(shard: Shard) -> dict[str, Any]:
    data: dict[str, Any] = {
        "index": shard.index,
        "count": shard.count,
        "run": shard.run,
        "total": shard.total,
        "places": shard.places,
    }
    if shard.filtered:
        data["filtered"] = True
    if shard.commit:
        data["commit"] = shard.commit
    return data


def _cell_data(cell: SweepCell) -> dict[str, Any]:
    data: dict[str, Any] = {
        "suite": cell.suite,
        "id": cell.id,
        "call": cell.call,
        "fault": cell.fault,
        "status": cell.status,
    }
    if cell.topic:
        data["topic"] = cell.topic
    if advice := cell.advice:
        data["advice"] = {
            "title": advice.title,
            "message": advice.message,
            "fix": advice.fix,
            "rerun": advice.rerun,
            "trace": advice.trace,
        }
    return data


def _side_data(side: EventRef | None) -> dict[str, Any] | None:
    if side is None:
        return None
    return {"event": side.event, "text": side.text}


def _divergence_data(divergence: Divergence) -> dict[str, Any]:
    return {
        "traces": divergence.traces,
        "before": _side_data(divergence.before),
        "after": _side_data(divergence.after),
    }


def change_data(change: CaseChange) -> dict[str, Any]:
    """Return a case's change under its stored keys."""
    return {
        "kind": change.kind,
        "id": change.id,
        "suite": change.suite,
        "role": change.role,
        "before": change.before,
        "after": change.after,
        "edited": change.edited,
        "parting": _divergence_data(change.parting) if change.parting else None,
    }


def _figure_data(figure: Figure) -> dict[str, Any]:
    return {"name": figure.name, "before": figure.before, "after": figure.after}


def _baseline_data(baseline: RunComparison) -> dict[str, Any]:
    return {
        "worse": baseline.worse,
        "unchanged": baseline.unchanged,
        "sets_differ": baseline.sets_differ,
        "notes": baseline.notes,
        "figures": [_figure_data(figure) for figure in baseline.figures],
        "changes": [change_data(change) for change in baseline.changes],
    }


def _reliability_data(trials: Reliability) -> dict[str, Any]:
    return {
        "cases": trials.cases,
        "trials": trials.trials,
        "passed": trials.passed,
        "unjudged": trials.unjudged,
        "pass_rate": trials.pass_rate,
        "pass_rate_interval": trials.pass_rate_interval,
        "k": trials.k,
        "pass_k": trials.pass_k,
        "pass_k_interval": trials.pass_k_interval,
        "flaky": trials.flaky,
    }


def _statistics_data(results: tuple[Result, ...]) -> dict[str, Any]:
    """Return the figures of the whole run, without those that it doesn't have."""
    data: dict[str, Any] = {}
    if trials := reliability(results):
        data["trials"] = _reliability_data(trials)
    for mode in ("live", "replay"):
        if spending := spending_in_mode(mode, results):
            data.setdefault("spending", {})[mode] = _spending_data(spending)
    for name, spread in latency(results).items():
        data.setdefault("latency", {})[name] = {"median": spread.median, "p95": spread.p95}
    return data


def _parse_report(data: Any) -> Report:
    """Build a report from parsed JSON. Raises ValueError, which says what is wrong and what to do."""
    from pydantic import TypeAdapter, ValidationError

    check_format_version(data, "report", REPORT_VERSION)
    is_report = isinstance(data, dict) and data.get("version") == REPORT_VERSION
    if not is_report or not isinstance(data.get("results"), list):
        raise ValueError("this is not an agent-eval report. Name the report.json in a run's output folder.")
    fields = {key: value for key, value in data.items() if key not in _DERIVED_REPORT_KEYS}
    fields["results"] = [_result_fields(result) for result in data["results"]]
    try:
        report = TypeAdapter(Report).validate_python(fields)
    except ValidationError as error:
        location = ".".join(map(str, error.errors()[0]["loc"]))
        raise ValueError(f"the report is damaged at {location}. {_HINT}") from None
    if data.get("counts") != count_statuses(report.results):
        raise ValueError(f"the report is damaged: its counts don't match its results. {_HINT}")
    if not all(map(_has_valid_trial_numbers, report.results)):
        raise ValueError(f"the report is damaged: a case's trials are misnumbered. {_HINT}")
    return report


def _result_fields(stored: Any) -> Any:
    """Turn a stored result's keys into a Result's fields. Whatever is damaged is left for validation."""
    if not isinstance(stored, dict):
        return stored
    fields = {key: value for key, value in stored.items() if key not in _DERIVED_RESULT_KEYS}
    fields["has_output"] = "expected" in stored
    notes = stored.get("not_checked")
    if isinstance(notes, list):
        # None fails validation, where an object could pass for a note.
        fields["not_checked"] = [_parse_note(note) if isinstance(note, str) else None for note in notes]
    return fields


def _has_valid_trial_numbers(result: Result) -> bool:
    """Say whether the trials count up from 1, and the trial that is shown is one of them."""
    if not result.trials:
        return not result.trial
    numbers = [trial.trial for trial in result.trials]
    return numbers == list(range(1, len(numbers) + 1)) and result.trial in numbers


def _parse_note(sentence: str) -> NotChecked:
    """Rebuild a note from its stored sentence. This is the only place that reads one."""
    for note in (NEVER_STARTED, STOPPED_EARLY):
        if sentence == str(note):
            return note
    check, _, why = sentence.partition(": ")
    if not (check and why):
        return NotChecked("", sentence)
    if check == "unseen_call" and why.endswith(UNSEEN_CALL_TEXT):
        return unseen_call_note(why.removesuffix(UNSEEN_CALL_TEXT))
    return NotChecked(check, why)
