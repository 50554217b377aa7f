"""Agents that are commands: one process per turn, or one that speaks JSON lines."""

import asyncio
from contextlib import suppress
from typing import Any

from evaluator._util.json import as_text, brief, dump_json, json_or_text, utf8
from evaluator.agents.base import OUTPUT_EXCEEDED, STARTUP_FAILURE, Agent, AgentError, describe_exit
from evaluator.agents.process import ChildProcess
from evaluator.suite.expressions import template_variables
from evaluator.trace import Reply

# A shell's exit codes for a program that it couldn't run, and for one that a signal killed.
_SHELL_CANNOT_RUN = (126, 127)
_SHELL_SIGNAL_CODES = {134: -6, 137: -9, 139: -11, 143: -15}
_SECONDS_TO_EXIT = 1.0
_ONE_LINE_HINT = 'Print one line per turn, {"reply": ..., "error": false}, and log to stderr'


class CommandAgent(Agent):
    """Runs a command once per turn, with the input on stdin. Its stdout is the reply."""

    async def turn(self, message: dict[str, Any]) -> Reply:
        child = self.child = await self.start(message)
        child.send(self._stdin(message), last=True)
        await child.wait()
        if child.output_exceeded or child.exit_code is None:
            raise AgentError(OUTPUT_EXCEEDED)
        code = _SHELL_SIGNAL_CODES.get(child.exit_code, child.exit_code)
        if code in _SHELL_CANNOT_RUN or (code and STARTUP_FAILURE.search(child.stderr_so_far)):
            raise AgentError(f"the agent failed to start: it {describe_exit(child.exit_code)}")
        if code < 0:
            raise AgentError(f"the agent {describe_exit(code)}")
        text = child.take_stdout().rstrip("\r\n")
        return Reply(text=text, error=code != 0, exit_code=code, stderr=child.take_stderr())

    def _stdin(self, message: dict[str, Any]) -> bytes:
        """Return the input, or nothing if the command takes it as an argument."""
        words = self.context.config.command or self.context.config.python or ()
        if any("input" in template_variables(word) for word in words):
            return b""
        return utf8(as_text(message["input"]))


class JsonlAgent(Agent):
    """Runs one process for the case, which reads and prints one line of JSON per turn."""

    async def turn(self, message: dict[str, Any]) -> Reply:
        if self.child is None:
            self.child = await self.start(message)
        child = self.child
        refuse_extra_output(child)
        child.send(utf8(dump_json(message)) + b"\n")
        await child.wait(lambda: b"\n" in child.stdout.lstrip())
        if child.output_exceeded:
            raise AgentError(OUTPUT_EXCEEDED)
        if not child.stdout.strip():
            raise _early_exit_error(child)
        return _take_reply(child)

    async def finish(self) -> None:
        if self.child:
            self.child.send(b"", last=True)
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_EXIT):
                    await self.child.wait()
            refuse_extra_output(self.child)


def refuse_extra_output(child: ChildProcess) -> None:
    """Raise AgentError if there is unread output: it would be taken for the next reply, or go unchecked."""
    child.drain()
    if child.output_exceeded:
        raise AgentError(OUTPUT_EXCEEDED)
    if child.stdout.strip():
        raise AgentError(f"the agent printed more than one line for a turn. {_ONE_LINE_HINT}")


def _early_exit_error(child: ChildProcess) -> AgentError:
    ended = describe_exit(child.exit_code or 0)
    if child.exit_code == 1 and STARTUP_FAILURE.search(child.stderr_so_far):
        return AgentError(f"the agent failed to start: it {ended}")
    return AgentError(f"the agent {ended} before it answered the turn")


def _take_reply(child: ChildProcess) -> Reply:
    """Read the first line that isn't blank. A line that is not a reply stays in stdout, for `stop`."""
    start = len(child.stdout) - len(child.stdout.lstrip())
    end = child.stdout.find(b"\n", start) + 1 or len(child.stdout)
    line = child.stdout[start:end].decode("utf-8-sig", "replace")
    data = json_or_text(line)
    if not isinstance(data, dict) or not ("reply" in data or data.get("error")):
        raise AgentError(f"the agent printed {brief(line.strip())}, which is not a reply. {_ONE_LINE_HINT}")
    child.take_stdout(end)
    child.drain()
    text = "" if data.get("reply") is None else as_text(data["reply"])
    return Reply(text=text, error=bool(data.get("error")), stderr=child.take_stderr())
