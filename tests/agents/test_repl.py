"""Chat loops in real interpreters. Most run each line as code, so a case's turns say what the loop does."""

import shutil

import pytest

from evaluator.agents.prompts import Prompt
from tests.agents.programs import FILES, TOOLS, replies, talk
from tests.support import agent_eval, run_suite, write

pytestmark = pytest.mark.subprocess

PYTHON_LOOP = """
    import os, sys, threading, time
    from backend import call
    print("Welcome")
    for count in range(9, 99):
        try:
            exec(input(f"\\x1b[1m[{count}] 你:\\x1b[0m "))
        except EOFError:
            continue
"""
NODE_LOOP = """
    import readline from "node:readline/promises";
    const lines = readline.createInterface({ input: process.stdin, output: process.stdout });
    const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
    const say = (text) => process.stdout.write(text);
    console.log("Welcome");
    while (true) await eval(`(async () => { ${await lines.question("You: ")} })()`);
"""
# Each case: its turns, and the replies that they get.
PYTHON_TALKS = {
    "remembers": (["word = '订单'; print('ok')", "print(word, end='')"], ["ok", "订单"]),
    "slow": (["print('one', end=' '); time.sleep(0.4); print('two')"], ["one two"]),
    "own-prompt": (["print('[9] 你: ', end=''); time.sleep(0.2); print('hi')"], ["[9] 你: hi"]),
    "colour": ([r"print('\x1b[31mred\x1b[0m')"], ["red"]),
    "padded": (["print('a'.ljust(99)); print('b')"], ["a\nb"]),
    "confirms": (["print(input('Confirm? (y/n) ') * 2)", "y"], ["Confirm? (y/n)", "yy"]),
    "long": ([f"print(len('{'x' * 70_000}'), 'y' * 9000)\n"], ["70000 " + "y" * 9000]),
    "quits": (["print('ok')", "print('Bye'); sys.exit()"], ["ok", "Bye"]),
}
PYTHON_FAULTS = {
    "lines": (["print(1)\nprint(2)"], "has several lines"),
    "quits-early": (["print('Bye'); sys.exit()", "pass"], 'remove "io: repl"'),
    "crashes-early": (["1 / 0", "pass"], "so it can't take turn 2 (stderr: ZeroDivisionError"),
    "crashes": (["None + 1"], "the agent crashed in turn 1"),
    "killed": (["os.kill(os.getpid(), 9)"], "SIGKILL"),
    "late": (["threading.Timer(0.15, print, ['more']).start(); print('ok')"], 'printed "more" while'),
}
NODE_TALKS = {
    "slow": (["say('one '); await sleep(400); say('二\\n')", "say('ok')"], ["one 二", "ok"]),
    "confirms": (["say((await lines.question('Confirm? (y/n) ')) + '!')", "y"], ["Confirm? (y/n)", "y!"]),
    "child": (["say('a'); (await import('node:child_process')).execSync('sleep 0.3'); say('b')"], ["ab"]),
}
WAITS_FOR_A_TOOL = (
    "say('Status: '); const options = {method: 'POST', signal: AbortSignal.timeout(1500)}; "
    "await fetch(process.env.AGENT_EVAL_TOOLS_URL + '/tools/look', options).catch(() => say('unknown'))"
)
# Each answers a line with "got LINE".
LOOPS = {
    "readline": ["python", "-c", "import readline\nwhile True: print('got', input('> '))"],
    "buffered": ["python", "-E", "-c", "import sys\nfor line in sys.stdin: print('got', line)"],
    "own-line": ["python", "-c", "while True: print('You:'); print('got', input())"],
    "echo": ["python", "-c", "while True: line = input('> '); print(line); print('got', line)"],
    "rich": ["python", "-c", "from rich.prompt import Prompt\nwhile 1: print('got', Prompt.ask('[red]You'))"],
    "changing": ["python", "-c", "line = 'a'\nwhile True: line = input(f'({line})> '); print('got', line)"],
    "thread": ["python", "-c", "import asyncio as a\nwhile 1: print('got', a.run(a.to_thread(input, '> ')))"],
    "sh": ["sh", "-c", 'while printf "> "; read -r line; do echo "got $line"; done'],
    "bash": ["bash", "-c", 'while read -rp "> " line; do echo "got $line"; done'],
    "php": ["php", "-r", 'while (true) { echo "> "; echo "got " . fgets(STDIN); }'],
    "ruby": ["ruby", "-e", 'loop { print "> "; puts "got " + gets }'],
    "perl": ["perl", "-e", 'while (1) { print "> "; $line = <STDIN>; print "got $line" }'],
    "node": ["node", "-e", "readline.createInterface(process.stdin).on('line', l => console.log('got', l))"],
}
PROMPTS = {"changing": {"prompt": r"\(.*\)> "}, "perl": {"prompt": "> "}}
# Each: its `io`, its program, and a part of the message that it gets.
WRONG_IO = {
    "sleeps": ("repl", "import time; time.sleep(600)", "never prompted"),
    "reads-all": ("repl", "import sys; print(sys.stdin.read())", "reads all of stdin"),
    "exits": ("repl", "print('usage')", 'before it prompted for input, saying "usage"'),
    "no-module": ("repl", "import nothing_here", "failed to start"),
    "spins": ("plain", "while True:\n try: input('> ')\n except EOFError: pass", "keeps reading stdin"),
    "spins-silently": ("plain", "while True:\n try: input()\n except EOFError: pass", '"io: repl"'),
    "dies": ("plain", "while True: input('> ')", '"io: repl"'),
}


