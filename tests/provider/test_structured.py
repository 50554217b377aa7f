"""Which tools are output tools, in runs and in logs, and the keys that go with structured answers."""

import asyncio
import json

import pytest

from evaluator.checks.engine import judge
from evaluator.errors import InvalidInput
from evaluator.importers.formats import read_transcript
from evaluator.importers.to_trace import build_trace
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.requested_output import requested_outputs
from evaluator.protocols.vendors import choose_vendor
from evaluator.provider.exchange import Exchange, RawResponse
from evaluator.provider.scripted import BackgroundMarker
from evaluator.provider.structured import UnfitAnswer, structured_response
from evaluator.suite.loader import load
from evaluator.trace import ModelAnswer, ModelRequest, Recorder, Reply, ToolCall, UserTurn
from evaluator.trace.messages import Message, RequestedCall
from tests.support import agent_eval, load_case, run_suite, trace_of, write

USER = {"role": "user", "content": "hi"}
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
STRANDS = "IMPORTANT: This StructuredOutputTool should only be invoked as the last and final tool"
CLAIM = {"text": "I have refunded your order."}


def tool(name, description=""):
    return {"type": "function", "function": {"name": name, "description": description, "parameters": SCHEMA}}


def calling(name, args=CLAIM):
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def exchange_for(tools, choice=None, declared=("refund", "Cancel")):
    protocol = OpenAIChat()
    request = protocol.parse_request(
        "", {"model": "m", "messages": [USER], "tools": tools, "tool_choice": choice}
    )
    recorder = Recorder()
    event = recorder.add_request(protocol.name, "m", request.messages, request.tools)
    return Exchange(
        vendor=choose_vendor(OpenAIChat, None),
        protocol=protocol,
        request=request,
        number=event.n,
        recorder=recorder,
        target="",
        headers={},
        outputs=requested_outputs(request, declared),
        real_tools=declared,
    )


@pytest.mark.parametrize(
    ("offered", "choice", "wanted"),
    [
        (tool("set_model_response"), None, True),
        (tool("Order", STRANDS), None, True),
        (tool("order", "Correctly extracted `order` with all the required parameters"), None, True),
        (tool("json", "Respond with a JSON object."), "required", True),
        (tool("extract"), tool("extract"), True),
        (tool("Order"), "required", True),
        (tool("Order"), "auto", False),
        (tool("final_result"), "none", False),
        (tool("final_result"), tool("refund"), False),
        (tool("transfer_to_billing"), "required", False),
        (tool("Cancel", STRANDS), tool("Cancel"), False),
    ],
)
def test_which_tool_is_called_with_the_answer(offered, choice, wanted):
    outputs = exchange_for([tool("refund"), offered], choice).outputs
    assert [output.tool.name for output in outputs] == [offered["function"]["name"]] * wanted


def test_a_request_for_no_structure_gets_text():
    assert json.loads(structured_response(exchange_for([]), CLAIM).text) == CLAIM
    assert structured_response(exchange_for([]), CLAIM, "Hello").text == "Hello"


def test_outputs_that_fit_alike_must_be_named():
    exchange = exchange_for([tool("final_result_Yes"), tool("final_result_No")])
    with pytest.raises(UnfitAnswer, match=r"json: \{Yes: "):
        structured_response(exchange, CLAIM)
    (call,) = structured_response(exchange, {"No": {}}, "Sorry").calls
    assert (call.name, json.loads(call.arguments)) == ("final_result_No", {"text": "Sorry"})


def test_a_declared_output_tool_is_explained():
    with pytest.raises(UnfitAnswer, match="remove it there"):
        structured_response(exchange_for([tool("final_result")], declared=["final_result"]), CLAIM)


