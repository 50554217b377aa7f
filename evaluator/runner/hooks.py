"""Runs a case's `setup`, `verify` and `teardown` commands, and records them."""

import asyncio
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from evaluator.agents.base import WORKDIR_VARIABLE, describe_exit
from evaluator.agents.process import Launcher, StartError
from evaluator.errors import Source
from evaluator.runner.scratch import WORK_FOLDER
from evaluator.suite.config.case import CaseConfig
from evaluator.suite.config.expected import Expected
from evaluator.trace import Command, Problem, ProblemKind, Recorder, Trace, dump_trace

MAX_OUTPUT_CHARACTERS = 8 * 1024
# The only template of a hook. Other braces are the command's own, as in docker's --format.
_WORKDIR = re.compile(r"\{\{\s*workdir\s*\}\}")


@dataclass(frozen=True)
class _HookResult:
    """How a command ended. `error` completes the sentence "the setup command ...", and `check` reports it."""

    exit_code: int | None = None
    output: str = ""
    error: str | None = None
    check: ProblemKind = "evaluation_error"


class Hooks:
    """Runs one case's commands. Each gets the full `timeout`, so an agent that timed out is verified too."""

    def __init__(self, launcher: Launcher, recorder: Recorder, scratch: Path, timeout: float) -> None:
        self._launcher = launcher
        self._recorder = recorder
        self._scratch = scratch
        self._timeout = timeout

    async def run_setup(self, config: CaseConfig, variables: Mapping[str, str]) -> bool:
        """Run the case's `setup` command, and return whether it succeeded."""
        assert config.setup
        return await self._run("setup", config.setup, config.at("setup"), variables)

    async def run_verify(self, expected: Expected, trace: Trace, variables: Mapping[str, str]) -> None:
        """Run a `verify` command, and give it the trace so far in a file."""
        assert expected.verify
        trace_file = self._scratch / "trace.json"
        trace_file.write_bytes(dump_trace(trace))
        variables = {**variables, "AGENT_EVAL_TRACE": str(trace_file)}
        await self._run("verify", expected.verify, expected.at("verify"), variables)

    async def run_teardown(self, config: CaseConfig, variables: Mapping[str, str]) -> None:
        """Run the case's `teardown` command."""
        assert config.teardown
        await self._run("teardown", config.teardown, config.at("teardown"), variables)

    async def _run(
        self,
        stage: Literal["setup", "verify", "teardown"],
        command: Sequence[str],
        source: Source,
        variables: Mapping[str, str],
    ) -> bool:
        result = await self._execute(command, source.folder, variables)
        self._recorder.add(
            Command(
                stage=stage, command=shlex.join(command), exit_code=result.exit_code, output=result.output
            )
        )
        error = result.error
        # A `verify` that exits with an error has done its job: the checks report that.
        if not error and stage != "verify" and result.exit_code:
            error = describe_exit(result.exit_code)
        if error:
            message = f"the {stage} command {error}"
            file, line = source
            # A teardown that hangs is no time-out of the agent's.
            check = "evaluation_error" if stage == "teardown" else result.check
            self._recorder.add(
                Problem(check=check, message=message, stderr=result.output, file=file, line=line)
            )
        return result.exit_code == 0 and not error

    async def _execute(self, command: Sequence[str], cwd: Path, variables: Mapping[str, str]) -> _HookResult:
        workdir = str(self._scratch / WORK_FOLDER)
        command = [_WORKDIR.sub(lambda _: workdir, word) for word in command]
        environment = {**self._launcher.environment, WORKDIR_VARIABLE: workdir, **variables}
        try:
            child = self._launcher.start(command, cwd, environment, guarded=False)
        except StartError as start_error:
            return _HookResult(error=f"can't start: {start_error}")
        child.send(b"", last=True)
        check: ProblemKind = "evaluation_error"
        error = None
        try:
            async with asyncio.timeout(self._timeout):
                await child.wait()
        except TimeoutError:
            check = "timeout"
            error = "did not end in the case's time"
        if child.output_exceeded:
            error = "printed over 10 MB, which is the limit"
        if error:
            child.kill()
        exit_code = child.exit_code
        output = child.take_stdout() + child.take_stderr()
        return _HookResult(exit_code, output[-MAX_OUTPUT_CHARACTERS:], error, check)
