"""What the network guard costs a case: the same cases on a worker without it and with it, in turns.

Run it with `python benchmarks/guard.py`.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from workload import HERE, scaled, write_suite

from evaluator.runner.worker_context import WorkerContext
from evaluator.suite.loader import load

CASES = scaled(300)


async def measure(cases, scratch):
    seconds = {"none": [], "kernel": []}
    async with WorkerContext(scratch, "none") as bare, WorkerContext(scratch, "kernel") as guarded:
        for case in cases:
            for level, worker in (("none", bare), ("kernel", guarded)):
                started = time.perf_counter()
                await worker.run(case, "scripted")
                seconds[level].append(time.perf_counter() - started)
    return seconds["none"], seconds["kernel"]


def main():
    with tempfile.TemporaryDirectory() as temp:
        agent = {"command": [sys.executable, "-S", str(HERE / "agent.py")]}
        cases = load(write_suite(Path(temp, "suite"), CASES, agent)).cases
        bare, guarded = asyncio.run(measure(cases, Path(temp)))
    extra = statistics.median(with_it - without for without, with_it in zip(bare, guarded, strict=True))
    print(f"the guard adds {extra * 1000:.2f} ms a case, {extra / statistics.median(bare):.1%} of its time")


if __name__ == "__main__":
    main()
