"""junit.xml, in the form that the common readers agree on."""

import hashlib
from collections import Counter, defaultdict
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from evaluator.reports import failures, overview
from evaluator.reports.escaping import one_line, visible
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import InputError, Report

# Readers refuse files of tens of megabytes, so only the worst failures carry their timeline.
MAX_TIMELINES = 500
OWN_SUITE = "agent-eval"


def _name(text: str) -> str:
    """Names that differ stay different, even if they read alike once cut or escaped."""
    name = one_line(text, 250)
    return name if name == text else f"{name} [{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}]"


def _case(result: Result, folder: OutputFolder | None) -> TestCase:
    seconds = sum(each.seconds for each in result.trials or [result])
    case = TestCase(
        _name(result.id), _name(result.suite), seconds, file=visible(result.file), line=result.line
    )
    if result.status == "skipped":
        case.add_skipped_info(one_line(result.skip or "skipped", 1000))
    elif result.status != "passed":
        message = (failures.finding_lines(result) or [result.status])[0]
        lines = failures.explanation(result, folder.read_trace(result) if folder else None)
        body = "\n".join([f"{one_line(result.title)}  {visible(failures.place_of(result))}", *lines])
        check = visible(result.findings[0].check) if result.findings else result.status
        add = case.add_error_info if result.status == "error" else case.add_failure_info
        add(message, body, "safety" if result.status == "unsafe" else check)
    return case


def _input_case(error: InputError) -> TestCase:
    text = overview.error_text(error)
    case = TestCase(_name(text), OWN_SUITE, file=visible(error.file), line=error.line)
    case.add_error_info(one_line(error.message or "invalid", 1000), one_line(text, 5000), "invalid")
    return case


def _suite_element(name: str, cases: list[TestCase], properties: dict[str, str]) -> ElementTree.Element:
    # Some readers count only the first of a repeated name, or let a pass hide a failure.
    seen: Counter[str] = Counter()
    for case in cases:
        seen[case.name] += 1
        if seen[case.name] > 1:
            case.name += f" [{seen[case.name]}]"
    element: ElementTree.Element = TestSuite(_name(name), cases, properties=properties).build_xml_doc()
    # The library leaves out a time of zero and writes others at any length; the schema has no `disabled`.
    del element.attrib["disabled"]
    for timed in (element, *element.iter("testcase")):
        timed.set("time", f"{float(timed.get('time', 0)):.3f}")
    return element


def render_junit(report: Report, folder: OutputFolder) -> bytes:
    red = failures.worst_first(report.results)
    with_timeline = set(map(id, red[:MAX_TIMELINES]))
    suites: dict[str, list[TestCase]] = defaultdict(list)
    modes: dict[str, set[str]] = defaultdict(set)
    for result in report.results:
        suites[result.suite].append(_case(result, folder if id(result) in with_timeline else None))
        if result.status != "skipped":
            modes[result.suite].add(result.model)
    if report.verdict == "invalid" or (report.verdict == "fail" and not red):
        errors = report.errors or [InputError(message=" ".join(report.reasons) or "The run is invalid.")]
        suites[OWN_SUITE] += map(_input_case, errors)

    root = ElementTree.Element("testsuites", name=OWN_SUITE)
    run: dict[str, str] = {"verdict": report.verdict, "guard": report.guard}
    if report.variant:
        run["variant"] = visible(report.variant)
    for name, cases in suites.items():
        root.append(_suite_element(name, cases, {**run, "model": ", ".join(sorted(modes[name])) or "none"}))
    for count in ("tests", "failures", "errors"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    root.set("time", f"{report.seconds:.3f}")
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"
