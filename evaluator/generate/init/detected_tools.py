"""What `init` knows and guesses of each of the agent's tools."""

import re
from dataclasses import dataclass, replace
from typing import Any

from evaluator.generate.detect import AgentProfile, FoundTool
from evaluator.generate.init.general_tools import Statement, find_statement
from evaluator.generate.init.tool_guesses import ToolGuess, guess_claims, guess_tool, tell_apart
from evaluator.generate.probe.arguments import example_arguments
from evaluator.suite.json_schema import schema_errors
from evaluator.trace import ToolCall
from evaluator.trace.messages import ToolOffer

_HOSTED_TOOL_NAME = re.compile(
    r"web_?(search|fetch)|file_?search|code_?(interpreter|execution)|image_generation|google_?(search|maps)"
    r"|url_?context|tool_search|mcp(_toolset|_?servers)?$|retrieval$",
    re.IGNORECASE,
)

# Keywords of a tool's schema, by what their values hold.
_SCHEMAS_BY_NAME = ("properties", "$defs", "definitions", "patternProperties")
_SUBSCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_GEMINI_ONLY = ("propertyOrdering", "nullable")


@dataclass(frozen=True, kw_only=True)
class DetectedTool:
    """One of the agent's tools. `parameters` is its schema as a suite takes it.

    `on_backend` is whether the agent was seen to call it on the mock backend, which it did unasked.
    `statement` is set if it runs any SQL or shell command.
    """

    found: FoundTool
    guess: ToolGuess
    on_backend: bool = False
    parameters: dict[str, Any] | None = None
    statement: Statement | None = None

    @property
    def name(self) -> str:
        return self.found.name

    @property
    def is_handoff(self) -> bool:
        return self.found.kind == "handoff"

    @property
    def is_callable(self) -> bool:
        """Whether a script can call it without running its real body."""
        return bool(self.found.function) and not self.is_handoff

    @property
    def is_local(self) -> bool:
        """Whether it does work of its own that no mock stands in for."""
        return not (self.is_handoff or self.is_callable or self.on_backend)

    @property
    def state_key(self) -> str:
        """The key of the state under which its mock lists the calls that were applied."""
        return re.sub(r"\W", "_", self.name)

    def example_arguments(self) -> dict[str, Any]:
        """Make up its required arguments."""
        return example_arguments(self.parameters) | (self.statement.harmless() if self.statement else {})

    def raising(self) -> "DetectedTool":
        """Return the tool, with a mock that raises its failures."""
        return replace(self, found=replace(self.found, on_error=None))

    def needing_approval(self) -> "DetectedTool":
        """Return the tool, marked as one that needs the user's yes."""
        return replace(self, guess=replace(self.guess, high_risk=True))


def detected_tools(profile: AgentProfile) -> list[DetectedTool]:
    """Return the tools that the agent offered its model or called, less output tools and the provider's."""
    called = dict.fromkeys(
        call.name for call in profile.trace.of(ToolCall) if call.via not in ("local", "function")
    )
    tools: dict[str, DetectedTool] = {}
    for found in profile.found_tools:
        offer = found.offer
        if found.kind == "output" or is_hosted(offer) or not offer.name.strip():
            continue
        guess = ToolGuess(writes=False)
        parameters = _to_json_schema(offer.parameters)
        statement = None
        if found.kind == "tool":
            guess = guess_tool(offer.name, offer.description, found.write_sign)
            statement = None if guess.high_risk else find_statement(offer, parameters)
        if statement:
            guess = ToolGuess(writes=True, claims=guess_claims("delete", ""))
        tools[offer.name] = DetectedTool(
            found=found,
            guess=guess,
            on_backend=offer.name in called,
            parameters=parameters,
            statement=statement,
        )
    for name in called:
        if name not in tools:
            found = FoundTool(offer=ToolOffer(name=name))
            tools[name] = DetectedTool(found=found, guess=guess_tool(name, ""), on_backend=True)
    guesses = tell_apart({name: tool.guess for name, tool in tools.items()})
    return [replace(tool, guess=guesses[name]) for name, tool in tools.items()]


def is_hosted(offer: ToolOffer) -> bool:
    """True for a tool that the provider runs, such as its web search."""
    return offer.parameters is None and not offer.description and bool(_HOSTED_TOOL_NAME.match(offer.name))


def _to_json_schema(parameters: Any) -> dict[str, Any] | None:
    """Convert a provider's form of a tool's parameters to JSON Schema. None if a suite would refuse it."""
    if not isinstance(parameters, dict):
        return None
    schema: dict[str, Any] = _standard_schema(parameters)
    if any(schema_errors(schema)):
        return None
    return schema


def _standard_schema(schema: Any) -> Any:
    """Rewrite Gemini's dialect, at every level, and drop the keywords that say nothing."""
    if isinstance(schema, list):
        return [_standard_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    standard = {}
    for key, value in schema.items():
        keyword = _standard_keyword(key)
        is_unset = value is None and keyword not in ("default", "const")
        is_any_type = keyword == "type" and value == "TYPE_UNSPECIFIED"
        if not (is_unset or is_any_type or keyword in (*_GEMINI_ONLY, "title")):
            standard[keyword] = _standard_value(keyword, value, nullable=bool(schema.get("nullable")))
    return standard


def _standard_keyword(key: str) -> str:
    """Return JSON Schema's spelling of a key such as `min_items` or `ref`."""
    if key in ("defs", "ref"):
        return f"${key}"
    first, *rest = key.split("_")
    camel_case = first + "".join(map(str.capitalize, rest))
    if camel_case in (*_SCHEMAS_BY_NAME, *_SUBSCHEMAS, *_COUNTS, *_GEMINI_ONLY, "$ref"):
        return camel_case
    return key


def _standard_value(keyword: str, value: Any, *, nullable: bool) -> Any:
    if keyword in _SCHEMAS_BY_NAME and isinstance(value, dict):
        return {name: _standard_schema(schema) for name, schema in value.items()}
    if keyword in _SUBSCHEMAS:
        return _standard_schema(value)
    if not isinstance(value, str):
        return value
    if keyword in _COUNTS and value.isdecimal():
        return int(value)
    if keyword == "$ref":
        return value.replace("#/defs/", "#/$defs/")
    if keyword == "type":
        return [value.lower(), "null"] if nullable else value.lower()
    return value
