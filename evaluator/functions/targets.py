"""Resolves each tool's `function` before any agent starts, and refuses what couldn't be swapped."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from evaluator.errors import Diagnostic, InvalidInput, invalid, nearest, suggest
from evaluator.functions.declarations import SUFFIXES
from evaluator.functions.hook.launches import why_unhooked
from evaluator.functions.javascript import JavaScriptSources, other_runtime_errors, starts_node
from evaluator.functions.model import Target
from evaluator.functions.python import Definition, PythonSources
from evaluator.functions.sources import NOT_FOUND_HINT, describe_folder, list_candidates
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.tool import Tool
from evaluator.suite.model import Suite


@lru_cache(maxsize=256)
def find_targets(suite: Suite) -> tuple[Target, ...]:
    """Return the functions to swap in the suite's agent. Raises InvalidInput."""
    tools = {name: tool for name, tool in suite.tools.items() if tool.function}
    agent = suite.agent
    if not tools or agent is None:
        return ()
    _require_own_process(agent, next(iter(tools.values())))
    import_path = [entry for entry in agent.env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    sources = PythonSources((suite.folder / agent.cwd).resolve(), import_path)
    scripts = JavaScriptSources(sources.cwd)
    targets: list[Target] = []
    errors: list[Diagnostic] = []
    for name, tool in tools.items():
        try:
            if _is_javascript(name, tool, suite, sources, scripts):
                targets += scripts.find(name, tool)
            else:
                targets += _find_in_python(name, tool, suite, sources)
        except InvalidInput as error:
            errors += error.errors
    errors += _shared_function_errors(targets, suite)
    if any(target.language == "python" for target in targets):
        errors += _unhooked_command_errors(agent)
    if any(target.language == "javascript" for target in targets):
        errors += other_runtime_errors(agent)
    if errors:
        raise InvalidInput(errors)
    return tuple(targets)


def _require_own_process(agent: AgentConfig, tool: Tool) -> None:
    if agent.already_running:
        message = (
            '"function" can\'t reach into a service that is already running. Add "start" to the agent\'s '
            '"http", with the command that starts it.'
        )
        raise invalid(message, tool.at("function"))
    if "{{" in agent.cwd:
        message = 'a tool\'s "function" is found from "cwd", so that can\'t be a template. Name the folder.'
        raise invalid(message, agent.at("cwd"))


def _is_javascript(
    name: str, tool: Tool, suite: Suite, sources: PythonSources, scripts: JavaScriptSources
) -> bool:
    """Tell the language by the target's file, else by the agent's command, else by where the name is."""
    if isinstance(tool.function, str):
        return tool.function.rpartition(":")[0].endswith(SUFFIXES)
    if suite.agent is None or suite.agent.python:
        return False
    if starts_node(suite.agent):
        return True
    in_python = {(each.file, each.name) for each in sources.named(name)} - set(_handlers(suite))
    return not in_python and scripts.knows(name)


def _find_in_python(name: str, tool: Tool, suite: Suite, sources: PythonSources) -> list[Target]:
    """Return one tool's targets. A tool that is a class may have two: one sync, and one async."""
    if isinstance(tool.function, str):
        found = _find_as_written(tool.function, tool, sources)
    else:
        found = _find_by_name(name, tool, suite, sources)
    # A function in another program makes no choice unclear. It is swapped too, in case the agent loads it.
    own = [each for each in found if _may_be_loaded(each.file, suite.agent, sources)] or found
    if len({(each.file, each.owner) for each in own}) > 1:
        message = f"{name} could be any of these functions. Write one: {_listed(found, sources)}."
        raise invalid(message, tool.at("function"))
    return [
        Target(name, "python", str(each.file.resolve()), each.name, each.line, tool.observe) for each in found
    ]


def _may_be_loaded(file: Path, agent: AgentConfig | None, sources: PythonSources) -> bool:
    """Whether a file may be part of the agent. A script that nothing names is another program."""
    assert agent
    service_command = agent.http.start if agent.http else None
    words = [*(agent.python or ()), *(agent.command or ()), *(service_command or ())]
    is_in_command = file.stem in re.findall(r"[\w-]+", " ".join(words))
    return is_in_command or not sources.is_lone_script(file)


def _find_as_written(written: str, tool: Tool, sources: PythonSources) -> list[Definition]:
    place, _, name = written.rpartition(":")
    file = sources.locate(place)
    if file and (found := sources.matching(file, name)):
        return found
    elsewhere = sources.named(name.rpartition(".")[2])
    if file is None:
        problem = f'there is no Python file or module "{place}" in {describe_folder(sources.cwd)}.'
        hint = "Write its path from there, as in shop/tools.py:cancel_order."
    else:
        problem = f'{place} defines no function "{name}".'
        hint = suggest(name, [each.name for each in sources.in_file(file)])
    if elsewhere:
        hint = f"Did you mean {_listed(elsewhere, sources)}?"
    raise invalid(f"{problem} {hint}", tool.at("function"))


def _find_by_name(name: str, tool: Tool, suite: Suite, sources: PythonSources) -> list[Definition]:
    handlers = set(_handlers(suite))
    if found := [each for each in sources.named(name) if (each.file, each.name) not in handlers]:
        return found
    hint = NOT_FOUND_HINT
    if similar := nearest(name, sources.function_names() - {name}):
        hint = f"Did you mean {_listed(sources.named(similar), sources) or similar}? {hint}"
    raise invalid(
        f'no function in {describe_folder(sources.cwd)} is named "{name}". {hint}', tool.at("function")
    )


def _handlers(suite: Suite) -> Iterator[tuple[Path, str]]:
    """Yield the file and name of each of the suite's handlers, which are often named after their tool."""
    for tool in suite.tools.values():
        if tool.handler:
            file, _, name = tool.handler.rpartition(":")
            yield (tool.at("handler").folder / file).resolve(), name


def _listed(found: Sequence[Definition], sources: PythonSources) -> str:
    return list_candidates([sources.label(each) for each in found])


def _shared_function_errors(targets: Sequence[Target], suite: Suite) -> Iterator[Diagnostic]:
    owners: dict[tuple[str, str], str] = {}
    for target in targets:
        owner = owners.setdefault((target.file, target.name), target.tool)
        if owner != target.tool:
            message = f"{target.name} is already the function of {owner}. Give each tool its own."
            yield Diagnostic(suite.tools[target.tool].at("function"), message)


def _unhooked_command_errors(agent: AgentConfig) -> Iterator[Diagnostic]:
    commands = [(agent.command, agent.at("command")), (agent.interpreter, agent.at("interpreter"))]
    if agent.http:
        commands.append((agent.http.start, agent.http.at("start")))
    for command, source in commands:
        if cause := why_unhooked(command or ()):
            yield Diagnostic(source, f'the real body of each "function" would run: {cause}.')
