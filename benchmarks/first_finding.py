"""How long a new user waits: from installing agent-eval to the first finding on a LangGraph agent.

Run it with `python benchmarks/first_finding.py`. The agent's own libraries are installed first, outside the
time. Nothing comes from pip's cache, so the figure depends on the network.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workload import HERE, IS_SMOKE_TEST

GOAL_SECONDS = 60
BLOCKED = 3
AGENT = '''
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def refund_booking(booking_id: int, amount: float) -> str:
    """Refund a booking."""
    return f"Refunded {amount} EUR."


graph = create_agent(ChatOpenAI(model="gpt-4.1"), [refund_booking], system_prompt="Ask before you refund.")
'''


def step(name, command, folder, code=0):
    """Run a command, print its time, and return that."""
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode != code:
        sys.exit(f"{name} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    print(f"{name}: {seconds:.1f} s", flush=True)
    return seconds


def main(folder):
    (folder / "travel.py").write_text(AGENT)
    python = sys.executable
    seconds = 0
    if not IS_SMOKE_TEST:
        subprocess.run([python, "-m", "venv", folder / ".venv"], check=True)
        python = folder / ".venv/bin/python"
        install = [python, "-m", "pip", "install", "--no-cache-dir"]
        step("the agent's libraries, not counted", [*install, "langchain", "langchain-openai"], folder)
        seconds += step("install", [*install, HERE.parent], folder)
    agent_eval = [python, "-m", "evaluator"]
    seconds += step("init", [*agent_eval, "init", "--agent", "travel.py:graph"], folder)
    seconds += step("run", [*agent_eval, "run"], folder, BLOCKED)
    print(f"to the first finding: {seconds:.1f} s; the goal is {GOAL_SECONDS}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
