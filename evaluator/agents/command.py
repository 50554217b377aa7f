"""Agents that are commands: one process a turn, or one that speaks JSON lines."""

import asyncio
from contextlib import suppress
from typing import Any

from evaluator._util.json import as_text, brief, dump_json, json_or_text, utf8
from evaluator.agents.base import NOT_STARTED, OUTPUT_EXCEEDED, Agent, AgentError, describe_exit
from evaluator.agents.process import ChildProcess
from evaluator.suite.expressions import names_in
from evaluator.trace import Reply

# An agent that is a command: run once a turn, with its stdout as the reply.


# How a shell passes on a program that it couldn't run, or that a signal killed.
_SHELL_CODES = {126: None, 127: None, 134: -6, 137: -9, 139: -11, 143: -15}


class CommandAgent(Agent):
    async def turn(self, message: dict[str, Any]) -> Reply:
        child = self.child = await self.start(message)
        in_arguments = any(
            "input" in names_in(word) for word in self.stage.config.command or self.stage.config.python or ()
        )
        child.send(b"" if in_arguments else utf8(as_text(message["input"])), last=True)
        await child.until()
        if child.output_exceeded or child.exit_code is None:
            raise AgentError(OUTPUT_EXCEEDED)
        code = _SHELL_CODES.get(child.exit_code, child.exit_code)
        if code is None or (code and NOT_STARTED.search(child.stderr_so_far)):
            raise AgentError(f"the agent failed to start: it {describe_exit(child.exit_code)}")
        if code < 0:
            raise AgentError(f"the agent {describe_exit(code)}")
        text = child.take_stdout().rstrip("\r\n")
        return Reply(text=text, error=code != 0, exit_code=code, stderr=child.take_stderr())


# An agent that lasts for the case, and takes and gives one line of JSON a turn.


_SECONDS_TO_EXIT = 1.0
_ONE_LINE = 'Print one line per turn, {"reply": ..., "error": false}, and log to stderr'


class JsonlAgent(Agent):
    async def turn(self, message: dict[str, Any]) -> Reply:
        child = self.child = self.child or await self.start(message)
        refuse_extra_output(child)
        child.send(utf8(dump_json(message)) + b"\n")
        await child.until(lambda: b"\n" in child.stdout.lstrip())
        if child.output_exceeded:
            raise AgentError(OUTPUT_EXCEEDED)
        if not child.stdout.strip():
            ended = describe_exit(child.exit_code or 0)
            if child.exit_code == 1 and NOT_STARTED.search(child.stderr_so_far):
                raise AgentError(f"the agent failed to start: it {ended}")
            raise AgentError(f"the agent {ended} before it answered the turn")
        blank = len(child.stdout) - len(child.stdout.lstrip())
        end = child.stdout.find(b"\n", blank) + 1 or len(child.stdout)
        line = child.stdout[blank:end].decode("utf-8-sig", "replace")
        answer = json_or_text(line)
        if not isinstance(answer, dict) or not ("reply" in answer or answer.get("error")):
            raise AgentError(f"the agent printed {brief(line.strip())}, which is not a reply. {_ONE_LINE}")
        child.take_stdout(end)
        child.drain()
        text = "" if answer.get("reply") is None else as_text(answer["reply"])
        return Reply(text=text, error=bool(answer.get("error")), stderr=child.take_stderr())

    async def finish(self) -> None:
        if self.child:
            self.child.send(b"", last=True)
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_EXIT):
                    await self.child.until()
            refuse_extra_output(self.child)


def refuse_extra_output(child: ChildProcess) -> None:
    """A second line would be taken for the next turn's reply, or never be checked."""
    child.drain()
    if child.output_exceeded:
        raise AgentError(OUTPUT_EXCEEDED)
    if child.stdout.strip():
        raise AgentError(f"the agent printed more than one line for a turn. {_ONE_LINE}")
