"""Builders that tests share: suites on disk, runs of the real command, and traces made by hand."""

import json
import os
import subprocess
import sys
import textwrap
import threading
from dataclasses import dataclass
from pathlib import Path

import yaml

from evaluator.suite.loader import load
from evaluator.trace import Recorder, Trace, load_trace
from tests.warm_command import WarmCommand

ROOT = Path(__file__).resolve().parent.parent
AGENTS = ROOT / "tests" / "agents"
_WARM = WarmCommand()


def write(folder, files):
    """Writes {relative path: text, bytes, or data to dump as YAML}, and returns the folder."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, (dict, list)):
            content = yaml.safe_dump(content, allow_unicode=True, sort_keys=False)
        elif isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def load_case(folder, case, suite=None):
    """One case through the real loader. A dict needn't have a name or an input."""
    if isinstance(case, dict):
        case = {"id": "a", **({} if "turns" in case or "trace" in case else {"input": "hi"}), **case}
    (loaded,) = load(write(folder, {"suite.yaml": suite or {}, "case.yaml": case})).cases
    return loaded


def trace_of(*events, **fields):
    """Numbers the events and gives them their turns, as a run does."""
    recorder = Recorder()
    for event in events:
        recorder.add(event)
    return Trace(case="a", events=tuple(recorder.events), **fields)


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str
    out: Path

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text(encoding="utf-8"))

    @property
    def results(self):
        return {result["id"]: result for result in self.report["results"]}

    @property
    def statuses(self):
        return {name: result["status"] for name, result in self.results.items()}

    def checks(self, case):
        return sorted({finding["check"] for finding in self.results[case]["findings"]})

    def messages(self, case):
        return "\n".join(finding["message"] for finding in self.results[case]["findings"])

    def trace(self, case):
        return load_trace((self.out / self.results[case]["trace"]).read_bytes())


def cli_environment(extra=None):
    """`python` is the tests' own, so agents can import the SDKs."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    return {**inherited, "PATH": path, **(extra or {})}


def agent_eval(*args, cwd, env=None, timeout=180):
    """Runs the real command in `cwd`, where its output folder then is."""
    done = subprocess.run(
        [sys.executable, "-m", "evaluator", *map(str, args)],
        cwd=cwd,
        env=cli_environment(env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    return Run(done.returncode, done.stdout, done.stderr, _output_folder(args, cwd))


def _output_folder(args, cwd):
    return Path(cwd, args[args.index("--out") + 1] if "--out" in args else "agent-eval-results")


def run_suite(folder, suite, cases, *args, files=None, env=None):
    """Writes a suite under `folder`/cases and runs it. A service gets `settle: 0`, unless it has its own."""
    agent = suite.get("agent") if isinstance(suite, dict) else None
    if isinstance(agent, dict) and "http" in agent:
        suite = {**suite, "agent": {"settle": 0, **agent}}
    write(Path(folder, "cases"), {"suite.yaml": suite, "cases.yaml": cases, **(files or {})})
    if env or threading.current_thread() is not threading.main_thread():
        return agent_eval("run", *args, cwd=folder, env=env)
    code, stdout, stderr = _WARM.run(["run", *map(str, args)], folder, cli_environment(), timeout=180)
    return Run(code, stdout, stderr, _output_folder(args, folder))
