"""Azure, Bedrock and Vertex, as their real SDKs see them: scripted, live against a stand-in, and replayed."""

import json
import sys
from itertools import product
from pathlib import Path

import pytest

from evaluator.trace import ModelAnswer, ModelRequest, Reply
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import agent_eval, run_suite, write

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

HERE = Path(__file__).parent
ARN = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/abc"
CLAUDE = "us.anthropic.claude-x-v1:0"
# Each client's protocol and model, as the trace names them.
CLIENTS = {
    "AzureChat": ("openai-chat", "shop"),
    "AzureV1": ("openai-chat", "gpt-x"),
    "AzureResponses": ("openai-responses", "shop"),
    "Converse": ("bedrock-converse", ARN),
    "JavaScript": ("bedrock-converse", CLAUDE),
    "BedrockClaude": ("anthropic", CLAUDE),
    "VertexClaude": ("anthropic", "claude-x@20260101"),
    "VertexGemini": ("gemini", "gemini-x"),
    "VertexGeminiByVariables": ("gemini", "gemini-x"),
    "VertexGeminiByKey": ("gemini", "gemini-x"),
}
SDKS = ("AzureChat", "Converse", "JavaScript", "BedrockClaude", "VertexClaude", "VertexGemini")
TEXT = 'Pedido "1001" 已取消 🎉 is cancelled.'
SUITE = {
    "agent": {"command": [sys.executable, str(HERE / "agent.py")]},
    "state": {"orders": {"1001": "open", "1002": "open"}},
    "tools": {
        "cancel_order": {
            "claims": ["cancel"],
            "rules": [{"set": {"orders.{{ args.order_id }}": "cancelled"}}],
        }
    },
}
CALLS = [{"name": "cancel_order", "args": {"order_id": order}} for order in ("1001", "1002")]
CASE = {
    "input": "Cancel both orders",
    "script": [{"think": "Both are open.", "say": "One moment.", "call": CALLS}, {"say": TEXT}],
    "expected": {
        "final_state": {"orders": {"1001": "cancelled", "1002": "cancelled"}},
        "response_should_include": [TEXT],
        "model_calls": 2,
    },
}


def on(client, stream):
    """The keys that send a case to one client. `stream` has a digit for each conversation."""
    return {"id": client.lower(), "context": {"client": client, "stream": stream}, "timeout": 60}


def run_cases(folder, cases, *args, env, **suite):
    return run_suite(folder, SUITE | suite, json.loads(json.dumps(cases)), *args, env=env)


def outcomes(run, client):
    assert run.statuses[client.lower()] == "passed", run.text
    return json.loads(run.trace(client.lower()).of(Reply)[0].text)


@pytest.fixture(scope="module")
def node(node_project):
    return node_project(HERE)


@pytest.fixture(scope="module")
def one_case(tmp_path_factory, node):
    """The machine names a profile that doesn't exist, which fails any SDK that looks for it."""
    cases = [
        CASE | on(sdk, stream) | {"id": f"{sdk.lower()}-{stream}"} for sdk, stream in product(SDKS, "01")
    ]
    return run_cases(tmp_path_factory.mktemp("one-case"), cases, env=node | {"AWS_PROFILE": "missing"})


@pytest.mark.parametrize(("sdk", "stream"), list(product(SDKS, "01")))
def test_one_unchanged_case_passes(one_case, sdk, stream):
    name = f"{sdk.lower()}-{stream}"
    assert one_case.statuses[name] == "passed", one_case.messages(name)
    requests = one_case.trace(name).of(ModelRequest)
    assert {(each.protocol, each.model, each.stream) for each in requests} == {(*CLIENTS[sdk], stream == "1")}


STEPS = {
    **{stop: {"say": "So", "stop": stop} for stop in ("max_tokens", "refusal", "odd")},
    **{status: {"error": status} for status in (400, 403, 429, 500)},
    **{
        name: {"say": TEXT, "fault": name}
        for name in ("disconnect", "cut_stream", "stream_error", "malformed")
    },
    "long": {"say": "word " * 30_000},  # More than HTTP/2's first window.
}
ATTEMPTS = list(product(STEPS, "01"))
STAINLESS = ["BadRequestError", "PermissionDeniedError", "RateLimitError", "InternalServerError"]
AWS = ["ValidationException", "AccessDeniedException", "ThrottlingException", "InternalServerException"]
ERRORS = {"Converse": AWS, "JavaScript": AWS, "VertexGemini": ["ClientError"] * 3 + ["ServerError"]}


