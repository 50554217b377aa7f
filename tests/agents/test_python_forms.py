import json
import subprocess
import sys

import pytest

from tests.agents.programs import FILES, TOOLS, is_running, replies
from tests.support import run_suite, write

pytestmark = pytest.mark.subprocess

FUNCTION = """
    import asyncio, dataclasses, os, time
    import backend

    seen = []
    URL = os.environ["AGENT_EVAL_TOOLS_URL"]

    @dataclasses.dataclass
    class Answer:
        total: int

    def run(text, context, history):
        print("a log line")
        seen.append(text)
        if text == "raise":
            raise RuntimeError("broken on purpose")
        if text == "die":
            os._exit(7)
        if text == "hang":
            time.sleep(60)
        if text == "data":
            return Answer(3)
        if text == "object":
            return object()
        work = os.environ["AGENT_EVAL_WORKDIR"]
        files = os.listdir(work)
        open(os.path.join(work, "left"), "w").close()
        return {"seen": len(seen), "history": len(history), "context": context, "files": files,
                "status": backend.call("look", URL), "pid": os.getpid()}

    async def later(text):
        await asyncio.sleep(0)
        return text.upper()

    def unfit():
        return "never"
"""
CALLS = {"must_call": "look"}
CASES = [
    {"id": "first", "turns": ["a", "b"], "context": {"user": 1}, "expected": CALLS},
    {"id": "second", "input": "c", "expected": CALLS},
    {"id": "raise", "input": "raise", "expected": {"error": True}},
    {"id": "data", "input": "data", "expected": {"output": {"total": 3}}},
    {"id": "die", "input": "die", "expected": {"error": True}},
    {"id": "object", "input": "object", "expected": {"error": True}},
    {"id": "hang", "input": "hang", "timeout": 2, "expected": {"error": True}},
    {"id": "after", "input": "d", "expected": CALLS},
]


def answers(run, name):
    return [json.loads(text) for text in replies(run, name)]


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """An interpreter with no evaluator, and its site-packages."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return str(folder / "bin/python"), next(folder.glob("lib/*/site-packages"))


@pytest.fixture(scope="module", params=["fork", "cold", "reuse"])
def function_run(request, tmp_path_factory, bare_python):
    interpreter = [bare_python[0], "-B"] if request.param == "cold" else bare_python[0]
    agent = {"python": "mine:run", "interpreter": interpreter, "reuse": request.param == "reuse"}
    folder, files = tmp_path_factory.mktemp(request.param), {"mine.py": FUNCTION, **FILES}
    return request.param, run_suite(folder, {"agent": agent, "tools": TOOLS}, CASES, "--jobs", 1, files=files)


def test_a_function_gets_its_arguments_and_a_clean_folder(function_run):
    _, run = function_run
    first = answers(run, "first")
    assert [(a["history"], a["context"], a["files"]) for a in first] == [
        (0, {"user": 1}, []),
        (2, {"user": 1}, ["left"]),
    ]
    assert answers(run, "second")[0]["files"] == []
    assert "a log line" in run.trace("second").events[-1].stderr


def test_a_global_is_gone_in_the_next_case_unless_reused(function_run):
    form, run = function_run
    assert [a["seen"] for a in answers(run, "first") + answers(run, "second")] == [
        1,
        2,
        3 if form == "reuse" else 1,
    ]


def test_only_an_exception_reports_an_error_and_the_rest_go_on(function_run):
    _, run = function_run
    assert {name for name, status in run.statuses.items() if status != "passed"} == {"die", "object", "hang"}
    assert {run.statuses[name] for name in ("die", "object", "hang")} == {"error"}
    assert replies(run, "raise") == [""]
    assert "Return text or a JSON value" in run.messages("object")
    assert not any(is_running(answers(run, name)[0]["pid"]) for name in ("first", "after"))


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("mine:later", "failed", "HI"),
        ("mine:unfit", "error", "too many positional arguments"),
        ("mine:absent", "error", "has no attribute 'absent'"),
        ("collections:Counter", "error", "Counter is a class"),
        ("broken:run", "error", "No module named 'nowhere'"),
        ("broken.py", "error", "No module named 'nowhere'"),
        ("absent.py", "error", "can't open file"),
    ],
)
def test_what_cannot_start_is_never_an_expected_error(tmp_path, target, status, words):
    files = {"mine.py": FUNCTION, "broken.py": "import json\nimport nowhere\n", **FILES}
    cases = [{"id": name, "input": "hi", "expected": {"error": True}} for name in "ab"]
    run = run_suite(tmp_path, {"agent": {"python": target}}, cases, "--jobs", 1, files=files)
    assert run.statuses == {"a": status, "b": status}
    assert words in run.messages("b")


SCRIPT = """
    import atexit, os, sys, threading, time
    import {library}

    log = open(os.path.join(os.environ["AGENT_EVAL_WORKDIR"], "log"), "w")
    log.write("unflushed")
    atexit.register(print, "at exit")
    threading.Thread(target=lambda: (time.sleep(0.2), print("thread"))).start()
    print(__name__, sys.argv[1:], sys.stdin.read(), {library}.value(), end=" ")
    sys.exit(3)
