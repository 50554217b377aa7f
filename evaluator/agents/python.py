"""Agents written in Python: a script or a function, forked from a warm interpreter where that is possible."""

import sys
from typing import Any

from evaluator.agents.base import Stage
from evaluator.agents.child import Child
from evaluator.agents.command import CommandAgent
from evaluator.agents.jsonl import JsonlAgent, refuse_extra_output
from evaluator.agents.warm import HOST, WarmParent
from evaluator.jsontext import as_text


def _interpreter(stage: Stage) -> list[str]:
    """A path is relative to the suite, wherever the agent runs."""
    program, *options = stage.keys.interpreter
    return [str(stage.folder / program) if "/" in program else program, *options]


async def _start(stage: Stage, message: dict[str, Any]) -> Child:
    arguments = [as_text(word) for word in stage.fill("python", message)]
    interpreter = _interpreter(stage)
    # Elsewhere a fork without an exec can crash in system libraries.
    if sys.platform == "linux" and len(interpreter) == 1 and not (stage.keys.reuse or "{{" in stage.keys.cwd):
        parent = stage.lasting.get("parent")
        if parent is None or not parent.child.usable:
            parent = stage.lasting["parent"] = WarmParent(stage, interpreter, arguments[0], message)
        return await parent.fork(stage, arguments, message)
    command = [*interpreter, *([] if arguments[0].endswith(".py") else [HOST]), *arguments]
    return stage.launcher.start(
        command, stage.cwd(message), stage.environment(message), lasting=stage.keys.reuse
    )


class ScriptAgent(CommandAgent):
    async def start(self, message: dict[str, Any]) -> Child:
        with self.starting_up():
            return await _start(self.stage, message)


class ForkedJsonlAgent(JsonlAgent):
    """A function, which the host serves as JSON lines, or a script that speaks them itself."""

    async def start(self, message: dict[str, Any]) -> Child:
        with self.starting_up():
            return await _start(self.stage, message)


class ReusedAgent(JsonlAgent):
    async def start(self, message: dict[str, Any]) -> Child:
        child: Child | None = self.stage.lasting.get("process")
        if child is None or not child.usable:
            with self.starting_up():
                child = self.child = self.stage.lasting["process"] = await _start(self.stage, message)
                child.send(b"\n")  # The host echoes an empty line once it has imported the function.
                await child.until(lambda: child.stdout)
        return child

    async def finish(self) -> None:
        if self.child:
            refuse_extra_output(self.child)
