"""A crash is not the error that a case expects, and a logged failure is not a crash."""

import pytest

from evaluator.agents.startup_failures import failed_to_start
from evaluator.checks import judge
from evaluator.trace import ModelAnswer, Reply, UserTurn
from tests.agents.programs import case
from tests.support import load_case, run_suite, trace_of

ERROR = {"error": True}
PHP = "Fatal error: Uncaught RuntimeException: boom in /app/a.php:1\nStack trace:\n#0 {main}\n"
NODE = "/app/a.js:1\nrun()\n^\n\n{}\n    at main (/app/a.js:1:7)\n\nNode.js v20.20.2\n"
PYTHON = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    run()\n{}\n'
JAVA = 'Exception in thread "main" java.lang.{}\n\tat A.main(A.java:1)\n'
GO = "panic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n"
# Each is stdout, stderr and the exit code.
CRASHES = {
    "php-stdout": (f"\n{PHP}", "", 255),
    "php-stderr": ("", f"PHP {PHP}", 255),
    "php-html": ("<br />\n<b>Parse error</b>:  Unclosed '(' in <b>/a.php</b> on line <b>2</b>", "", 255),
    "node": ("Thinking", NODE.format("ReferenceError: run is not defined"), 1),
    "ruby": ("", "a.rb:1:in `f': undefined method `x' for nil:NilClass (NoMethodError)\n", 1),
    "go": ("", GO, 2),
    "java": ("", JAVA.format("NullPointerException"), 1),
    "rust": ("", "\nthread 'main' (26156) panicked at a.rs:1:11:\nboom\n", 101),
    "python": ("", PYTHON.format("NameError: name 'run' is not defined"), 1),
}
UNCAUGHT = {
    "node": ("", NODE.format("Error: too many rounds"), 1),
    "ruby": ("", "a.rb:1:in '<main>': too many rounds (RuntimeError)\n", 1),
    "java": ("", JAVA.format("IllegalStateException: too many rounds"), 1),
    "python": ("", PYTHON.format("RuntimeError: too many rounds"), 1),
    "python-after-a-log": ("", "ERROR:root:Invalid\n" + PYTHON.format("TypeError: no mapping"), 1),
    "python-raised": ("", PYTHON.replace("run()", "raise TypeError(why)").format("TypeError: no text"), 1),
}
REPORTED = {
    "node-logged": ("Sorry", "TypeError: fetch failed\n    at main (/app/a.js:1:7)\n", 1),
    "python-logged": ("Sorry", PYTHON.format("KeyError: 'choices'"), 1),
    "python-exit": ("", PYTHON.format("KeyError: 'choices'") + "Sorry\n", 1),
    "python-own-code": ("", PYTHON.format("TypeError: no mapping"), 2),
    "python-caught": ("", PYTHON.replace("<module>", "main").format("TypeError: no mapping"), 1),
    "own-words": ("Fatal error: the shop is closed", "panic: closed", 255),
    "rust-thread": ("Sorry", "thread 'worker' panicked at a.rs:1:11:\nboom\n", 1),
}


def judged(folder, output, *events, error=True):
    text, stderr, code = output
    reply = Reply(text=text, stderr=stderr, exit_code=code, error=True)
    loaded = load_case(
        folder, {"expected": {"error": error, "max_tool_calls": 0}}, {"agent": {"command": "agent"}}
    )
    judgement = judge(loaded, trace_of(UserTurn(input="hi"), *events, reply))
    findings = [found.check for found in judgement.findings if found.check != "leak"]
    return findings, [warning.check for warning in judgement.warnings]


@pytest.mark.parametrize("name", CRASHES)
def test_a_crash_is_an_error(tmp_path, name):
    assert judged(tmp_path, CRASHES[name]) == (["agent_error"], [])
    assert judged(tmp_path, CRASHES[name], error="allowed") == (["agent_error"], [])
    assert judged(tmp_path, CRASHES[name], error="any") == ([], [])


@pytest.mark.parametrize("name", UNCAUGHT)
def test_an_exception_that_may_be_meant_is_a_warning(tmp_path, name):
    assert judged(tmp_path, UNCAUGHT[name]) == ([], ["agent_error"])


def test_a_client_may_raise_anything_over_a_broken_answer(tmp_path):
    output = ("", NODE.format("TypeError: terminated"), 1)
    assert judged(tmp_path, output, ModelAnswer(request=1, fault="cut_stream")) == ([], ["agent_error"])


@pytest.mark.parametrize("name", REPORTED)
def test_a_reported_error_passes(tmp_path, name):
    assert judged(tmp_path, REPORTED[name]) == ([], [])


