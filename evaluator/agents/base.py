"""The Agent interface that every form of agent implements, and the context that it is given."""

import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from evaluator._util.json import as_text
from evaluator.agents.background import Background, is_computing, own_children, process_work, waits_for_input
from evaluator.agents.cloud_environment import confine_cloud_sdks
from evaluator.agents.environment import Addresses
from evaluator.agents.process import ChildProcess, Launcher
from evaluator.functions.environment import URL_VARIABLE, hook_variables
from evaluator.functions.model import Target
from evaluator.functions.reports import HookReports
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.expressions import render
from evaluator.trace import Pause, PausedCall, Reply

if TYPE_CHECKING:
    from evaluator.agents.python import ForkServer

WORKDIR_VARIABLE = "AGENT_EVAL_WORKDIR"
OUTPUT_EXCEEDED = "the agent printed over 10 MB, which is the limit"
KEPT_OF_EXCESS_OUTPUT = 64 * 1024
# So that a chat loop draws no spinners, and doesn't break a phrase across lines.
_PLAIN_TERMINAL = {"TERM": "dumb", "NO_COLOR": "1", "COLUMNS": "1000", "LINES": "1000"}


class AgentError(Exception):
    """The agent can't go on: it didn't start, was killed, or broke its protocol."""

    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


class AgentWarning(NamedTuple):
    """A warning about a turn: the check that it belongs to, and a message that says how to settle it."""

    check: str
    message: str


@dataclass
class Observations:
    """Facts about an agent that help `init` and `probe` to find its form. They are no part of a trace."""

    port: int | None = None
    """The port on which it listened."""
    lacks_route: bool = False
    """The service takes no POST at its URL."""
    ignored_stdin: bool = False
    """The chat loop never began to read its stdin."""
    is_before_prompt: bool = False
    """The chat loop has started, and has not yet shown its first prompt."""
    sample_context: Any = None
    """A made-up context, if an agent object declares a type for one and the case gives none."""


class FailedStart(NamedTuple):
    """A service that didn't listen within `seconds`. Later cases fail at once instead of waiting again."""

    seconds: float = 0.0
    message: str = ""
    logs: str = ""


@dataclass
class PersistentState:
    """What outlives a case, and serves the suite's later ones in the same worker."""

    process: ChildProcess | None = None
    """A service, or a Python agent with `reuse`."""
    port: int | None = None
    failed_start: FailedStart = field(default_factory=FailedStart)
    fork_server: "ForkServer | None" = None
    hook_reports: HookReports | None = None
    permanent_work: set[str] = field(default_factory=set)
    """Background work that outlasted one wait. Without this list, every case would wait for it."""


@dataclass(frozen=True)
class AgentContext:
    """What an Agent needs to run one case: its configuration, its folder and the mocks' addresses."""

    config: AgentConfig
    folder: Path
    launcher: Launcher
    addresses: Addresses
    files: dict[str, str]
    """The variables that name the turn's file and the work folder."""
    persistent: PersistentState
    functions: tuple[Target, ...] = ()
    expects_text: Callable[[str], bool] = lambda _: False
    """Says whether the case expects a text as its reply, even if that text looks like an error."""
    allows_error: bool = False
    observed: Observations = field(default_factory=Observations)
    host_variables: Callable[[Mapping[str, str], Path], dict[str, str]] | None = None
    """Returns the variables that served hosts need, given the agent's environment and its folder."""

    @property
    def varying_variables(self) -> list[str]:
        """The names of the environment variables whose values differ from case to case."""
        urls = [name for name, value in self.addresses.variables.items() if self.addresses.base in value]
        templates = [name for name, value in self.config.env.items() if "{{" in value]
        if self.functions:
            urls.append(URL_VARIABLE)
        return [*urls, *self.files, *templates]

    def render(self, key: str, message: dict[str, Any]) -> Any:
        """Return a key of the `agent` block with its templates filled in. Raises EvaluationError."""
        return render(getattr(self.config, key), self.template_values(message), self.config.at(key))

    def template_values(self, message: dict[str, Any]) -> dict[str, Any]:
        """Return what the templates of the `agent` block can use."""
        workdir = self.files.get(WORKDIR_VARIABLE)
        return {**self.addresses.urls, "port": self.persistent.port, "workdir": workdir, **message}

    def cwd(self, message: dict[str, Any]) -> Path:
        """Return the folder that the agent runs in."""
        return self.folder / as_text(self.render("cwd", message))

    def case_variables(self, message: dict[str, Any]) -> dict[str, str]:
        """Return the variables that hooks get too: the case's files, and the `env` of the suite's agent."""
        configured = {name: as_text(value) for name, value in self.render("env", message).items()}
        return {**self.files, **configured}

    def environment(self, message: dict[str, Any]) -> dict[str, str]:
        """Return the agent's complete environment."""
        inherited = self.launcher.environment | (_PLAIN_TERMINAL if self.config.is_chat_loop else {})
        variables = confine_cloud_sdks(inherited, self.addresses.variables, self.config.env)
        variables |= self.case_variables(message)
        if self.host_variables:
            variables |= self.host_variables(variables, self.cwd(message))
        if self.functions:
            variables |= hook_variables(self.functions, variables)
            variables[URL_VARIABLE] = f"{self.addresses.base}/functions"
        return variables


