"""Reads how a request asks for a structured answer: by a response format, or by an output tool."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from evaluator._util.json import json_or_text
from evaluator.protocols.base import ParsedRequest
from evaluator.protocols.common import as_object, get_field, text_at
from evaluator.trace.messages import ToolOffer
from evaluator.trace.output_tools import is_finishing, is_marked_output, is_named_as_class

# Frameworks give every output such a name, and leave the user's own in the schema's title.
_STOCK_NAMES = ("", "final_output", "final_result", "set_model_response", "response", "output", "json")
_UNNAMED = "json"


@dataclass(frozen=True, slots=True)
class RequestedOutput:
    """One form that a structured answer may take. `schema` is empty if any JSON will do."""

    name: str
    schema: dict[str, Any]
    tool: ToolOffer | None = None
    """The output tool to call with the answer. Without one, the answer is the response's text."""
    is_bare: bool = False
    """Whether a text is sent without JSON's quotes, as for Gemini's text/x.enum."""


@dataclass(frozen=True, slots=True)
class _ToolChoice:
    """Whether the model may or must call a tool. If `names` isn't empty, it may call only those."""

    mode: Literal["none", "auto", "required"]
    names: tuple[str, ...] = ()


def requested_outputs(request: ParsedRequest, real_tools: Collection[str]) -> tuple[RequestedOutput, ...]:
    """Return the forms in which the request wants its answer: none, one, or one for each member of a union.

    `real_tools` names the tools that are never output tools.
    """
    if all(tool.name in real_tools for tool in request.tools):
        response_format = _read_format(request.body)
        return (response_format,) if response_format else ()
    choice = _read_tool_choice(request.body)
    allowed = [tool for tool in request.tools if not choice.names or tool.name in choice.names]
    if choice.mode == "none":
        allowed = []
    # A tool that the provider runs has no parameters.
    candidates = [
        tool for tool in allowed if tool.name not in real_tools and isinstance(tool.parameters, dict)
    ]
    tools = list(filter(is_marked_output, candidates))
    if not tools:
        if response_format := _read_format(request.body):
            return (response_format,)
        tools = _guess_output_tools(
            candidates, must_call=choice.mode == "required", is_only_tool=len(allowed) == 1
        )
    return tuple(
        RequestedOutput(_output_name(tool.name, tool.parameters), tool.parameters, tool) for tool in tools
    )


def _guess_output_tools(
    candidates: list[ToolOffer], *, must_call: bool, is_only_tool: bool
) -> list[ToolOffer]:
    """Return the tools that seem to carry the answer, though no framework has marked them."""
    if must_call and is_only_tool:
        return candidates
    if must_call and (finishing := [tool for tool in candidates if is_finishing(tool.name)]):
        return finishing
    if must_call or is_only_tool:
        return [tool for tool in candidates if is_named_as_class(tool.name)]
    return []


def _output_name(given: str, schema: Any) -> str:
    if given in _STOCK_NAMES:
        return text_at(schema, "title") or given or _UNNAMED
    return given


def _read_format(body: dict[str, Any]) -> RequestedOutput | None:
    """Read the response format in OpenAI's or Anthropic's form, then in Bedrock's, then in Gemini's."""
    for holder in (
        body.get("response_format"),
        as_object(body.get("text")).get("format"),
        as_object(body.get("output_config")).get("format"),
        body.get("output_format"),
    ):
        if text_at(holder, "type") in ("json_schema", "json_object"):
            details = as_object(as_object(holder).get("json_schema") or holder)
            schema = as_object(details.get("schema"))
            return RequestedOutput(_output_name(text_at(details, "name"), schema), schema)
    text_format = as_object(as_object(body.get("outputConfig")).get("textFormat"))
    if details := as_object(as_object(text_format.get("structure")).get("jsonSchema")):
        schema = as_object(json_or_text(text_at(details, "schema")))  # Bedrock takes it as JSON text.
        return RequestedOutput(_output_name(text_at(details, "name"), schema), schema)
    config = get_field(body, "generationConfig")
    schema = as_object(get_field(config, "responseJsonSchema") or get_field(config, "responseSchema"))
    media_type = get_field(config, "responseMimeType")
    if schema or media_type == "application/json":
        return RequestedOutput(_output_name("", schema), schema, is_bare=media_type == "text/x.enum")
    return None


def _read_tool_choice(body: dict[str, Any]) -> _ToolChoice:
    choice = body.get("tool_choice")
    bedrock = as_object(as_object(body.get("toolConfig")).get("toolChoice"))
    if "any" in bedrock or "tool" in bedrock:
        choice = bedrock.get("tool", "any")
    if name := text_at(choice, "name") or text_at(as_object(choice).get("function"), "name"):
        return _ToolChoice("required", (name,))
    gemini = get_field(get_field(body, "toolConfig"), "functionCallingConfig")
    mode = choice if isinstance(choice, str) else text_at(choice, "type") or text_at(gemini, "mode").lower()
    if mode in ("required", "any"):
        names = get_field(gemini, "allowedFunctionNames")
        return _ToolChoice("required", tuple(map(str, names)) if isinstance(names, list) else ())
    return _ToolChoice("none" if mode == "none" else "auto")
