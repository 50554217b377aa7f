"""What the evaluator itself costs: the time of a one-case run, and its own CPU for each further case.

Run it with `python benchmarks/overhead.py`.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from workload import HERE, run_command, timed, write_suite

CASES = 300
# The agent logs the CPU time that it used itself, and leaves at once so that none goes uncounted.
SELF_TIMED = (
    "import os, sys, time; sys.path.insert(0, sys.argv[1]); import agent; "
    "print(agent.run(sys.stdin.read()), flush=True); "
    "print(time.process_time(), file=open(sys.argv[2], 'a'), flush=True); os._exit(0)"
)


def cpu_seconds(temp, count):
    """The evaluator's and the agent's."""
    log = Path(temp, f"agent-{count}.log")
    agent = {"command": [sys.executable, "-c", SELF_TIMED, str(HERE), str(log)]}
    _, total = timed(run_command(write_suite(Path(temp, f"cpu-{count}"), count, agent)))
    agents = sum(map(float, log.read_text().split()))
    return total - agents, agents


def main():
    with tempfile.TemporaryDirectory() as temp:
        one = run_command(write_suite(Path(temp, "one"), 1))
        print(f"one case, whole process: {statistics.median(timed(one)[0] for _ in range(5)):.2f} s")
        (fixed, _), (ours, agents) = cpu_seconds(temp, 1), cpu_seconds(temp, CASES + 1)
        each, agent = (ours - fixed) / CASES * 1000, agents / (CASES + 1) * 1000
        print(f"evaluator's CPU a case: {each:.1f} ms, {each / agent:.2f} times the agent's {agent:.0f} ms")


if __name__ == "__main__":
    main()
