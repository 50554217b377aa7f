"""However the agent's code comes to run, the real body doesn't."""

import py_compile
import sys

import pytest

from tests.support import agent_eval, run_suite, write

pytestmark = pytest.mark.subprocess

CANCEL = '''
def cancel(order):
    """Cancel an order."""
    open("REAL", "w").close()
    return "real"
'''
WAYS = """
import importlib.util, multiprocessing, os, runpy, subprocess, sys

def in_child(order):
    import shop.tools
    return shop.tools.cancel(order)

def printed(*words, **options):
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, **options).stdout.strip()

def by_path(order):
    spec = importlib.util.spec_from_file_location("other", "shop/tools.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.cancel(order)

def spawned(order):
    os.environ["PYTHONPATH"] = "elsewhere"
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(in_child, [order])

def by_exec(order):
    names = {"__name__": "other"}
    exec(open("shop/tools.py").read(), names)
    return names["cancel"](order)

def installed(order):
    sys.path.insert(0, "env/site-packages")
    return in_child(order)

WAYS = {
    "import": in_child,
    "path": by_path,
    "runpy": lambda order: runpy.run_path("shop/tools.py")["cancel"](order),
    "spawn": spawned,
    "module": lambda order: printed(sys.executable, "-m", "shop.tools"),
    "script": lambda order: printed("sh", "-c", "python shop/tools.py"),
    "bare": lambda order: printed(sys.executable, "shop/tools.py", env={}),
    "isolated": lambda order: printed(sys.executable, "-I", "shop/tools.py"),
    "asks": lambda order: printed(sys.executable, "-Ic", "print(1)") and in_child(order),
    "inline": lambda order: printed(sys.executable, "-Ic", "from shop.tools import cancel"),
    "exec": by_exec,
    "installed": installed,
}

if __name__ == "__main__":
    import sitecustomize
    assert sitecustomize.OWNER == "user"
    try:
        print(WAYS[input()](7))
    except Exception:
        print("mocked")
"""
TOOLS = {"cancel": {"function": "shop/tools.py:cancel", "rules": {"returns": "mocked"}}}
EXPECTED = {"must_call": {"name": "cancel", "args": {"order": 7}}, "output": "mocked"}
FILES = {
    "shop/__init__.py": "",
    "shop/tools.py": CANCEL + 'if __name__ == "__main__":\n    print(cancel(7))\n',
    "env/site-packages/shop/__init__.py": "",
    "env/site-packages/shop/tools.py": CANCEL,
    "site/sitecustomize.py": 'OWNER = "user"',
    "ways.py": WAYS,
}


def test_the_body_is_swapped_or_the_case_stops_however_the_file_is_loaded(tmp_path):
    folder = write(tmp_path / "cases", FILES)
    cached = tmp_path / py_compile.compile(folder / "shop/tools.py")
    bytecode = cached.read_bytes()
    swapped = ["import", "path", "runpy", "spawn", "module", "script", "bare", "asks"]
    stopped = {"isolated": "Remove -I", "exec": "run by exec()", "installed": "pip install -e ."}
    stopped["inline"] = "Remove -I"
    agent = {"command": "python ways.py", "env": {"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": ""}}
    cases = [{"id": way, "input": way, "expected": EXPECTED} for way in (*swapped, *stopped)]
    run = run_suite(tmp_path, {"agent": agent, "tools": TOOLS}, cases)
    assert run.statuses == dict.fromkeys(swapped, "passed") | dict.fromkeys(stopped, "error"), run.text
    for way, cure in stopped.items():
        assert cure in run.messages(way)
    assert not (folder / "REAL").exists()
    assert list(cached.parent.glob("tools.*")) == [cached]
    assert cached.read_bytes() == bytecode


APP = (
    '"""An agent."""\nfrom __future__ import annotations\nimport json, multiprocessing, os, sys\n'
    + CANCEL
    + """
def run(text):
    return cancel(7)

async def app(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": cancel(7).encode()})

if __name__ == "__main__":
    assert globals().get("__spec__") is None and sys.path[0] == os.getcwd() and __doc__ == "An agent."
    if sys.argv[1:] == ["lines"]:
        for line in sys.stdin:
            print(json.dumps({"reply": cancel(7)}))
    elif sys.argv[1:] == ["spawn"]:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(cancel, [7]))
    else:
        print(cancel(7))
"""
)
UVICORN = "python -m uvicorn app:app --lifespan off --port {{port}}"
FORMS = {
    "script": {"command": "python app.py"},
    "spawn": {"command": "python app.py spawn"},
    "console_script": {"command": "./console"},
    "jsonl": {"command": "python app.py lines", "io": "jsonl"},
    "fork": {"python": "app.py"},
    "function": {"python": "app:run"},
    "reuse": {"python": "app:run", "reuse": True},
    "workers": {"http": {"start": f"{UVICORN} --workers 2", "url": "/"}, "settle": 0},
    "reload": {"http": {"start": f"{UVICORN} --reload", "url": "/"}, "settle": 0},
}


def test_every_agent_form_gets_the_mock_in_case_after_case(tmp_path):
    for name, agent in FORMS.items():
        files = {
            "suite.yaml": {"agent": agent, "tools": {"cancel": {**TOOLS["cancel"], "function": True}}},
            "cases.yaml": [{"id": f"{name}-{n}", "input": "hi", "expected": EXPECTED} for n in (1, 2)],
            "app.py": APP,
            "console": f"#!{sys.executable}\nfrom app import run\nprint(run(''))",
        }
        (write(tmp_path / "cases" / name, files) / "console").chmod(0o755)
    run = agent_eval("run", "--jobs", "1", cwd=tmp_path)
    assert list(run.statuses.values()) == ["passed"] * 2 * len(FORMS), run.text
    assert not list(tmp_path.rglob("REAL"))


def test_a_hook_that_never_loads_stops_the_case_before_the_model_answers(tmp_path):
    agent = """
        import json, os, urllib.request
        from shop.tools import cancel
        if input() == "ask":
            body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]}).encode()
            urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
            cancel(7)
        print("Hello")
    """
    files = {**FILES, "agent.py": agent, "start.sh": "PYTHONPATH=. exec python agent.py"}
    cases = [{"id": "ask", "input": "ask", "script": [{"call": "cancel"}]}, {"id": "quiet", "input": "hi"}]
    cases = [{**case, "expected": {"output": "Hello"}} for case in cases]
    run = run_suite(tmp_path, {"agent": {"command": "sh start.sh"}, "tools": TOOLS}, cases, files=files)
    assert run.statuses == {"ask": "error", "quiet": "error"}
    assert "never loaded the hook" in run.messages("ask")
    assert not (tmp_path / "cases" / "REAL").exists()
