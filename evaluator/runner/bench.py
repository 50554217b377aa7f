"""What one worker keeps from case to case. It runs one at a time, so all that happens is that case's."""

import secrets
import shutil
from dataclasses import replace
from pathlib import Path

from evaluator.agents.base import Stage
from evaluator.agents.environment import Addresses
from evaluator.agents.forms import agent_for
from evaluator.agents.launcher import Launcher
from evaluator.guard.guard import Guard
from evaluator.guard.policy import Policy
from evaluator.runner.case_run import CaseRun
from evaluator.runner.listener import Listener
from evaluator.runner.world import World
from evaluator.suite.model import Case
from evaluator.trace import GuardLevel, Problem, Trace


class Bench:
    """Use it with `async with`. `scratch` is a folder that the caller removes."""

    def __init__(self, scratch: Path, guard: GuardLevel) -> None:
        self._scratch = scratch
        self._listener = Listener()
        self._launcher = Launcher()
        self._guard = Guard(guard, self._listener.port)
        self._world: World | None = None

    async def __aenter__(self) -> "Bench":
        await self._listener.start()
        await self._guard.start(self._launcher.on_agents_thread)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listener.close()
        await self._launcher.end_case()
        self._guard.close()

    def interrupt(self, why: str) -> None:
        if self._world:
            self._world.cut_off(Problem(check="evaluation_error", message=why))

    async def run(self, case: Case) -> Trace:
        assert case.suite.agent, "a suite without an agent is refused before it runs"
        scratch = self._scratch / secrets.token_hex(8)
        work = scratch / "work"
        scratch.mkdir()
        work.mkdir()
        files = {"AGENT_EVAL_TURN": str(scratch / "turn.json"), "AGENT_EVAL_WORKDIR": str(work)}
        world = self._world = World(case)
        network = case.suite.keys.network
        self._guard.policy = Policy(world.recorder, network.allow, network.ignore)
        try:
            with self._listener.serving(world.serve) as base:
                addresses = Addresses(base, self._guard.variables)
                stage = Stage(case.suite.agent, case.suite.folder, self._launcher, addresses, files)
                run = CaseRun(case, world, stage, agent_for(stage), scratch)
                await run.converse()
            await run.verify(case.keys.expected)
            self._guard.policy.finish()
            return replace(run.trace(), guard=self._guard.level)
        finally:
            self._world = None
            await self._launcher.end_case()
            shutil.rmtree(scratch, ignore_errors=True)
