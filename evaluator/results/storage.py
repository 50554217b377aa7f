"""A report as report.json, one result a line."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evaluator.format_version import NewerFormatError, check_format_version
from evaluator.jsontext import utf8
from evaluator.results.checklist import checklist
from evaluator.results.counts import count_statuses
from evaluator.results.model import Report, Result
from evaluator.results.spending import latency, spent_in
from evaluator.results.trials import is_flaky, passes, reliability
from evaluator.suite.source import Source, invalid, shown

REPORT_VERSION = 1
_CURE = "Run the cases again to write a new one."

# A finding may quote any value, and no value is worth losing the report for.
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def _result_data(result: Result) -> dict[str, Any]:
    data = {**vars(result), "findings": [vars(finding) for finding in result.findings]}
    if not data.pop("has_output"):
        del data["expected"], data["observed"]
    if result.trials:
        data["trials"] = [vars(trial) for trial in result.trials]
        data |= {"passed_trials": passes(result), "flaky": is_flaky(result)}
    else:
        del data["trial"], data["trials"]
        data["findings"] = [{k: v for k, v in each.items() if k != "trial"} for each in data["findings"]]
    for key in ("recording", "advice"):
        if not data[key]:
            del data[key]
    if spending := data.pop("spending"):
        data["spending"] = vars(spending)
    return data


def _figures(results: tuple[Result, ...]) -> dict[str, Any]:
    """For other readers: we work them out again from the results. Only those that the run has."""
    trials = reliability(results)
    figures = {
        "trials": trials and vars(trials),
        "spending": {
            mode: {name: value for name, value in vars(spent).items() if name != "latencies"}
            for mode in ("live", "replay")
            if (spent := spent_in(mode, results))
        },
        "latency": {name: vars(spread) for name, spread in latency(results).items()},
    }
    return {name: value for name, value in figures.items() if value}


def dump_report(report: Report) -> bytes:
    head = {"version": REPORT_VERSION, **vars(report), "counts": count_statuses(report.results)}
    head["errors"] = [vars(error) for error in report.errors]
    head["checklist"] = [vars(line) for line in checklist(report.results, whole=not report.errors)]
    head["shard"] = vars(report.shard) if report.shard else None
    head["baseline"] = asdict(report.baseline) if report.baseline else None
    if cells := head.pop("sweep"):
        head["sweep"] = [vars(cell) for cell in cells]
    head |= _figures(head.pop("results"))
    results = ",\n".join(_encoder.encode(_result_data(result)) for result in report.results)
    return utf8(f'{_encoder.encode(head)[:-1]}, "results": [\n{results}\n]}}\n')


def _report_from(data: Any) -> Report:
    """Raises ValueError with sentences that say what is wrong and what to do."""
    from pydantic import TypeAdapter, ValidationError

    check_format_version(data, "report", REPORT_VERSION)
    version = data.get("version") if isinstance(data, dict) else None
    if version != REPORT_VERSION or not isinstance(data.get("results"), list):
        raise ValueError("this is not an agent-eval report. Name the report.json in a run's output folder.")
    for result in data["results"]:
        if isinstance(result, dict):
            result["has_output"] = "expected" in result
    try:
        report = TypeAdapter(Report).validate_python(data)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise ValueError(f"the report is damaged at {place}. {_CURE}") from None
    if data.get("counts") != count_statuses(report.results):
        raise ValueError(f"the report is damaged: its counts don't match its results. {_CURE}")
    for each in report.results:
        numbers = [trial.trial for trial in each.trials]
        if numbers != list(range(1, len(numbers) + 1)) or (each.trial or 0) not in (numbers or [0]):
            raise ValueError(f"the report is damaged: a case's trials are misnumbered. {_CURE}")
    return report


def load_report(path: Path | str) -> Report:
    source = Source(shown(path))
    try:
        data = json.loads(Path(path).read_bytes())
    except OSError as error:
        cure = "Run the cases first, or name the output folder of a run."
        raise invalid(f"the report can't be read ({error.strerror}). {cure}", source) from None
    except (ValueError, RecursionError) as error:
        raise invalid(f"the report is not JSON ({error}). {_CURE}", source) from None
    try:
        return _report_from(data)
    except NewerFormatError as error:
        raise invalid(f"{error}.", source) from None
    except ValueError as error:
        raise invalid(str(error), source) from None
