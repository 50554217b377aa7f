"""What `network.serve` costs: at the start of a run, and in a case of five requests.

Run it with `python benchmarks/hosts.py`. Each variant takes its turn with the same agent.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import uvloop
from workload import FORKED, run_command, scaled, timed, write_suite

from evaluator.runner.worker_context import WorkerContext
from evaluator.suite.loader import load

CASES = scaled(200)
STARTS = scaled(15)
NETWORK = {"serve": {"llm.vendor.test": "openai", "api.shop.test": "tools"}}


def variants():
    """The agent and the `network` key of each variant. The first is what the others are compared with."""
    yield "no serve", {**FORKED, "python": "hosts_agent:run"}, {}
    yield "serve, unused", {**FORKED, "python": "hosts_agent:run"}, NETWORK
    for scheme in ("http", "https"):
        yield (
            f"served over {scheme}",
            {**FORKED, "python": "hosts_agent:run", "env": {"SCHEME": scheme}},
            NETWORK,
        )


async def case_seconds(suites, scratch):
    workers = {name: await WorkerContext(scratch, "kernel").__aenter__() for name in suites}
    seconds = {name: [] for name in suites}
    for number in range(CASES):
        for name, cases in suites.items():
            started = time.perf_counter()
            trace = await workers[name].run(cases[number], "scripted")
            seconds[name].append(time.perf_counter() - started)
            assert trace.events[-1].text.endswith("cancelled."), trace.events
    for worker in workers.values():
        await worker.__aexit__()
    return seconds


def median_difference(seconds, baseline):
    return statistics.median(one - other for one, other in zip(seconds, baseline, strict=True))


def measure_start(temp):
    folders = [
        write_suite(temp / f"start-{index}", 1, agent, network=network)
        for index, (_, agent, network) in enumerate(variants())
    ]
    pairs = [[timed(run_command(folder)) for folder in (folders[0], folders[-1])] for _ in range(STARTS)]
    for index, clock in enumerate(("wall", "CPU")):
        without, served = zip(*((first[index], second[index]) for first, second in pairs), strict=True)
        extra = median_difference(served, without)
        print(f"one case, {clock}: {statistics.median(without):.2f} s, and {extra:+.2f} s served over https")
    command = run_command(folders[0])
    command[1:1] = ["-X", "importtime"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    print("without serve, cryptography is imported:", "cryptography" in imports)


def measure_cases(temp):
    suites = {
        name: load(write_suite(temp / f"cases-{index}", CASES, agent, network=network)).cases
        for index, (name, agent, network) in enumerate(variants())
    }
    seconds = uvloop.run(case_seconds(suites, temp))
    baseline = seconds.pop("no serve")
    print(f"no serve: {statistics.median(baseline) * 1000:.1f} ms a case")
    for name, times in seconds.items():
        print(f"{name}: {median_difference(times, baseline) * 1000:+.1f} ms a case")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure_start(Path(folder))
        measure_cases(Path(folder))
