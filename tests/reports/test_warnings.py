"""Every output shows each warning, and shows it once."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from evaluator.checks import CaseWarning
from evaluator.github.annotations import MAX_ANNOTATIONS, report_annotations
from evaluator.github.job import read_job
from evaluator.reports import write_reports
from evaluator.reports.junit import render_junit
from evaluator.reports.summary import render_summary
from evaluator.reports.terminal import print_report, print_trace
from tests.results.builders import (
    CASE_WARNING,
    SUITE_WARNING,
    false_claim,
    many,
    prepared,
    report_of,
    result,
    warned,
)
from tests.support import write

either_way = pytest.mark.parametrize("strict", [False, True], ids=["lenient", "strict"])


@pytest.fixture
def folder(tmp_path):
    return prepared(tmp_path / "out")


@pytest.fixture
def annotate(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {SUITE_WARNING.file: ""}))
    return lambda report: report_annotations(report, read_job({"GITHUB_WORKSPACE": str(tmp_path)}))


def report_with_both(strict, *others, **fields):
    results = [result(id="clean"), warned(strict=strict, **fields), *others]
    return report_of(*results, warnings=[SUITE_WARNING], strict=["orders"] * strict)


def times_said(text):
    return text.count(CASE_WARNING.message), text.count(SUITE_WARNING.message)


@either_way
def test_the_terminal_and_the_summary_say_each_once(folder, capsys, strict):
    report = report_with_both(strict)
    print_report(report, folder)
    summary = render_summary(report, folder)
    assert times_said(capsys.readouterr().out) == times_said(summary) == (1, 1)
    headline = "❌ failed" if strict else "⚠️ passed"
    assert summary.startswith(f"## agent-eval: {headline}, with 2 warnings\n")


@either_way
def test_show_marks_the_event(capsys, strict):
    print_trace(warned(strict=strict), false_claim())
    shown = capsys.readouterr().out
    assert shown.count(CASE_WARNING.message) == 1
    assert "> 3 reply" in shown


@pytest.mark.parametrize("status", ["failed", "unsafe"])
def test_warnings_come_first_in_a_summary_and_outlast_lesser_sections(folder, status):
    summary = render_summary(report_with_both(False, *many(30, status)), folder, 1500)
    assert "left out for size" in summary
    assert times_said(summary.partition(f"### {status.capitalize()}")[0]) == (1, 1)


def test_the_cure_at_the_end_of_a_long_warning_is_not_cut(folder):
    warning = CaseWarning("leak", "word " * 300 + "Do this.")
    assert "Do this." in render_summary(report_of(warned(warning=warning)), folder)


def test_junit_has_lenient_warnings_as_output(folder):
    root = ElementTree.fromstring(render_junit(report_with_both(False), folder))
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("2", "0", "0")
    assert CASE_WARNING.message in root.findtext(".//testcase[@name='a']/system-out")
    assert str(SUITE_WARNING) in root.findtext("testsuite/system-out")


@pytest.mark.parametrize("others", [[], [warned(strict=True)]])
def test_junit_has_strict_warnings_as_failures(folder, others):
    report = report_of(result(id="clean"), *others, warnings=[SUITE_WARNING], strict=["orders"])
    root = ElementTree.fromstring(render_junit(report, folder))
    assert (root.get("failures"), root.get("errors")) == (str(1 + len(others)), "0")
    assert {failure.get("type") for failure in root.iter("failure")} == {"warning"}
    assert root.find(".//testcase[@line='4']").get("file") == SUITE_WARNING.file
    assert root.find(".//system-out") is None


@either_way
def test_each_is_annotated_on_its_line(annotate, strict):
    lines = annotate(report_with_both(strict))
    level = "error" if strict else "warning"
    assert {line.partition(",title")[0] for line in lines} == {
        f"::{level} file=cases/a.yaml,line=21",
        f"::{level} file=cases/suite.yaml,line=4",
    }
    assert times_said("\n".join(lines)) == (1, 1)


def test_neither_failures_nor_repeats_crowd_a_warning_out_of_the_annotations(annotate):
    repeats = [warned(str(number)) for number in range(20)]
    other = warned(warning=replace(CASE_WARNING, message="another\n::error::doubt"))
    lines = annotate(report_of(*many(20, "failed"), *repeats, other))
    assert [line.split()[0] for line in lines] == ["::error"] * MAX_ANNOTATIONS + ["::warning"] * 2 + [
        "::notice"
    ]
    assert "The same in 19 more cases." in lines[-3]
    assert "another%0A: :error::doubt" in lines[-2]


def test_the_page_lists_marks_and_filters_them(folder, visit):
    markup = replace(CASE_WARNING, message="<img src=x> may be untrue")
    write_reports(report_with_both(False, warning=markup, trace=folder.write_trace(false_claim())), folder)
    page = visit(folder.path)
    expect(page.locator("header.warned")).to_contain_text("2 warnings")
    expect(page.locator("main .warned li")).to_contain_text([SUITE_WARNING.message, markup.message])
    expect(page.locator(".case .title")).to_have_text(["Case a", "Case clean"])
    page.get_by_role("button", name="1 with warnings").click()
    expect(page.locator(".case")).to_contain_text(["1 warning"])
    expect(page.locator(".case")).to_have_count(1)
    page.locator(".case").click()
    expect(page.locator(".finding.warned p")).to_have_text(markup.message)
    page.get_by_text("Go to event 3").click()
    expect(page.locator(".event.warned:focus .flag")).to_have_text("△ warning: false_success")


def test_the_page_shows_a_strict_warning_once(folder, visit):
    write_reports(report_with_both(True, trace=folder.write_trace(false_claim())), folder)
    page = visit(folder.path)
    expect(page.locator(".finding p")).to_have_text([str(CASE_WARNING)])
    expect(page.locator(".flag")).to_have_text(["▲ warning"])
    expect(page.locator(".chip.warned")).to_have_text("1 with warnings")
