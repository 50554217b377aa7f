"""What every form of agent is given, and what it does."""

import re
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text
from evaluator.agents.environment import Addresses
from evaluator.agents.process import ChildProcess, Launcher
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.expressions import render
from evaluator.trace import Reply

OUTPUT_EXCEEDED = "the agent printed over 10 MB, which is the limit"
NOT_STARTED = re.compile(
    r": can't open file '|: No module named |^(?:ModuleNotFound|Import|Indentation|Tab)Error: "
    r"|Cannot find module '|ERR_MODULE_NOT_FOUND|\^\n+SyntaxError: |sh: 0: (?:cannot|Can't) open ",
    re.MULTILINE,
)
_KEPT_OF_A_FLOOD = 64 * 1024


class AgentError(Exception):
    """The agent can't go on: it didn't start, was killed, or broke its protocol."""

    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


@dataclass(frozen=True)
class AgentContext:
    """Where one case's agent runs.

    `files` are the variables that name the turn's file and the work folder. In `persistent` a form keeps what
    outlives the case.
    """

    config: AgentConfig
    folder: Path
    launcher: Launcher
    addresses: Addresses
    files: dict[str, str]
    persistent: dict[str, Any]

    @property
    def varying_variables(self) -> list[str]:
        """Those that are different in the next case."""
        ours = [name for name, value in self.addresses.variables.items() if self.addresses.base in value]
        return [*ours, *self.files, *(name for name, value in self.config.env.items() if "{{" in value)]

    def fill(self, key: str, message: dict[str, Any]) -> Any:
        """An agent key with its templates filled in. Raises EvaluationError."""
        names = {**self.addresses.names, "port": self.persistent.get("port"), **message}
        return render(getattr(self.config, key), names, self.config.at(key))

    def cwd(self, message: dict[str, Any]) -> Path:
        return self.folder / as_text(self.fill("cwd", message))

    def own_variables(self, message: dict[str, Any]) -> dict[str, str]:
        return {**self.files, **{name: as_text(value) for name, value in self.fill("env", message).items()}}

    def environment(self, message: dict[str, Any]) -> dict[str, str]:
        return {**self.launcher.environment, **self.addresses.variables, **self.own_variables(message)}


class Agent(ABC):
    """One case's side of a conversation with the user's agent."""

    def __init__(self, stage: AgentContext) -> None:
        self.stage = stage
        self.child: ChildProcess | None = None
        self.startup_seconds = 0.0

    @contextmanager
    def starting_up(self) -> Iterator[None]:
        """Keeps out of `max_seconds` a start that many cases share, and that only one of them waits for."""
        started = time.monotonic()
        try:
            yield
        finally:
            self.startup_seconds += time.monotonic() - started

    async def prepare(self, message: dict[str, Any], seconds: float) -> None:  # noqa: B027
        """Before the first turn, with the case's time that is left. Raises as `turn` does."""

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        command = [as_text(word) for word in self.stage.fill("command", message)]
        return self.stage.launcher.start(command, self.stage.cwd(message), self.stage.environment(message))

    @abstractmethod
    async def turn(self, message: dict[str, Any]) -> Reply:
        """Raises AgentError, CannotStart or EvaluationError."""

    async def finish(self) -> None:  # noqa: B027
        """After the last turn. Raises AgentError."""

    def stop(self) -> Reply:
        """Ends an agent that can't go on. What it had printed is still what a user would have seen."""
        if self.child is None:
            return Reply(text="", partial=True)
        self.child.kill()
        text = self.child.take_stdout(_KEPT_OF_A_FLOOD if self.child.output_exceeded else None)
        return Reply(text=text, partial=True, stderr=self.child.take_stderr())


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with code {code}"
    return (
        f"was killed by {signal.Signals(-code).name if -code in set(signal.Signals) else f'signal {-code}'}"
    )