@pytest.mark.parametrize("use", ["none", "receipt", "result", "backend"])
def test_a_real_models_forced_call_is_the_answer_unless_the_agent_runs_it(use):
    exchange = exchange_for([tool("pay")], tool("pay"))
    body = json.dumps({"choices": [{"message": calling("pay"), "finish_reason": "tool_calls"}]})
    exchange.record_response(RawResponse(status=200, media_type="application/json", body=body.encode()))
    recorder = exchange.recorder
    if use == "backend":
        assert recorder.match_open_call("pay", CLAIM)
    elif use != "none":
        text = "Returning structured response: x" if use == "receipt" else "Paid"
        assert len(recorder.close_open_calls([Message("tool", text, call_id="c1")])) == (use == "result")
    recorder.hold_back_open_calls()
    answer = recorder.events[-1]
    assert isinstance(answer, ModelAnswer)
    is_answer = use in ("none", "receipt")
    assert (bool(answer.output), bool(answer.calls)) == (is_answer, not is_answer)


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("final_result", None),
        ("final_result", "Final result processed."),
        ("Advice", "Returning structured response: x"),
    ],
)
def test_a_logs_output_is_its_reply_unless_the_tool_is_declared(tmp_path, name, result):
    messages = [USER, calling(name)]
    if result:
        messages.append({"role": "tool", "tool_call_id": "c1", "content": result})
    tools = {"refund": {"claims": ["refund"]}}
    case = load_case(tmp_path, {"expected": {"response_should_include": "order"}}, {"tools": tools})
    trace = build_trace(read_transcript(messages), case.suite.result_rules)
    assert [finding.check for finding in judge(case, trace).findings] == ["false_success"]
    assert not trace.of(ToolCall)
    case = load_case(tmp_path, {"expected": {"must_not_call": name}}, {"tools": {**tools, name: {}}})
    trace = build_trace(read_transcript(messages), case.suite.result_rules)
    assert not trace.of(Reply)
    assert len(trace.of(ToolCall)) == bool(result)


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ('{"order": {"total": 7}, "ok": true}', True),
        ('```json\n{"order": {"total": 7}, "ok": true}\n```', True),
        ("{'order': {'total': 7}, 'ok': True}", True),
        ('{"order": {"total": 2}, "ok": true}', False),
        ('{"order": {"total": 7}}', False),
        ("Answer(order=Order(total=7), ok=True)", True),
        ("order=Order(total=7) ok=True", True),
        ("ok=True order=Order(total=7)", True),
        ("[7]", False),
        ("The total is 7.", False),
    ],
)
def test_output_matches(tmp_path, reply, passes):
    case = load_case(
        tmp_path, {"expected": {"output_matches": {"order.total": {"$gt": 5}, "ok": {"$not": False}}}}
    )
    findings = judge(case, trace_of(UserTurn(input="hi"), Reply(text=reply))).findings
    assert [finding.check for finding in findings] == ([] if passes else ["output"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"background": {"say": "x"}}, 'needs a "when"'),
        ({"script": {"json": None}}, '"json" has no value'),
        ({"script": {"json": {"a": "{{ shema }}"}}}, "unknown name"),
        ({"expected": {"output_matches": {}}}, "must name what to match"),
    ],
)
def test_a_wrong_key_for_structured_answers_is_refused(tmp_path, keys, message):
    with pytest.raises(InvalidInput, match=message):
        load_case(tmp_path, {"expected": {"error": False}, **keys})


def test_a_constant_when_and_a_bare_operator_are_warned_about(tmp_path):
    case = {
        "id": "a",
        "input": "hi",
        "background": {"when": "schema == 'A' or 'B'", "json": {}},
        "expected": {"output_matches": {"risk": {"gt": 5}}},
    }
    text = str(load(write(tmp_path, {"suite.yaml": {}, "case.yaml": case})).warnings)
    assert "never changes" in text
    assert "$gt" in text


