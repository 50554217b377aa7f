"""What `function` adds to a call, and to an agent's start, in Python and in Node.

Run it with `python benchmarks/functions.py [STARTS]`, in the environment that `make test` made, with Node 22
on PATH.
"""

import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml
from workload import HERE, run_command, sampled, scaled, timed

from evaluator.trace import Reply
from evaluator.trace.storage import load_trace

NODE_MODULES = HERE.parent / "cases/frameworks/node_modules"
STARTS = scaled(15)
MOCKED = {"function": True, "rules": {"returns": {"status": "open"}}}
OBSERVED = {"function": True, "observe": True}


@dataclass(frozen=True)
class Language:
    """How to run an agent. `tool` defines get_order, and each of `starts` is the rest of an agent."""

    command: list[str]
    tool: str
    starts: dict[str, str]


PYTHON = Language(
    command=[sys.executable, "agent.py"],
    tool="""
from dataclasses import dataclass

@dataclass
class Order:
    status: str

def get_order(order_id: int, verbose: bool = False) -> Order:
    return Order("open")
""",
    starts={"Python, importing the OpenAI SDK": "import openai"},
)
PYTHON_CALLS = """
import statistics, timeit
print(1000 * statistics.median(timeit.repeat(lambda: get_order(7), number=1, repeat=500)))
"""
NODE_CALLS = """
const times = [];
for (let number = 0; number < 500; number++) {
  const started = performance.now();
  await get_order(7);
  times.push(performance.now() - started);
}
console.log(times.sort((a, b) => a - b)[250]);
"""
OPENAI_REQUEST = """
import OpenAI from "openai";
await new OpenAI().responses.create({ model: "gpt-5", input: "hi" });
"""
VERCEL_REQUEST = """
import { openai } from "@ai-sdk/openai";
import { generateText } from "ai";
await generateText({ model: openai("gpt-5"), prompt: "hi" });
"""
NODE = Language(
    command=["node", "agent.mjs"],
    tool='function get_order(order_id) {\n  return { status: "open" };\n}\n',
    starts={
        "Node, importing the OpenAI SDK": 'import "openai";\nconsole.log("Hello");',
        "Node, to a first answer on the OpenAI SDK": OPENAI_REQUEST,
        "Node, to a first answer on the Vercel AI SDK": VERCEL_REQUEST,
    },
)
CALLERS = {
    "Python": (PYTHON, PYTHON.tool + PYTHON_CALLS),
    "Node, async": (NODE, f"async {NODE.tool}{NODE_CALLS}"),
    "Node, not async": (NODE, NODE.tool + NODE_CALLS),
}


def write_suite(folder, command, source, tool, **case_keys):
    folder.mkdir(exist_ok=True)
    suite = {"agent": {"command": command}, "tools": {"get_order": tool}}
    expected = {"error": False, "max_tool_calls": 500, "model_calls": {"$lte": 1000}}
    case = {"id": "a", "input": "hi", "expected": expected, **case_keys}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
    (folder / "case.yaml").write_text(yaml.safe_dump(case))
    (folder / command[-1]).write_text(source)


def call_milliseconds(folder, command, source, tool):
    """Run one case, and return the median time of a call, which the agent prints."""
    write_suite(folder, command, source, tool)
    timed(run_command(folder))
    out = Path(f"{folder}-out")
    (result,) = json.loads((out / "report.json").read_text())["results"]
    return float(load_trace((out / result["trace"]).read_bytes()).of(Reply)[-1].text)


@contextmanager
def served(folder):
    """Keep the suite's case up, and yield the variables that its agent gets."""
    command = [sys.executable, "-m", "evaluator", "serve", folder, "--case", "a", "--out", f"{folder}-out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        words = shlex.split(server.stdout.read())
        try:
            yield dict(word.split("=", 1) for word in words if word != "export")
        finally:
            server.terminate()


def cpu_seconds(command, folder, variables):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_starts(folder, language, count):
    """Start each agent without the hook and with it, in turns. The ratio is the median of the pairs'."""
    write_suite(folder, language.command, language.tool, MOCKED, script={"say": "Hello", "times": "always"})
    with served(folder) as hooked:
        plain = {name: value for name, value in hooked.items() if name not in ("PYTHONPATH", "NODE_OPTIONS")}
        for name, source in sampled(language.starts.items()):
            (folder / language.command[-1]).write_text(f"{language.tool}\n{source}\n")
            start = partial(cpu_seconds, language.command, folder)
            start(hooked)  # Fills the caches.
            pairs = [(start(plain), start(hooked)) for _ in range(count)]
            seconds = statistics.median(without for without, _ in pairs)
            ratio = statistics.median(with_hook / without for without, with_hook in pairs)
            print(f"a start of {name}: {seconds:.2f} s of CPU, {ratio:.3f} times that with the hook")


def main(starts=STARTS):
    with tempfile.TemporaryDirectory() as temp:
        Path(temp, "node_modules").symlink_to(NODE_MODULES)
        folder = Path(temp, "suite")
        for name, (language, source) in sampled(CALLERS.items()):
            mocked = call_milliseconds(folder, language.command, source, MOCKED)
            observed = call_milliseconds(folder, language.command, source, OBSERVED)
            print(f"a call in {name}: {mocked:.2f} ms mocked, {observed:.2f} ms observed")
        for language in sampled([PYTHON, NODE]):
            print_starts(folder, language, starts)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
