"""A case's `setup` and `verify` commands."""

import asyncio
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from evaluator.agents.base import describe_exit
from evaluator.agents.process import CannotStart, Launcher
from evaluator.errors import Source
from evaluator.suite.config.expected import Expected
from evaluator.trace import Command, Problem, ProblemKind, Recorder, Trace, dump_trace

_OUTPUT_KEPT = 8 * 1024


async def run_verify(
    expected: Expected,
    trace: Trace,
    scratch: Path,
    env: Mapping[str, str],
    seconds: float,
    launcher: Launcher,
    recorder: Recorder,
) -> None:
    """Hands the block's `verify` command the trace so far, in a file."""
    assert expected.verify
    file = scratch / "trace.json"
    file.write_bytes(dump_trace(trace))
    env = {**env, "AGENT_EVAL_TRACE": str(file)}
    await run_hook("verify", expected.verify, expected.at("verify"), env, seconds, launcher, recorder)


async def run_hook(
    stage: Literal["setup", "verify"],
    command: Sequence[str],
    source: Source,
    env: Mapping[str, str],
    seconds: float,
    launcher: Launcher,
    recorder: Recorder,
) -> bool:
    """Records the command, and says whether it exited 0."""
    check: ProblemKind = "evaluation_error"
    code, output, trouble = None, "", None
    try:
        child = launcher.start(command, source.folder, env, guarded=False)
    except CannotStart as error:
        trouble = f"can't start: {error}"
    else:
        child.send(b"", last=True)
        try:
            async with asyncio.timeout(seconds):
                await child.until()
        except TimeoutError:
            check, trouble = "timeout", "did not end in the case's time"
        if child.output_exceeded:
            trouble = "printed over 10 MB, which is the limit"
        if trouble:
            child.kill()
        code, output = child.exit_code, (child.take_stdout() + child.take_stderr())[-_OUTPUT_KEPT:]
    recorder.add(Command(stage=stage, command=shlex.join(command), exit_code=code, output=output))
    if code and stage == "setup":
        trouble = trouble or describe_exit(code)
    if trouble:
        message = f"the {stage} command {trouble}"
        recorder.add(Problem(check=check, message=message, stderr=output, file=source.file, line=source.line))
    return code == 0 and not trouble
