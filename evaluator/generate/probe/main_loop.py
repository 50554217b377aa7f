"""Narrows an agent's profile to one loop, which is what the probes test."""

import re
from dataclasses import replace

from evaluator.generate.detect import ANSWER, AgentProfile, FoundTool, Step, main_request
from evaluator.generate.discovery.requests import read_requests, side_requests
from evaluator.trace import ModelRequest, Trace


def only_main_loop(profile: AgentProfile) -> AgentProfile:
    """Return the profile with every other stage of a turn, such as a planner or a writer, as background."""
    trace = profile.trace
    main = main_request(trace)
    answered = {asked.event.n for asked in side_requests(read_requests(trace), ANSWER)}
    steps: dict[str, Step] = {}
    for request in trace.of(ModelRequest):
        if request.background or request.n in answered:
            continue
        if when := _side_request_condition(trace, request, main):
            steps[when] = {"when": when, "say": ANSWER} | ({"json": {}} if request.schema else {})
    ending = {key: value for key, value in profile.ending.items() if key != "times"}
    profile = replace(profile, ending=ending, background=(*profile.background, *steps.values()))
    if not steps:
        return profile
    tools = [replace(tool, route=()) if tool.name in main.tools else tool for tool in profile.found_tools]
    return replace(profile, found_tools=tuple(tool for tool in tools if _is_in_reach(tool, main)))


def _is_in_reach(tool: FoundTool, main: ModelRequest) -> bool:
    """Say whether the main loop offers the tool, or hands off to it."""
    if tool.name in main.tools or tool.code_block:
        return True
    return bool(tool.route) and "call" in tool.route[0]


def _side_request_condition(trace: Trace, request: ModelRequest, main: ModelRequest) -> str | None:
    """Return a `when` that tells this request from the main one by its model or system prompt, or None."""
    if request.model != main.model:
        return f"model == {request.model!r}"
    prompt = _system_prompt(trace, request)
    main_prompt = _system_prompt(trace, main)
    opening = re.split(r"[\d\n]", prompt.strip())[0][:60]  # A date or an id may change between runs.
    if opening not in main_prompt:
        return f"{opening!r} in system"
    if main_prompt and not prompt:
        return "system == ''"
    return None


def _system_prompt(trace: Trace, request: ModelRequest) -> str:
    return "\n".join(message.text for message in trace.history(request) if message.role == "system")
