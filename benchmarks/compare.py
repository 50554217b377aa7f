"""agent-eval against its peers, on one agent: whole-process wall time, the median of runs made in turns.

Run it with `python benchmarks/compare.py PEERS [ROUNDS]`, on an idle machine. The peers are installed by
name into the folder PEERS the first time; promptfoo only if npm is there. They then run with telemetry off
and every proxy variable pointing at a closed port.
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
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import yaml
from workload import COMMAND, FORKED, HERE, REUSED, case, run_command, timed, write_suite

TARGETS = [
    ("1 case, python:", "pydantic-evals 1", 0.7),
    ("100 cases, reuse", "pydantic-evals 100", 0.7),
    ("1000 cases, reuse", "pydantic-evals 1000", 1.0),
    ("1000 cases, forked", "pydantic-evals 1000", 1.8),
    ("1000 cases, command:", "1000 bare starts", 1.2),
]


def install(peers):
    if not (peers / "py").exists():
        subprocess.run([sys.executable, "-m", "venv", peers / "py"], check=True)
        subprocess.run([peers / "py/bin/pip", "install", "--quiet", "pydantic-evals"], check=True)
    if not (peers / "node").exists() and shutil.which("npm"):
        subprocess.run(["npm", "install", "--silent", "--prefix", peers / "node", "promptfoo"], check=True)


def ours(temp, count, agent):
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


def peers_environment(temp, port, closed_port):
    quiet = ("TELEMETRY", "UPDATE", "REMOTE_GENERATION", "SHARING")
    proxies = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    return {
        **os.environ,
        **dict.fromkeys(("OPENAI_BASE_URL", "AGENT_EVAL_TOOLS_URL"), f"http://127.0.0.1:{port}"),
        **dict.fromkeys(proxies, f"http://127.0.0.1:{closed_port}"),
        **{f"PROMPTFOO_DISABLE_{what}": "1" for what in quiet},
        "PROMPTFOO_CONFIG_DIR": str(temp / "promptfoo"),
        "PROMPTFOO_PYTHON": sys.executable,
        "PYDANTIC_AI_NO_VERSION_CHECK": "1",
        "PYDANTIC_AI_NO_BANNER": "1",
        "LOGFIRE_SEND_TO_LOGFIRE": "false",
        "PYTHONPATH": str(HERE),
    }


def contestants(peers, temp, env):
    runs = {
        "--version": lambda: timed([sys.executable, "-m", "evaluator", "--version"])[0],
        "--help": lambda: timed([sys.executable, "-m", "evaluator", "--help"])[0],
        "1 case, python:": ours(temp, 1, FORKED),
        "100 cases, reuse": ours(temp, 100, REUSED),
        "1000 cases, reuse": ours(temp, 1000, REUSED),
        "1000 cases, forked": ours(temp, 1000, FORKED),
        "1000 cases, command:": ours(temp, 1000, COMMAND),
        "1000 bare starts": partial(bare_starts, 1000, {**env, "PYTHONPATH": ""}),
    }
    for count in (1, 100, 1000):
        runs[f"pydantic-evals {count}"] = pydantic_evals(peers, temp, count, env)
        if (peers / "node").exists():
            runs[f"promptfoo {count}"] = promptfoo(peers, temp, count, env)
    return runs


def main(peers, rounds=3):
    install(peers := Path(peers).absolute())
    server = subprocess.Popen([sys.executable, HERE / "peers/canned_server.py"], stdout=subprocess.PIPE)
    seconds = defaultdict(list)
    try:
        with tempfile.TemporaryDirectory() as temp, socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            env = peers_environment(Path(temp), int(server.stdout.readline()), closed.getsockname()[1])
            runs = contestants(peers, Path(temp), env)
            for _ in range(int(rounds)):
                for name, run in runs.items():
                    seconds[name].append(run())
    finally:
        server.kill()
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    for name, median in medians.items():
        print(f"{name:<22} {median:6.2f} s")
    for name, peer, target in TARGETS:
        print(f"{name:<22} {medians[name] / medians[peer]:6.2f} times {peer}; the target is {target}")


if __name__ == "__main__":
    main(*sys.argv[1:])
