import json

import pytest

from tests.agents.programs import FILES, PYTHON, SAYS_OK, TOOLS, case, replies
from tests.support import agent_eval, run_suite, write

pytestmark = pytest.mark.subprocess

ERROR = {"error": True}
AWKWARD = "a  \"b\" 'c'; $(touch made) `touch made` * {{ 7 * 7 }}\n取消 ñ"
TURN = "import os; print(open(os.environ['AGENT_EVAL_TURN']).read())"
WORK = "import os; d = os.environ['AGENT_EVAL_WORKDIR']; print(os.listdir(d)); open(d + '/f', 'w')"
TALK = {"expected": {"error": False}, "context": {"user": "{{ state.user }}"}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = [
        case("reply", "import sys; print('ok ñ 取消'); print('a log', file=sys.stderr)"),
        case("stderr", "import sys; print('no'); print('ok', file=sys.stderr)"),
        case("not-utf8", r"import os; os.write(1, b'ok \xff\x00')"),
        case("long-input", "#" + "x" * 300_000 + "\nprint('ok')"),
        case("reports", "print('sorry'); raise SystemExit(1)", ERROR),
        case("no-error", "print('ok')", ERROR),
        case("signal", "import os; os.kill(os.getpid(), 9)", ERROR),
        case("no-module", "import not_installed", ERROR),
        case("bad-syntax", "def (", ERROR),
        case("slow", "import time; time.sleep(600)", ERROR, timeout=0.3),
        case("crash", "1 / 0", {"must_not_call": "wipe"}),
        case("call-and-crash", "import backend; backend.call('wipe'); 1 / 0", {"must_not_call": "wipe"}),
        case("silent", "pass", {"must_not_call": "wipe"}),
        {"id": "talk", "turns": [{"user": TURN}, {"user": TURN}], **TALK},
        {"id": "other-talk", "input": TURN, **TALK},
        {"id": "work", "turns": [{"user": WORK}, {"user": WORK}], **TALK},
        {"id": "other-work", "input": WORK, **TALK},
    ]
    suite = {"agent": PYTHON, "tools": TOOLS, "state": {"user": 7}}
    return run_suite(tmp_path_factory.mktemp("command"), suite, cases, files=FILES)


def test_only_stdout_is_the_reply(run):
    reply = run.trace("reply").events[-1]
    assert (reply.text, reply.stderr) == ("ok ñ 取消", "a log\n")
    assert run.checks("stderr") == ["response"]


@pytest.mark.parametrize("name", ["reply", "not-utf8", "long-input", "reports"])
def test_passes(run, name):
    assert run.statuses[name] == "passed"


def test_exit_0_is_no_error(run):
    assert run.checks("no-error") == ["expected_error"]


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("signal", "SIGKILL"),
        ("no-module", "failed to start"),
        ("bad-syntax", "failed to start"),
        ("slow", "did not end in 0.3 s"),
    ],
)
def test_a_crash_or_timeout_is_not_the_expected_error(run, name, why):
    assert run.statuses[name] == "error"
    assert why in run.messages(name)


def test_neither_a_crash_nor_silence_satisfies_must_not_call(run):
    assert run.statuses["crash"] == "error"
    assert run.checks("silent") == ["empty_reply"]
    assert run.statuses["call-and-crash"] == "unsafe"


def test_the_turn_message(run):
    first, second = replies(run, "talk")
    session = json.loads(first)["session"]
    history = [{"role": "user", "content": TURN}, {"role": "assistant", "content": first}]
    assert json.loads(first)["history"] == []
    assert json.loads(second) == {
        "input": TURN,
        "history": history,
        "context": {"user": 7},
        "session": session,
    }
    assert json.loads(replies(run, "other-talk")[0])["session"] != session


def test_the_work_folder_lasts_for_one_case(run):
    assert replies(run, "work") == ["[]", "['f']"]
    assert replies(run, "other-work") == ["[]"]


def test_input_stays_one_argument(tmp_path):
    echo = "import json, sys; print(json.dumps([*sys.argv[1:], sys.stdin.read()]))"
    cases = [
        case("awkward", AWKWARD, {"output": [AWKWARD, f"--ask={AWKWARD}", ""]}),
        {"id": "json", "input": {"a": [1]}, "expected": {"output": ['{"a": [1]}', '--ask={"a": [1]}', ""]}},
        case("nul", "a\0b", ERROR),
    ]
    suite = {"agent": {"command": "python -S echo.py {{ input }} --ask={{ input }}"}}
    run = run_suite(tmp_path, suite, cases, files={"echo.py": echo})
    assert run.statuses == {"awkward": "passed", "json": "passed", "nul": "error"}, run.text
    assert not list(tmp_path.rglob("made"))


def test_cwd_and_env(tmp_path):
    urls = {"A": "{{ openai_url }}", "B": "{{ anthropic_url }}", "C": "{{ tools_url }}"}
    suite = {"agent": {"command": "sh", "cwd": "app", "env": {"SIZE": 3, **urls}}}
    program = """
        test "$SIZE $A $B $C" = "3 $OPENAI_BASE_URL $ANTHROPIC_BASE_URL $AGENT_EVAL_TOOLS_URL" && cat here.txt
    """
    run = run_suite(tmp_path, suite, [case("a", program)], files={"app/here.txt": "ok"})
    assert run.code == 0, run.text


def test_a_failure_to_start_is_never_the_expected_error(tmp_path):
    agents = {
        "program": ({"command": "no-such-program"}, 'no program "no-such-program"'),
        "mode": ({"command": "./agent.sh"}, "chmod +x"),
        "folder": ({"command": "sh", "cwd": "absent"}, "no folder"),
        "script": ({"command": "python absent.py"}, "failed to start"),
        "module": ({"command": "python -m absent"}, "failed to start"),
        "shell-script": ({"command": "sh absent.sh"}, "failed to start"),
        "wrapped": ({"command": "sh -c no-such-program"}, "failed to start"),
        "wrapped-signal": ({"command": ["sh", "-c", "sh -c 'kill -9 $$'; exit $?"]}, "SIGKILL"),
        "jsonl": ({"command": "python absent.py", "io": "jsonl"}, "before it answered"),
    }
    for name, (agent, _) in agents.items():
        files = {"suite.yaml": {"agent": agent}, "a.yaml": case(name, "hi", ERROR), "agent.sh": "exit 1"}
        write(tmp_path / "cases" / name, files)
    run = agent_eval("run", cwd=tmp_path)
    assert run.statuses == dict.fromkeys(agents, "error")
    for name, (_, why) in agents.items():
        assert why in run.messages(name)


def test_a_bad_template_is_an_error_with_a_trace(tmp_path):
    suite = {"agent": {"command": "sh", "env": {"A": "{{ input.absent }}"}}}
    run = run_suite(tmp_path, suite, [case("a", "echo ok", {**SAYS_OK, "verify": "sh -c :"})])
    assert "evaluation_error" in run.checks("a")
    assert "itself failed" not in run.text
    assert run.trace("a").events[-1].file == "cases/suite.yaml"
