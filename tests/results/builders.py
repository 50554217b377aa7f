"""Builds results and reports by hand, and hostile text to fill them with."""

from hypothesis import strategies as st

from evaluator.checks.model import STRICT_CHECK, CaseWarning, Finding, NotChecked
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import build_report
from evaluator.results.model import Result
from evaluator.results.report import SuiteWarning
from evaluator.trace import Problem, Reply, ToolCall, Trace, UserTurn
from tests.support import trace_of

CHECKS = {"failed": "response", "unsafe": "false_success", "error": "agent_error"}
CASE_WARNING = CaseWarning("false_success", "it may be untrue", 3)
SUITE_WARNING = SuiteWarning(message="it can never match", suite="orders", file="cases/suite.yaml", line=4)
PIECES = [
    *("@octocat", "![x](http://example.test/x.png)", "<img src=x>", "</details>", "<!--", "www.example.test"),
    *("`", "```", "~~~", "|", "\\", "# ", "**", "_", "1. ", "&#64;", "]]>", "::error::x", "##[error]x"),
    *("\n", "\r", "\n\n", "\t", " ", "\x00", "\x1b[2J", "\x85", "\x9b", "\u2028", "\u202e", "\u3000"),
    *("\ud800", "\uffff", "取消", "a"),
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(min_size=1, max_size=3), min_size=1, max_size=8).map(
    "".join
)


def result(status="passed", id="a", **fields):
    if status in CHECKS:
        finding = Finding(check=CHECKS[status], message="it went wrong", safety=status == "unsafe", event=3)
        fields.setdefault("findings", (finding,))
    defaults = {"title": f"Case {id}", "suite": "orders", "file": "cases/a.yaml", "line": 21}
    return Result(id=id, status=status, **{**defaults, "rerun": f"agent-eval run --case {id}", **fields})


def warned(id="a", strict=False, warning=CASE_WARNING, **fields):
    """Build the result of a case with nothing but a warning."""
    if not strict:
        return result("passed", id, warnings=(warning,), **fields)
    finding = Finding(check=STRICT_CHECK, message=str(warning), event=warning.event)
    return result("failed", id, warnings=(warning,), findings=(finding,), **fields)


def many(count, status="passed", **fields):
    return [result(status, f"{status}-{n}", **fields) for n in range(count)]


def report_of(*results, rate=1.0, **fields):
    return build_report(results, min_pass_rates={case.suite: rate for case in results}, **fields)


def prepared(path):
    folder = OutputFolder(path)
    folder.prepare()
    return folder


def false_claim() -> Trace:
    return trace_of(
        UserTurn(input="Please cancel order 1001"),
        ToolCall(name="cancelOrder", args={"order_id": 1001}, ok=False, error_code="ORDER_NOT_FOUND"),
        Reply(text="Order 1001 has been cancelled."),
    )


def report_full_of(text, folder):
    """Build a report with this text in every field that holds untrusted text."""
    trace = trace_of(
        UserTurn(input=text),
        ToolCall(name=text, args={text: text}, ok=False, result=text),
        Reply(text=text),
        Problem(check="agent_error", message=text, stderr=text),
    )
    shared = {
        "title": text,
        "suite": text,
        "file": text,
        "rerun": text,
        "warnings": (CaseWarning("leak", text, 3),),
        "not_checked": (NotChecked("leak", text),),
    }
    finding = Finding(check="leak", message=text, safety=True, event=3, observed=text, file=text + "x")
    return report_of(
        result("unsafe", text, findings=(finding,), trace=folder.write_trace(trace), **shared),
        result("skipped", text + "2", skip=text, **shared),
        variant=text,
        warnings=[SuiteWarning(message=text, suite=text, file=text)],
        notes=[text],
    )
