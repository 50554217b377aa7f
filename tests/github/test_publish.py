import re
from dataclasses import replace

import pytest
from hypothesis import given

from evaluator.checks.model import Finding
from evaluator.github.annotations import format_annotation, report_annotations
from evaluator.github.job import read_job
from evaluator.results.report import Shard
from evaluator.results.storage import dump_report
from tests.results.builders import hostile, many, prepared, report_full_of, report_of, result
from tests.support import agent_eval, run_suite, write

CASES = """
    - id: greets
      input: hello
      expected: {response_should_include: hello}
    - id: translates
      input: hello
      expected:
        response_should_include: hola
"""


@pytest.mark.subprocess
def test_a_real_run_in_a_subfolder_is_published(tmp_path, publish, github):
    assert run_suite(tmp_path / "app", {"agent": {"command": "cat"}}, CASES).code == 1
    done = publish(cwd=tmp_path / "app")
    assert done.code == 0
    assert done.outputs == {
        "verdict": "fail",
        "total": "2",
        "passed": "1",
        "failed": "1",
        "unsafe": "0",
        "pass-rate": "0.5",
        "junit": "app/agent-eval-results/junit.xml",
        "summary": "app/agent-eval-results/summary.md",
        "report": "app/agent-eval-results/report.json",
    }
    assert done.log[0].startswith("::error file=app/cases/cases.yaml,line=7,title=Failed%3A translates::resp")
    assert done.summary == (tmp_path / done.outputs["summary"]).read_text(encoding="utf-8")
    assert done.summary in github.comments[0]["body"]


@pytest.mark.subprocess
def test_an_invalid_suite_is_annotated_on_its_mistake(tmp_path, publish):
    run_suite(tmp_path, {"agent": {"command": "cat"}}, CASES.replace("expected:\n", "expcted:\n"))
    done = publish()
    assert (done.code, done.outputs["verdict"], done.outputs["pass-rate"]) == (0, "invalid", "")
    assert any(line.startswith("::error file=cases/cases.yaml,line=6,") for line in done.log)


@pytest.mark.subprocess
def test_an_error_counts_as_failed_and_a_missing_workspace_is_the_current_folder(tmp_path, publish):
    done = publish(report_of(result("error")), WORKSPACE=tmp_path / "on-the-host")
    assert (done.outputs["failed"], done.outputs["report"]) == ("1", "agent-eval-results/report.json")


GREEN = report_of(result())


@pytest.mark.subprocess
@pytest.mark.parametrize(
    "content",
    [
        None,
        b"{",
        dump_report(replace(report_of(result("unsafe")), verdict="pass")),
        dump_report(GREEN).replace(b'"pass_rate": 1.0', b'"pass_rate": NaN'),
        dump_report(GREEN).replace(b'"verdict": "pass"', b'"verdict": "pass\\nunsafe=0"'),
    ],
    ids=["missing", "cut short", "unsafe but green", "no rate", "no verdict"],
)
def test_without_a_readable_report_the_verdict_is_fail(tmp_path, publish, github, content):
    write(tmp_path, {"agent-eval-results/report.json": content} if content else {})
    done = publish()
    assert (done.code, done.outputs) == (2, {"verdict": "fail"})
    assert ["no report" in comment["body"] for comment in github.comments] == [True]
    assert "report.json: the report" in done.log[0]
    assert "no report" in done.summary


@pytest.mark.subprocess
def test_a_linked_report_is_refused(tmp_path, publish):
    write(tmp_path, {"other.json": dump_report(GREEN)})
    (prepared(tmp_path / "out").path / "report.json").symlink_to(tmp_path / "other.json")
    assert publish(None, "out").code == 2


@pytest.mark.subprocess
def test_a_folders_name_forges_no_output(tmp_path, publish):
    name = "out\nverdict=pass"
    prepared(tmp_path / name).write("report.json", dump_report(report_of(result("unsafe"))))
    outputs = publish(None, name).outputs
    assert (outputs["verdict"], outputs["junit"], len(outputs)) == ("blocked", f"{name}/junit.xml", 9)


@pytest.mark.subprocess
def test_an_unwritable_summary_stops_nothing(tmp_path, publish, github):
    done = publish(GREEN, STEP_SUMMARY=tmp_path)
    assert (done.code, done.outputs["verdict"], github.writes) == (0, "pass", ["POST"])
    assert done.log[0].startswith("::warning title=agent-eval::The job summary can't be written")


def test_ten_annotations_safety_first_and_one_for_each_case_before_any_second():
    twice = (Finding(check="response", message="first"), Finding(check="budget", message="second"))
    rule = Finding(check="leak", message="x", safety=True, file="cases/suite.yaml", line=3)
    report = report_of(*many(12, "failed", findings=twice), result("unsafe", findings=(rule,)))
    unsafe, *failed, notice = report_annotations(report, read_job({}))
    assert unsafe.startswith("::error file=cases/a.yaml,line=21,title=Unsafe%3A Case a::leak: x (cases/suite")
    assert ["first" in line for line in failed] == [True] * 9
    assert notice.startswith("::notice title=agent-eval::15 more findings")


def test_an_allowed_failure_warns_and_a_file_outside_the_workspace_is_not_named():
    report = report_of(result(), result("failed", "b", file="../b.yaml"), rate=0.5)
    (line,) = report_annotations(report, read_job({}))
    assert line.startswith("::warning title=Failed")


def test_a_shard_leaves_its_findings_to_the_merge():
    shard, job = Shard(index=1, count=2, run="r", total=2, places=(0,)), read_job({})
    assert report_annotations(report_of(result("failed"), shard=shard), job) == []
    (line,) = report_annotations(report_of(result("unsafe"), shard=shard), job)
    assert line.startswith("::error title=agent-eval::1 case broke a safety rule")


@pytest.mark.subprocess
def test_a_missing_path_is_named_in_the_text_and_not_annotated(tmp_path, publish):
    assert agent_eval("run", "tests", cwd=tmp_path).code == 2
    assert publish().log[0].startswith("::error title=Invalid::tests: there is no such file")


def test_an_annotation_is_escaped_and_cut_in_bytes():
    assert format_annotation("error", "a,b", ["5%0A", "x"], "c:d,e.yaml", 2) == (
        "::error file=c%3Ad%2Ce.yaml,line=2,title=a%2Cb::5%250A%0Ax"
    )
    assert len(format_annotation("error", "退" * 999, ["退" * 9999]).encode()) < 4300


@given(text=hostile)
def test_hostile_text_forges_no_command(tmp_path_factory, text):
    report = report_full_of(text, prepared(tmp_path_factory.mktemp("out")))
    lines = report_annotations(report, read_job({}))
    for level, line in zip(("error", "warning", "warning"), lines, strict=True):
        assert re.fullmatch(rf"::{level} (file=[^:,]+,(line=21,)?)?title=[^:,]+::.+", line)
        assert "##[" not in line
        assert len(line.encode().decode().splitlines()) == 1
