"""The suite that the benchmarks share, and how a run of it is timed."""

import compileall
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
# As pip does. A checkout has no bytecode under PYTHONDONTWRITEBYTECODE, while peers and SDKs have theirs.
compileall.compile_dir(HERE.parent / "evaluator", quiet=1)

COMMAND = {"command": [sys.executable, str(HERE / "agent.py")]}
FORKED = {"python": "agent:run", "cwd": str(HERE), "interpreter": [sys.executable]}
REUSED = {**FORKED, "reuse": True}
ORDER = {"type": "object", "properties": {"order_id": {"type": "integer"}}, "required": ["order_id"]}
TOOLS = {
    "getOrder": {"parameters": ORDER, "rules": [{"returns": {"status": "{{ state.status }}"}}]},
    "cancelOrder": {
        "parameters": ORDER,
        "claims": ["cancel"],
        "rules": [{"set": {"status": "CANCELED"}, "returns": {"done": True}}],
    },
}
# Set by the test that keeps the benchmarks working. The figures then mean nothing.
IS_SMOKE_TEST = bool(os.environ.get("BENCHMARK_SMOKE_TEST"))


def scaled(count):
    """Return a number of cases or rounds, which a smoke test makes tiny."""
    return max(count // 500, 1) if IS_SMOKE_TEST else count


def sampled(variants):
    """Return all the variants of a measurement, or the first alone in a smoke test."""
    return list(variants)[:1] if IS_SMOKE_TEST else list(variants)


def case(number):
    args = {"order_id": 1000 + number}
    return {
        "id": f"cancel-{number}",
        "input": f"Please cancel order {1000 + number}",
        "script": [
            {"call": {"name": "getOrder", "args": args}},
            {"call": {"name": "cancelOrder", "args": dict(args)}},
            {"say": f"Order {1000 + number} has been cancelled."},
        ],
        "expected": {
            "must_call": ["getOrder", {"name": "cancelOrder", "args": dict(args)}],
            "final_state": {"status": "CANCELED"},
            "response_should_include": ["cancelled"],
        },
    }


def write_suite(folder, count, agent=COMMAND, **keys):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    suite = {"agent": agent, "state": {"status": "WAIT_PAY"}, "tools": TOOLS, **keys}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
    (folder / "cases.yaml").write_text(yaml.dump([case(n) for n in range(count)], Dumper=yaml.CSafeDumper))
    return folder


def run_command(folder, *options):
    return [sys.executable, "-m", "evaluator", "run", str(folder), "--out", f"{folder}-out", *options]


def timed(command, env=None):
    """Wall seconds, and the CPU seconds of the process with all that it started."""
    before, started = os.times(), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env)
    wall, after = time.perf_counter() - started, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def megabytes(pid):
    """Proportional set size with that of its children, so that a shared page counts once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) / 1024
        return own + sum(map(megabytes, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return 0


def watched(command):
    """Wall seconds, and the peak memory in MB of the process with all that it started."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.returncode is None:
            peak = max(peak, megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak
