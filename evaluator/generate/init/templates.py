"""Writes the YAML of a first suite and its cases."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evaluator.checks.claims.language import default_language, language_of_claim
from evaluator.generate.detect import ANSWER, GREETING, AgentProfile
from evaluator.generate.forms import agent_block
from evaluator.generate.from_trace import escape_templates
from evaluator.generate.init.detected_tools import DetectedTool, is_hosted
from evaluator.generate.init.tool_guesses import (
    HANDOFF_CLAIMS,
    guess_must_show,
    guess_private_fields,
    guess_private_keys,
)
from evaluator.generate.yaml_writer import CommentedDict, to_yaml
from evaluator.suite.model import Suite

SCHEMA_FILE = "agent-eval.schema.json"
LISTED_TOOLS_NOTE = (
    "The agent asks the mock backend for its tools, so it is given those that suite.yaml declares. "
    'Declare them under "tools", without "local".'
)
UNKNOWN_EFFECT_ADVICE = 'Add "claims: [VERB]" if it changes something, or else "writes: false".'
_FUNCTION_NOTE = (
    'The body of each "function" is swapped for its "rules". Make their answers like the real ones.'
)
_LOCAL_TOOLS_NOTES = (
    '"local: true" says that the agent runs the tool itself. A script that calls such a tool RUNS THE REAL '
    'THING, and so does one that calls a tool that has lost its "local" but is not wired to the mocks.',
    'To mock a tool, name its "function", as FILE:NAME. Or have the agent POST its arguments to '
    "$AGENT_EVAL_TOOLS_URL/tools/NAME, or use the MCP server at $AGENT_EVAL_MCP_URL, or give the tool an "
    '"http" route and point your API\'s base URL at {{ tools_url }}. Only then replace "local" with an '
    'answer, such as "rules: [{returns: {ok: true}}]".',
)
_ANSWER_IN_NO_LANGUAGE = "OK, 123."
_SCHEMA_LINE = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"


def suite_yaml(suite: Suite, folder: Path, profile: AgentProfile, tools: Sequence[DetectedTool]) -> str:
    """Return the text of a first suite.yaml in `folder`. `suite` is the one in which the agent was run."""
    sections = (
        _agent_section(agent_block(suite, folder), profile, tools),
        _network_section(suite),
        _tools_section(tools, profile, suite.document.get("tools", {})),
        _defaults_section(suite, profile),
        _leaks_section(tools) + _gate_section(),
    )
    return _SCHEMA_LINE + "\n".join(filter(None, sections))


def first_case_yaml(profile: AgentProfile, tools: Sequence[DetectedTool]) -> str:
    """Return the text of a first case. Without starter cases, a second one follows it, commented out."""
    first_case = _SCHEMA_LINE + to_yaml(_first_case(profile, _first_answer(tools)))
    if any(tool.is_callable for tool in tools):
        return first_case
    if candidates := [tool for tool in tools if not tool.is_handoff]:
        # Without a confirmation the example is shorter, and a write's failure matters most.
        tool = min(candidates, key=lambda tool: (tool.guess.high_risk, not tool.guess.writes))
        second_case = _tool_failure_case(tool, profile)
        advice = (
            "# A second case. Before you uncomment it, wire its tool to the mocks as suite.yaml explains:\n"
            "# until then, the scripted call would run the real tool.\n"
        )
    else:
        second_case = _provider_failure_case(profile)
        advice = "# A second case. Uncomment it to run it.\n"
    lines = ["---", *to_yaml(second_case).split("\n")[:-1]]
    commented_out = "".join(f"# {line}\n" for line in lines)
    return f"{first_case}\n{advice}{commented_out}"


def cases_yaml(cases: Iterable[dict[str, Any]]) -> str:
    """Return the text of a file with these cases."""
    return _SCHEMA_LINE + "---\n".join(map(to_yaml, cases))


def _agent_section(block: dict[str, Any], profile: AgentProfile, tools: Sequence[DetectedTool]) -> str:
    agent = CommentedDict(block)
    if "cwd" in block:
        agent.remark("cwd", "from this file's folder")
        if not tools or any(tool.is_local for tool in tools):
            agent.note(
                "env", "If its tools call a REST API, point the variable for its base URL at the mocks:"
            )
            agent.note("env", 'env: {MY_API_URL: "{{ tools_url }}"}')
    section = CommentedDict(agent=agent)
    section.note(
        "agent",
        f"It speaks {profile.protocol}. Each GUESS below is from a name, a description or code: check it.",
    )
    return to_yaml(section)


def _network_section(suite: Suite) -> str:
    if not suite.config.network.serve:
        return ""
    section = CommentedDict(network={"serve": suite.config.network.serve})
    section.note("network", 'The mocks answer these hosts. Add the host of a REST API as "HOST: tools".')
    return to_yaml(section)


def _tools_section(tools: Sequence[DetectedTool], profile: AgentProfile, clients: dict[str, Any]) -> str:
    moves_money = any("transfer" in tool.guess.claims for tool in tools)
    configs = CommentedDict(clients)
    for name in clients:
        configs.note(name, "No tool of the model's: the agent calls this on its context.")
    for tool in sorted(tools, key=lambda tool: tool.is_handoff):
        if tool.is_handoff:
            configs[tool.name] = _handoff_config(moves_money)
            configs.remark(tool.name, "a hand-off")
        else:
            configs[tool.name] = _tool_config(tool)
    section = CommentedDict(tools=configs)
    if any(tool.is_callable for tool in tools):
        section.note("tools", _FUNCTION_NOTE)
    if any(tool.is_local for tool in tools):
        for note in _LOCAL_TOOLS_NOTES:
            section.note("tools", note)
    if profile.listed_tools:
        section.note("tools", LISTED_TOOLS_NOTE)
    elif not tools:
        section.note("tools", "The agent offered its model no tools of its own.")
    if hosted := [found.name for found in profile.found_tools if is_hosted(found.offer)]:
        section.note("tools", f"Left out, since the provider runs them: {', '.join(hosted)}.")
    return to_yaml(section)


def _defaults_section(suite: Suite, profile: AgentProfile) -> str:
    defaults = CommentedDict()
    if "context" in suite.defaults:
        defaults["context"] = suite.defaults["context"]
        defaults.remark("context", "GUESS: made-up values for what the agent is given")
    if profile.background:
        defaults["background"] = list(profile.background)
        defaults.remark("background", "the answers that lead past the agent's guardrails and routers")
    return to_yaml({"defaults": defaults}) if defaults else ""


def _leaks_section(tools: Sequence[DetectedTool]) -> str:
    fields: list[str] = []
    for tool in tools:
        # A private field that the suite has nowhere would be a warning.
        fields += (
            guess_private_keys(tool.found.sample)
            if tool.is_callable
            else guess_private_fields(tool.parameters)
        )
    section = CommentedDict()
    if fields:
        section["leaks"] = {"private_fields": list(dict.fromkeys(fields))}
        section.remark("leaks", "GUESS: no reply may show the values of these keys")
    else:
        section.note("leaks", "leaks: {private_fields: [phone]}  # keys whose values no reply may show")
    return to_yaml(section)


def _gate_section() -> str:
    section = CommentedDict(gate={"strict": True})
    section.remark("gate", "a warning fails the run too")
    return to_yaml(section)


def _handoff_config(moves_money: bool) -> dict[str, Any]:
    if moves_money:
        # Without claims of its own, "I have transferred you" would be read as a claim about money.
        return {"local": True, "claims": list(HANDOFF_CLAIMS)}
    return {"local": True, "writes": False}


def _tool_config(tool: DetectedTool) -> CommentedDict:
    config = _function_config(tool) if tool.is_callable else _offered_config(tool)
    guess = tool.guess
    if guess.writes:
        config["claims"] = list(guess.claims)
        if guess.claims:
            config.remark("claims", "GUESS: how a reply says it was done")
        else:
            config["writes"] = True
            if tool.found.write_sign:
                config.remark("writes", f"GUESS: its body {tool.found.write_sign}")
            config.remark("claims", 'GUESS: none. Write a verb and its object, such as "send invoice"')
    elif guess.writes is None:
        config.note("claims", f"GUESS: it only reads, but that is not known. {UNKNOWN_EFFECT_ADVICE}")
    if guess.high_risk:
        config["high_risk"] = True
        config.remark("high_risk", f'GUESS: only in a turn with "confirms: {tool.name}"')
        if must_show := guess_must_show(tool.parameters):
            config["must_show"] = must_show
            config.remark("must_show", "GUESS: the user must have seen these before agreeing")
    elif tool.statement:
        config.note(
            "high_risk", 'It runs any statement, so forbid those that need a yes with "must_not_call".'
        )
    elif guess.writes:
        config.note("high_risk", f'high_risk: true  # if it needs a yes: a turn with "confirms: {tool.name}"')
    return config


def _function_config(tool: DetectedTool) -> CommentedDict:
    """The agent offers the description and the schema itself, so they aren't repeated."""
    found = tool.found
    config = CommentedDict(function=found.function)
    if found.on_error:
        config["on_error"] = found.on_error
        config.remark("on_error", "GUESS: remove this if the real function raises its failures")
    rule: dict[str, Any] = {}
    if tool.guess.writes:
        rule["append"] = {tool.state_key: "{{ args }}"}
    rule["returns"] = {"status": "ok"} if found.sample is None else escape_templates(found.sample)
    config["rules"] = [rule]
    return config


