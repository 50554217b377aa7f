"""Runs an agent under one `agent` block after another, and tells how far each got."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from evaluator._util.json import shorten
from evaluator.agents.base import Observations
from evaluator.engine.options import RunOptions
from evaluator.generate.detect import AgentProfile, detect_agent
from evaluator.suite.builder import with_agent
from evaluator.suite.config.fields import split_command
from evaluator.suite.model import Suite
from evaluator.trace import ModelRequest, Problem, Reply, StrayRequest
from evaluator.trace.crashes import last_exception


@dataclass(frozen=True)
class Contact:
    """One run of the agent, in the form that `suite` gives it."""

    suite: Suite
    profile: AgentProfile
    observed: Observations

    @property
    def asked(self) -> bool:
        """Whether the agent asked the model."""
        return self.profile.protocol is not None

    @property
    def heard(self) -> bool:
        """Whether the user's message reached the model."""
        return has_heard(self.profile)

    @property
    def problem(self) -> Problem | None:
        return next(iter(self.profile.trace.of(Problem)), None)

    @property
    def reply(self) -> Reply | None:
        """The reply, unless the agent was stopped before it gave one."""
        return next((reply for reply in self.profile.trace.of(Reply) if not reply.partial), None)

    @property
    def replied(self) -> bool:
        """Whether the turn ended without an error."""
        return self.reply is not None and not self.reply.error and self.problem is None

    @property
    def works(self) -> bool:
        return self.heard and self.replied

    @property
    def strayed(self) -> bool:
        """Whether it tried to reach another host, which may be its provider."""
        return any(not stray.ignored for stray in self.profile.trace.of(StrayRequest))

    @property
    def timed_out(self) -> bool:
        return self.problem is not None and self.problem.check == "timeout"

    @property
    def seconds(self) -> float:
        return self.profile.report.seconds

    @property
    def failure(self) -> str:
        """What went wrong, with the exception or else the last line that the agent logged."""
        crash = last_exception(self.stderr)
        last_line = crash.line.strip() if crash else self.stderr.strip().rpartition("\n")[2].strip()
        message = self.problem.message if self.problem else "it reported an error"
        return f"{message} ({shorten(last_line)})" if last_line else message

    @property
    def stderr(self) -> str:
        event = self.problem or self.reply
        return event.stderr if event else ""

    def because(self, cause: str) -> "Contact":
        """Give another cause for why the model wasn't asked. One that names a refused host stays."""
        report = self.profile.report
        (result,) = report.results
        if self.asked or self.strayed or not self.profile.trace.events:
            return self
        *others, diagnosis = result.findings
        diagnosis = replace(diagnosis, message=f"the agent never asked the model: {cause}")
        report = replace(report, results=(replace(result, findings=(*others, diagnosis)),))
        return replace(self, profile=replace(self.profile, report=report))


@dataclass(frozen=True)
class FormSearch:
    """Tries `agent` blocks in the place of the suite's own."""

    suite: Suite
    options: RunOptions
    user_input: Any

    @property
    def is_interrupted(self) -> bool:
        return self.options.interrupt.is_set()

    def attempt(self, block: dict[str, Any], timeout: float | None = None) -> Contact:
        """Make first contact with this block. Raises InvalidInput."""
        suite = with_agent(self.suite, block)
        if timeout is None:
            return self.run(suite)
        hurried = replace(suite, defaults={**suite.defaults, "timeout": round(timeout)})
        return replace(self.run(hurried), suite=suite)

    def run(self, suite: Suite) -> Contact:
        """Make first contact with this suite's agent. Raises InvalidInput."""
        assert self.options.workers
        profile = detect_agent(suite, self.options, self.user_input)
        return Contact(suite, profile, self.options.workers.observed)


def has_heard(profile: AgentProfile) -> bool:
    """Tell whether the user's message reached the model. One that isn't text can't be looked for."""
    requests = profile.trace.of(ModelRequest)
    if not isinstance(profile.input, str):
        return bool(requests)
    wanted = profile.input.strip().casefold()
    return any(wanted in message.text.casefold() for each in requests for message in each.new_messages)


def furthest(contacts: Iterable[Contact]) -> Contact:
    """Return the contact that got furthest, or the first of those that got as far."""
    return max(contacts, key=lambda each: (each.heard, each.asked, each.asked and each.replied, each.strayed))


def join_command(words: Iterable[str]) -> str:
    """Write words as a command line, with no quotes around a template."""
    return " ".join(word if "{{" in word and _is_one_word(word) else shlex.quote(word) for word in words)


def _is_one_word(word: str) -> bool:
    try:
        return split_command(word) == [word]
    except ValueError:
        return False
