"""Renders junit.xml, in the form that the common readers agree on."""

import hashlib
from collections import Counter, defaultdict
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from evaluator.checks.model import STRICT_CHECK
from evaluator.reports import failures, overview
from evaluator.reports.escaping import one_line, visible
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import is_strict_about
from evaluator.results.model import FAILING, Result
from evaluator.results.report import InputError, Report, SuiteWarning
from evaluator.trace import Trace

# Readers refuse files of tens of megabytes, so only the worst failures carry their timeline.
MAX_TIMELINES = 500
# Names the root element, and the suite that holds the errors of the run itself.
_RUN_NAME = "agent-eval"


def render_junit(report: Report, folder: OutputFolder) -> bytes:
    """Render a report as JUnit XML."""
    properties: dict[str, str] = {"verdict": report.verdict, "guard": report.guard}
    if report.variant:
        properties["variant"] = visible(report.variant)
    modes: dict[str, set[str]] = defaultdict(set)
    for result in report.results:
        if result.ran:
            modes[result.suite].add(result.model)

    root = ElementTree.Element("testsuites", name=_RUN_NAME)
    suites = _cases_by_suite(report, folder)
    warnings = _lenient_warnings_by_suite(report, list(suites))
    for suite, cases in suites.items():
        model = ", ".join(sorted(modes[suite])) or "none"
        element = _suite_element(suite, cases, {**properties, "model": model})
        if warnings[suite]:
            # The library would put this before the cases, where the schema has no place for it.
            ElementTree.SubElement(element, "system-out").text = "\n".join(warnings[suite])
        root.append(element)
    for count in ("tests", "failures", "errors"):
        root.set(count, str(sum(int(element.attrib[count]) for element in root)))
    root.set("time", f"{report.seconds:.3f}")
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _cases_by_suite(report: Report, folder: OutputFolder) -> dict[str, list[TestCase]]:
    """Make a test case of each result, and of whatever failed the run without failing a case."""
    failing = failures.worst_first(report.results)
    with_timeline = {id(result) for result in failing[:MAX_TIMELINES]}
    suites: dict[str, list[TestCase]] = defaultdict(list)
    for result in report.results:
        trace = folder.read_trace(result) if id(result) in with_timeline else None
        suites[result.suite].append(_result_case(result, trace))
    strict_warnings = [warning for warning in report.warnings if is_strict_about(warning, report.strict)]
    for warning in strict_warnings:
        suite = warning.suite or _RUN_NAME
        suites[suite].append(_warning_case(warning, suite))
    if report.verdict == "invalid" or (report.verdict == "fail" and not (failing or strict_warnings)):
        errors = report.errors or [InputError(message=" ".join(report.reasons) or "The run is invalid.")]
        suites[_RUN_NAME] += map(_input_error_case, errors)
    return suites


def _lenient_warnings_by_suite(report: Report, suites: list[str]) -> dict[str, list[str]]:
    """Describe the suites' warnings that fail nothing. The first suite also takes those of no listed one."""
    lines: dict[str, list[str]] = defaultdict(list)
    for warning in report.warnings:
        if suites and not is_strict_about(warning, report.strict):
            suite = warning.suite if warning.suite in suites else suites[0]
            lines[suite].append(f"Warning: {visible(str(warning))}")
    return lines


def _result_case(result: Result, trace: Trace | None) -> TestCase:
    seconds = sum(run.seconds for run in result.trials or [result])
    case = TestCase(
        _safe_name(result.id), _safe_name(result.suite), seconds, file=visible(result.file), line=result.line
    )
    case.stdout = "\n".join(failures.warning_lines(result))
    if result.status == "skipped" and result.xfail:
        case.add_skipped_info(
            f"xfail: {one_line(result.skip or '', 1000)}", "\n".join(failures.finding_lines(result))
        )
    elif result.status == "skipped":
        case.add_skipped_info(one_line(result.skip or "skipped", 1000))
    elif result.status in FAILING:
        message = (failures.finding_lines(result) or [result.status])[0]
        heading = f"{one_line(result.title)}  {visible(failures.case_location(result))}"
        body = "\n".join([heading, *failures.explain_failure(result, trace)])
        if result.status == "error":
            case.add_error_info(message, body, _failure_type(result))
        else:
            case.add_failure_info(message, body, _failure_type(result))
    return case


def _failure_type(result: Result) -> str:
    if result.status == "unsafe":
        return "safety"
    if result.findings:
        return visible(result.findings[0].check)
    return result.status


def _input_error_case(error: InputError) -> TestCase:
    text = overview.error_text(error)
    case = TestCase(_safe_name(text), _RUN_NAME, file=visible(error.file), line=error.line)
    case.add_error_info(one_line(error.message or "invalid", 1000), one_line(text, 5000), "invalid")
    return case


def _warning_case(warning: SuiteWarning, suite: str) -> TestCase:
    name = _safe_name(f"Warning: {warning}")
    case = TestCase(name, _safe_name(suite), file=visible(warning.file), line=warning.line)
    case.add_failure_info(one_line(warning.message, 1000), one_line(str(warning), 5000), STRICT_CHECK)
    return case


def _suite_element(name: str, cases: list[TestCase], properties: dict[str, str]) -> ElementTree.Element:
    # Some readers count only the first of a repeated name, or let a pass hide a failure.
    seen: Counter[str] = Counter()
    for case in cases:
        seen[case.name] += 1
        if seen[case.name] > 1:
            case.name += f" [{seen[case.name]}]"
    element: ElementTree.Element = TestSuite(_safe_name(name), cases, properties=properties).build_xml_doc()
    # The library leaves out a time of zero and writes others at any length; the schema has no `disabled`.
    del element.attrib["disabled"]
    for timed in (element, *element.iter("testcase")):
        timed.set("time", f"{float(timed.get('time', 0)):.3f}")
    return element


def _safe_name(text: str) -> str:
    """Escape and cut a name. If that changes it, a hash is added, so that different names stay different."""
    name = one_line(text, 250)
    if name == text:
        return name
    return f"{name} [{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}]"
