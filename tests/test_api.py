"""The library entry point gives the command line's reports, and leaves the caller's process as it was."""

import inspect
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evaluator
from evaluator import Interrupt, InvalidInput
from evaluator.cli import run_commands
from evaluator.results.storage import load_report
from tests.agents.programs import FILES, PYTHON, case
from tests.faults.background_run import HANGS, PATIENCE, shell_suite, survivors, wait_for
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import agent_eval, cli_environment, write

pytestmark = pytest.mark.subprocess
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

KEY = "real-key-0123456789abcdef"
CALLS_LOOK = "import backend; print('ok', backend.call('look'))"
ASKS_THE_MODEL = """
    import json, os, urllib.request
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]}).encode()
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).read()
    json.dump(dict(os.environ), open("agent_environment.json", "w"))
    import backend; print("ok", backend.call("look"))
"""
HANDLER_FILES = {
    **FILES,
    "neighbour.py": "SEEN = 'seen'",
    "handlers.py": """
        import json, os, pathlib, neighbour

        def look(state, args):
            pathlib.Path(__file__).with_name("handler_environment.json").write_text(json.dumps(dict(os.environ)))
            return neighbour.SEEN
    """,
}
HANDLER_TOOLS = {"look": {"handler": "handlers.py:look"}}

# Prints what is process-wide before the import, during a live run, and after that and a check of logs.
CALLER = """
    import ctypes, gc, json, os, signal, subprocess, sys, threading

    def state():
        libc, subreaper = ctypes.CDLL(None), ctypes.c_int()
        libc.prctl(37, ctypes.byref(subreaper), 0, 0, 0)  # PR_GET_CHILD_SUBREAPER
        return {
            "signals": [repr(signal.getsignal(number)) for number in signal.valid_signals()],
            "blocked": sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
            "wakeup": signal.set_wakeup_fd(-1),
            "gc": [gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()],
            "subreaper": subreaper.value,
            "dumpable": libc.prctl(3, 0, 0, 0, 0),  # PR_GET_DUMPABLE
            "environ": dict(os.environ),
            "first environ": open("/proc/self/environ", errors="replace").read(),
            "path": list(sys.path),
            "handlers": [name for name, module in list(sys.modules.items())
                         if "/cases/" in (getattr(module, "__file__", None) or "")],
            "threads": threading.active_count(),
        }

    gc.disable()
    signal.signal(signal.SIGTERM, print)
    running, exited = subprocess.Popen(["sleep", "60"]), subprocess.Popen("exit 7", shell=True)
    states = [state()]
    import evaluator

    reports = [
        evaluator.run("cases", model="live", on_result=lambda _: states.append(state())),
        evaluator.check(["log.jsonl"], suite="cases"),
    ]
    states.append(state())
    children = [running.poll(), exited.wait()]
    running.kill()
    print(json.dumps({"states": states, "children": children, "verdicts": [r.verdict for r in reports]}))
"""


def log(*replies):
    user = {"role": "user", "content": "hi"}
    lines = (json.dumps({"messages": [user, {"role": "assistant", "content": reply}]}) for reply in replies)
    return "\n".join(lines) + "\n"


def statuses(report):
    return {result.id: result.status for result in report.results}


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", cli_environment()["PATH"])


def test_a_run_gives_the_command_lines_report_and_leaves_no_file(tmp_path, monkeypatch):
    shell_suite(tmp_path, case("a", "echo ok"), case("b", "echo no"), case("c", "echo no", tags=["other"]))
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    before = set(tmp_path.rglob("*"))
    seen = []
    report = evaluator.run("cases", case=["a", "b"], trials=2, on_result=seen.append)
    assert set(tmp_path.rglob("*")) == before
    assert (report.verdict, statuses(report)) == ("fail", {"a": "passed", "b": "failed"})
    assert sorted(result.id for result in seen) == ["a", "b"]
    assert not any(result.trace or result.trials[0].trace for result in [*seen, *report.results])

    run = agent_eval("run", "--case", "a", "--case", "b", "--trials", 2, cwd=tmp_path)
    printed = load_report(run.out / "report.json")
    assert report.reasons == printed.reasons
    assert [(r.findings, r.rerun) for r in report.results] == [(r.findings, r.rerun) for r in printed.results]


