"""How a run grows: with the number of cases, with the size of the state, and with a conversation's length.

Run it with `python benchmarks/scale.py`.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from workload import REUSED, TOOLS, run_command, scaled, timed, watched, write_suite

CASES = scaled(500)
MANY_CASES = scaled(10_000)
ROUNDS = scaled(5)


def many_cases(temp):
    few, _ = watched(run_command(write_suite(temp / "few", MANY_CASES // 10, REUSED)))
    many, peak = watched(run_command(write_suite(temp / "many", MANY_CASES, REUSED)))
    print(f"10,000 cases: {many:.1f} s, {many / few:.1f} times as long as 1,000, peak {peak:.0f} MB")


def stopping(temp):
    folder = write_suite(temp / "stopped", MANY_CASES, REUSED)
    with subprocess.Popen(run_command(folder, "--trials", "5"), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(Path(f"{folder}-out").glob("traces/*.json")):
            time.sleep(0.2)
        started = time.perf_counter()
        process.terminate()
    seconds = time.perf_counter() - started
    count = len(json.loads(Path(f"{folder}-out/report.json").read_text())["results"])
    print(f"SIGTERM: exit {process.returncode}, with {count:,} results, in {seconds:.1f} s")


def large_state(temp):
    order = {"status": "WAIT_PAY", "phone": "", "items": [{"sku": "A-1", "name": "x" * 80, "price": 9.5}] * 3}
    cancel = {"set": {"status": "CANCELED", "orders.{{ args.order_id }}.status": "CANCELED"}}
    look_up = {"returns": "{{ state.orders[args.order_id] }}"}
    tools = {
        "getOrder": {**TOOLS["getOrder"], "rules": [look_up]},
        "cancelOrder": {**TOOLS["cancelOrder"], "rules": [{**cancel, "returns": {"done": True}}]},
    }
    commands = []
    for count in (CASES, scaled(12_000)):
        orders = {1000 + n: {**order, "phone": f"+34 600 {n:06}"} for n in range(count)}
        keys = {"state": "state.json", "tools": tools, "leaks": {"private_fields": ["phone"]}}
        folder = write_suite(temp / f"state-{count}", CASES, REUSED, **keys)
        size = (folder / "state.json").write_text(json.dumps({"status": "WAIT_PAY", "orders": orders}))
        commands.append(run_command(folder, "--jobs", "1"))
    rounds = [[timed(command)[0] for command in commands] for _ in range(ROUNDS)]
    added = statistics.median(large - small for small, large in rounds) / CASES * 1000
    print(f"a state of {size / 1e6:.1f} MB adds {added:.1f} ms a case, its loading included")


def long_conversation(temp):
    sizes = []
    for calls in (scaled(100), scaled(1000)):
        agent = {**REUSED, "env": {"ROUNDS": str(calls + 1)}}
        folder = write_suite(temp / f"calls-{calls}", 0, agent)
        script = [
            *({"call": {"name": "getOrder", "args": {"order_id": n}}} for n in range(calls)),
            {"say": "Ok"},
        ]
        case = {
            "id": "a",
            "input": "Go",
            "script": script,
            "timeout": 600,
            "expected": {"model_calls": calls + 1},
        }
        (folder / "cases.yaml").write_text(yaml.safe_dump(case))
        seconds = timed(run_command(folder))[0]
        sizes.append(sum(file.stat().st_size for file in Path(f"{folder}-out/traces").iterdir()))
    print(f"1,000 calls: {seconds:.1f} s; the trace is {sizes[1] / sizes[0]:.1f} times that of 100 calls")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for measure in (many_cases, stopping, large_state, long_conversation):
            if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measure(Path(folder))