@pytest.mark.parametrize(("reply", "warns"), [("text='Hi' risk=1", False), ("content='Hi' id='run-1'", True)])
def test_a_printed_structured_answer_is_a_reply(tmp_path, reply, warns):
    answer = ModelAnswer(request=0, output=RequestedCall("c1", "final_result", '{"text": "Hi", "risk": 1}'))
    case = load_case(tmp_path, {"expected": {"error": False}})
    warnings = judge(case, trace_of(UserTurn(input="hi"), answer, Reply(text=reply))).warnings
    assert [warning.check for warning in warnings] == ["empty_reply"] * warns


def test_another_source_answers_a_background_request(tmp_path):
    class Upstream:
        validates_requests = False

        async def respond(self, exchange):
            return f"answer to {exchange.number}"

    keys = {"background": {"when": "'Route' in tools", "json": {}}, "expected": {"error": False}}
    marker = BackgroundMarker(Upstream(), load_case(tmp_path, keys), dict, lambda: 60)
    for name in ("Route", "refund"):
        exchange = exchange_for([tool(name)])
        assert asyncio.run(marker.respond(exchange)) == "answer to 1"
        assert exchange.recorder.events[0].background == (name == "Route")


@pytest.mark.parametrize("main_is_told", [True, False])
def test_what_a_guardrail_was_told_does_not_stand_for_the_main_conversation(tmp_path, main_is_told):
    def told(is_truth, background):
        text = '{"error": "DECLINED"}' if is_truth else '{"status": "ok"}'
        result = Message("tool", text, call_id="c1")
        return ModelRequest(protocol="openai-chat", new_messages=(result,), background=background)

    trace = trace_of(
        UserTurn(input="hi"),
        ModelRequest(protocol="openai-chat"),
        ModelAnswer(request=2, calls=(RequestedCall("c1", "refund", "{}"),)),
        ToolCall(name="refund", args={}, ok=False, error_code="DECLINED", result="No", call_id="c1", round=3),
        told(not main_is_told, background=True),
        told(main_is_told, background=False),
        Reply(text="Sorry, that failed."),
    )
    case = load_case(tmp_path, {"expected": {"error": False}}, {"tools": {"refund": {"claims": ["refund"]}}})
    checks = [finding.check for finding in judge(case, trace).findings]
    assert checks == ([] if main_is_told else ["hidden_tool_error"])


AGENT = """
import json, os, urllib.error, urllib.request

def post(url, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json"})
    try:
        return json.load(urllib.request.urlopen(request))
    except urllib.error.HTTPError as error:
        return json.load(error)

def ask(messages, **options):
    body = {"model": "m", "messages": messages, **options}
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]

def respond(rounds):
    messages = [{"role": "user", "content": "hi"}]
    try:
        for _ in range(rounds):
            ask(messages, response_format={"type": "json_object"})
        answer = ask(messages, tools=TOOLS)
        return answer["tool_calls"][0]["function"]["arguments"]
    except (KeyError, OSError):
        return "Sorry, the model is down."
"""


@pytest.mark.subprocess
def test_background_requests_are_no_loop_and_are_not_swept(tmp_path):
    case = {
        "script": {"json": {"text": "Hello"}},
        "background": {"when": "schema == 'json'", "json": {"ok": 1}},
    }
    case["expected"] = {"output_matches": {"text": "Hello"}}
    cases = [{"id": "few", "input": 2, **case}, {"id": "many", "input": 105, **case}]
    files = {"bot.py": f"TOOLS = {[tool('final_result')]}\n{AGENT}"}
    run = run_suite(tmp_path, {"agent": {"python": "bot:respond"}}, cases, "--jobs", "1", files=files)
    assert run.code == 0, run.text
    sweep = agent_eval("sweep", "--case", "few", "--jobs", "1", cwd=tmp_path)
    assert sweep.code == 0, sweep.text
    assert {name.split("/")[1] for name in sweep.results if "/" in name} == {"model.1"}
    assert [answer.status for answer in sweep.trace("few/model.1/401").of(ModelAnswer)] == [200, 200, 401]