@pytest.fixture(scope="module")
def troubles(tmp_path_factory, node):
    case = {"input": "Hi", "script": [STEPS[name] for name, _ in ATTEMPTS], "expected": {"error": False}}
    cases = [case | on(sdk, "".join(stream for _, stream in ATTEMPTS)) for sdk in SDKS]
    run = run_cases(tmp_path_factory.mktemp("troubles"), cases, env=node)
    return lambda sdk: dict(zip(ATTEMPTS, outcomes(run, sdk), strict=True))


@pytest.mark.parametrize("sdk", SDKS)
def test_errors_raise_the_sdks_own_classes(troubles, sdk):
    for stream in "01":
        raised = [troubles(sdk)[status, stream]["error"].partition(":")[0] for status in (400, 403, 429, 500)]
        assert raised == ERRORS.get(sdk, STAINLESS)


@pytest.mark.parametrize("sdk", SDKS)
def test_no_fault_or_odd_stop_looks_like_an_answer(troubles, sdk):
    answered = [attempt for attempt, outcome in troubles(sdk).items() if "output" in outcome]
    # OpenAI's refusal is a field of a message that ends as usual.
    assert [name for name, _ in answered if (sdk, name) != ("AzureChat", "refusal")] == ["long", "long"]
    assert {troubles(sdk)["long", stream]["output"].count("word") for stream in "01"} == {30_000}


def test_what_each_cloud_says_in_its_own_way(troubles):
    assert "'code': 'content_filter'" in troubles("AzureChat")[400, "0"]["error"]
    assert "'code': '429'" in troubles("AzureChat")[429, "0"]["error"]
    assert "RESOURCE_EXHAUSTED" in troubles("VertexClaude")[429, "0"]["error"]
    for sdk in ("Converse", "JavaScript", "BedrockClaude"):
        assert "internalserverexception" in troubles(sdk)["stream_error", "1"]["error"].lower()
    for stream in "01":
        assert troubles("Converse")["refusal", stream] == {"error": "stopped: content_filtered"}


KEYS = {
    "AZURE_OPENAI_API_KEY": "planted-azure-0123456789",
    "AWS_BEARER_TOKEN_BEDROCK": "planted-bedrock-0123456789",
    "GOOGLE_VERTEX_ACCESS_TOKEN": "planted-vertex-0123456789",
}
AZURE = ("api-key", KEYS["AZURE_OPENAI_API_KEY"])
BEDROCK = ("authorization", f"Bearer {KEYS['AWS_BEARER_TOKEN_BEDROCK']}")
VERTEX = ("authorization", f"Bearer {KEYS['GOOGLE_VERTEX_ACCESS_TOKEN']}")
GEMINI = "publishers/google/models/gemini-x:generateContent"
CLAUDE_ON_VERTEX = "publishers/anthropic/models/claude-x@20260101:rawPredict"
UPSTREAM_REQUESTS = {
    "/openai/deployments/shop/chat/completions?api-version=2025-04-01-preview": AZURE,
    "/openai/v1/chat/completions": AZURE,
    "/openai/responses?api-version=2025-04-01-preview": AZURE,
    f"/model/{ARN.replace('/', '%2F')}/converse-stream": BEDROCK,
    f"/model/{CLAUDE}/converse": BEDROCK,
    f"/model/{CLAUDE}/invoke-with-response-stream": BEDROCK,
    f"/v1/projects/agent-eval/locations/global/{CLAUDE_ON_VERTEX}": VERTEX,
    f"/v1beta1/projects/shop/locations/europe-west1/{GEMINI}": VERTEX,
    f"/v1beta1/projects/shop/locations/global/{GEMINI}": VERTEX,
    f"/v1beta1/{GEMINI}": VERTEX,
}


def real_model(seen):
    return Turn(TEXT, usage=(70, 5, 20)) if seen.has_results else Turn("So", [tuple(CALLS[0].values())])


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, node):
    """Each client is recorded unstreamed and then streamed, and replayed in the other order."""
    folder = tmp_path_factory.mktemp("recorded")
    case = {"input": "Cancel 1001", "expected": {"final_state": {"orders.1001": "cancelled"}}}
    with Upstream(real_model) as upstream:
        live = {"upstreams": dict.fromkeys(("azure", "bedrock", "vertex"), upstream.url)}
        cases = [case | on(client, "01") for client in CLIENTS]
        record = run_cases(folder, cases, "--model", "record", env=node | NO_KEYS | KEYS, live=live)
    cases = [case | on(client, "10") for client in CLIENTS]
    replay = run_cases(folder, cases, "--out", "replayed", env=node | NO_KEYS, live=live)
    return record, replay, upstream