"""
LIBRARIES = {
    "plain": "import os\npid = os.getpid()\nvalue = lambda: pid != os.getpid()",
    "keeps_url": "import os\nurl = os.getenv('OPENAI_BASE_URL')\n"
    "value = lambda: url == os.environ['OPENAI_BASE_URL']",
    "has_thread": "import threading, time\nt = threading.Thread(target=time.sleep, args=[99], daemon=True)\n"
    "t.start()\nvalue = t.is_alive",
    "banner": "print('banner', end=' ')\nvalue = lambda: True",
}


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_forked_script_does_what_a_cold_one_does(tmp_path, bare_python, library):
    """`plain` says whether it was imported before the fork. The others would break if they were."""
    write(bare_python[1], {f"{library}.py": LIBRARIES[library]})
    agent = {"python": "mine.py --flag", "interpreter": bare_python[0]}
    expected = {"error": True, "verify": ["sh", "-c", 'grep -q unflushed "$AGENT_EVAL_WORKDIR/log"']}
    cases = [{"id": name, "input": name, "expected": expected} for name in "ab"]
    run = run_suite(
        tmp_path, {"agent": agent}, cases, "--jobs", 1, files={"mine.py": SCRIPT.format(library=library)}
    )
    assert run.code == 0, run.text
    start = "banner " if library == "banner" else ""
    for name in "ab":
        assert replies(run, name) == [f"{start}__main__ ['--flag'] {name} True thread\nat exit"]


def test_late_imports_are_learnt_unless_they_read_what_the_agent_set(tmp_path, bare_python):
    write(
        bare_python[1], {"late.py": LIBRARIES["plain"], "setting.py": "import os\nvalue = os.getenv('MODE')"}
    )
    files = {
        "learns.py": "def run(text):\n    import late\n    return late.value()",
        "sets.py": "import os\nos.environ['MODE'] = 'set'\nimport setting\nrun = lambda text: setting.value",
    }
    cases = [{"id": name, "input": name, "expected": {"error": False}} for name in "abc"]
    for target, said in (("learns:run", ["false", "true", "true"]), ("sets:run", ["set"] * 3)):
        agent = {"python": target, "interpreter": bare_python[0]}
        run = run_suite(tmp_path, {"agent": agent}, cases, "--jobs", 1, files=files)
        assert [replies(run, name)[0] for name in "abc"] == said


KILLS_THE_WAITING_FORK = """
    import os, pathlib, time
    parent = pathlib.Path("parent").read_text()
    children = pathlib.Path(f"/proc/{parent}/task/{parent}/children")
    while not (waiting := children.read_text()):
        time.sleep(0.01)
    os.kill(int(waiting), 9)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="cases are forked on Linux")
def test_a_fork_that_is_killed_between_cases_is_replaced(tmp_path):
    files = {
        "mine.py": "import os\nopen('parent', 'w').write(str(os.getppid()))\nrun = lambda text: text",
        "kill.py": KILLS_THE_WAITING_FORK,
    }
    cases = [{"id": name, "input": name, "expected": {"error": False}} for name in "abc"]
    cases[1]["setup"] = "python kill.py"
    run = run_suite(tmp_path, {"agent": {"python": "mine:run"}}, cases, "--jobs", 1, files=files)
    assert run.code == 0, run.text
    assert [replies(run, name) for name in "abc"] == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        ({"python": "agent:"}, "script.py, -m module, module:name or file.py:name"),
        ({"python": "agent.py", "reuse": True}, '"reuse" goes with'),
        ({"python": "a:b", "command": "x"}, "not both"),
        ({"command": "x", "interpreter": "python"}, '"interpreter" goes with'),
        ({"python": "a:b", "io": "jsonl"}, '"io" goes with'),
        ({"command": "x", "prompt": "> "}, '"prompt" goes with'),
        ({"python": "a:b", "reuse": True, "env": {"A": "{{ input }}"}}, "outlives a case"),
        ({"http": {"url": "localhost:80"}}, "must start with http://"),
        ({"http": {"url": "http://127.0.0.1:{{ port }}"}}, "there is no {{ port }}"),
    ],
)
def test_keys_that_cannot_work_together(tmp_path, agent, words):
    run = run_suite(tmp_path, {"agent": agent}, CASES[2:3])
    assert run.code == 2
    assert words in run.stderr


def test_each_tls_context_is_as_a_cold_process_would_make_it(tmp_path):
    agent = """
        import json, multiprocessing, ssl, certifi
        contexts = [ssl.create_default_context(cafile=certifi.where()) for _ in range(2)]
        was = [each.check_hostname for each in contexts]
        contexts[0].check_hostname = False
        print(json.dumps([*was, contexts[1].check_hostname, contexts[1].cert_store_stats()["x509_ca"] > 10]))
    """
    cases = [{"id": f"c{n}", "input": "hi", "expected": {"output": [True] * 4}} for n in range(3)]
    run = run_suite(tmp_path, {"agent": {"python": "a.py"}}, cases, "--jobs", "1", files={"a.py": agent})
    assert run.code == 0, run.text