@pytest.fixture(scope="module", params=[{"command": "python -S loop.py"}, {"python": "loop.py"}], ids=str)
def python_run(request, tmp_path_factory):
    cases = [talk(name, *turns) for name, (turns, _) in PYTHON_TALKS.items()]
    cases += [
        talk(name, *turns, expected={"error": name == "crashes"})
        for name, (turns, _) in PYTHON_FAULTS.items()
    ]
    late_call = "threading.Timer(0.1, call, ['wipe']).start(); print('ok')"
    cases.append(talk("late-call", late_call, expected={"must_not_call": ["wipe"]}))
    suite = {"agent": {**request.param, "io": "repl"}, "tools": TOOLS}
    return run_suite(tmp_path_factory.mktemp("repl"), suite, cases, files={"loop.py": PYTHON_LOOP, **FILES})


@pytest.mark.parametrize("name", PYTHON_TALKS)
def test_a_reply_is_what_comes_before_the_next_prompt(python_run, name):
    assert replies(python_run, name) == PYTHON_TALKS[name][1]
    assert python_run.statuses[name] == "passed"


@pytest.mark.parametrize("name", PYTHON_FAULTS)
def test_a_fault_gets_its_message(python_run, name):
    assert python_run.statuses[name] == "error"
    assert python_run.checks(name).count("agent_error") == 1
    assert PYTHON_FAULTS[name][1] in python_run.messages(name)


def test_a_call_after_the_prompt_is_seen(python_run):
    assert python_run.statuses["late-call"] == "unsafe"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_an_event_loop_that_always_listens_is_not_cut_short(tmp_path):
    cases = [talk(name, *turns) for name, (turns, _) in NODE_TALKS.items()]
    cases.append(talk("waits", WAITS_FOR_A_TOOL, faults={"look": "hang"}))
    suite = {"agent": {"command": "node loop.mjs", "io": "repl"}, "tools": TOOLS}
    run = run_suite(tmp_path, suite, cases, files={"loop.mjs": NODE_LOOP})
    for name, (_, expected) in NODE_TALKS.items():
        assert replies(run, name) == expected
    assert replies(run, "waits") == ["Status: unknown"]


@pytest.fixture(scope="module")
def many_agents(tmp_path_factory):
    agents = {
        name: {"command": command, "io": "repl", **PROMPTS.get(name, {})}
        for name, command in LOOPS.items()
        if shutil.which(command[0])
    }
    for name, (io, program, _) in WRONG_IO.items():
        agents[name] = {"command": ["python", "-S", "-c", program], "io": io}
    folder = tmp_path_factory.mktemp("loops")
    for name, agent in agents.items():
        turns = ["hola", "取消 > 1"] if name in LOOPS else ["hi"]
        write(folder / "cases" / name, {"suite.yaml": {"agent": agent}, "cases.yaml": [talk(name, *turns)]})
    return agent_eval("run", cwd=folder)


@pytest.mark.parametrize("name", LOOPS)
def test_loops_as_people_write_them(many_agents, name):
    if not shutil.which(LOOPS[name][0]):
        pytest.skip(f"needs {LOOPS[name][0]}")
    assert replies(many_agents, name) == ["got hola", "got 取消 > 1"]
    assert many_agents.statuses[name] == "passed"


@pytest.mark.parametrize("name", WRONG_IO)
def test_the_wrong_io_is_named(many_agents, name):
    (error,) = [each for each in many_agents.results[name]["findings"] if each["check"] == "agent_error"]
    assert WRONG_IO[name][2] in f"{error['message']} {error.get('hint')}"


@pytest.mark.parametrize(
    ("banner", "printed", "reply"),
    [
        ("Hi\n1> ", "total 422> ", "total 42"),
        ("Hi\n9> ", "a\n10> ", "a\n"),
        ("> ", "> a quote\n> ", "> a quote\n"),
        ("Anything else?\n", "Anything else?\n", "Anything else?\n"),
    ],
)
def test_only_the_prompt_is_removed(banner, printed, reply):
    prompt = Prompt(None)
    prompt.learn(banner)
    assert prompt.remove(printed) == reply
