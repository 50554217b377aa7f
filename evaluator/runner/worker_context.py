"""What one worker keeps from case to case. It runs one at a time, so all that happens is that case's."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from evaluator.agents.base import AgentContext
from evaluator.agents.environment import Addresses
from evaluator.agents.forms import agent_for
from evaluator.agents.process import Launcher
from evaluator.errors import InvalidInput
from evaluator.guard.guard import Guard
from evaluator.guard.policy import Policy
from evaluator.provider.budget import CostBudget
from evaluator.provider.replay.storage import LiveCapture
from evaluator.runner.conversation import CaseRun
from evaluator.runner.mock_services import MockServices
from evaluator.runner.scratch import ScratchDir
from evaluator.runner.server import BARE_PORT, Listener, new_case_path
from evaluator.suite.model import Case, Suite
from evaluator.trace import GuardLevel, ModelMode, Problem, Trace

if TYPE_CHECKING:
    from evaluator.provider.live.source import LiveSource


class WorkerContext:
    """Use it with `async with`. `scratch` is a folder that the caller removes."""

    def __init__(
        self, scratch: Path, guard: GuardLevel, port: int = 0, budget: CostBudget | None = None
    ) -> None:
        self._budget = budget
        self._scratch_dir = ScratchDir(scratch)
        self._listener = Listener(port)
        self._launcher = Launcher()
        environment = self._launcher.environment
        environment["PATH"] = f"{environment.get('PATH', os.defpath)}{os.pathsep}{self._scratch_dir.programs}"
        self._suite: Suite | None = None
        self._lasting: dict[str, Any] = {}
        self._token = ""
        self._guard = Guard(guard, self._listener.port)
        self._services: MockServices | None = None
        self._interrupted = False
        self.take: LiveCapture | None = None
        """What the last case heard from a real model, unless it was interrupted."""

    async def __aenter__(self) -> "WorkerContext":
        await self._listener.start()
        await self._guard.start(self._launcher.on_agents_thread)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listener.close()
        await self._launcher.end_case(persistent_too=True)
        self._guard.close()

    def interrupt(self, why: str) -> None:
        self._interrupted = True
        if self._services and not self._services.interrupt.done():
            problem = Problem(check="evaluation_error", message=why)
            self._services.interrupt.set_result(problem)
            self._services.abort(problem)

    async def run(self, case: Case, mode: ModelMode, flags: Sequence[str] = ()) -> Trace:
        self.take = None
        keys = case.suite.agent
        assert keys, "a suite without an agent is refused before it runs"
        if case.suite is not self._suite:
            await self._launcher.end_case(persistent_too=True)
            self._suite, self._lasting, self._token = case.suite, {}, new_case_path()
        token = BARE_PORT if keys.already_running else self._token if keys.lasts else new_case_path()
        base = self._listener.base_url(token)
        try:
            services = self._services = MockServices(case, mode, budget=self._budget, flags=flags)
        except InvalidInput as error:
            (file, line), message = error.errors[0].source, error.errors[0].message
            problem = Problem(n=1, check="evaluation_error", message=message, file=file, line=line)
            return Trace(case=case.id, suite=case.suite.name, model=mode, events=(problem,))
        network = case.suite.config.network
        self._guard.policy = Policy(services.recorder, network.allow, network.ignore)
        try:
            with self._listener.serving(services.serve, token):
                self._scratch_dir.prepare(base)
                services.own |= {"url": base, "scratch": str(self._scratch_dir.folder)}
                addresses = Addresses(base, self._guard.variables)
                stage = AgentContext(
                    keys, case.suite.folder, self._launcher, addresses, self._scratch_dir.files, self._lasting
                )
                run = CaseRun(
                    case, services, stage, agent_for(stage), self._scratch_dir.folder, self._listener
                )
                await run.converse()
            await run.verify_case()
            self._guard.policy.finish()
            if mode == "live" and not self._interrupted:
                self.take = LiveCapture(cast("LiveSource", services.answers).heard, services.own)
            return replace(
                run.trace(), model=mode, guard="none" if keys.already_running else self._guard.level
            )
        finally:
            self._services = None
            await self._launcher.end_case()
            self._scratch_dir.clear()
