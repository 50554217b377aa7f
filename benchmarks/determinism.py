"""Whether runs of the same scripted cases agree, at any --jobs and under load. Exits 1 if they don't."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import yaml
from workload import REUSED, case, run_command, scaled, write_suite

RUNS = scaled(20)
CASES = scaled(1000)
JOBS = (1, 2, 3, 4, 8)
FAULTS = ("timeout", "error", "permission_denied", "unavailable", "empty")
# It also ends by itself if this script is killed.
LOAD = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
AGENT = {**REUSED, "python": "parallel_agent:run"}


def mixed_case(number):
    made, kind = case(number), number % 8
    look, cancel, say = made["script"]
    if kind == 1:
        made["expected"]["response_should_include"] = ["refunded"]
    elif kind == 2:
        made["expected"] = {"must_not_call": ["cancelOrder"]}
    elif kind == 3:
        made["faults"] = {"cancelOrder": FAULTS[number // 8 % len(FAULTS)]}
    elif kind == 4:
        made["script"] = [look, cancel, say, {"say": "Never asked for"}]
    elif kind in (5, 6):
        others = [{"name": "getOrder", "args": {"order_id": n}} for n in range(3)]
        made["script"] = [{"call": [look["call"], *others]}, cancel, say]
        if kind == 6:
            made["expected"]["must_not_call"] = [others[1]]
    return made


def outcomes(folder, jobs, loaded):
    with ExitStack() as stack:
        for _ in range(2 * loaded):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", LOAD])).kill)
        subprocess.run(run_command(folder, "--jobs", str(jobs)), stdout=subprocess.DEVNULL)
    results = json.loads(Path(f"{folder}-out/report.json").read_text())["results"]
    # Calls that an agent sends at once are numbered as they arrive, so a finding's `event` may differ.
    return {r["id"]: (r["status"], [{**f, "event": None} for f in r["findings"]]) for r in results}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_suite(Path(scratch, "cases"), 0, AGENT)
        (folder / "cases.yaml").write_text(
            yaml.safe_dump(json.loads(json.dumps([*map(mixed_case, range(CASES))])))
        )
        first, differing = None, 0
        for run in range(RUNS):
            jobs, loaded = JOBS[run % len(JOBS)], run % 4 == 3
            got = outcomes(folder, jobs, loaded)
            first = first or got
            odd = [name for name in first if got.get(name) != first[name]]
            differing += len(odd)
            print(f"--jobs {jobs}{', under load' * loaded}: {len(odd)} differ", flush=True)
            for name in odd[:1]:
                print(f"  {name}: {first[name]}\n  became {got.get(name)}")
    print(f"{RUNS} runs of {dict(Counter(status for status, _ in first.values()))}: {differing} differences")
    return 1 if differing or len(first) != CASES else 0


if __name__ == "__main__":
    sys.exit(main())
