"""Agents that are commands: one process per turn, or one that speaks JSON lines."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text, brief, dump_json, json_or_text, utf8
from evaluator.agents.background import Background
from evaluator.agents.base import (
    KEPT_OF_EXCESS_OUTPUT,
    OUTPUT_EXCEEDED,
    Agent,
    AgentContext,
    AgentError,
    describe_exit,
)
from evaluator.agents.process import ChildProcess
from evaluator.agents.startup_failures import failed_to_start
from evaluator.agents.stdin_state import spins_on_end_of_input
from evaluator.suite.expressions import template_variables
from evaluator.trace import Reply

# A shell's exit codes for a program that it couldn't run, and for one that a signal killed.
_SHELL_CANNOT_RUN = (126, 127)
_SHELL_SIGNAL_CODES = {128 + number: -number for number in range(1, 16)}
# A program that stops in good order may exit with these itself. They stand for the signals that it can
# handle: HUP, INT, QUIT, USR1, USR2, PIPE, ALRM and TERM.
_HANDLED_SIGNAL_CODES = (129, 130, 131, 138, 140, 141, 142, 143)
_CANCELLED_CODE = 130
_SECONDS_TO_EXIT = 1.0
_SECONDS_BETWEEN_SPIN_CHECKS = 0.5
_CHAT_LOOP_HINT = 'If it is a chat loop, write "io: repl" in the agent block'
# How a loop that reads and parses lines dies when there are no more, in Python, Node, Ruby, Java, Go and PHP.
_END_OF_INPUT = re.compile(
    r"\bEOF|StopIteration|IncompleteRead|line 1 column 1 \(char 0\)|end of (?:JSON )?(?:input|file)"
    r"|ERR_USE_AFTER_CLOSE|nil into String|for nil\b|No line found|NullPointerException|JsonException"
)
_ONE_LINE_HINT = 'Print one line per turn, {"reply": ..., "error": false}, and log to stderr'


class CommandAgent(Agent):
    """Runs a command once per turn, with the input on stdin. Its stdout is the reply."""

    outlives_reply = False

    async def turn(self, message: dict[str, Any]) -> Reply:
        child = self.child = await self.start(message)
        child.send(self._stdin(message), last=True)
        await _wait_unless_spinning(child)
        if child.output_exceeded:
            raise AgentError(f"{OUTPUT_EXCEEDED}. {_CHAT_LOOP_HINT}")
        return final_reply(child, self.context.cwd(message))

    def _stdin(self, message: dict[str, Any]) -> bytes:
        """Return the input, or nothing if the command takes it as an argument."""
        words = self.context.config.command or self.context.config.python or ()
        if any("input" in template_variables(word) for word in words):
            return b""
        return utf8(as_text(message["input"]))


class JsonlAgent(Agent):
    """Runs one process for the case, which reads and prints one line of JSON per turn."""

    def __init__(self, context: AgentContext) -> None:
        super().__init__(context)
        self.last_line: dict[str, Any] = {}

    async def turn(self, message: dict[str, Any]) -> Reply:
        if self.child is None:
            self.child = await self.start(message)
        else:  # Before the first turn, it would be a race with the agent's start.
            refuse_extra_output(self.child)
        child = self.child
        child.send(utf8(dump_json(message)) + b"\n")
        await child.wait(lambda: b"\n" in child.stdout.lstrip())
        if child.output_exceeded:
            raise AgentError(OUTPUT_EXCEEDED)
        if not child.stdout.strip():
            raise _early_exit_error(child, self.context.cwd(message))
        self.last_line = take_line(child)
        text = "" if self.last_line.get("reply") is None else as_text(self.last_line["reply"])
        return Reply(text=text, error=bool(self.last_line.get("error")), stderr=child.take_stderr())

    async def background(self) -> Background:
        assert self.child
        self.raise_if_failed()
        return self.background_of(self.child)

    async def finish(self) -> None:
        if self.child is None:
            return
        await self.close_stdin(self.child)
        # We ended its input, so it may fail over that. A shell's `read` does so silently, with code 1.
        stderr = self.child.stderr_so_far
        is_quiet_end = self.child.exit_code == 1 and not stderr.strip()
        if not (is_quiet_end or _END_OF_INPUT.search(stderr)):
            self.raise_if_failed()

    async def close_stdin(self, child: ChildProcess) -> None:
        """Close the agent's stdin, and give it a moment to exit. Raises AgentError."""
        child.send(b"", last=True)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_EXIT):
                await child.wait()
        refuse_extra_output(child)

    def raise_if_failed(self) -> None:
        """Raise AgentError if the process has failed. It may exit over an error that its reply reported."""
        code = self.child.exit_code if self.child else None
        if not code:
            return
        code = _SHELL_SIGNAL_CODES.get(code, code)
        if code < 0 or not self.last_line.get("error"):
            raise AgentError(f"the agent {describe_exit(code)} after its reply")


