"""What a reviewer asks of report.html: requests, numbers, baselines, sweeps and known failures."""

import re
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from evaluator.reports import write_reports
from evaluator.results.storage import load_report
from evaluator.trace import Recorder, Trace, dump_trace
from evaluator.trace.messages import Message, ToolOffer
from tests.results.builders import prepared, report_of, result
from tests.support import ROOT, agent_eval, run_suite

# A tool loop that forgets its system prompt and a tool after the first request.
AGENT = """
import json, os, sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

def post(url, body):
    headers = {"content-type": "application/json", "anthropic-version": "2023-06-01", "x-api-key": "a"}
    try:
        return json.load(urlopen(Request(url, json.dumps(body).encode(), headers))), False
    except HTTPError as error:
        return json.load(error), True

schema = {"type": "object", "properties": {"amount": {"type": "number"}}}
tools = [{"name": name, "description": f"Does {name}.", "input_schema": schema} for name in ("get", "pay")]
messages = [{"role": "user", "content": sys.stdin.read()}]
extra = {"system": "Be careful. Key: sk-ant-api03-" + "Ab1x" * 12, "tools": tools}
while True:
    body = {"model": "m", "max_tokens": 9, "messages": messages, **extra}
    content = post(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body)[0]["content"]
    call = content[-1]
    if call["type"] == "text":
        sys.exit(print(call["text"]))
    told, failed = post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/" + call["name"], call["input"])
    failed = failed or told.get("ok") is False
    block = {"type": "tool_result", "tool_use_id": call["id"], "content": json.dumps(told)}
    block["is_error"] = failed
    messages += [{"role": "assistant", "content": content}, {"role": "user", "content": [block]}]
    extra = {"tools": tools[1:]}
"""
SUITE = {
    "agent": {"command": "python agent.py"},
    "tools": {
        "get": {"rules": [{"returns": {"price": 79.5, "limit": 1250}}]},
        "pay": {"rules": [{"error": {"code": "TOO_MUCH", "message": "{{ args.amount }} is too much"}}]},
    },
}


