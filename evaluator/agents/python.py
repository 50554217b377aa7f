"""Agents written in Python: a script or a function, forked from a warm interpreter where that is possible."""

import sys
from typing import Any

from evaluator.agents.base import AgentContext
from evaluator.agents.child import ChildProcess
from evaluator.agents.command import CommandAgent
from evaluator.agents.jsonl import JsonlAgent, refuse_extra_output
from evaluator.agents.warm import HOST, WarmParent
from evaluator.jsontext import as_text


def _interpreter(stage: AgentContext) -> list[str]:
    """A path is relative to the suite, wherever the agent runs."""
    program, *options = stage.config.interpreter
    return [str(stage.folder / program) if "/" in program else program, *options]


async def _start(stage: AgentContext, message: dict[str, Any]) -> ChildProcess:
    arguments = [as_text(word) for word in stage.fill("python", message)]
    interpreter = _interpreter(stage)
    # Elsewhere a fork without an exec can crash in system libraries.
    if (
        sys.platform == "linux"
        and len(interpreter) == 1
        and not (stage.config.reuse or "{{" in stage.config.cwd)
    ):
        parent = stage.persistent.get("parent")
        if parent is None or not parent.child.usable:
            parent = stage.persistent["parent"] = WarmParent(stage, interpreter, arguments[0], message)
        return await parent.fork(stage, arguments, message)
    command = [*interpreter, *([] if arguments[0].endswith(".py") else [HOST]), *arguments]
    return stage.launcher.start(
        command, stage.cwd(message), stage.environment(message), persistent=stage.config.reuse
    )


class ScriptAgent(CommandAgent):
    async def start(self, message: dict[str, Any]) -> ChildProcess:
        with self.starting_up():
            return await _start(self.stage, message)


class ForkedJsonlAgent(JsonlAgent):
    """A function, which the host serves as JSON lines, or a script that speaks them itself."""

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        with self.starting_up():
            return await _start(self.stage, message)


class ReusedAgent(JsonlAgent):
    async def start(self, message: dict[str, Any]) -> ChildProcess:
        child: ChildProcess | None = self.stage.persistent.get("process")
        if child is None or not child.usable:
            with self.starting_up():
                child = self.child = self.stage.persistent["process"] = await _start(self.stage, message)
                child.send(b"\n")  # The host echoes an empty line once it has imported the function.
                await child.until(lambda: child.stdout)
        return child

    async def finish(self) -> None:
        if self.child:
            refuse_extra_output(self.child)