async def _wait_unless_spinning(child: ChildProcess) -> None:
    """Wait for a command to end. Raises AgentError if it keeps asking for more input."""
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_BETWEEN_SPIN_CHECKS):
                return await child.wait()
        spinning = asyncio.create_task(spins_on_end_of_input(child.pid, child.stdin_inode))
        ending = asyncio.create_task(child.wait())
        try:
            await asyncio.wait([spinning, ending], return_when=asyncio.FIRST_COMPLETED)
        finally:
            spinning.cancel()
            ending.cancel()
        if spinning.done() and spinning.result():
            child.kill()
            del child.stdout[KEPT_OF_EXCESS_OUTPUT:]
            raise AgentError(f"the agent keeps reading stdin after its end. {_CHAT_LOOP_HINT}")


def final_reply(child: ChildProcess, cwd: Path) -> Reply:
    """Build the reply of a process that has exited. Raises AgentError if it didn't start or was killed."""
    if child.output_exceeded or child.exit_code is None:
        raise AgentError(OUTPUT_EXCEEDED)
    code = child.exit_code
    has_replied = bool(child.stdout.strip())
    is_own_code = code == _CANCELLED_CODE or (code in _HANDLED_SIGNAL_CODES and has_replied)
    if not is_own_code:
        code = _SHELL_SIGNAL_CODES.get(code, code)
    if code in _SHELL_CANNOT_RUN or (code and _failed_to_start(child, cwd)):
        raise AgentError(f"the agent failed to start: it {describe_exit(child.exit_code)}")
    if code < 0:
        raise AgentError(f"the agent {describe_exit(code)}")
    text = child.take_stdout().rstrip("\r\n")
    return Reply(text=text, error=code != 0, exit_code=code, stderr=child.take_stderr())


def refuse_extra_output(child: ChildProcess) -> None:
    """Raise AgentError if there is unread output: it would be taken for the next reply, or go unchecked."""
    child.drain()
    if child.output_exceeded:
        raise AgentError(OUTPUT_EXCEEDED)
    if child.stdout.strip():
        raise AgentError(f"the agent printed more than one line for a turn. {_ONE_LINE_HINT}")


def _failed_to_start(child: ChildProcess, cwd: Path) -> bool:
    return failed_to_start(child.stdout.decode("utf-8", "replace"), child.stderr_so_far, cwd)


def _early_exit_error(child: ChildProcess, cwd: Path) -> AgentError:
    ended = describe_exit(child.exit_code or 0)
    if child.exit_code == 1 and _failed_to_start(child, cwd):
        return AgentError(f"the agent failed to start: it {ended}")
    return AgentError(f"the agent {ended} before it answered the turn")


def take_line(child: ChildProcess) -> dict[str, Any]:
    """Read the first line that isn't blank. A line that is not a reply stays in stdout, for `stop`."""
    start = len(child.stdout) - len(child.stdout.lstrip())
    end = child.stdout.find(b"\n", start) + 1 or len(child.stdout)
    line = child.stdout[start:end].decode("utf-8-sig", "replace")
    data = json_or_text(line)
    if not isinstance(data, dict) or not ("reply" in data or data.get("error")):
        raise AgentError(f"the agent printed {brief(line.strip())}, which is not a reply. {_ONE_LINE_HINT}")
    child.take_stdout(end)
    child.drain()
    return data