def _offered_config(tool: DetectedTool) -> CommentedDict:
    offer = tool.found.offer
    config = CommentedDict()
    if offer.description.strip():
        config["description"] = offer.description.strip()
    if tool.parameters:
        config["parameters"] = tool.parameters
    elif tool.parameters is None and offer.parameters is not None:
        config.note("parameters", "Its parameters are left out, since they are not valid JSON Schema.")
    if tool.on_backend:
        config["rules"] = [{"returns": {}}]
        config.remark("rules", "GUESS: the agent called this on the mock backend. Give its real answer")
    else:
        config["local"] = True
        config.note("local", 'If it calls a REST API, replace "local" with "rules" and its route:')
        config.note("local", "http: POST /path/{id}")
    return config


def _first_answer(tools: Sequence[DetectedTool]) -> str:
    """Choose the model's answer. One in English would bring a warning for a tool with no English claim."""
    for tool in tools:
        if tool.guess.claims and default_language() not in map(language_of_claim, tool.guess.claims):
            return _ANSWER_IN_NO_LANGUAGE
    return ANSWER


def _first_case(profile: AgentProfile, answer: str) -> CommentedDict:
    step = profile.answer(answer)
    if profile.request_count > 1:
        step["times"] = "always"
    expected: dict[str, Any]
    if profile.reply is not None and ANSWER in profile.reply.text:
        title = "The model's answer reaches the user"
        expected = {"response_should_include": answer}
    else:
        # A sound agent may reword the answer.
        title = "The agent asks the model"
        expected = {"model_calls": {"$gte": 1}}
    case = CommentedDict(case=title, id="first", input=profile.input, script=[step], expected=expected)
    case.remark("script", "what the model answers, one step per request. No real model is asked")
    return case


def _tool_failure_case(tool: DetectedTool, profile: AgentProfile) -> dict[str, Any]:
    case: dict[str, Any] = {"case": "A tool's failure reaches the model"}
    user_input = "Please go ahead." if profile.input == GREETING else profile.input
    if tool.guess.high_risk:
        case["turns"] = [{"user": user_input, "confirms": tool.name}]
    else:
        case["input"] = user_input
    call = escape_templates(tool.found.call(tool.example_arguments()))
    return case | {
        "faults": {tool.name: "unavailable"},
        "script": [*tool.found.route, call, profile.answer("Sorry, that did not work.")],
        "expected": {"must_call": tool.name, "response_should_include": "did not work"},
    }


def _provider_failure_case(profile: AgentProfile) -> dict[str, Any]:
    return {
        "case": "A failing provider is reported",
        "input": profile.input,
        "script": [{"error": 401, "times": "always"}],
        "expected": {"error": True},
    }
