"""agent-eval against its peers, on one agent: whole-process wall time, as the median of runs made in pairs.

Run it with `python benchmarks/compare.py PEERS [ROUNDS [WORD]]`, on an idle machine. WORD picks the contests
that have it in their name. The peers are installed by name into the folder PEERS the first time; promptfoo
only if npm is there. They then run with telemetry off and every proxy variable pointing at a closed port.
"""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml
from workload import (
    COMMAND,
    FORKED,
    HERE,
    IS_SMOKE_TEST,
    REUSED,
    case,
    run_command,
    scaled,
    timed,
    write_suite,
)

LANGGRAPH = "sdk_agents.on_langgraph"
BARE_STARTS = "bare starts"


@dataclass(frozen=True)
class Contest:
    """Some cases of one agent. `goal` is for our time over the first peer's."""

    name: str
    count: int
    agent: dict
    goal: float | None = None
    module: str = "agent"


CONTESTS = [
    Contest("1 case", 1, FORKED, 0.5),
    Contest("100 cases, reused", 100, REUSED, 0.6),
    Contest("1,000 cases, reused", 1000, REUSED, 0.9),
    Contest("1,000 cases, forked", 1000, FORKED, 1.7),
    Contest("200 cases, command", 200, COMMAND, 1.2),
    Contest("200 cases of LangGraph, reused", 200, REUSED, module=LANGGRAPH),
    Contest("200 cases of LangGraph, forked", 200, FORKED, module=LANGGRAPH),
]


def install(peers):
    if not (peers / "py").exists():
        subprocess.run([sys.executable, "-m", "venv", peers / "py"], check=True)
        packages = ["pydantic-evals", "langchain", "langchain-openai"]
        subprocess.run([peers / "py/bin/pip", "install", "--quiet", *packages], check=True)
    if not (peers / "node").exists() and shutil.which("npm"):
        subprocess.run(["npm", "install", "--silent", "--prefix", peers / "node", "promptfoo"], check=True)


def ours(python, temp, count, contest):
    agent = contest.agent
    if "python" in agent:
        agent = {**agent, "python": f"{contest.module}:run", "interpreter": [str(python)]}
    command = run_command(write_suite(tempfile.mkdtemp(dir=temp), count, agent))
    return lambda: timed(command)[0]


def pydantic_evals(peers, temp, count, env):
    cases = [{"name": case(n)["id"], "inputs": case(n)["input"]} for n in range(count)]
    dataset = temp / f"dataset-{count}.yaml"
    dataset.write_text(yaml.dump({"name": "b", "cases": cases, "evaluators": [{"Contains": "cancelled"}]}))
    command = [peers / "py/bin/python", HERE / "peers/on_pydantic_evals.py", dataset, temp / "report.json"]
    return lambda: timed(command, env)[0]


def promptfoo(peers, temp, count, env):
    config = {
        "prompts": ["{{input}}"],
        "providers": [f"file://{HERE / 'peers/on_promptfoo.py'}"],
        "defaultTest": {"assert": [{"type": "contains", "value": "cancelled"}]},
        "tests": [{"vars": {"input": case(n)["input"]}} for n in range(count)],
    }
    (file := temp / f"promptfoo-{count}.json").write_text(json.dumps(config))
    options = ["--no-cache", "--no-progress-bar", "--no-table", "--output", temp / "promptfoo.json"]
    command = [peers / "node/node_modules/.bin/promptfoo", "eval", "--config", file, *options]
    return lambda: timed(command, env)[0]


def bare_starts(count, env):
    """As many at once as agent-eval runs."""
    start = partial(subprocess.run, COMMAND["command"], env=env, capture_output=True, check=True)
    started = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda n: start(input=case(n)["input"].encode()), range(count)))
    return time.perf_counter() - started


def peers_environment(python, temp, port, closed_port):
    quiet = ("TELEMETRY", "UPDATE", "REMOTE_GENERATION", "SHARING")
    proxies = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    return {
        **os.environ,
        **dict.fromkeys(("OPENAI_BASE_URL", "AGENT_EVAL_TOOLS_URL"), f"http://127.0.0.1:{port}"),
        **dict.fromkeys(proxies, f"http://127.0.0.1:{closed_port}"),
        **{f"PROMPTFOO_DISABLE_{what}": "1" for what in quiet},
        "PROMPTFOO_CONFIG_DIR": str(temp / "promptfoo"),
        "PROMPTFOO_PYTHON": str(python),
        "OPENAI_API_KEY": "made-up",
        "LANGSMITH_TRACING": "false",
        "no_proxy": "127.0.0.1",
        "NO_PROXY": "127.0.0.1",
        "PYDANTIC_AI_NO_VERSION_CHECK": "1",
        "PYDANTIC_AI_NO_BANNER": "1",
        "LOGFIRE_SEND_TO_LOGFIRE": "false",
        "PYTHONPATH": str(HERE),
    }


def rivals(peers, temp, count, contest, env):
    """Return the runs that ours is compared with, by name."""
    env = {**env, "AGENT_MODULE": contest.module}
    if contest.agent is COMMAND:
        return {BARE_STARTS: partial(bare_starts, count, {**env, "PYTHONPATH": ""})}
    runs = {}
    if (peers / "py").exists():
        runs["pydantic-evals"] = pydantic_evals(peers, temp, count, env)
    # The peers can't fork, so the reused contest has promptfoo's time for these cases.
    if (peers / "node").exists() and (contest.agent is REUSED or contest.count == 1):
        runs["promptfoo"] = promptfoo(peers, temp, count, env)
    return runs


def print_contest(contest, our_run, other_runs, rounds):
    """Run all in turns, and print the median of each round's ratio."""
    times = [[run() for run in (our_run, *other_runs.values())] for _ in range(rounds)]
    our_times, *other_times = zip(*times, strict=True)
    print(f"{contest.name}: {statistics.median(our_times):.2f} s; goal {contest.goal}", flush=True)
    for name, theirs in zip(other_runs, other_times, strict=True):
        ratios = sorted(one / other for one, other in zip(our_times, theirs, strict=True))
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
        print(f"  {statistics.median(ratios):.2f} ({spread}) times {name}, {statistics.median(theirs):.2f} s")


def main(peers, rounds=5, word=""):
    peers = Path(peers).absolute()
    python = sys.executable
    if not IS_SMOKE_TEST:
        install(peers)
        python = peers / "py/bin/python"  # Every tool gives the agent the same libraries.
    server = subprocess.Popen([sys.executable, HERE / "peers/canned_server.py"], stdout=subprocess.PIPE)
    try:
        with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
            temp = Path(folder)
            closed.bind(("127.0.0.1", 0))
            env = peers_environment(python, temp, int(server.stdout.readline()), closed.getsockname()[1])
            for contest in CONTESTS:
                if word in contest.name:
                    count = scaled(contest.count)
                    others = rivals(peers, temp, count, contest, env)
                    print_contest(contest, ours(python, temp, count, contest), others, int(rounds))
    finally:
        server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
