"""Agents that are chat loops: one process for the case, which prompts, reads a line and prints its reply."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from evaluator._util.json import as_text, brief, utf8
from evaluator.agents.background import Background, listening_port
from evaluator.agents.base import OUTPUT_EXCEEDED, Agent, AgentContext, AgentError, describe_exit
from evaluator.agents.command import final_reply
from evaluator.agents.process import ChildProcess
from evaluator.agents.prompts import MAX_PROMPT_LENGTH, Prompt, ends_like_a_prompt, plain_text, without_echo
from evaluator.agents.stdin_state import StdinState, stdin_state
from evaluator.trace import Reply

_FIRST_POLL_SECONDS = 0.001
_POLL_SECONDS = 0.02
# How long a loop must be quiet, when its system calls don't show whether its reply is over.
_SECONDS_AFTER_PROMPT = 0.05
_SECONDS_IN_DOUBT = 1.0
_SECONDS_TO_GIVE_UP = 5.0


class ReplAgent(Agent):
    """Runs a chat loop, and types a line for each turn.

    Its stdin is never closed, since many loops would take that for an empty message, again and again.
    """

    def __init__(self, context: AgentContext) -> None:
        super().__init__(context)
        self._prompt = Prompt(context.config.prompt)
        self._settle = context.config.settle
        self._turns_taken = 0
        self._has_ended = False

    async def turn(self, message: dict[str, Any]) -> Reply:
        line = _one_line(message["input"])
        if self.child is None:
            self.child = await self.start(message)
            await self._read_banner(self.child, message)
        child = self.child
        self._refuse_late_output(child)
        if child.exit_code is not None:
            raise self._ended_early_error(child)
        child.send(utf8(line) + b"\n")
        self._turns_taken += 1
        await self._wait_for_prompt(child)
        if child.exit_code is not None:
            return self._last_reply(child, message, line)
        if not child.stdout and not self._prompt.is_expected:
            raise AgentError(
                "the agent read the line, printed nothing and waits for more input. If it reads all of stdin "
                'before it answers, remove "io: repl". Otherwise have it print and flush its reply'
            )
        return Reply(text=self._reply_text(child.take_stdout(), line), stderr=child.take_stderr())

    async def background(self) -> Background:
        child = self.child
        assert child
        self._raise_if_failed(child)
        return self.background_of(child)

    async def finish(self) -> None:
        if self.child:
            self._raise_if_failed(self.child)
            self._refuse_late_output(self.child)

    async def _read_banner(self, child: ChildProcess, message: dict[str, Any]) -> None:
        """Wait for the first prompt, and learn it. Raises AgentError."""
        self.context.observed.is_before_prompt = True
        await self._wait_for_prompt(child)
        self.context.observed.is_before_prompt = False
        if child.exit_code is None:
            self._prompt.learn(plain_text(child.take_stdout()))
            return
        reply = final_reply(child, self.context.cwd(message))
        ended = f"the agent {describe_exit(child.exit_code)} before it prompted for input"
        if reply.text.strip():
            ended += f", saying {brief(plain_text(reply.text))}"
        if not reply.error:
            ended += '. If it is no chat loop, remove "io: repl"'
        raise AgentError(ended, reply.stderr)

    async def _wait_for_prompt(self, child: ChildProcess) -> None:
        """Return when the loop wants a line, or has exited. Raises AgentError."""
        pause = _FIRST_POLL_SECONDS
        quiet_seconds = 0.0
        printed = len(child.stdout)
        while child.exit_code is None:
            # The order matters: the line has been read, then the loop waits, then all its output is here.
            is_unread = child.has_unread_input
            state = stdin_state(child.pid, child.stdin_inode)
            child.drain()
            if child.output_exceeded:
                raise AgentError(f"{OUTPUT_EXCEEDED}, without waiting for input. It must read from stdin")
            if state is StdinState.READING and not is_unread:
                return
            is_only_logging = state is StdinState.ELSEWHERE and not self._turns_taken
            has_printed = len(child.stdout) > printed and not is_only_logging
            awaits_answer = self.is_being_answered() and not self._has_prompted(child)
            if state is StdinState.COMPUTING or has_printed or awaits_answer:
                quiet_seconds = 0.0
            elif not is_unread and self._is_reply_over(child, state, quiet_seconds):
                return
            printed = len(child.stdout)
            started = time.monotonic()
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await child.wait()
            # On a busy machine the agent may have had no processor either, so a long pause counts little.
            quiet_seconds += min(time.monotonic() - started, 2 * _POLL_SECONDS)
            pause = min(2 * pause, _POLL_SECONDS)

    def _is_reply_over(self, child: ChildProcess, state: StdinState, quiet_seconds: float) -> bool:
        """Say whether a loop that isn't plainly reading has been quiet for long enough. Raises AgentError."""
        give_up_seconds = max(_SECONDS_TO_GIVE_UP, self._settle)
        if state is StdinState.ELSEWHERE:
            if quiet_seconds >= give_up_seconds and not self._turns_taken:
                self.context.observed.ignored_stdin = True
                self.context.observed.port = listening_port(child.pid)
                raise AgentError(
                    f"the agent never prompted: for {give_up_seconds:g} s it waited for something other than "
                    'stdin. If it is a server, write "http" in place of "io: repl". If it is only slow to '
                    'start, write "settle: 30s" in the agent block'
                )
            return False
        needed = self._quiet_seconds_needed(child, state)
        if needed is None and quiet_seconds >= give_up_seconds:
            raise AgentError(
                f"the agent was silent for {give_up_seconds:g} s without prompting, so its reply may not be "
                'over. Write its prompt as a regex in the agent block, such as prompt: "You: ", or '
                'prompt: "^$" if it has none. If it only paused, raise "settle"'
            )
        return needed is not None and quiet_seconds >= needed

    def _quiet_seconds_needed(self, child: ChildProcess, state: StdinState) -> float | None:
        """Return how long a listening loop must be quiet, or None if its prompt is still to come."""
        short_wait = max(_SECONDS_AFTER_PROMPT, self._settle)
        long_wait = max(_SECONDS_IN_DOUBT, self._settle)
        if self._has_prompted(child):
            return long_wait if self.is_being_answered() else _SECONDS_AFTER_PROMPT
        ending = _ending(child)
        if ends_like_a_prompt(ending):
            if state is StdinState.LISTENING:
                return _SECONDS_AFTER_PROMPT
            return long_wait if self._turns_taken else short_wait
        if state is StdinState.LISTENING:
            return long_wait if self._prompt.is_expected else short_wait
        if self._prompt.is_expected:
            return None
        # A line editor echoes the input, and ends it with \r\n.
        has_only_echoed = self._turns_taken and ending.count("\n") == 1 and child.stdout.endswith(b"\r\n")
        has_replied = ending.strip() and not has_only_echoed
        return long_wait if has_replied else max(_SECONDS_TO_GIVE_UP, self._settle)

    def _has_prompted(self, child: ChildProcess) -> bool:
        return self._prompt.start_in(_ending(child)) is not None

    def _reply_text(self, printed: str, line: str) -> str:
        lines = self._prompt.remove(plain_text(printed)).split("\n")
        text = "\n".join(map(str.rstrip, lines))  # Rich pads each line to the terminal's width.
        if printed.startswith(f"{line}\r\n"):  # A line editor's echo, even if no reply follows.
            return text.partition("\n")[2].strip()
        return without_echo(text, line).strip()

    def _last_reply(self, child: ChildProcess, message: dict[str, Any], line: str) -> Reply:
        """Build the reply of a loop that exited in its turn, as a plain command's. Raises AgentError."""
        if self._turns_taken < self.turn_count:
            raise self._ended_early_error(child)
        self._has_ended = True
        reply = final_reply(child, self.context.cwd(message))
        text = self._reply_text(reply.text + "\n", line)
        return Reply(text=text, error=reply.error, exit_code=reply.exit_code, stderr=reply.stderr)

    def _ended_early_error(self, child: ChildProcess) -> AgentError:
        ended = f"the agent {describe_exit(child.exit_code or 0)} in turn {self._turns_taken}"
        ended += f", so it can't take turn {self._turns_taken + 1}"
        if not child.exit_code:
            ended += '. If it answers one message and exits, remove "io: repl". Otherwise end the case there'
        return AgentError(ended)

    def _raise_if_failed(self, child: ChildProcess) -> None:
        if child.exit_code and not self._has_ended:
            raise AgentError(f"the agent {describe_exit(child.exit_code)} after its reply")

    def _refuse_late_output(self, child: ChildProcess) -> None:
        """Raise AgentError over unread output: it would be taken for the next reply, or go unchecked."""
        child.drain()
        late = self._prompt.remove(_ending(child)).strip()
        if late:
            raise AgentError(
                f"the agent printed {brief(late)} while it seemed to wait for input. Write logs to stderr, "
                'and prompt only after the whole reply. If it had not prompted, set "prompt" to a regex for '
                'its prompt, or raise "settle"'
            )


def _ending(child: ChildProcess) -> str:
    """Return the end of what hasn't been taken from stdout."""
    return plain_text(child.stdout[-4 * MAX_PROMPT_LENGTH :].decode("utf-8", "replace"))


def _one_line(user_input: Any) -> str:
    """Return a turn's input as the line to type. Raises AgentError."""
    line = as_text(user_input).strip("\r\n")
    if "\n" in line or "\r" in line:
        raise AgentError(
            f"the input {brief(line)} has several lines, and a chat loop would take each for a message. "
            'Write it on one line, as YAML\'s ">" does, or give each line its own turn'
        )
    return line
