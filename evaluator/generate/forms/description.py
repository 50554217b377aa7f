"""Puts the form that was found into words, and into the `agent` block of a new suite."""

import os
import shlex
from pathlib import Path
from typing import Any

from evaluator._util.json import brief
from evaluator.generate.detect import AgentProfile
from evaluator.generate.forms.contacts import has_heard
from evaluator.generate.from_trace import escape_templates
from evaluator.generate.init.workflow import repository_root
from evaluator.suite.config.agent import AgentConfig, Service
from evaluator.suite.expressions import template_variables
from evaluator.suite.model import Suite
from evaluator.trace import ToolCall


def describe_form(suite: Suite, profile: AgentProfile) -> str:
    """Say in one line how the suite's agent is run."""
    agent = suite.agent
    assert agent
    if agent.http:
        line = f"The agent is {_describe_service(agent.http)}."
    elif agent.python and agent.is_function:
        line = f"The agent is the Python function or object {agent.python[0]}"
        context = suite.defaults.get("context")
        line += f", with the context {brief(context, 100)}." if context else "."
        if clients := sorted({call.name for call in profile.trace.of(ToolCall) if call.via == "function"}):
            line += f" Before any tool, mocks answer its calls of {', '.join(clients)}."
    else:
        line = f"The agent is {_describe_program(agent)}"
        line += ", forked from a warm Python." if agent.python else "."
    if has_heard(profile):
        return line
    line += " The message wasn't seen in its model's request."
    if agent.python and not agent.is_function:
        line += " If it asks a fixed question, name its agent object: --agent FILE.py:NAME."
    return line


def agent_block(suite: Suite, folder: Path) -> dict[str, Any]:
    """Return the block that `choose_form` found, for a suite.yaml in `folder`."""
    assert suite.agent
    block = {key: value for key, value in suite.document["agent"].items() if key != "cwd"}
    interpreter = Path(os.path.normpath(suite.agent.interpreter[0]))
    if interpreter.is_relative_to(repository_root()):
        relative = os.path.relpath(interpreter, folder.resolve())
        block["interpreter"] = shlex.quote(relative if "/" in relative else f"./{relative}")
    if not suite.agent.already_running:
        block["cwd"] = escape_templates(os.path.relpath(Path.cwd(), folder.resolve()))
    return block


def _describe_program(agent: AgentConfig) -> str:
    if agent.is_chat_loop:
        return "a chat loop"
    if agent.io == "jsonl":
        return "a program that speaks JSON lines"
    if any("input" in template_variables(word) for word in agent.command or agent.python or ()):
        return "a command that takes the message as an argument"
    return "a command that reads the message from stdin"


def _describe_service(service: Service) -> str:
    if service.protocol:
        return f"a service with the protocol {service.protocol}"
    parts = [f"takes {brief(service.body, 120)}"]
    if service.reply:
        parts.append(f'replies at "{service.reply}"')
    elif service.stream:
        parts.append(f'streams its reply at "{service.stream.text}"')
    parts += [f'hands out the conversation\'s id at "{path}"' for path in service.capture.values()]
    return f"a service that {', and '.join(parts)}"
