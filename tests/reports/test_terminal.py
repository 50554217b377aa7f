import contextlib
import io
import os
import re
import subprocess
import sys
import threading

import pytest
from hypothesis import example, given

from evaluator.checks import NotChecked
from evaluator.errors import Source, invalid
from evaluator.reports import write_reports
from evaluator.reports.terminal import print_report, print_trace, progress_bar
from evaluator.results.gate import invalid_report
from evaluator.trace import Change, ModelRequest, Problem, Reply, ToolCall
from evaluator.trace.messages import Message
from tests.results.builders import false_claim, hostile, many, prepared, report_full_of, report_of, result
from tests.support import ROOT, trace_of


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_failures_come_safety_first_and_the_verdict_last(tmp_path, capsys):
    folder = prepared(tmp_path)
    unsafe = result(
        "unsafe", "u", trace=folder.write_trace(false_claim()), not_checked=(NotChecked("leak", "no state"),)
    )
    report = report_of(result("failed"), result("skipped", "s", skip="not yet"), unsafe)
    write_reports(report, folder)
    print_report(report, folder)
    text = capsys.readouterr().out
    heading, *lines = text.splitlines()
    assert heading.split() == ["UNSAFE", "Case", "u", "cases/a.yaml:21"]
    assert lines[:5] == [
        "  false_success: it went wrong",
        "  1 user   Please cancel order 1001",
        "  2 tool   cancelOrder(order_id=1001) -> ORDER_NOT_FOUND",
        "> 3 reply  Order 1001 has been cancelled.",
        "  Run it again: agent-eval run --case u",
    ]
    marks = ["FAILED", "Case s: not yet", "BLOCKED", "3 cases", "scripted", "guard: none", "leak: no state"]
    places = [text.index(mark) for mark in [*marks, f"Reports: {tmp_path}"]]
    assert places == sorted(places)


def test_stderr_is_shown_only_where_it_explains_something(tmp_path, capsys):
    folder = prepared(tmp_path)
    crash = Problem(check="agent_error", message="exit 1", stderr="noise\n" * 99 + "KeyError: 'x'\n")
    for event in (crash, Reply(text="fine", stderr="chatter")):
        print_report(report_of(result("error", trace=folder.write_trace(trace_of(event)))), folder)
    text = capsys.readouterr().out
    assert "  | KeyError: 'x'" in text
    assert (text.count("noise"), text.count("chatter")) == (14, 0)


def test_similar_findings_do_not_flood_or_hide_a_different_one(tmp_path, capsys):
    print_report(report_of(*many(10_000, "error"), result("failed", "odd")), prepared(tmp_path))
    text = capsys.readouterr().out
    assert text.count("\n") < 50
    assert "9997 more cases with agent_error" in text
    assert "--case odd" in text


def test_input_errors_go_to_stderr_and_unwritten_reports_are_not_promised(tmp_path, capsys):
    print_report(invalid_report(invalid("unknown key", Source("a.yaml", 9))), prepared(tmp_path))
    out, err = capsys.readouterr()
    assert err == "a.yaml:9: unknown key\n"
    assert out == "INVALID The input has 1 mistake, so nothing was tested.\n"


def test_show_prints_everything(capsys):
    trace = trace_of(
        ModelRequest(protocol="p", tools=("t",), new_messages=(Message("system", "Be kind.\nBe brief."),)),
        ToolCall(name="t", args={}, changes=(Change("set", ("order", "status"), "PAID"),)),
        *(Reply(text="x" * 5000) for _ in range(40)),
    )
    print_trace(result("failed"), trace)
    print_trace(result(), None)
    text = capsys.readouterr().out
    assert text.count("x" * 5000) == 40
    for part in ("| system: Be kind.", "| Be brief.", 'set order.status "PAID"', ">  3 reply", "missing"):
        assert part in text


@given(text=hostile)
@example(text=" ::error::x\n::error::x\r::error::x ##[error]x \x1b[2J")
def test_no_text_becomes_a_command_or_an_escape(tmp_path_factory, text):
    folder = prepared(tmp_path_factory.mktemp("out"))
    report, log = report_full_of(text, folder), io.StringIO()
    with contextlib.redirect_stdout(log), contextlib.redirect_stderr(log):
        print_report(report, folder)
        print_report(invalid_report(invalid(text)), folder)
        print_trace(report.results[0], folder.read_trace(report.results[0]))
    assert "BLOCKED" in log.getvalue()
    assert not re.search(r"(?m)^\s*::|##\[|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]", log.getvalue())


PRINT = """
import sys
from evaluator.reports.terminal import print_trace, progress_bar
from evaluator.results.model import Result
result = Result(id="a", title="\\u53d6\\u6d88", suite="s", status="passed")
with progress_bar(1) as advance:
    advance(result)
print_trace(result, None)
sys.exit(9 if "rich" in sys.modules else 3)
"""


def printed(stdout, **env):
    command = [sys.executable, "-c", PRINT]
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **env}, stdout=stdout, stderr=subprocess.PIPE)


@pytest.mark.subprocess
def test_an_ascii_log_gets_escapes_and_no_bar():
    done = printed(subprocess.PIPE, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0", PYTHONIOENCODING="")
    assert (done.returncode, done.stderr) == (3, b"")
    assert rb"\u53d6\u6d88" in done.stdout


@pytest.mark.subprocess
def test_a_closed_pipe_does_not_change_the_exit_code():
    reader, writer = os.pipe()
    os.close(reader)
    done = printed(writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, b"")


def test_a_terminal_gets_colour_and_a_bar_without_a_thread(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    screen, threads = Terminal(), threading.active_count()
    with contextlib.redirect_stdout(screen), contextlib.redirect_stderr(screen):
        with progress_bar(2) as advance:
            advance(result("failed"))
            assert threading.active_count() <= threads
        print_trace(result(), None)
    for part in ("1/2", "1 failed", "\x1b[1;32mPASSED"):
        assert part in screen.getvalue()
