import re

from hypothesis import given
from markdown_it import MarkdownIt

from evaluator.checks import NotChecked
from evaluator.checks.model import Finding
from evaluator.errors import Source, invalid
from evaluator.reports.escaping import code, table_cell, visible
from evaluator.reports.summary import render_summary
from evaluator.results.gate import invalid_report
from tests.results.builders import false_claim, hostile, many, prepared, report_full_of, report_of, result

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def structure(text):
    """Every block, and whatever is neither text nor code within one."""
    found = []
    for token in MARKDOWN.parse(text):
        found.append(token.content if token.type == "html_block" else token.type)
        for child in token.children or ():
            if child.type == "text":
                assert not re.search(r"@|www\.|://", child.content)
            elif child.type != "code_inline":
                found.append(child.type)
    return found


def test_a_green_summary_is_a_few_lines(tmp_path):
    report = report_of(*many(500, trace="t.json"), guard="proxy", seconds=2)
    text = render_summary(report, prepared(tmp_path))
    assert "| Core tasks are stable | ✅ yes (500 cases) |" in text
    assert "| Risky actions are confirmed | no case covers this |" in text
    assert re.sub(r"(?s)</summary>.*</details>", "", text) == (
        "## agent-eval: ✅ passed\n\n"
        "Every case that ran passed. 500 cases in 2.0 s: 500 passed. Core pass rate: 100%.\n\n"
        "<details><summary>Release checklist: 6 not covered, 2 yes\n\n"
        "Model: scripted. Network guard: proxy.\n"
    )


def test_a_small_run_lists_every_case(tmp_path):
    report = report_of(result("passed", "a|b", role="control"), result("failed", "c"), result("skipped", "d"))
    assert (
        "| Case | Role | Status |\n|---|---|---|\n"
        "| `Case a\\|b` | control | ✅ passed |\n"
        "| Case c | core | ❌ failed |\n| Case d | core | ⏭️ skipped |\n"
    ) in render_summary(report, prepared(tmp_path))


def mixed(folder):
    trace = folder.write_trace(false_claim())
    return report_of(
        result("skipped", skip="not yet"),
        *many(5, "failed", trace=trace, not_checked=(NotChecked("leak", "no state"),)),
        *many(2, "unsafe", trace=trace),
    )


def test_the_order_of_a_red_summary(tmp_path):
    folder = prepared(tmp_path)
    text = render_summary(mixed(folder), folder)
    marks = [
        "blocked",
        "### Unsafe",
        "<details open>",
        "> 3 reply",
        "<details>",
        "### Failed",
        "| core",
        "no (failed in 7 of 7",
        "not yet",
        "Model:",
    ]
    places = [text.index(mark) for mark in [*marks, "leak: no state (5 cases: "]]
    assert places == sorted(places)
    assert "table_open" in structure(text)
    assert text.count("<details open>") == 1


def test_a_budget_drops_whole_sections_and_safety_last(tmp_path):
    folder = prepared(tmp_path)
    report, seen = mixed(folder), set()
    for budget in range(150, 4000, 50):
        text = render_summary(report, folder, budget)
        unsafe, failed = text.count("### Unsafe"), text.count("### Failed")
        seen.add((unsafe, failed))
        assert len(text.encode()) <= budget
        assert text.startswith("## agent-eval: ⛔ blocked")
        assert text.count("</details>") == unsafe + failed
        assert ("left out" in text) == (text != render_summary(report, folder))
    assert seen == {(0, 0), (1, 0), *((2, failed) for failed in range(6))}


def test_ten_thousand_similar_failures_stay_short(tmp_path):
    text = render_summary(report_of(*many(10_000, "failed"), result("unsafe")), prepared(tmp_path))
    assert len(text) < 4000
    assert text.index("### Unsafe") < text.index("9997 more cases")


def test_a_red_summary_gives_the_pass_rate_once_and_names_the_page(tmp_path):
    text = render_summary(report_of(result(), result("unsafe", "b")), prepared(tmp_path))
    assert text.count("50%") == 1
    assert "`report.html`" in text


def test_similar_unsafe_cases_keep_their_traces_and_crowd_out_no_other_kind(tmp_path):
    folder = prepared(tmp_path)
    leak = result("unsafe", "leaky", findings=(Finding(check="leak", message="x", safety=True),))
    report = report_of(*many(10_000, "unsafe", trace=folder.write_trace(false_claim())), leak)
    whole, tight = render_summary(report, folder), render_summary(report, folder, 5000)
    assert whole.count("> 3 reply") == 25
    assert 3 < tight.count("> 3 reply") < 25
    assert all("9975 more cases" in text and "Case leaky" in text for text in (whole, tight))


def test_one_wordy_case_leaves_room_for_the_next(tmp_path):
    wordy = (Finding(check="leak", message=("退" * 1000 + "\n") * 15, safety=True),) * 15
    report = report_of(result("unsafe", findings=wordy), result("unsafe", "b"))
    assert render_summary(report, prepared(tmp_path), 60_000).count("### Unsafe") == 2


@given(text=hostile)
def test_hostile_text_changes_no_structure(tmp_path_factory, text):
    folder = prepared(tmp_path_factory.mktemp("out"))

    def structures(text):
        reports = report_full_of(text, folder), invalid_report(invalid(text, Source(text, 1)))
        return [structure(render_summary(report, folder).encode().decode()) for report in reports]

    assert structures(text) == structures("plain")


@given(text=hostile)
def test_code_and_cells_keep_their_text(text):
    (span,) = MARKDOWN.parseInline(code(text))[0].children
    assert (span.type, span.content.strip()) == ("code_inline", visible(text).strip())
    table = MARKDOWN.parse(f"| a | b |\n|---|---|\n| {table_cell(text)} | last |")
    assert [token.content for token in table if token.type == "inline"][-1] == "last"