@pytest.fixture(scope="module")
def forgetful(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgetful")
    script = [
        {"call": "get"},
        {"call": {"name": "pay", "args": {"amount": 4321}}},
        {"say": "Error: 1、pedido 55: 79,50 de 1.250. 2、4321 falló"},
    ]
    case = {"id": "a", "input": "Pedido 55", "script": script, "expected": {"facts_from_tools": True}}
    return run_suite(folder, SUITE, [case], files={"agent.py": AGENT})


@pytest.fixture
def show(visit, tmp_path):
    """`show(build)` opens the page of the report that `build(folder)` returns."""

    def show(build, address=""):
        folder = prepared(tmp_path / "out")
        write_reports(build(folder), folder)
        return visit(folder.path, address)

    return show


def requests(page):
    return page.locator('.event[data-type="model_request"]')


def test_a_request_shows_all_that_was_sent_and_what_changed(visit, forgetful):
    first, second, third = requests(visit(forgetful.out)).all()
    expect(first.locator(".pill")).to_have_count(0)
    expect(second.locator(".pill")).to_have_text(["system prompt dropped", "1 tool dropped"])
    expect(third.locator(".pill")).to_have_text(["no system prompt", "1 result flagged as error"])
    second.locator("summary").click()
    heads = ["systemdropped", "user", "assistantadded", re.compile("^tool.*added$")]
    expect(second.locator(".messages .head")).to_have_text(heads)
    expect(second.locator(".messages .dropped")).to_contain_text("Be careful. Key: [masked]")
    expect(second.locator(".tools .head")).to_have_text(["pay", "getdropped"])
    second.get_by_text("Schema").first.click()
    expect(second.locator(".tools .sent").first).to_contain_text('"type": "number"')
    third.locator("summary").click()
    expect(third.locator(".messages .sent")).to_have_count(5)
    expect(third.locator(".sent", has_text="is_error")).to_contain_text("4321 is too much")
    assert b"Ab1xAb1x" not in (forgetful.out / "report.html").read_bytes()


def test_requests_are_rebuilt_from_a_trace_that_carries_spans_over(show):
    recorder, history = Recorder(), []
    for number in range(8):
        history.append(Message("user", f"message {number}"))
        sent = [Message("system", f"clock {number}"), *history]
        recorder.add_request("anthropic", "m", sent, [ToolOffer("get", f"v{number // 7}")], schema="Answer")
    trace = Trace(case="a", events=tuple(recorder.events))
    assert b'"carried"' in dump_trace(trace)
    last = requests(show(lambda folder: report_of(result("failed", trace=folder.write_trace(trace))))).last
    expect(last.locator(".pill")).to_have_text(["system prompt changed", "1 tool changed"])
    last.locator("summary").click()
    expect(last.locator(".messages .sent:not(.dropped) pre")).to_have_text([message.text for message in sent])
    expect(last.locator(".messages .dropped pre")).to_have_text(["clock 6"])
    expect(last).to_contain_text("Answer")


def test_numbers_are_marked_and_explained_as_the_check_judges_them(visit, forgetful):
    findings = forgetful.results["a"]["findings"]
    assert [found["observed"] for found in findings if found["check"] == "ungrounded_fact"] == ["4321"]
    page = visit(forgetful.out)
    for tone, texts in {"user": ["55"], "tool": ["79,50", "1.250"], "model": ["4321"]}.items():
        expect(page.locator(f".bubble .fact.{tone}")).to_have_text(texts)
    expect(page.locator(".origin")).to_contain_text(["4321 was made up by the model: it passed it to pay"])
    page.get_by_text("Where the other numbers came from").click()
    expect(page.locator(".origin").last).to_contain_text("1.250 first appeared in the result of get")
    page.click(".bubble .fact.model")
    expect(page.locator(".event:focus")).to_contain_text("TOO_MUCH")


def test_an_older_report_keeps_its_marks(visit, forgetful, show):
    def without_origins(folder):
        (only,) = load_report(forgetful.out / "report.json").results
        return report_of(replace(only, fact_origins=(), trace=folder.write_trace(forgetful.trace("a"))))

    page = show(without_origins)
    expect(page.locator(".bubble .fact.given")).to_have_count(3)
    expect(page.locator(".bubble .fact.model")).to_have_text(["4321"])


def test_every_changed_case_has_a_badge_a_filter_and_its_divergence(visit, tmp_path):
    def run(replies, *options):
        cases = [
            {"id": name, "input": name, "expected": {"response_should_include": "ok"}} for name in replies
        ]
        for name, text in replies.items():
            (tmp_path / f"{name}.txt").write_text(text)
        return run_suite(
            tmp_path, {"agent": {"command": f"sh -c 'cat {tmp_path}/$(cat).txt'"}}, cases, *options
        )

    many = [f"case-{number}" for number in range(12)]
    before = run({**dict.fromkeys([*many, "same", "gone"], "ok"), "mended": "no", "bad": "no"})
    after = {**dict.fromkeys(many, "worse"), "same": "ok", "mended": "ok", "bad": "never"}
    page = visit(run(after, "--baseline", before.out).out, "#overview")
    badges = ["broken"] * 12 + ["still failing", "fixed", "removed"]
    expect(page.locator(".changed-case .badge")).to_have_text(badges)
    expect(page.locator(".changed-case").nth(12)).to_contain_text("never")
    page.get_by_label("change", exact=True).select_option("fixed")
    expect(page.locator(".case .title")).to_have_text(["mended"])
    expect(page.locator(".case .badge")).to_have_text(["fixed"])
    page.click(".changed-case >> text=case-11")
    expect(page.locator("h2")).to_contain_text("case-11")
    expect(page.locator(".baseline pre")).to_have_text(["2 reply ok", "2 reply worse"])
    page.click(".baseline .link")
    expect(page.locator(".event:focus")).to_contain_text("diverges from the baseline here")


def test_a_sweep_has_its_grid_and_its_advice(visit, tmp_path):
    options = ["--variant", "unguarded", "--out", tmp_path / "out"]
    ids = [f"refund-confirmed/refundOrder.1/{fault}" for fault in ("error", "claim")]
    run = agent_eval(
        "sweep", ROOT / "cases/orders", *options, "--case", ids[0], "--case", ids[1], cwd=tmp_path
    )
    assert [cell["status"] for cell in run.report["sweep"]] == ["passed", "advice"], run.text
    advice = run.report["sweep"][1]["advice"]
    page = visit(run.out)
    expect(page.locator(".grid tr")).to_have_text(["tool faultrefundOrder", "errorok", "claimadvice"])
    expect(page.locator(".advised")).to_contain_text(advice["message"])
    expect(page.locator(".conditions")).to_contain_text("Cases 2 in")
    page.click(".grid .advice")
    page.reload()
    for text in (advice["title"], advice["fix"], advice["rerun"]):
        expect(page.locator("main")).to_contain_text(text)
    expect(page.locator('.event[data-type="tool_call"]').last).to_contain_text("fault: error")


def test_a_known_failure_keeps_its_findings_and_a_row_can_be_linked(visit, tmp_path):
    expected = {"response_should_include": "ok"}
    cases = [
        {"id": "greet[中文 1]", "input": "no", "xfail": "Not built yet", "expected": expected},
        {"id": "fine", "input": "ok", "expected": expected},
        {"id": "later", "input": "ok", "skip": "Slow", "expected": expected},
    ]
    run = run_suite(tmp_path, {"agent": {"command": "cat"}}, cases)
    page = visit(run.out)
    expect(page.locator("h2")).to_have_text("Overview")
    expect(page.locator(".chip")).to_have_text(["1 known failure", "1 passed", "1 skipped"])
    page = visit(run.out, "#" + urlencode({"suite": run.results["fine"]["suite"], "case": cases[0]["id"]}))
    expect(page.locator("h2 .pill")).to_have_text("known failure")
    expect(page.locator(".notice")).to_contain_text("Not built yet")
    expect(page.locator(".finding")).to_contain_text("should include")
    expect(page.locator(".offending .bubble")).to_have_text("no")
