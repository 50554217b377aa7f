"""A worker process: it is sent a case's number, runs and judges that case, and sends back the result."""

import asyncio
import multiprocessing
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from evaluator.evaluate.interrupts import INTERRUPTED, SIGNALS
from evaluator.evaluate.plan import Plan, unfinished
from evaluator.provider.modes import mode_of
from evaluator.runner.bench import Bench
from evaluator.runner.world import own_failure
from evaluator.suite.model import Case


def work(connection: Connection, cases: Sequence[Case], plan: Plan, scratch: Path) -> None:
    signal.set_wakeup_fd(-1)
    with suppress(BrokenPipeError):
        asyncio.run(_serve(connection, cases, plan, scratch))


async def _serve(connection: Connection, cases: Sequence[Case], plan: Plan, scratch: Path) -> None:
    loop = asyncio.get_running_loop()
    orders: asyncio.Queue[int | None] = asyncio.Queue()
    parent = multiprocessing.parent_process()
    assert parent

    async with Bench(scratch, plan.guard, plan.port or 0) as bench:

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
        loop.add_reader(parent.sentinel, stop)
        for interrupt in SIGNALS:
            loop.add_signal_handler(interrupt, stop)
        while (number := await orders.get()) is not None:
            try:
                mode = mode_of(cases[number], plan.model) or "replay"
                result = plan.conclude(cases[number], await bench.run(cases[number], mode))
            except Exception as error:
                result = unfinished(cases[number], own_failure(error).message)
            connection.send(result)
