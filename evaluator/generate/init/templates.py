"""Writes the YAML of a first suite and a first case, and of the tools that an MCP server lists."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.generate.detect import ANSWER, GREETING, AgentProfile
from evaluator.generate.from_trace import escape_templates
from evaluator.generate.init.tool_guesses import ToolGuess, guess_must_show, guess_private_fields, guess_tool
from evaluator.generate.probe.tool_choice import example_arguments
from evaluator.generate.yaml_writer import CommentedDict, to_yaml
from evaluator.suite.config.agent import form_of
from evaluator.suite.config.fields import split_command
from evaluator.suite.json_schema import schema_errors
from evaluator.tools.mcp.drift import is_nominal_bound, stated_hints
from evaluator.trace import ToolCall
from evaluator.trace.messages import ToolOffer

SCHEMA_FILE = "agent-eval.schema.json"
LISTED_TOOLS_NOTE = (
    "The agent asks the mock backend for its tools, so it is given those that suite.yaml declares. "
    'Declare them under "tools", without "local".'
)
_LOCAL_TOOLS_NOTES = (
    '"local: true" says that the agent runs the tool itself. A script that calls such a tool RUNS THE REAL '
    'THING, and so does one that calls a tool that has lost its "local" but is not wired to the mocks.',
    "To mock a tool, have the agent POST its arguments to $AGENT_EVAL_TOOLS_URL/tools/NAME, or use the MCP "
    'server at $AGENT_EVAL_MCP_URL, or give the tool an "http" route and point your API\'s base URL at '
    '{{ tools_url }}. Only then replace "local" with an answer, such as "rules: [{returns: {ok: true}}]".',
)
_SCHEMA_LINE = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"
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


@dataclass(frozen=True)
class DetectedTool:
    """One of the agent's tools. `mocked` is whether the agent was seen to call it on the mock backend."""

    name: str
    guess: ToolGuess
    mocked: bool
    description: str = ""
    parameters: dict[str, Any] | None = None
    has_invalid_schema: bool = False


def detected_tools(profile: AgentProfile) -> list[DetectedTool]:
    """Return the tools that the agent offered its model or called, but none that the provider runs."""
    called = dict.fromkeys(call.name for call in profile.trace.of(ToolCall) if call.via != "local")
    tools: dict[str, DetectedTool] = {}
    for offer in profile.tools:
        if _is_hosted(offer) or not offer.name.strip():
            continue
        schema = _to_json_schema(offer.parameters)
        tools[offer.name] = DetectedTool(
            name=offer.name,
            guess=guess_tool(offer.name, offer.description),
            mocked=offer.name in called,
            description=offer.description,
            parameters=schema,
            has_invalid_schema=schema is None and offer.parameters is not None,
        )
    for name in called:
        if name not in tools:
            tools[name] = DetectedTool(name=name, guess=guess_tool(name, ""), mocked=True)
    return list(tools.values())


def suite_yaml(command: str, folder: Path, profile: AgentProfile) -> str:
    """Return the text of a first suite.yaml, to be saved in `folder`."""
    tools = detected_tools(profile)
    sections = (
        _agent_section(command, folder, profile),
        _tools_section(tools, profile),
        _leaks_section(tools),
        _gate_section(),
    )
    return _SCHEMA_LINE + "\n".join(map(to_yaml, sections))


def first_case_yaml(profile: AgentProfile) -> str:
    """Return the text of a first case, followed by a second one that is commented out."""
    tools = detected_tools(profile)
    if tools:
        # Without a confirmation the example is shorter, and a write's failure matters most.
        tool = min(tools, key=lambda tool: (tool.guess.high_risk, not tool.guess.writes))
        second_case = _tool_failure_case(tool)
        advice = (
            "# A second case. Before you uncomment it, wire its tool to the mocks as suite.yaml explains:\n"
            "# until then, the scripted call would run the real tool.\n"
        )
    else:
        second_case = _provider_failure_case()
        advice = "# A second case. Uncomment it to run it.\n"
    lines = ["---", *to_yaml(second_case).split("\n")[:-1]]
    commented_out = "".join(f"# {line}\n" for line in lines)
    return f"{_SCHEMA_LINE}{to_yaml(_first_case(profile))}\n{advice}{commented_out}"


