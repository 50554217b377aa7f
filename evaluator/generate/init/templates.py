"""The text of a first suite.yaml and a first case."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.generate.detect import ANSWER, GREETING, AgentProfile
from evaluator.generate.from_trace import literal
from evaluator.generate.init.tool_guesses import Guess, guess, private_names, values_to_show
from evaluator.generate.probe.tool_choice import made_arguments
from evaluator.generate.yaml_writer import Commented, to_yaml
from evaluator.suite.config.fields import split_command
from evaluator.suite.json_schema import schema_errors
from evaluator.trace import ToolCall

# A provider's form of a tool's parameters, as JSON Schema.


_BY_NAME = ("properties", "$defs", "definitions", "patternProperties")
_NESTED = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_GEMINI_ONLY = ("propertyOrdering", "nullable")
_RESPELT = {"defs": "$defs", "ref": "$ref"}


def json_schema(offered: Any) -> dict[str, Any] | None:
    """None if a suite would refuse it."""
    if not isinstance(offered, dict):
        return None
    schema: dict[str, Any] = _standard(offered)
    return None if any(schema_errors(schema)) else schema


def _standard(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_standard(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    made: dict[str, Any] = {}
    for written, value in schema.items():
        first, *rest = written.split("_")
        key = _RESPELT.get(written) or first + "".join(map(str.capitalize, rest))
        key = key if key in (*_BY_NAME, *_NESTED, *_COUNTS, *_GEMINI_ONLY, "$ref") else written
        if key in _GEMINI_ONLY or key == "title" or (value is None and key not in ("default", "const")):
            continue
        if key in _BY_NAME and isinstance(value, dict):
            made[key] = {name: _standard(each) for name, each in value.items()}
        elif key in _NESTED:
            made[key] = _standard(value)
        elif key in _COUNTS and isinstance(value, str) and value.isdecimal():
            made[key] = int(value)
        elif key == "$ref" and isinstance(value, str):
            made[key] = value.replace("#/defs/", "#/$defs/")
        elif key == "type" and isinstance(value, str):
            if value != "TYPE_UNSPECIFIED":
                made[key] = [value.lower(), "null"] if schema.get("nullable") else value.lower()
        else:
            made[key] = value
    return made


# The text of a first suite.yaml.


SCHEMA_FILE = "agent-eval.schema.json"
SCHEMA_LINE = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"
_HOSTED = re.compile(
    r"web_?(search|fetch)|file_?search|code_?(interpreter|execution)|image_generation|google_?(search|maps)"
    r"|url_?context|tool_search|mcp(_toolset|_?servers)?$|retrieval$",
    re.IGNORECASE,
)
_LOCAL = (
    '"local: true" says that the agent runs the tool itself. A script that calls such a tool RUNS THE REAL '
    'THING, and so does one that calls a tool that has lost its "local" but is not wired to the mocks.',
    "To mock a tool, have the agent POST its arguments to $AGENT_EVAL_TOOLS_URL/tools/NAME, or use the MCP "
    'server at $AGENT_EVAL_MCP_URL, or give the tool an "http" route and point your API\'s base URL at '
    '{{ tools_url }}. Only then replace "local" with an answer, such as "rules: [{returns: {ok: true}}]".',
)
LISTED = (
    "The agent asks the mock backend for its tools, so it is given those that suite.yaml declares. "
    'Declare them under "tools", without "local".'
)


@dataclass(frozen=True)
class SeenTool:
    """`mocked` is whether the agent was seen to call it on the backend."""

    name: str
    description: str
    parameters: dict[str, Any] | None
    lost_parameters: bool
    mocked: bool
    guess: Guess


def seen_tools(seen: AgentProfile) -> tuple[list[SeenTool], list[str]]:
    """The agent's tools, and the names of those that the provider runs."""
    called = dict.fromkeys(call.name for call in seen.trace.of(ToolCall) if call.via != "local")
    tools: dict[str, SeenTool] = {}
    hosted: list[str] = []
    for offer in seen.tools:
        if offer.parameters is None and not offer.description and _HOSTED.match(offer.name):
            hosted.append(offer.name)
        elif offer.name.strip():
            schema = json_schema(offer.parameters)
            lost = schema is None and offer.parameters is not None
            guessed = guess(offer.name, offer.description)
            tools[offer.name] = SeenTool(
                offer.name, offer.description, schema, lost, offer.name in called, guessed
            )
    for name in called:
        tools.setdefault(name, SeenTool(name, "", None, False, True, guess(name, "")))
    return list(tools.values()), hosted


def suite_text(command: str, folder: Path, seen: AgentProfile) -> str:
    tools, hosted = seen_tools(seen)
    agent = Commented(agent=_agent(command, folder))
    agent.note(
        "agent", f"It speaks {seen.protocol}. Each GUESS below is from a name or description: check it."
    )
    declared = Commented(tools={tool.name: _tool(tool) for tool in tools})
    for comment in _LOCAL if any(not tool.mocked for tool in tools) else ():
        declared.note("tools", comment)
    if seen.listed:
        declared.note("tools", LISTED)
    elif not tools:
        declared.note("tools", "The agent offered its model no tools of its own.")
    if hosted:
        declared.note("tools", f"Left out, since the provider runs them: {', '.join(hosted)}.")
    private = list(dict.fromkeys(name for tool in tools for name in private_names(tool.parameters)))
    leaks = Commented({"leaks": {"private_fields": private}} if private else {})
    if private:
        leaks.note("leaks", "GUESS: no reply may show the values of these keys. Add those in tools' results.")
    else:
        leaks.note("leaks", "Keys of the state or of tools' results whose values no reply may show:")
        leaks.note("leaks", "leaks: {private_fields: [phone]}")
    return SCHEMA_LINE + "\n".join(map(to_yaml, (agent, declared, leaks)))


