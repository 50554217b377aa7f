"""What `function` adds to a call, and to an agent's start.

Run it with `python benchmarks/functions.py [STARTS]`, in the environment that `make test` made.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import yaml
from workload import run_command, timed

from evaluator.trace import Reply
from evaluator.trace.storage import load_trace

CALL_BUDGET_MS = 2
AGENT = """
import statistics, sys, time
from dataclasses import dataclass
{imports}

@dataclass
class Order:
    status: str

def get_order(order_id: int, verbose: bool = False) -> Order:
    return Order("open")

if sys.stdin.read() == "start":
    print(time.process_time())
else:
    seconds = []
    for number in range(1000):
        started = time.perf_counter()
        get_order(number)
        seconds.append(time.perf_counter() - started)
    print(statistics.median(seconds))
"""
IMPORTS = {
    "the OpenAI SDK": "import openai",
    "LangChain": "import langchain.agents, langchain_openai",
}
MOCKED = {"function": True, "rules": {"returns": {"status": "open"}}}


def measure(folder, tool, task, imports=""):
    """Run one case, and return the seconds that the agent printed."""
    folder.mkdir(exist_ok=True)
    suite = {"agent": {"command": [sys.executable, "agent.py"]}, "tools": {"get_order": tool}}
    case = {"id": "a", "input": task, "expected": {"error": False, "max_tool_calls": 1000}}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
    (folder / "case.yaml").write_text(yaml.safe_dump(case))
    (folder / "agent.py").write_text(AGENT.format(imports=imports))
    timed(run_command(folder))
    out = Path(f"{folder}-out")
    (result,) = json.loads((out / "report.json").read_text())["results"]
    return float(load_trace((out / result["trace"]).read_bytes()).of(Reply)[-1].text)


def main(starts=9):
    with tempfile.TemporaryDirectory() as temp:
        folder = Path(temp, "suite")
        for name, tool in (("mocked", MOCKED), ("observed", {"function": True, "observe": True})):
            milliseconds = measure(folder, tool, "call") * 1000
            print(f"a call, {name}: {milliseconds:.2f} ms, {milliseconds / CALL_BUDGET_MS:.2f} of 2 ms")
        for name, imports in IMPORTS.items():
            pairs = [
                [measure(folder, tool, "start", imports) for tool in ({}, MOCKED)] for _ in range(starts)
            ]
            plain, hooked = map(statistics.median, zip(*pairs, strict=True))
            print(
                f"a start on {name}: {plain:.3f} s of CPU, hooked {hooked:.3f} s, {hooked / plain:.3f} times"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
