"""A worker process: it is sent a trial of a case, runs and judges it, and sends back the result."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import uvloop

from evaluator.evaluate.interrupts import INTERRUPTED
from evaluator.evaluate.lifeline import clear_up_if_orphan, end_with_parent
from evaluator.evaluate.plan import Plan, unfinished
from evaluator.evaluate.recordings import draft_of
from evaluator.processes import STOP_SIGNALS
from evaluator.provider.modes import mode_of
from evaluator.provider.purse import Purse
from evaluator.runner.bench import Bench
from evaluator.runner.world import own_failure
from evaluator.suite.model import Case
from evaluator.suite.source import InvalidInput


class Job(NamedTuple):
    """A case's place among the run's, and which of its trials, from 1."""

    case: int
    trial: int


def work(connection: Connection, cases: Sequence[Case], plan: Plan, scratch: Path) -> None:
    signal.set_wakeup_fd(-1)
    end_with_parent()
    with suppress(BrokenPipeError):
        uvloop.run(_serve(connection, cases, plan, scratch))
    clear_up_if_orphan(None)


async def _serve(connection: Connection, cases: Sequence[Case], plan: Plan, scratch: Path) -> None:
    loop = asyncio.get_running_loop()
    orders: asyncio.Queue[Job | None] = asyncio.Queue()
    parent = multiprocessing.parent_process()
    assert parent
    purse = None if plan.max_cost is None else Purse(scratch / "spent", plan.max_cost)

    async with Bench(scratch, plan.guard, plan.port or 0, purse=purse) as bench:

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
            mode = mode_of(case, plan.model) or "replay"
            draft = None
            try:
                if mode == "live" and purse and (why := purse.why_shut()):
                    result = unfinished(case, f"the case was not started: {why}", mode)
                else:
                    trace = await bench.run(case, mode, plan.flags)
                    result = plan.conclude(case, trace, job.trial)
                    if plan.model == "record" and mode == "live":
                        draft = draft_of(case, bench.take, trace, result)
            except InvalidInput as error:
                connection.send(error)
                return
            except Exception as error:
                result = unfinished(case, own_failure(error).message, mode)
            connection.send((result, draft))