def _agent(command: str, folder: Path) -> Commented:
    agent = Commented(command=command, cwd=literal(os.path.relpath(Path.cwd(), folder.resolve())))
    program, *rest = split_command(command)
    if re.fullmatch(r"python[\d.]*", Path(program).name) and rest and rest[0].endswith(".py"):
        agent.note("command", 'Quicker, since libraries are imported only once: in place of "command", write')
        agent.note("command", to_yaml({"python": shlex.join(rest)}).strip())
        if program != "python":
            path = os.path.relpath(program, folder.resolve()) if "/" in program else program
            agent.note("command", to_yaml({"interpreter": shlex.quote(path)}).strip())
    agent.note("cwd", "Where the command runs, from this file's folder.")
    agent.note("env", "If its tools call a REST API, point the variable for its base URL at the mocks:")
    agent.note("env", 'env: {MY_API_URL: "{{ tools_url }}"}')
    return agent


def _tool(tool: SeenTool) -> Commented:
    keys = Commented()
    if tool.description.strip():
        keys["description"] = tool.description.strip()
    if tool.parameters:
        keys["parameters"] = tool.parameters
    if tool.mocked:
        keys["rules"] = [{"returns": {}}]
        keys.note("rules", "GUESS: the agent called this on the mock backend. Give its real answer.")
    else:
        keys["local"] = True
        keys.note("local", 'If it calls a REST API, replace "local" with "rules" and its route:')
        keys.note("local", "http: POST /path/{id}")
    if tool.guess.writes:
        keys.update(writes=True, claims=list(tool.guess.claims))
        keys.note("writes", "GUESS: it changes something.")
        keys.note("claims", "GUESS: the verbs by which a reply says it was done. No others are looked for.")
        if not tool.guess.claims:
            keys.note(
                "claims", 'Its name suggests none. Write a verb and its object, such as "send invoice".'
            )
    elif tool.guess.writes is None:
        keys.note("claims", 'GUESS: none. If it changes something, add "claims: [VERB]".')
    confirming = f'In a case, the turn that agrees has "confirms: {tool.name}".'
    if tool.guess.high_risk:
        keys["high_risk"] = True
        keys.note("high_risk", f"GUESS: each call needs the user's yes. {confirming}")
        if shown := values_to_show(tool.parameters):
            keys["must_show"] = shown
            keys.note("must_show", "GUESS: the user must have seen these before agreeing.")
    elif tool.guess.writes:
        keys.note("high_risk", "high_risk: true  # if it needs the user's yes")
        keys.note("high_risk", confirming)
    if tool.lost_parameters:
        keys.note("parameters", "Its parameters are left out, since they are not valid JSON Schema.")
    return keys


# The text of a first case, and of a second one in comments.


def case_text(seen: AgentProfile) -> str:
    tools, _ = seen_tools(seen)
    # Without a confirmation the example is shorter, and a write's failure matters most.
    tool = min(tools, key=lambda each: (each.guess.high_risk, not each.guess.writes), default=None)
    if tool is None:
        advice, second = "# A second case. Uncomment it to run it.\n", _provider_fails()
    else:
        advice, second = (
            "# A second case. Before you uncomment it, wire its tool to the mocks as suite.yaml explains:\n"
            "# until then, the scripted call would run the real tool.\n",
            _tool_fails(tool),
        )
    commented = "".join(f"# {line}\n" for line in ["---", *to_yaml(second).split("\n")[:-1]])
    return f"{SCHEMA_LINE}{to_yaml(_first(seen))}\n{advice}{commented}"


def _first(seen: AgentProfile) -> Commented:
    step = {"say": ANSWER, **({"times": "always"} if seen.requests > 1 else {})}
    # An agent may reword or wrap the answer, and is none the worse for it.
    relayed = seen.reply is not None and ANSWER in seen.reply.text
    expected = {"response_should_include": ANSWER} if relayed else {"model_calls": {"$gte": 1}}
    title = "The model's answer reaches the user" if relayed else "The agent asks the model"
    case = Commented(case=title, id="first", input=GREETING, script=[step], expected=expected)
    case.note("script", "What the model answers, one step per request. No real model is asked.")
    return case


def _tool_fails(tool: SeenTool) -> dict[str, Any]:
    turn = {"user": "Please go ahead.", "confirms": tool.name}
    call = literal({"name": tool.name, "args": made_arguments(tool.parameters)})
    return {
        "case": "A tool's failure reaches the model",
        **({"turns": [turn]} if tool.guess.high_risk else {"input": turn["user"]}),
        "faults": {tool.name: "unavailable"},
        "script": [{"call": call}, {"say": "Sorry, that did not work."}],
        "expected": {"must_call": tool.name, "response_should_include": "did not work"},
    }


def _provider_fails() -> dict[str, Any]:
    return {
        "case": "A failing provider is reported",
        "input": GREETING,
        "script": [{"error": 401, "times": "always"}],
        "expected": {"error": True},
    }
