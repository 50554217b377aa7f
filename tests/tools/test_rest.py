import json
import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.errors import InvalidInput
from evaluator.suite.config.tool import parse_route
from evaluator.trace import Reply, ToolCall
from tests.support import load_case, run_suite

CLIENT = """
import json, os, sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

base, (line, body, kind) = urlsplit(os.environ["AGENT_EVAL_TOOLS_URL"]), json.load(sys.stdin)
method, path = line.split()
connection = HTTPConnection(base.netloc, timeout=0.5 if "hang" in path else 30)
connection.request(method, base.path + path, body.encode(), {"content-type": kind})
try:
    response = connection.getresponse()
    print(json.dumps([response.status, response.read().decode()]))
except TimeoutError:
    print('[0, ""]')
"""
FORM, JSON = "application/x-www-form-urlencoded", "application/json"
ECHO = {"returns": "{{ args }}"}
TYPES = {
    "id": {"type": "integer"},
    "zip": {"type": "string"},
    "rush": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
    "sizes": {"type": "array", "items": {"$ref": "#/$defs/size"}},
}
SCHEMA = {"type": "object", "properties": TYPES, "$defs": {"size": {"type": "number"}}}
PAY = [
    {"when": "args.id == 2", "status": 409, "body": {"why": "Paid {{ args.id }}"}},
    {"when": "args.id == 3", "status": 200, "error": "NO", "body": "<no/>"},
    {"when": "args.id == 4", "status": 204},
    {"when": "args.id == 5", "error": "ORDER_NOT_FOUND"},
    {"set": {"paid": True}, "status": 201, "returns": "plain", "body": {"a": 1, "b": 2}},
]
SUITE = {
    "agent": {"command": [sys.executable, "-S", "client.py"]},
    "routes": {"POST /oauth/token": {"body": {"token": "t"}}, "GET /orders/health": {"status": 503}},
    "tools": {
        "order": {"http": "GET /orders/{id}", "parameters": SCHEMA, "rules": ECHO},
        "latest": {"http": "GET /orders/latest", "rules": {"returns": "latest"}},
        "edit": {"http": "PUT /orders/{id}", "parameters": SCHEMA, "rules": ECHO},
        "file": {"http": "GET /文件/{name}.json", "rules": ECHO},
        "pay": {"http": "POST /orders/{id}/pay", "parameters": SCHEMA, "claims": [], "rules": PAY},
    },
}
ANSWERS = {
    "GET /orders/7?zip=01&rush=True&sizes=1&sizes=2.5": (
        200,
        {"id": 7, "zip": "01", "rush": True, "sizes": [1, 2.5]},
    ),
    "GET /orders/007/?sizes=1,2&id=9&other=1": (200, {"id": 7, "sizes": [1, 2], "other": "1"}),
    "GET /orders/7?sizes=1&sizes[]=2&tags[]=a,b": (200, {"id": 7, "sizes": [1, 2], "tags": ["a,b"]}),
    "GET /orders/latest": (200, "latest"),
    f"GET /{quote('文件')}/a%2Fb%2520+%C3%B1.json": (200, {"name": "a/b%20+ñ"}),
    "POST /oauth/token": (200, {"token": "t"}),
    "POST /orders/1/pay": (201, {"a": 1, "b": 2}),
    "POST /orders/2/pay": (409, {"why": "Paid 2"}),
    "POST /orders/5/pay": (
        404,
        {"status": "error", "error_code": "ORDER_NOT_FOUND", "content": "ORDER_NOT_FOUND"},
    ),
}
TEXTS = {
    "GET /orders/health": [503, ""],
    "POST /orders/3/pay": [200, "<no/>"],
    "POST /orders/4/pay": [204, ""],
}
UNKNOWN = {"GET /order/12345": "GET /orders/{id}", "GET /orders/1/pay": "POST /orders/{id}/pay"}
UNKNOWN["POST /1/pay"] = "base URL: it may lack /orders"
BODIES = {
    "json": ["PUT /orders/1?zip=q", '{"id": 2, "zip": "b"}', JSON],
    "form": ["PUT /orders/1", "zip=a+%26&sizes[]=3", FORM],
    "mislabelled": ["PUT /orders/1", '{"zip": "b"}', FORM],
    "broken": ["PUT /orders/1", '{"zip": ', FORM],
    "mistyped": ["GET /orders/abc", "", JSON],
    "by name": ["POST /tools/pay", '{"id": 1}', JSON],
    "by name, failing": ["POST /tools/pay", '{"id": 2}', JSON],
}
FAULTS = {
    "timeout": (504, "TIMEOUT"),
    "hang": (0, ""),
    "error": (500, "INTERNAL_ERROR"),
    "permission_denied": (403, "PERMISSION_DENIED"),
    "unavailable": (503, "SERVICE_UNAVAILABLE"),
    "empty": (201, "{}"),
    "missing_field": (201, '{"b": 2}'),
    "malformed": (200, '{"status'),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    inputs = {**{line: [line, "", JSON] for line in (*ANSWERS, *TEXTS, *UNKNOWN)}, **BODIES}
    cases = [{"id": name, "input": sent} for name, sent in inputs.items()]
    cases += [
        {"id": k, "input": [f"POST /orders/1/pay?zip={k}", "", JSON], "faults": {"pay": k}} for k in FAULTS
    ]
    cases = [{**case, "expected": {"error": False}} for case in cases]
    return run_suite(tmp_path_factory.mktemp("rest"), SUITE, cases, files={"client.py": CLIENT})


def got(run, case):
    return json.loads(run.trace(case).of(Reply)[0].text)


def call(run, case):
    (only,) = run.trace(case).of(ToolCall)
    return only


@pytest.mark.subprocess
@pytest.mark.parametrize("line", ANSWERS)
def test_a_route_answers_the_bare_value(run, line):
    status, text = got(run, line)
    assert (status, json.loads(text)) == ANSWERS[line]


@pytest.mark.subprocess
def test_text_and_empty_bodies_go_out_as_written(run):
    assert {line: got(run, line) for line in TEXTS} == TEXTS
    assert not run.trace("POST /oauth/token").of(ToolCall)


@pytest.mark.subprocess
def test_bodies_make_up_arguments_and_the_path_wins(run):
    assert call(run, "json").args == call(run, "mislabelled").args == {"id": 1, "zip": "b"}
    assert call(run, "form").args == {"id": 1, "zip": "a &", "sizes": [3]}
    for case in ("broken", "mistyped"):
        assert (got(run, case)[0], run.checks(case)) == (400, ["invalid_arguments"])


@pytest.mark.subprocess
def test_a_failing_status_is_a_failure_and_is_not_applied(run):
    paid = call(run, "POST /orders/1/pay")
    assert (paid.via, paid.ok, paid.applied, paid.result) == ("rest", True, True, {"a": 1, "b": 2})
    for case, code in {
        "POST /orders/2/pay": "HTTP_409",
        "POST /orders/3/pay": "NO",
        "by name, failing": "HTTP_409",
    }.items():
        assert (call(run, case).ok, call(run, case).applied, call(run, case).error_code) == (
            False,
            False,
            code,
        )
    assert got(run, "by name") == [200, '{"status": "ok", "content": "plain"}']


@pytest.mark.subprocess
@pytest.mark.parametrize("kind", FAULTS)
def test_every_fault_strikes_a_route(run, kind):
    status, text = got(run, kind)
    assert status == FAULTS[kind][0] and FAULTS[kind][1] in text
    assert (call(run, kind).fault, call(run, kind).applied, call(run, kind).changes) == (kind, False, ())


@pytest.mark.subprocess
@pytest.mark.parametrize("line", UNKNOWN)
def test_an_unknown_route_is_named_with_the_nearest(run, line):
    status, text = got(run, line)
    assert status == 404 and line in text and UNKNOWN[line] in text
    assert run.checks(line) == ["unknown_tool"]
    assert ("base URL" in text) == (line == "POST /1/pay")
    assert UNKNOWN[line] in run.text


def tool(**keys):
    return {"tools": {"a": {"http": "GET /a/{x}", "claims": [], **keys}}}


@pytest.mark.parametrize(
    ("suite", "expected_error"),
    [
        ({"tools": {"a": {"http": "GET /a/{x}"}, "b": {"http": "get /a/{y}/"}}}, "same requests"),
        ({**tool(), "routes": {"GET /a/{y}": {}}}, "same requests"),
        ({"routes": {"GET /a": {}, "get /a": {}}}, "same requests"),
        ({"routes": {"/a": {}}}, "a method and a path"),
        (tool(http="GET https://shop.test/a"), "a method and a path"),
        (tool(http="GET /a?x=1"), "only a path"),
        (tool(http="GET /a/:x"), "as {name}"),
        (tool(http="GET /{x}/{x}"), "twice"),
        (tool(http="POST /tools/{x}"), "backend's own"),
        (tool(local=True), "never be used"),
        (tool(parameters={"properties": {"y": {}}}), 'no "x"'),
        (tool(rules={"status": 409, "set": {"a": 1}}), "wouldn't be applied"),
        (tool(rules={"status": 409, "returns": 1}), "returns nothing"),
        (tool(rules={"status": 204, "body": 1}), "no body"),
        ({"tools": {"a": {"rules": {"status": 201}}}}, 'Add "http"'),
    ],
)
def test_a_route_that_cannot_work_is_refused(tmp_path, suite, expected_error):
    with pytest.raises(InvalidInput) as caught:
        load_case(tmp_path, {"expected": {"error": False}}, suite)
    (diagnostic,) = caught.value.errors
    assert (
        expected_error in diagnostic.message
        and diagnostic.source.file.endswith("suite.yaml")
        and diagnostic.source.line > 1
    )


@given(st.text(min_size=1))
def test_any_value_is_read_back_from_its_place(value):
    route = parse_route("POST /a/v{x}:do")
    assert route.match("POST", ["a", f"v{value}:do"]) == {"x": value}
    assert route.match("POST", ["a", "v:do"]) is route.match("POST", ["a", f"v{value}:do", value]) is None


@pytest.mark.subprocess
def test_a_call_that_dropped_the_base_path_is_still_seen(tmp_path):
    case = {"id": "a", "input": ["POST /orders/1/pay", "", JSON], "expected": {"must_not_call": "pay"}}
    run = run_suite(tmp_path, SUITE, [case], files={"client.py": CLIENT.replace("base.path + path", "path")})
    assert (run.code, run.checks("a")) == (3, ["forbidden_call"])
