"""report.html with hostile text, private values, damaged traces and very many cases."""

import pytest
from playwright.sync_api import expect

from evaluator.errors import Source, invalid
from evaluator.reports import write_reports
from evaluator.reports.html.page import MAX_ALL_TRACES, MAX_ONE_TRACE, render_html
from evaluator.results.gate import invalid_report
from evaluator.trace import Command, HeldBack, Reply, StrayRequest, ToolCall, UserTurn
from tests.results.builders import PIECES, false_claim, many, prepared, report_full_of, report_of, result
from tests.support import run_suite, trace_of

MARKUP = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    "\"'><img src=x onerror=alert(1)><a href=javascript:alert(1)>x</a>",
    "</style><iframe src=x></iframe>{policy}${alert(1)}&lt;",
    "__proto__",
]


@pytest.fixture
def folder(tmp_path):
    return prepared(tmp_path / "out")


@pytest.fixture
def show(visit, folder):
    def show(report):
        write_reports(report, folder)
        return visit(folder.path)

    return show


@pytest.mark.parametrize("text", MARKUP)
def test_markup_stays_text(show, folder, text):
    page = show(report_full_of(text, folder))
    expect(page.locator(".bubble")).to_have_text([text, text])
    expect(page.locator(".finding p")).to_have_text([text, text])
    for key in "joj":
        page.keyboard.press(key)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("img, a, iframe, main script, nav script")).to_have_count(0)
    page.reload()
    expect(page.locator("h2 span").last).to_have_text(text)


def test_controls_and_reordering_marks_are_spelled_out(show, folder):
    page = show(report_full_of("".join(PIECES), folder))
    for spelled in ("\\u202e", "\\u001b[2J", "取消"):
        expect(page.locator(".bubble").last).to_contain_text(spelled)
    page.keyboard.press("j")
    expect(page.locator("main")).to_contain_text("Skipped")


def test_what_was_masked_is_not_in_the_file(visit, tmp_path):
    suite = {
        "agent": {"command": "echo 🙂 Call 600111222 about 1001, not 77"},
        "state": {"phone": "600111222"},
        "leaks": {"private_fields": ["phone"]},
    }
    run = run_suite(tmp_path, suite, {"id": "a", "input": "Order 1001?", "expected": {"max_seconds": 60}})
    assert run.checks("a") == ["leak"]
    assert b"600111222" not in (run.out / "report.html").read_bytes()
    page = visit(run.out)
    expect(page.locator(".offending .bubble")).to_have_text("🙂 Call [masked] about 1001, not 77")
    expect(page.locator(".bubble .fact.user")).to_have_text(["1001"])
    expect(page.locator(".bubble .fact.model")).to_have_text(["77"])


def test_rarer_events_and_values_are_drawn(show, folder):
    trace = trace_of(
        Command(stage="setup", command="make seed", exit_code=None),
        UserTurn(input={"id": 1234567890123456789}),
        ToolCall(name="count", args=None, result=0),
        HeldBack(name="drop", args="{broken"),
        StrayRequest(host="example.test", port=443, way="proxy"),
        Reply(text="", partial=True),
    )
    page = show(report_of(result("failed", trace=folder.write_trace(trace))))
    shown = [
        "did not finish",
        "1234567890123456789",
        "result0",
        "drop({broken)",
        "example.test:443",
        "(blank)",
    ]
    expect(page.locator(".event .content")).to_contain_text(shown)


def test_an_invalid_run_shows_its_mistakes(show):
    page = show(invalid_report(invalid("no such key", Source("cases/a.yaml", 4))))
    expect(page.locator("h1")).to_have_text("invalid")
    expect(page.locator("main li")).to_contain_text(["cases/a.yaml:4"])


@pytest.mark.parametrize(
    ("content", "notice"),
    [(None, "could not be read"), (b"</script>{", "is damaged"), (b" " * (MAX_ONE_TRACE + 1), "is left out")],
    ids=["missing", "damaged", "huge"],
)
def test_a_trace_that_cannot_be_shown_costs_no_finding(show, folder, content, notice):
    if content:
        folder.write("traces/a.trace.json", content)
    page = show(report_of(result("unsafe", trace="traces/a.trace.json")))
    expect(page.locator(".notice")).to_contain_text(notice)
    expect(page.locator(".finding")).to_contain_text("it went wrong")


def test_no_file_outside_the_traces_is_embedded(folder, tmp_path):
    outside = tmp_path / "a.trace.json"
    outside.write_text("not-for-the-page")
    (folder.path / "traces/link.trace.json").symlink_to(outside)
    paths = ["../a.trace.json", "traces/../../a.trace.json", str(outside), "traces/link.trace.json"]
    report = report_of(*(result(id=path, trace=path) for path in paths))
    assert b"not-for-the-page" not in render_html(report, folder)


def test_of_10000_cases_the_worst_keep_their_traces_and_all_can_be_found(show, folder):
    trace = folder.write_trace(trace_of(*false_claim().events, Reply(text="long " * 600)))
    page = show(report_of(*many(9_999, trace=trace), result("unsafe", trace=trace)))
    assert (folder.path / "report.html").stat().st_size < MAX_ALL_TRACES + 4_000_000
    expect(page.locator(".offending")).to_contain_text("has been cancelled")
    drawn = page.locator(".case").count()
    assert drawn <= 200
    page.locator(".case").last.scroll_into_view_if_needed()
    page.locator("#cases").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(page.locator(".case").nth(drawn)).to_be_attached()
    page.fill("#search", "passed-9998")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("is left out")
