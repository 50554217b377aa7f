"""Prints a table of the probes' results, or with `--cost`, what a probe costs in cold starts of the agent.

Needs the set-up in docs/objects.md, and for `--cost` Linux.
"""

import argparse
import ctypes
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import yaml
from workload import run_command, timed

from evaluator.trace import Reply
from evaluator.trace.storage import load_trace

SUITE = Path(__file__).resolve().parent.parent / "cases/frameworks"
PACKAGES = {"langchain": "langchain", "openai-agents": "openai-agents", "pydantic-ai": "pydantic-ai-slim"}
MARKS = {"passed": "pass", "skipped": "-"}
GOAL_IN_COLD_STARTS = 6
PR_SET_CHILD_SUBREAPER = 36


def statuses(variant: str, out: Path) -> dict[str, str]:
    command = [
        sys.executable,
        "-m",
        "evaluator",
        "probe",
        str(SUITE),
        "--variant",
        variant,
        "--out",
        str(out),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = {each["id"]: each["status"] for each in json.loads((out / "report.json").read_bytes())["results"]}
    if found.get("end_turn") != "passed":
        sys.exit(f"{variant} doesn't run:\n{done.stdout}{done.stderr}")
    return found


def print_statuses(folder: Path) -> None:
    versions = {variant: version(package) for variant, package in PACKAGES.items()}
    versions["vercel-ai"] = json.loads((SUITE / "node_modules/ai/package.json").read_bytes())["version"]
    columns = [statuses(variant, folder / variant) for variant in versions]
    print("| Probe |", " | ".join(f"{variant} {number}" for variant, number in versions.items()), "|")
    print("|---" * (len(columns) + 1) + "|")
    for probe in columns[0]:
        marks = (MARKS.get(column[probe], f"**{column[probe]}**") for column in columns)
        print(f"| `{probe}` |", " | ".join(marks), "|")


def cold_start(command: list[str], folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds of the agent alone, from its start to its exit after one plain answer."""
    timer = ["bash", "-c", 'TIMEFORMAT="%R %U %S"; time "$@"', "bash"]
    case = {"id": "a", "input": "Hello", "script": [{"say": "Hi."}], "expected": {"output": "Hi."}}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "suite.yaml").write_text(yaml.safe_dump({"agent": {"command": [*timer, *command]}}))
    (folder / "case.yaml").write_text(yaml.safe_dump(case))
    timed(run_command(folder))
    out = Path(f"{folder}-out")
    (result,) = json.loads((out / "report.json").read_bytes())["results"]
    stderr = load_trace((out / result["trace"]).read_bytes()).of(Reply)[-1].stderr
    wall, user, system = map(float, stderr.replace(",", ".").split()[-3:])
    return wall, user + system


def whole_probe(command: list[str], out: Path) -> tuple[float, float]:
    """Wall and CPU seconds of `probe --agent`, with every process that it started."""
    probe = [sys.executable, "-m", "evaluator", "probe", "--agent", shlex.join(command), "--out", str(out)]
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(probe, cwd=SUITE, capture_output=True, text=True, check=False)
    wall = time.perf_counter() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = os.times()
    found = {each["id"]: each["status"] for each in json.loads((out / "report.json").read_bytes())["results"]}
    if found.get("tool_use") != "passed" or "error" in found.values():
        sys.exit(f"{command[-1]} wasn't fully probed:\n{done.stdout}{done.stderr}")
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def print_costs(folder: Path, variants: list[str], rounds: int) -> None:
    # A process's CPU time counts only if it is waited for, so the probe's orphans must become our children.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print(f"| Agent on | Time | A cold start | The probe | Cold starts (goal: {GOAL_IN_COLD_STARTS}) |")
    print("|---" * 5 + "|")
    for variant in variants:
        command = [sys.executable, str(SUITE / f"on_{variant.replace('-', '_')}.py")]
        cold_start(command, folder / "cold")  # Writes the bytecode, and fills the disk cache.
        pairs = [
            (cold_start(command, folder / "cold"), whole_probe(command, folder / variant))
            for _ in range(rounds)
        ]
        for index, name in enumerate(("wall", "CPU")):
            cold, probe = (statistics.median(pair[side][index] for pair in pairs) for side in (0, 1))
            ratios = [whole[index] / start[index] for start, whole in pairs]
            ratio = f"{statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
            print(f"| {variant} | {name} | {cold:.1f} s | {probe:.1f} s | {ratio} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="keeps the reports")
    parser.add_argument("--cost", nargs="*", choices=list(PACKAGES), help="by default, all three")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        reports = (arguments.folder or Path(scratch)).absolute()
        if arguments.cost is None:
            print_statuses(reports)
        else:
            print_costs(reports, arguments.cost or list(PACKAGES), arguments.rounds)