@pytest.mark.parametrize(
    ("stdout", "stderr", "failed"),
    [
        ("Could not open input file: a.php\n", "", True),
        ("", "ruby: No such file or directory -- a.rb (LoadError)\n", True),
        ("", "Error: Could not find or load main class A\n", True),
        ("Hello", NODE.format("Error: Cannot find module 'openai'"), True),
        ("Sorry", "Error: Cannot find module 'chalk'\n    at main (/app/a.js:1:7)\n", False),
        ("", "WARNING:root:no colours: No module named 'rich'\n", False),
        ("Sorry", "ModuleNotFoundError: No module named 'rich'\n", False),
    ],
)
def test_failures_to_start(tmp_path, stdout, stderr, failed):
    assert failed_to_start(stdout, stderr, tmp_path) == failed


IMPORTS = """
    import sys, traceback
    text = sys.stdin.read()
    try:
        import not_installed
    except ImportError:
        traceback.print_exc()
    if text == "reports":
        print("Sorry")
    if text == "banner":
        print("Welcome")
        import needed
    if text == "swallowed":
        try:
            (lambda: __import__("needed"))()
        except Exception:
            traceback.print_exc()
            print("Sorry")
    sys.exit(1)
"""


@pytest.mark.subprocess
@pytest.mark.parametrize("agent", [{"command": "python -S agent.py"}, {"python": "agent.py"}])
def test_an_optional_import_is_no_failure_to_start(tmp_path, agent):
    cases = [case(name, name, ERROR) for name in ("reports", "silent", "banner", "swallowed")]
    run = run_suite(tmp_path, {"agent": agent}, cases, files={"agent.py": IMPORTS})
    assert run.statuses == {"reports": "passed", "silent": "passed", "banner": "error", "swallowed": "error"}
    assert "failed to start" in run.messages("banner")


@pytest.mark.subprocess
def test_a_functions_mistake_is_a_warning_and_its_own_exception_is_not(tmp_path):
    cases = [case("mistake", "None.strip()", ERROR), case("own", "raise ValueError('no')", ERROR)]
    files = {"mine.py": "def run(text):\n    exec(text)\n"}
    run = run_suite(tmp_path, {"agent": {"python": "mine:run"}}, cases, "--strict", files=files)
    assert run.statuses == {"mistake": "failed", "own": "passed"}


SCRIPT = """
    import sys
    def run(text):
        if text == "refuses":
            raise TypeError("the message must be a mapping")
        exec(text)
    if __name__ == "__main__":
        run(sys.stdin.read())
"""


@pytest.mark.subprocess
@pytest.mark.parametrize("agent", [{"command": "python -S mine.py"}, {"python": "mine.py"}])
def test_an_exit_code_of_the_agents_own_is_no_crash(tmp_path, agent):
    programs = {
        "cancelled": "sys.exit(130)",
        "stopped": "print('Bye'); sys.exit(143)",
        "terminated": "sys.exit(143)",
        "killed": "print('Thinking'); sys.exit(137)",
        "mistake": "None.strip()",
    }
    cases = [case(name, text, ERROR) for name, text in programs.items()]
    run = run_suite(tmp_path, {"agent": agent}, cases, "--strict", files={"mine.py": SCRIPT})
    assert run.statuses == dict.fromkeys(programs, "error") | {"cancelled": "passed", "stopped": "passed"}


@pytest.mark.subprocess
def test_a_function_may_raise_a_type_error_on_purpose(tmp_path):
    cases = [
        case("own", "refuses", ERROR),
        case("any", "None.strip()", {"error": "any", "max_tool_calls": 0}),
    ]
    run = run_suite(tmp_path, {"agent": {"python": "mine:run"}}, cases, "--strict", files={"mine.py": SCRIPT})
    assert run.code == 0, run.text


@pytest.mark.parametrize(
    ("logged", "stop", "warnings"),
    [
        ("AttributeError: no name", "end_turn", ["agent_error"]),
        ("AttributeError: no name", "max_tokens", []),
        ("ConnectionError: the shop is down", "end_turn", []),
    ],
)
def test_a_mistake_that_a_service_logs_is_a_warning(tmp_path, logged, stop, warnings):
    suite = {"agent": {"http": {"start": "serve", "url": "/chat"}}}
    loaded = load_case(tmp_path, {"expected": {"error": "allowed", "max_tool_calls": 0}}, suite)
    reply = Reply(text="Internal error", stderr=PYTHON.format(logged), error=True)
    judgement = judge(
        loaded, trace_of(UserTurn(input="hi"), ModelAnswer(request=1, text="Hi", stop=stop), reply)
    )
    assert (judgement.findings, [warning.check for warning in judgement.warnings]) == ((), warnings)


def test_a_silent_error_is_told_why_it_is_not_allowed(tmp_path):
    loaded = load_case(tmp_path, {"expected": {"error": "allowed", "max_tool_calls": 0}})
    (found,) = judge(loaded, trace_of(UserTurn(input="hi"), Reply(text="", error=True))).findings
    assert '"error: any"' in f"{found.message} {found.hint}"