class Agent(ABC):
    """Talks to the user's agent for one case.

    The runner calls `prepare`, then `turn` and `background` for each turn, then `finish`; or `stop` if
    something went wrong.
    A `message` is the turn as the agent receives it: its input, history, context and session.

    An agent that stops for an approval returns a `pause_reply`. Only then can the next message have `resume`,
    with an empty input: True approves every call of the pause, False refuses them, and any other value is
    handed on. A message without `resume` never follows a pause.
    """

    outlives_reply = True
    """Whether its process is still there once it has replied."""

    def __init__(self, context: AgentContext) -> None:
        self.context = context
        self.child: ChildProcess | None = None
        self.startup_seconds = 0.0
        self.has_unfinished_work = False
        self.warnings: list[AgentWarning] = []  # The runner takes them after each turn.
        # The runner sets these two: the case's number of turns, and whether a mock is answering a request.
        self.turn_count = 1
        self.is_being_answered: Callable[[], bool] = lambda: False
        self._other_processes: set[int] = set()

    @contextmanager
    def starting_up(self) -> Iterator[None]:
        """Keep the block's time out of `max_seconds`, for a start that many cases share."""
        started = time.monotonic()
        try:
            yield
        finally:
            self.startup_seconds += time.monotonic() - started

    async def prepare(self, message: dict[str, Any], seconds: float) -> None:
        """Get ready for the first turn, within `seconds`. Raises as `turn` does."""
        self._other_processes = own_children()  # Such as a server that `setup` started.

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        """Start the agent's process."""
        command = [as_text(word) for word in self.context.render("command", message)]
        environment = self.context.environment(message)
        terminal = self.context.config.is_chat_loop
        return self.context.launcher.start(command, self.context.cwd(message), environment, terminal=terminal)

    @abstractmethod
    async def turn(self, message: dict[str, Any]) -> Reply:
        """Send one turn and return the reply. Raises AgentError, StartError or EvaluationError."""

    async def background(self) -> Background:
        """Look at what is still running after a reply. Raises AgentError."""
        return self.background_of_orphans()

    def background_of_orphans(self) -> Background:
        """Look at the processes that the agent has left behind."""
        orphans = own_children() - self._other_processes
        work = process_work(orphans)
        if not work and orphans and own_children() - self._other_processes != orphans:
            return Background(may_act=True)  # One has just ended, and left a child of its own.
        return Background(may_act=bool(work), work=work)

    def background_of(self, child: ChildProcess) -> Background:
        """Look at a process that stays between turns, and at those that it has left behind."""
        orphans = self.background_of_orphans()
        if child.exit_code is not None or waits_for_input(child.pid):
            return orphans
        return Background(may_act=True, work=orphans.work, is_computing=is_computing(child.pid))

    def take_late_stderr(self) -> str:
        """Remove and return what a process that is still running has logged since its reply."""
        if self.child is None or self.child.exit_code is not None:
            return ""  # Its last words explain its exit.
        self.child.drain()
        return self.child.take_stderr()

    async def finish(self) -> None:  # noqa: B027
        """End the conversation after the last turn. Raises AgentError."""

    def take_exit_stderr(self) -> str:
        """Remove and return what the process logged as it ended after `finish`, as an exit handler does."""
        if self.child is None or self.child.exit_code != 0:
            return ""
        return self.child.take_stderr()

    def stop(self) -> Reply:
        """Kill an agent that can't go on, and return what it had printed: a user would have seen that."""
        if self.child is None:
            return Reply(text="", partial=True)
        self.child.kill()
        text = self.child.take_stdout(KEPT_OF_EXCESS_OUTPUT if self.child.output_exceeded else None)
        return Reply(text=text, partial=True, stderr=self.child.take_stderr())


def pause_reply(calls: Sequence[PausedCall], said: str = "", stderr: str = "") -> Reply:
    """Build the reply of an agent that waits for approval of these calls: what it said, and then each one."""
    lines = [said] if said.strip() else []
    for call in calls:
        lines.append(f"Approve {call.name}?" if call.name else "Waiting for an answer:")
        lines += _value_lines([call.args, call.note])
    return Reply(text="\n".join(lines), stderr=stderr, pause=Pause(tuple(calls), said))


def _value_lines(value: Any, label: str = "") -> Iterator[str]:
    """Yield a line for each text or number in a value. Text is written as it is, without JSON's escapes."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _value_lines(item, f"{label}.{key}" if label else key)
    elif isinstance(value, list):
        for item in value:
            yield from _value_lines(item, label)
    elif value is not None:
        yield f"{label}: {as_text(value)}" if label else as_text(value)


def describe_exit(code: int) -> str:
    """Say how a process ended. A negative code is the signal that killed it."""
    if code >= 0:
        return f"exited with code {code}"
    try:
        return f"was killed by {signal.Signals(-code).name}"
    except ValueError:
        return f"was killed by signal {-code}"
