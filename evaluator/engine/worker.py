"""A worker process: it is sent a trial of a case, runs and judges it, and sends back the result."""

import asyncio
import multiprocessing
import os
import shutil
import signal
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import uvloop

from evaluator._util.processes import STOP_SIGNALS, descendants
from evaluator.engine.interrupts import INTERRUPTED
from evaluator.engine.options import RunOptions, unfinished_result
from evaluator.engine.recordings import draft_of
from evaluator.errors import InvalidInput
from evaluator.provider.budget import CostBudget
from evaluator.provider.modes import mode_of
from evaluator.runner.mock_services import internal_error
from evaluator.runner.worker_context import WorkerContext
from evaluator.suite.model import Case

# A worker must not outlive a main process that was killed.


_SECONDS_BETWEEN_LOOKS = 0.5


def end_with_parent(scratch: Path | None = None) -> None:
    """From a thread, since a handler may hold the main one."""

    def watch() -> None:
        while not _is_orphan():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        clear_up_if_orphan(scratch)

    threading.Thread(target=watch, daemon=True).start()


def clear_up_if_orphan(scratch: Path | None) -> None:
    """Ends this process and all that it started, if nobody is left to do so."""
    if not _is_orphan():
        return
    killed: set[int] = set()
    while left := descendants() - killed:
        for pid in left:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= left
        if not Path("/proc").exists():
            break  # Each look starts a `ps`, which it then finds.
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _is_orphan() -> bool:
    return os.getppid() != getattr(multiprocessing.parent_process(), "pid", None)


# A worker process: it is sent a trial of a case, runs and judges it, and sends back the result.


class Job(NamedTuple):
    """A case's place among the run's, and which of its trials, from 1."""

    case: int
    trial: int


def work(connection: Connection, cases: Sequence[Case], options: RunOptions, scratch: Path) -> None:
    signal.set_wakeup_fd(-1)
    end_with_parent()
    with suppress(BrokenPipeError):
        uvloop.run(_serve(connection, cases, options, scratch))
    clear_up_if_orphan(None)


async def _serve(connection: Connection, cases: Sequence[Case], options: RunOptions, scratch: Path) -> None:
    loop = asyncio.get_running_loop()
    orders: asyncio.Queue[Job | None] = asyncio.Queue()
    parent = multiprocessing.parent_process()
    assert parent
    budget = None if options.max_cost is None else CostBudget(scratch / "spent", options.max_cost)

    async with WorkerContext(scratch, options.guard, options.port or 0, budget=budget) as bench:

        def stop() -> None:
            loop.remove_reader(parent.sentinel)
            loop.remove_reader(connection.fileno())
            bench.interrupt(INTERRUPTED)
            orders.put_nowait(None)

        def receive() -> None:
            try:
                order = connection.recv()
            except (EOFError, OSError):
                order = None
            if order is None:
                stop()
            else:
                orders.put_nowait(order)

        loop.add_reader(connection.fileno(), receive)
        os.set_blocking(connection.fileno(), True)  # uvloop has switched it, and a long result would be cut.
        loop.add_reader(parent.sentinel, stop)
        for interrupt in STOP_SIGNALS:
            loop.add_signal_handler(interrupt, stop)
        while (job := await orders.get()) is not None:
            case = cases[job.case]
            mode = mode_of(case, options.model) or "replay"
            draft = None
            try:
                if mode == "live" and budget and (why := budget.exhausted_reason()):
                    result = unfinished_result(case, f"the case was not started: {why}", mode)
                else:
                    trace = await bench.run(case, mode, options.flags)
                    result = options.conclude(case, trace, job.trial)
                    if options.model == "record" and mode == "live":
                        draft = draft_of(case, bench.take, trace, result)
            except InvalidInput as error:
                connection.send(error)
                return
            except Exception as error:
                result = unfinished_result(case, internal_error(error).message, mode)
            connection.send((result, draft))