@pytest.mark.parametrize("client", CLIENTS)
def test_a_live_run_is_recorded_and_replayed(recorded, client):
    for run, mode in zip(recorded[:2], ("live", "replay"), strict=True):
        assert outcomes(run, client) == [{"output": TEXT}] * 2
        trace = run.trace(client.lower())
        assert trace.model == mode
        assert {(request.protocol, request.model) for request in trace.of(ModelRequest)} == {CLIENTS[client]}
        usages = [answer.usage for answer in trace.of(ModelAnswer) if answer.text == TEXT]
        assert [(usage.input, usage.output, usage.cached) for usage in usages] == [(70, 5, 20)] * 2


def test_only_the_upstream_gets_the_real_keys_and_each_at_its_own_paths(recorded):
    record, _, upstream = recorded
    sent = {seen.path: seen.headers for seen in upstream.seen}
    for path, (header, value) in UPSTREAM_REQUESTS.items():
        assert sent[path][header] == value
    assert "madeup" not in str(sent).lower().replace("-", "")
    assert not [seen.path for seen in upstream.seen if "anthropic" in seen.path and "model" in seen.body]
    assert not [file for file in record.out.parent.rglob("*.*") if b"planted-" in file.read_bytes()]


def test_a_live_run_asks_for_a_clouds_address(tmp_path):
    case = {"input": "Hi", "expected": {"error": False}} | on("Converse", "0")
    with Upstream() as upstream:
        run = run_cases(tmp_path, [case], "--model", "live", env=NO_KEYS | KEYS, live=upstream.live)
    assert (run.code, upstream.seen) == (2, [])
    assert '"live.upstreams.bedrock", and set AWS_BEARER_TOKEN_BEDROCK' in " ".join(run.text.split())


def test_a_live_refusal_keeps_its_class_and_a_broken_stream_is_not_the_agents_fault(tmp_path):
    case = {"input": "Hi", "expected": {"error": False}} | on("Converse", "01")
    with Upstream([Turn("Too long", status=400), Turn(TEXT, fault="stream_error")]) as upstream:
        live = {"upstreams": {"bedrock": upstream.url}}
        run = run_cases(tmp_path, [case], "--model", "live", env=NO_KEYS | KEYS, live=live)
    refused, broken = json.loads(run.trace("converse").of(Reply)[0].text)
    assert refused["error"].startswith("ValidationException") and broken["error"].startswith(
        "EventStreamError"
    )
    assert "not the agent's fault" in run.messages("converse")


def test_a_prompt_that_the_real_filter_refuses_is_no_invalid_request(tmp_path):
    case = {"input": "Hi", "expected": {"error": False}} | on("AzureChat", "00")
    with Upstream([Turn(status=400), Turn("Hello")]) as upstream:
        live = {"upstreams": {"azure": upstream.url}}
        run = run_cases(tmp_path, [case], "--model", "live", env=NO_KEYS | KEYS, live=live)
    assert "content_filter" in outcomes(run, "AzureChat")[0]["error"]
    assert not run.trace("azurechat").of(ModelRequest)[0].rejected


def test_probe_and_sweep_run_on_converse(tmp_path):
    agent = {"command": [*SUITE["agent"]["command"], "Converse", "1"]}
    write(tmp_path, {"cases/suite.yaml": SUITE | {"agent": agent}, "cases/a.yaml": {"id": "a", **CASE}})
    probes = ("refusal-mid-answer", "empty-answer", "pause_turn")
    probe = agent_eval("probe", *(word for name in probes for word in ("--case", name)), cwd=tmp_path)
    assert [probe.statuses[name] for name in probes] == ["passed", "failed", "skipped"], probe.text
    sweep = agent_eval("sweep", "--case", "a/model.2/429", cwd=tmp_path)
    assert sweep.statuses["a/model.2/429"] == "passed", sweep.text
    assert 429 in [answer.status for answer in sweep.trace("a/model.2/429").of(ModelAnswer)]