def test_an_output_folder_gets_the_reports_and_traces(tmp_path):
    shell_suite(tmp_path)
    report = evaluator.run("cases", out="out")
    assert load_report("out/report.json").verdict == report.verdict == "pass"
    assert report.trace(report.results[0]).case == "a"
    with pytest.raises(InvalidInput, match="would replace this trace"):
        evaluator.check([Path("out", report.results[0].trace)], suite="cases", out="out")


def test_mistakes_raise_with_their_place(tmp_path):
    shell_suite(tmp_path, {**case("a", "echo ok"), "tagz": []})
    with pytest.raises(InvalidInput) as raised:
        evaluator.run("cases")
    assert raised.value.errors[0].source.file == "cases/cases.yaml"
    with pytest.raises(InvalidInput, match=r"missing\.jsonl"):
        evaluator.check(["missing.jsonl"], suite="cases")


def test_runs_in_several_threads_go_on_at_once_and_stay_apart(tmp_path):
    meet = "touch ../../{}.here; until [ -f ../../a.here -a -f ../../b.here ]; do sleep 0.02; done; echo {}"
    shell_suite(tmp_path / "a", case("a", meet.format("a", "ok")))
    shell_suite(tmp_path / "b", case("b", meet.format("b", "no")))
    write(
        tmp_path,
        {"logs/suite.yaml": {"defaults": {"expected": {"output": "ok"}}}, "l.jsonl": log("ok", "no")},
    )
    with ThreadPoolExecutor(3) as threads:
        futures = [threads.submit(evaluator.run, name) for name in "ab"]
        futures.append(threads.submit(evaluator.check, ["l.jsonl"], suite="logs"))
    assert [statuses(future.result()) for future in futures] == [
        {"a": "passed"},
        {"b": "failed"},
        {"1": "passed", "2": "failed"},
    ]


def test_time_limits_hold_when_called_from_a_thread(tmp_path):
    files = {**FILES, "handlers.py": "def look(state, args):\n    while True: pass"}
    shell_suite(tmp_path, case("a", CALLS_LOOK, timeout=2), files=files, agent=PYTHON, tools=HANDLER_TOOLS)
    with ThreadPoolExecutor(1) as threads:
        (result,) = threads.submit(evaluator.run, "cases", out="out").result().results
    assert result.status == "error"
    assert result.trace, "the worker had to be killed"


@linux_only
def test_the_callers_process_is_untouched_and_the_key_reaches_only_the_upstream(tmp_path):
    with Upstream([Turn("Hi")]) as upstream:
        suite = {"agent": PYTHON, "tools": HANDLER_TOOLS, "live": upstream.live}
        shell_suite(tmp_path, case("a", ASKS_THE_MODEL), files=HANDLER_FILES, **suite)
        write(tmp_path, {"caller.py": CALLER, "log.jsonl": log("ok")})
        environment = cli_environment({**NO_KEYS, "OPENAI_API_KEY": KEY, "COPY_OF_IT": KEY})
        command = [sys.executable, "caller.py"]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, timeout=PATIENCE, check=True)
    printed = json.loads(done.stdout)
    before, during, after = printed["states"]
    assert printed["verdicts"] == ["pass", "pass"]
    assert before == during == after
    assert after["environ"]["OPENAI_API_KEY"] == KEY
    assert printed["children"] == [None, 7]
    assert KEY in upstream.seen[0].headers["authorization"]
    for name in ("agent", "handler"):
        assert KEY not in (tmp_path / f"cases/{name}_environment.json").read_text()


@linux_only
def test_an_interrupt_stops_its_own_run_and_no_other(tmp_path):
    shell_suite(tmp_path, case("done", "echo ok"), case("cut", HANGS, timeout=600), case("never", "echo ok"))
    shell_suite(tmp_path / "other", case("a", "until [ -f ../../go ]; do sleep 0.02; done; echo ok"))
    interrupt = Interrupt()
    with ThreadPoolExecutor(2) as threads:
        other = threads.submit(evaluator.run, "other")
        stopped = threads.submit(evaluator.run, "cases", jobs=1, interrupt=interrupt)
        wait_for((tmp_path / "cases/up").exists)
        interrupt.set()
        report = stopped.result()
        (tmp_path / "go").touch()
    assert statuses(report) == {"done": "passed", "cut": "error", "never": "error"}
    assert report.reasons[0] == "The run was interrupted, so not everything was tested."
    assert other.result().verdict == "pass"
    assert not survivors(tmp_path)


