"""What one worker keeps from case to case. It runs one at a time, so all that happens is that case's."""

import os
import secrets
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from evaluator.agents.base import AgentContext, Observations, PersistentState
from evaluator.agents.environment import Addresses
from evaluator.agents.error_bodies import is_expected_reply
from evaluator.agents.process import Launcher
from evaluator.agents.python import interpreter_command
from evaluator.errors import InvalidInput
from evaluator.functions.reports import HookReports
from evaluator.functions.targets import find_targets
from evaluator.guard.guard import Guard
from evaluator.guard.policy import Policy
from evaluator.provider.api_keys import remove_added_keys
from evaluator.provider.budget import CostBudget
from evaluator.provider.pace import Pace
from evaluator.provider.replay.storage import LiveCapture
from evaluator.runner.case_run import CaseRun
from evaluator.runner.google_sign_in import write_google_credentials
from evaluator.runner.late_calls import clear_of_late_calls, describe_missed_call, may_have_inherited
from evaluator.runner.mock_services import MockServices
from evaluator.runner.scratch import ScratchDir
from evaluator.runner.server import BARE_PORT, Listener, new_case_path
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.model import Case, Suite
from evaluator.trace import GuardLevel, ModelMode, Problem, Trace

if TYPE_CHECKING:
    from evaluator.runner.served_hosts import HostRouter

_EARLIER_CASES_NAMED = 3


