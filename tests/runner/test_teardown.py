import signal
import subprocess
import sys
import time

import pytest

from evaluator.errors import InvalidInput
from evaluator.generate.hooks import hooks_from
from tests.agents.programs import SHELL, case, replies
from tests.support import agent_eval, cli_environment, load_case, run_suite, write

pytestmark = pytest.mark.subprocess

ASKS_THE_MODEL = """
import json, os, urllib.request
body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]}).encode()
headers = {"content-type": "application/json", "authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
urllib.request.urlopen(urllib.request.Request(url, body, headers))
print("ok")
"""


def sh(script):
    return ["sh", "-c", script]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = [
        case("passes", "echo ok", {"verify": "test ! -e passes"}, teardown="touch passes"),
        case("slow", "sleep 600", timeout=1, teardown="touch slow"),
        case("unready", "echo ok", setup="false", teardown="touch unready"),
        case("fails", "echo no", teardown=sh("echo still there; exit 3")),
        case("hangs", "echo ok", timeout=1, teardown="sleep 600"),
        case(
            "workdir",
            'cat row "$HERE/row"',
            {"verify": "test -f {{ workdir }}/row"},
            setup=sh("echo '{{.Id}}' > {{workdir}}/row"),
            teardown="cp {{ workdir }}/row workdir",
        ),
    ]
    agent = SHELL | {"cwd": "{{ workdir }}", "env": {"HERE": "{{ workdir }}"}}
    return run_suite(tmp_path_factory.mktemp("teardown"), {"agent": agent}, cases)


@pytest.mark.parametrize(("name", "status"), [("passes", "passed"), ("slow", "error"), ("unready", "error")])
def test_it_runs_last_whatever_happened(run, name, status):
    assert (run.statuses[name], run.trace(name).events[-1].stage) == (status, "teardown")
    assert (run.out.parent / "cases" / name).exists()


def test_its_failure_is_an_error_that_hides_no_finding(run):
    assert (run.statuses["fails"], run.checks("fails")) == ("error", ["evaluation_error", "response"])
    assert "the teardown command exited with code 3" in run.stdout
    assert "still there" in run.stdout
    assert run.messages("hangs") == "the teardown command did not end in the case's time"


def test_the_agent_and_the_hooks_share_workdir(run):
    assert (run.statuses["workdir"], replies(run, "workdir")) == ("passed", ["{{.Id}}\n{{.Id}}"])
    assert (run.out.parent / "cases/workdir").read_text() == "{{.Id}}\n"


def test_an_agent_that_outlives_a_case_cannot_run_in_workdir(tmp_path):
    agent = {"python": "app:run", "reuse": True, "cwd": "{{ workdir }}"}
    with pytest.raises(InvalidInput, match="replaced after each"):
        load_case(tmp_path, case("a", "hi"), {"agent": agent})


@pytest.mark.parametrize("command", [["run"], ["serve", "--case", "a"]])
def test_it_runs_after_an_interrupt(tmp_path, command):
    hooks = {"setup": "touch started", "teardown": "touch ended"}
    write(tmp_path / "cases", {"suite.yaml": {"agent": SHELL}, "a.yaml": case("a", "sleep 600", **hooks)})
    words = [sys.executable, "-m", "evaluator", *command]
    with subprocess.Popen(words, cwd=tmp_path, env=cli_environment(), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "cases/started").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert (tmp_path / "cases/ended").exists()


def test_a_sweep_runs_both_hooks_in_the_folder_of_the_case(tmp_path):
    hooks = {"setup": sh("echo up >> log"), "teardown": sh("echo down >> log")}
    files = {
        "suite.yaml": {"agent": {"command": "python -S -"}},
        "deep/a.yaml": case("a", ASKS_THE_MODEL, script={"say": "ok"}, **hooks),
    }
    write(tmp_path / "cases", files)
    run = agent_eval("sweep", "--jobs", "1", cwd=tmp_path)
    lines = (tmp_path / "cases/deep/log").read_text().split()
    assert lines == ["up", "down"] * (len(lines) // 2)
    assert len(lines) >= 2 * len(run.results) > 2


def test_a_saved_case_keeps_its_hooks_and_their_folder(tmp_path):
    original = load_case(tmp_path, case("a", "hi", setup="touch up", teardown="touch down"))
    (tmp_path / "saved").mkdir()
    for command in hooks_from(original, tmp_path / "saved").values():
        subprocess.run(command, cwd=tmp_path / "saved", check=True)
    assert (tmp_path / "up").exists()
    assert (tmp_path / "down").exists()
