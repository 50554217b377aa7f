"""Where the owner of a protocol and its compatible servers differ: what they refuse, and how they count."""

import pytest

from evaluator.protocols import InvalidRequest
from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.common import is_for_other_server
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.protocols.vertex import VertexGemini
from evaluator.suite.config.suite import RELAXABLE_RULES
from evaluator.trace.messages import Usage
from tests.protocols.test_reasoning import REQUESTS, USER, parse

PHP_SCHEMA = {"type": "object", "properties": []}
CALL = {"functionCall": {"name": "get"}, "thoughtSignature": "eA=="}
RESULT = {"role": "user", "parts": [{"functionResponse": {"name": "get", "response": {}}}]}


def function(**fields):
    return {"tools": [{"type": "function", "function": {"name": "get", **fields}}]}


def declaration(**fields):
    return {"tools": [{"functionDeclarations": [{"name": "get", **fields}]}]}


OWNERS_RULES = [
    (Anthropic, {"messages": [{"role": "system", "content": "Be kind"}, USER]}, "system_message"),
    (Anthropic, {"tools": [{"name": "get", "input_schema": {"anyOf": [{}]}}]}, "tool_schema"),
    (OpenAIChat, {"tool_choice": "auto"}, "tool_choice"),
    (OpenAIChat, {"parallel_tool_calls": False}, "tool_choice"),
    (OpenAIChat, function(parameters=PHP_SCHEMA), "tool_schema"),
    (OpenAIChat, function(parameters={"properties": {"filter": PHP_SCHEMA}}), "tool_schema"),
    (OpenAIChat, {"tools": [{"type": "web_search"}]}, "tool_type"),
    (
        OpenAIResponses,
        {"input": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]},
        "part_type",
    ),
    (
        OpenAIResponses,
        {"tools": [{"type": "function", "name": "get", "parameters": PHP_SCHEMA}]},
        "tool_schema",
    ),
]
OTHER_RULES = [
    (Anthropic, {"messages": [{"role": "user", "content": ""}]}, "empty_content"),
    (OpenAIChat, function(name="shop.get"), "tool_name"),
    (Gemini, {"contents": [{"role": "model", "parts": [CALL, CALL]}, RESULT, RESULT]}, "split_results"),
    (Gemini, declaration(parameters={"$schema": "draft"}), "tool_schema"),
    (Gemini, declaration(parameters={"items": {"additional_properties": False}}), "tool_schema"),
]


@pytest.mark.parametrize(("kind", "fields", "rule"), OWNERS_RULES + OTHER_RULES)
def test_a_refusal_names_the_rule_that_relaxes_it(kind, fields, rule):
    protocol = kind()
    protocol.relaxed = set(RELAXABLE_RULES) - {rule}
    with pytest.raises(InvalidRequest, match=f"relax: {rule}"):
        parse(protocol, model="my-model", **fields)
    protocol.relaxed = RELAXABLE_RULES
    assert parse(protocol, model="my-model", **fields).messages


@pytest.mark.parametrize(("kind", "fields", "rule"), OWNERS_RULES)
def test_another_servers_model_is_spared_the_owners_rules(kind, fields, rule):
    assert parse(kind(), model="qwen3-max", **fields).messages


def test_whose_model_it_is():
    owners = ["gpt-5.1", "o3", "ft:gpt-4o:shop::a1", "claude-opus-4@2025", "us.anthropic.claude-x-v1:0", "m"]
    others = ["openai/gpt-5", "mine:latest", "mine:7b", "gpt-oss-120b", "Mistral-Large", "glm-5", "grok-4"]
    assert [name for name in owners + others if is_for_other_server(name)] == others


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (Anthropic, {"messages": [USER, {"role": "system", "content": "Be brief"}]}),
        (Anthropic, {"tools": [{"name": "get", "input_schema": {"properties": {"id": {"anyOf": [{}]}}}}]}),
        (OpenAIChat, {"model": "auto", "tools": [{"type": "openrouter:web_search"}]}),
        (OpenAIChat, {"model": "gpt-5", **function(parameters={"properties": {"properties": {"enum": []}}})}),
        (OpenAIResponses, {"input": [USER, {"type": "function_call_output", "name": "get", "output": "ok"}]}),
        (
            OpenAIResponses,
            {
                "input": [
                    {"type": "function_call", "call_id": "c", "name": "get", "arguments": "", "async": True}
                ]
            },
        ),
        (Gemini, declaration(parametersJsonSchema={"additionalProperties": False})),
        (Gemini, declaration(parameters={"properties": {"additionalProperties": {"type": "STRING"}}})),
    ],
)
def test_valid_requests(kind, fields):
    assert parse(kind(), **fields).messages


def test_vertex_takes_additional_properties():
    body = REQUESTS[Gemini][1] | declaration(parameters={"additionalProperties": False})
    assert VertexGemini().parse_request("/publishers/google/models/gemini:generateContent", body).tools


def test_openrouter_takes_models_for_model():
    body = {"models": ["openai/gpt-5", "x-ai/grok-4"], "messages": [USER]}
    assert OpenAIChat().parse_request(REQUESTS[OpenAIChat][0], body).model == "openai/gpt-5"


ITERATIONS = [
    {"type": "compaction", "input_tokens": 180_000, "output_tokens": 3000},
    {"type": "message", "input_tokens": 1, "output_tokens": 1},
]


@pytest.mark.parametrize(
    ("kind", "usage", "counted"),
    [
        (OpenAIChat, {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 5020}, Usage(10, 5010)),
        (OpenAIChat, {"prompt_tokens": 10, "completion_tokens": 10}, Usage(10, 10)),
        (OpenAIResponses, {"input_tokens": 10, "output_tokens": 10, "total_tokens": 5020}, Usage(10, 5010)),
        (Anthropic, {"input_tokens": 1, "output_tokens": 1, "iterations": ITERATIONS}, Usage(180_001, 3001)),
    ],
)
def test_every_billed_token_is_counted(kind, usage, counted):
    protocol = kind()
    assert protocol.parse_response(parse(protocol), {"usage": usage}, lost=True).usage == counted
