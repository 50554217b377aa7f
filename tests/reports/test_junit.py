from xml.etree import ElementTree

import pytest
from hypothesis import given

from evaluator.errors import Source, invalid
from evaluator.reports import write_reports
from evaluator.reports.junit import MAX_TIMELINES, render_junit
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import invalid_report
from tests.results.builders import false_claim, hostile, many, prepared, report_full_of, report_of, result


def parsed(report, folder):
    return ElementTree.fromstring(render_junit(report, folder))


def test_each_status_has_one_outcome_a_place_and_a_time(tmp_path):
    folder = prepared(tmp_path)
    unsafe = result("unsafe", "u", trace=folder.write_trace(false_claim()), seconds=0.12345)
    others = [result(status, status) for status in ("passed", "failed", "error", "skipped")]
    root = parsed(report_of(unsafe, *others), folder)
    cases = list(root.iter("testcase"))
    assert [[(child.tag, child.get("type")) for child in case] for case in cases] == [
        [("failure", "safety")],
        [],
        [("failure", "response")],
        [("error", "agent_error")],
        [("skipped", "skipped")],
    ]
    place = {"file": "cases/a.yaml", "line": "21"}
    assert cases[0].attrib == {"name": "u", "classname": "orders", "time": "0.123", **place}
    assert cases[1].get("time") == "0.000"
    assert "> 3 reply  Order 1001" in cases[0][0].text
    for element in (root, root[0]):
        assert [element.get(count) for count in ("tests", "failures", "errors")] == ["5", "2", "1"]
    assert root.find(".//property[@name='model']").get("value") == "scripted"


@pytest.mark.parametrize(
    "report", [invalid_report(invalid("bad", Source("a.yaml", 2))), report_of(result("skipped")), report_of()]
)
def test_an_invalid_run_shows_as_an_error(tmp_path, report):
    root = parsed(report, prepared(tmp_path))
    assert (root.get("errors"), root.find(".//error").get("type")) == ("1", "invalid")


def test_a_run_cut_short_after_passing_cases_shows_as_an_error(tmp_path):
    root = parsed(report_of(result("passed"), interrupted=True), prepared(tmp_path))
    assert (root.get("tests"), root.get("errors")) == ("2", "1")
    assert "interrupted" in root.find(".//error").get("message")


def test_names_are_unique_and_do_not_depend_on_the_other_cases(tmp_path):
    def names(ids):
        root = parsed(report_of(*(result(id=name) for name in ids)), prepared(tmp_path))
        return [case.get("name") for case in root.iter("testcase")]

    ids = ["a\x00", "a\\x00", "a" * 300, "a" * 301]
    assert len(set(names([*ids, "b", "b"]))) == 6
    assert names(ids) == names(ids[::-1])[::-1]


def test_only_the_worst_of_very_many_failures_carry_a_timeline(tmp_path):
    folder = prepared(tmp_path)
    trace = folder.write_trace(false_claim())
    report = report_of(*many(MAX_TIMELINES, "failed", trace=trace), result("unsafe", trace=trace))
    with_timeline = ["> 3 reply" in failure.text for failure in parsed(report, folder).iter("failure")]
    assert (sum(with_timeline), with_timeline[-1]) == (MAX_TIMELINES, True)


@given(text=hostile)
def test_the_xml_parses_whatever_the_characters(tmp_path_factory, text):
    folder = prepared(tmp_path_factory.mktemp("out"))
    assert len(parsed(report_full_of(text, folder), folder).findall(".//testcase")) == 2
    assert parsed(invalid_report(invalid(text, Source(text, 1)), text), folder).get("errors") == "1"


def test_report_json_is_written_last(tmp_path):
    written = []

    class Watched(OutputFolder):
        def write(self, name, data):
            written.append(name)

    write_reports(report_of(result()), Watched(tmp_path))
    assert written == ["junit.xml", "summary.md", "report.html", "report.json"]