@linux_only
def test_an_exception_in_the_caller_ends_the_agents(tmp_path):
    shell_suite(tmp_path, case("done", "echo ok"), case("cut", HANGS, timeout=600))

    def press_ctrl_c(_):
        wait_for((tmp_path / "cases/up").exists)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluator.run("cases", jobs=1, on_result=press_ctrl_c)
    assert not survivors(tmp_path)


@linux_only
def test_a_caller_that_is_killed_leaves_no_agent(tmp_path):
    shell_suite(tmp_path, case("a", HANGS, timeout=600))
    program = "import evaluator; evaluator.run('cases')"
    with subprocess.Popen([sys.executable, "-c", program]) as caller:
        wait_for((tmp_path / "cases/up").exists)
        caller.kill()
    wait_for(lambda: not survivors(tmp_path))


def test_a_report_has_the_commands_exit_code_and_says_why_it_lacks_a_trace(tmp_path):
    cases = [case("ok", "echo ok"), case("no", "echo no"), case("off", "echo ok", skip="later")]
    shell_suite(tmp_path, *cases, case("leak", "echo ok; echo sk-$(printf 'a1B2c3D4%.0s' 1 2 3 4)"))
    reports = {name: evaluator.run(case=name) for name in ("ok", "no", "off", "leak")}
    assert [report.exit_code for report in reports.values()] == [0, 1, 2, 3]
    assert isinstance(reports["ok"], evaluator.Report)
    assert repr(reports["ok"]) == "<Report pass: Every case that ran passed.>"
    with pytest.raises(LookupError, match="out="):
        reports["ok"].trace(reports["ok"].results[0])
    kept = evaluator.run(case=["ok", "off"], out=tmp_path / "out")
    assert isinstance(kept.trace(kept.results[0]), evaluator.Trace)
    with pytest.raises(LookupError, match="skipped"):
        kept.trace(kept.results[1])


def test_a_baseline_is_compared(tmp_path):
    shell_suite(tmp_path, case("a", "echo ok"))
    evaluator.run(out="out")
    shell_suite(tmp_path, case("a", "echo ok"), case("b", "echo no"))
    changes = evaluator.run(baseline="out/report.json").baseline.changes
    assert [(change.id, change.after) for change in changes] == [("b", "failed")]


def test_files_may_be_one_path_or_any_iterable_but_not_none(tmp_path):
    write(tmp_path, {"cases/suite.yaml": {}, "l.jsonl": log("ok")})
    for files in ("l.jsonl", tmp_path.glob("*.jsonl")):
        assert statuses(evaluator.check(files, out="out")) == {"1": "passed"}
    with pytest.raises(InvalidInput, match="no files to check"):
        evaluator.check(tmp_path.glob("*.log"))


@pytest.mark.parametrize(
    "option",
    [
        {"jobs": 0},
        {"port": 70000},
        {"trials": 1.5},
        {"min_pass_rate": 95},
        {"min_pass_rate": float("nan")},
        {"max_cost": 0},
        {"model": "ofline"},
    ],
    ids=str,
)
def test_options_have_the_command_lines_limits(option):
    with pytest.raises(InvalidInput, match=f"^{next(iter(option))} is "):
        evaluator.run(**option)


def test_the_options_of_the_commands_are_keywords():
    for name in ("run", "check"):
        options = set(inspect.signature(getattr(run_commands, name)).parameters) - {
            "context",
            "failed",
            "csv",
        }
        assert options <= set(inspect.signature(getattr(evaluator, name)).parameters)


def test_importing_the_package_loads_nothing_slow():
    program = "import sys, evaluator; print(*[m for m in sys.modules if m.startswith(('evaluator', 'pyd'))])"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert sorted(loaded.stdout.split()) == ["evaluator", "evaluator.errors"]
    assert not hasattr(evaluator, "rnu")