class WorkerContext:
    """Runs cases with one listener, guard and launcher. Use it with `async with`.

    `scratch` is a folder that the caller removes. If it `keeps_warm`, a fork server or a service also
    outlives its suite, as long as the next one starts its agent in the same way.
    """

    def __init__(
        self,
        scratch: Path,
        guard: GuardLevel,
        port: int = 0,
        budget: CostBudget | None = None,
        pace: Pace | None = None,
        keeps_warm: bool = False,
    ) -> None:
        self._keeps_warm = keeps_warm
        self._budget = budget
        self._pace = pace
        self._scratch = ScratchDir(scratch)
        self._listener = Listener(port)
        self._guard = Guard(guard, self._listener.port)
        self._google_credentials = write_google_credentials(self._scratch.folder, self._listener.port)
        self._launcher = Launcher()
        environment = self._launcher.environment
        remove_added_keys(environment)
        environment["PATH"] = f"{environment.get('PATH', os.defpath)}{os.pathsep}{self._scratch.bin_folder}"
        # For agents that outlive a case. These start afresh with each suite.
        self._suite: Suite | None = None
        self._suite_path = ""
        self._persistent = PersistentState()
        # The last cases that such an agent has served, ending with the latest.
        self._served: deque[Case] = deque(maxlen=_EARLIER_CASES_NAMED + 1)

        self._running: CaseRun | None = None
        self._interrupted = False
        self.observed = Observations()
        self.last_capture: LiveCapture | None = None
        """The last case's exchanges with a real model, unless it was interrupted."""

    async def __aenter__(self) -> "WorkerContext":
        await self._listener.start()
        await self._guard.start(self._launcher.run_on_agent_thread)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listener.close()
        await self._launcher.end_case(persistent_too=True)
        self._guard.close()

    def interrupt(self, why: str) -> None:
        """End the running case as an error. Its trace is still returned."""
        self._interrupted = True
        if self._running:
            self._running.interrupt(Problem(check="evaluation_error", message=why))

    async def run(self, case: Case, mode: ModelMode, flags: Sequence[str] = ()) -> Trace:
        """Run a case and return its trace. Raises InvalidInput if the whole run can't go on."""
        self.last_capture = None
        self.observed = Observations()
        agent = case.suite.agent
        assert agent, "a suite without an agent is refused before it runs"
        await self._enter_suite(case.suite)
        case_path = self._case_path(agent)
        base_url = self._listener.base_url(case_path)
        session = secrets.token_hex(8)
        volatile_values = {"url": base_url, "scratch": str(self._scratch.folder), "session": session}
        try:
            services = MockServices(case, mode, volatile_values, self._budget, flags, self._pace)
        except InvalidInput as error:
            return _error_trace(case, mode, error)
        self._note_shared_case(case, agent, services)
        agent_context = self._connect_agent(case, agent, services, case_path)
        try:
            self._scratch.prepare(base_url)
            if case.config.setup:
                self._scratch.turn_file.unlink(missing_ok=True)  # It is the last case's.
            run = self._running = CaseRun(case, agent_context, services, self._listener, self._scratch)
            serve = services.serve_bare_port if case_path == BARE_PORT else services.serve
            try:
                with self._listener.serving(serve, case_path):
                    await run.converse(session)
                await run.verify()
            finally:
                await run.tear_down()
            self._guard.policy.finish()
            if services.live and not self._interrupted:
                self.last_capture = LiveCapture(services.live.responses, volatile_values)
            guard_level = "none" if agent.already_running else self._guard.level
            return replace(run.trace(), model=mode, guard=guard_level)
        finally:
            self._running = None
            await self._launcher.end_case()
            self._scratch.clear()

    async def rule_out_late_calls(
        self, case: Case, trace: Trace, faulted: Collection[int | None], flags: Sequence[str] = ()
    ) -> Trace | None:
        """Run the last case again by itself, if an earlier case's late request could explain its findings.

        Return the trace that takes its place, or None if it stands. `faulted` are the findings' events.
        """
        earlier = list(self._served)[:-1]
        # A real model costs money, and would not answer the same way again.
        if not earlier or trace.model == "live" or self._interrupted:
            return None
        if not may_have_inherited(case, trace, faulted, earlier[-1]):
            return None
        await self._launcher.end_case(persistent_too=True)
        self._served.clear()
        alone = await self.run(case, trace.model, flags)
        return clear_of_late_calls(trace, alone, earlier)

    @cached_property
    def _router(self) -> "HostRouter":
        from evaluator.runner.served_hosts import HostRouter  # Slow to import, and most suites serve no host.

        return HostRouter(self._listener, self._scratch.folder)

    def _connect_agent(
        self, case: Case, agent: AgentConfig, services: MockServices, case_path: str
    ) -> AgentContext:
        """Point the swapped functions, the served hosts and the guard at this case's services."""
        if targets := find_targets(case.suite):
            # An agent that outlives its case loads the hook only once.
            if self._persistent.hook_reports is None or not agent.is_persistent:
                self._persistent.hook_reports = HookReports(self._scratch.folder)
            services.serve_functions(targets, self._persistent.hook_reports)
        network = case.suite.config.network
        served = self._router.hosts(case.suite, case_path, services.recorder) if network.serve else None
        self._guard.policy = Policy(services.recorder, network.allow, network.ignore, served)
        return AgentContext(
            agent,
            case.suite.folder,
            self._launcher,
            Addresses(self._listener.base_url(case_path), self._guard.variables, self._google_credentials),
            self._scratch.variables,
            self._persistent,
            functions=targets,
            expects_text=partial(is_expected_reply, case),
            allows_error=any(expected.error for _, expected in case.expectations),
            observed=self.observed,
            host_variables=partial(self._router.variables, case.suite) if served else None,
        )

    def _note_shared_case(self, case: Case, agent: AgentConfig, services: MockServices) -> None:
        """Remember a case of an agent that outlives it, and warn of a call that came since the last one."""
        process = self._persistent.process
        if self._served and self._listener.missed_tool_call:
            services.recorder.warn("settle", describe_missed_call(self._served[-1]))
        self._listener.missed_tool_call = False
        if not (agent.already_running or (process and process.usable)):
            self._served.clear()
        if agent.is_persistent:
            self._served.append(case)

    async def _enter_suite(self, suite: Suite) -> None:
        """End what the last suite's agent left running, if this suite is another."""
        if suite is self._suite:
            return
        if self._keeps_warm and self._suite and _way_to_start(suite) == _way_to_start(self._suite):
            self._suite = suite
        else:
            await self._launcher.end_case(persistent_too=True)
            self._suite = suite
            self._suite_path = new_case_path()
            self._persistent = PersistentState()
            self._served.clear()

    def _case_path(self, agent: AgentConfig) -> str:
        if agent.already_running:
            return BARE_PORT
        if agent.is_persistent:
            return self._suite_path
        return new_case_path()


def _way_to_start(suite: Suite) -> tuple[object, ...]:
    """Return all that a process which outlives a case depends on."""
    agent = suite.agent
    assert agent
    program: object = agent.module or (agent.python and agent.python[0])
    if agent.http:
        program = (agent.http.start, agent.http.url)
    # A fork server sees to a change of functions itself.
    functions = find_targets(suite) if agent.is_persistent else ()
    network = suite.config.network
    place = (suite.folder / agent.cwd).resolve(), agent.env, network.allow, network.serve
    return (
        program,
        interpreter_command(agent, suite.folder),
        agent.is_chat_loop,
        agent.reuse,
        functions,
        place,
    )


def _error_trace(case: Case, mode: ModelMode, error: InvalidInput) -> Trace:
    """Build the trace of a case that could not start."""
    first = error.errors[0]
    file, line = first.source
    problem = Problem(n=1, check="evaluation_error", message=first.message, file=file, line=line)
    return Trace(case=case.id, suite=case.suite.name, model=mode, events=(problem,))