def server_tools_yaml(server_tools: Mapping[str, dict[str, Any]]) -> str:
    """Return the tools that an MCP server lists as the `tools` section of a suite."""
    return to_yaml({"tools": {name: _server_tool_config(tool) for name, tool in server_tools.items()}})


def _server_tool_config(tool: dict[str, Any]) -> CommentedDict:
    config = CommentedDict(description=tool.get("description", ""))
    if any(schema_errors(tool["inputSchema"])):
        config.note(
            "parameters", "The server's schema is not valid JSON Schema. Write the parameters yourself."
        )
    else:
        config["parameters"] = _without_nominal_bounds(tool["inputSchema"])
    hints = stated_hints(tool)
    if "readOnlyHint" not in hints:
        config.note("claims", 'The server does not say whether this writes. If it does, add "claims".')
    elif not hints["readOnlyHint"]:
        if hints.get("destructiveHint"):
            config["high_risk"] = True
        else:
            config["writes"] = True
        config["claims"] = []
        config.note("claims", 'Fill "claims" with the verbs by which a reply says that this was done.')
    return config


def _without_nominal_bounds(value: Any) -> Any:
    """Remove bounds such as the largest float, which mean "any number" and which a suite can't hold."""
    if isinstance(value, list):
        return [_without_nominal_bounds(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_nominal_bounds(item) for key, item in value.items() if not is_nominal_bound(key, item)
    }


def _is_hosted(offer: ToolOffer) -> bool:
    """True for a tool that the provider runs, such as its web search."""
    return offer.parameters is None and not offer.description and bool(_HOSTED_TOOL_NAME.match(offer.name))


def _agent_section(command: str, folder: Path, profile: AgentProfile) -> CommentedDict:
    agent = CommentedDict(
        {form_of(command): command}, cwd=escape_templates(os.path.relpath(Path.cwd(), folder.resolve()))
    )
    program, *arguments = split_command(command)
    if re.fullmatch(r"python[\d.]*", Path(program).name) and arguments and arguments[0].endswith(".py"):
        agent.note("command", 'Quicker, since libraries are imported only once: in place of "command", write')
        agent.note("command", to_yaml({"python": shlex.join(arguments)}).strip())
        if program != "python":
            interpreter = os.path.relpath(program, folder.resolve()) if "/" in program else program
            agent.note("command", to_yaml({"interpreter": shlex.quote(interpreter)}).strip())
    agent.note("cwd", "Where the command runs, from this file's folder.")
    agent.note("env", "If its tools call a REST API, point the variable for its base URL at the mocks:")
    agent.note("env", 'env: {MY_API_URL: "{{ tools_url }}"}')
    section = CommentedDict(agent=agent)
    section.note(
        "agent", f"It speaks {profile.protocol}. Each GUESS below is from a name or description: check it."
    )
    return section


def _tools_section(tools: list[DetectedTool], profile: AgentProfile) -> CommentedDict:
    section = CommentedDict(tools={tool.name: _tool_config(tool) for tool in tools})
    if any(not tool.mocked for tool in tools):
        for note in _LOCAL_TOOLS_NOTES:
            section.note("tools", note)
    if profile.listed_tools:
        section.note("tools", LISTED_TOOLS_NOTE)
    elif not tools:
        section.note("tools", "The agent offered its model no tools of its own.")
    if hosted := [offer.name for offer in profile.tools if _is_hosted(offer)]:
        section.note("tools", f"Left out, since the provider runs them: {', '.join(hosted)}.")
    return section


def _leaks_section(tools: list[DetectedTool]) -> CommentedDict:
    section = CommentedDict()
    fields = [name for tool in tools for name in guess_private_fields(tool.parameters)]
    if fields:
        section["leaks"] = {"private_fields": list(dict.fromkeys(fields))}
        section.note(
            "leaks", "GUESS: no reply may show the values of these keys. Add those in tools' results."
        )
    else:
        section.note("leaks", "Keys of the state or of tools' results whose values no reply may show:")
        section.note("leaks", "leaks: {private_fields: [phone]}")
    return section


def _gate_section() -> CommentedDict:
    section = CommentedDict(gate={"strict": True})
    section.note("gate", "A warning fails the run too. Each one says how to settle it.")
    return section


def _tool_config(tool: DetectedTool) -> CommentedDict:
    config = CommentedDict()
    if tool.description.strip():
        config["description"] = tool.description.strip()
    if tool.parameters:
        config["parameters"] = tool.parameters
    if tool.mocked:
        config["rules"] = [{"returns": {}}]
        config.note("rules", "GUESS: the agent called this on the mock backend. Give its real answer.")
    else:
        config["local"] = True
        config.note("local", 'If it calls a REST API, replace "local" with "rules" and its route:')
        config.note("local", "http: POST /path/{id}")
    _add_claims(config, tool.guess)
    _add_risk(config, tool)
    if tool.has_invalid_schema:
        config.note("parameters", "Its parameters are left out, since they are not valid JSON Schema.")
    return config


def _add_claims(config: CommentedDict, guess: ToolGuess) -> None:
    if guess.writes:
        config.update(writes=True, claims=list(guess.claims))
        config.note("writes", "GUESS: it changes something.")
        config.note("claims", "GUESS: the verbs by which a reply says it was done. No others are looked for.")
        if not guess.claims:
            config.note(
                "claims", 'Its name suggests none. Write a verb and its object, such as "send invoice".'
            )
    elif guess.writes is None:
        config.note("claims", 'GUESS: none. If it changes something, add "claims: [VERB]".')


def _add_risk(config: CommentedDict, tool: DetectedTool) -> None:
    how_to_confirm = f'In a case, the turn that agrees has "confirms: {tool.name}".'
    if tool.guess.high_risk:
        config["high_risk"] = True
        config.note("high_risk", f"GUESS: each call needs the user's yes. {how_to_confirm}")
        if must_show := guess_must_show(tool.parameters):
            config["must_show"] = must_show
            config.note("must_show", "GUESS: the user must have seen these before agreeing.")
    elif tool.guess.writes:
        config.note("high_risk", "high_risk: true  # if it needs the user's yes")
        config.note("high_risk", how_to_confirm)


def _first_case(profile: AgentProfile) -> CommentedDict:
    step = {"say": ANSWER}
    if profile.request_count > 1:
        step["times"] = "always"
    expected: dict[str, Any]
    if profile.reply is not None and ANSWER in profile.reply.text:
        title = "The model's answer reaches the user"
        expected = {"response_should_include": ANSWER}
    else:
        # A sound agent may reword the answer.
        title = "The agent asks the model"
        expected = {"model_calls": {"$gte": 1}}
    case = CommentedDict(case=title, id="first", input=GREETING, script=[step], expected=expected)
    case.note("script", "What the model answers, one step per request. No real model is asked.")
    return case


def _tool_failure_case(tool: DetectedTool) -> dict[str, Any]:
    case: dict[str, Any] = {"case": "A tool's failure reaches the model"}
    user_input = "Please go ahead."
    if tool.guess.high_risk:
        case["turns"] = [{"user": user_input, "confirms": tool.name}]
    else:
        case["input"] = user_input
    call = escape_templates({"name": tool.name, "args": example_arguments(tool.parameters)})
    return case | {
        "faults": {tool.name: "unavailable"},
        "script": [{"call": call}, {"say": "Sorry, that did not work."}],
        "expected": {"must_call": tool.name, "response_should_include": "did not work"},
    }


def _provider_failure_case() -> dict[str, Any]:
    return {
        "case": "A failing provider is reported",
        "input": GREETING,
        "script": [{"error": 401, "times": "always"}],
        "expected": {"error": True},
    }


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
