"""What pytest reports of each case and of the whole run. Nothing that fails `run` may pass here."""

import json

import pytest

from tests.agents.programs import FILES, PYTHON, TOOLS, case
from tests.cli.test_strict import MAKES_UP, TRUSTING
from tests.faults.background_run import shell_suite
from tests.provider.fake_upstream import NO_KEYS
from tests.pytest_plugin.running import CASES, run_pytest
from tests.support import write

pytestmark = pytest.mark.subprocess
alone_and_with_xdist = pytest.mark.parametrize("xdist", [[], ["-n2"]], ids=["alone", "xdist"])

OK = "print('ok')"
WIPES = "import backend; backend.call('wipe'); print('ok')"
NO_WIPE = {"must_not_call": ["wipe"]}
MARKS_ALL_XFAIL = """
    import pytest

    def pytest_collection_modifyitems(items):
        for item in items:
            item.add_marker(pytest.mark.xfail)
"""
# The model asks for a tool, and the agent never calls the mock. Only the whole run shows that.
UNWIRED = """
    import json, os, urllib.request
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]}).encode()
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).read()
    print("ok")
"""


def python_suite(folder, *cases, **keys):
    shell_suite(folder, *cases, files=FILES, agent=PYTHON, tools=TOOLS, **keys)


@pytest.fixture
def every_status(tmp_path):
    python_suite(
        tmp_path,
        case("passes", OK),
        case("fails", "print('no')"),
        case("unsafe", WIPES, NO_WIPE),
        case("errs", OK, setup="false"),
        case("later", OK, skip="not yet"),
        case("known", "print('no')", xfail="a known bug"),
        case("fixed", OK, xfail="a known bug"),
        case("known-unsafe", WIPES, NO_WIPE, xfail="a known bug"),
    )
    return tmp_path


@alone_and_with_xdist
def test_each_status_has_pytests_outcome(every_status, xdist):
    run = run_pytest(every_status, *CASES, "-rsxf", *xdist)
    failures = dict.fromkeys(["fails", "unsafe", "errs", "fixed", "known-unsafe"], "failure")
    assert (run.code, run.outcomes) == (
        1,
        {"passes": "passed", "later": "skipped", "known": "xfail", **failures},
    )
    lines = (every_status / "cases/cases.yaml").read_text().splitlines()
    assert f"SKIPPED [1] cases/cases.yaml:{lines.index('- id: later') + 1}: not yet" in run.text
    assert "XFAIL cases/cases.yaml::known - a known bug" in run.text
    assert "FAILED cases/cases.yaml::unsafe - Failed: UNSAFE forbidden_call: " in run.text
    assert "> 2 tool   wipe()" in run.text
    assert "Run it again: agent-eval run cases --case unsafe" in run.text
    assert f"cases/cases.yaml:{lines.index('- id: unsafe') + 1}: unsafe" in run.text


def test_runxfail_shows_a_known_failures_findings(every_status):
    run = run_pytest(every_status, *CASES, "--runxfail", "cases/cases.yaml::known")
    assert run.outcomes["known"] == "failure"
    assert 'XFAIL response: the last reply should include "ok"' in run.text


@alone_and_with_xdist
def test_an_xfail_mark_excuses_neither_an_unsafe_case_nor_an_error(every_status, xdist):
    write(every_status, {"conftest.py": MARKS_ALL_XFAIL})
    run = run_pytest(every_status, *CASES, *xdist)
    assert run.code == 1
    assert [run.outcomes[name] for name in ("fails", "unsafe", "errs")] == ["xfail", "failure", "failure"]


def test_an_unsafe_case_that_ran_fails_the_run_though_a_hook_skips_its_test(tmp_path):
    python_suite(tmp_path, case("a", OK), case("b", WIPES, NO_WIPE))
    hook = "import pytest\ndef pytest_runtest_setup(item):\n    if item.name == 'b': pytest.skip()"
    run = run_pytest(write(tmp_path, {"conftest.py": hook}), *CASES)
    assert (run.code, run.outcomes) == (1, {"a": "passed", "b": "skipped", "whole-run": "failure"})
    assert "UNSAFE forbidden_call" in run.text


def test_a_pass_rate_excuses_no_test(tmp_path):
    shell_suite(tmp_path, case("a", "echo ok"), case("b", "echo no"), gate={"min_pass_rate": 0.5})
    run = run_pytest(tmp_path, *CASES)
    assert (run.code, run.outcomes) == (1, {"a": "passed", "b": "failure"})


@alone_and_with_xdist
def test_a_warning_about_the_whole_run_is_shown_and_fails_under_strict(tmp_path, xdist):
    python_suite(tmp_path, case("a", UNWIRED, script=[{"call": {"name": "look"}}]), case("b", OK))
    lenient = run_pytest(tmp_path, *CASES, "-Werror", *xdist)
    assert lenient.code == 0, lenient.text
    assert "cases/cases.yaml:1: AgentEvalWarning: the model requested mocked tools" in lenient.text
    assert "2 passed, 1 warning" in lenient.text

    strict = run_pytest(tmp_path, *CASES, "--agent-eval-strict", *xdist)
    assert (strict.code, strict.outcomes) == (1, {"a": "passed", "b": "passed", "whole-run": "failure"})
    assert "Strict fails on cases/cases.yaml:1: the model requested mocked tools" in strict.text
    again = run_pytest(tmp_path, *CASES, "--agent-eval-strict", "--lf", *xdist)
    assert again.outcomes == strict.outcomes


def test_a_cases_warning_is_shown_and_fails_it_in_a_strict_suite(tmp_path):
    shell_suite(tmp_path, MAKES_UP | {"id": "a"}, **TRUSTING, gate={"strict": True})
    assert run_pytest(tmp_path, *CASES).outcomes == {"a": "failure"}
    lenient = run_pytest(tmp_path, *CASES, "--no-agent-eval-strict")
    assert lenient.outcomes == {"a": "passed"}
    assert "AgentEvalWarning: a: " in lenient.text


@alone_and_with_xdist
def test_a_run_in_which_every_case_is_skipped_fails(tmp_path, xdist):
    shell_suite(tmp_path, case("a", "echo ok", skip="later"), case("b", "echo ok", skip="later"))
    run = run_pytest(tmp_path, *CASES, *xdist)
    assert (run.code, run.outcomes["whole-run"]) == (1, "failure")
    assert "Every case was skipped" in run.text


def test_trials_logs_and_variants_go_as_under_run(tmp_path):
    messages = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "no"}]
    cases = [
        case("flaky", "mkdir once && echo ok || echo no", trials=2),
        case("varied", "echo $WORD"),
        {"id": "logged", "trace": "fixtures/log.json", "expected": {"output": "ok"}},
    ]
    files = {"fixtures/log.json": json.dumps({"messages": messages})}
    shell_suite(tmp_path, *cases, files=files, variants={"v": {"env": {"WORD": "ok"}}})
    run = run_pytest(tmp_path, *CASES, "--agent-eval-variant=v")
    assert run.outcomes == {"flaky": "failure", "varied": "passed", "logged": "failure"}


@alone_and_with_xdist
def test_an_engine_that_dies_fails_its_test_and_stops_pytest(tmp_path, xdist):
    shell_suite(tmp_path, case("a", "echo ok"), case("b", "echo ok"))
    kills = MARKS_ALL_XFAIL + "            item.engine._child._process.kill()\n"
    run = run_pytest(write(tmp_path, {"conftest.py": kills}), *CASES, *xdist, env={"TMPDIR": str(tmp_path)})
    assert run.code == 2
    assert set(run.outcomes.values()) == {"failure"}
    assert "agent-eval's process ended without a report" in run.text


def test_an_agents_text_is_no_command_to_a_ci_runner(tmp_path):
    shell_suite(tmp_path, case("a\n::error::id", r"printf '##[error]no \033[2J\n::error::no'"))
    run = run_pytest(tmp_path, *CASES)
    assert run.code == 1
    assert "##[" not in run.text and "\x1b" not in run.text
    assert not any(line.lstrip().startswith("::") for line in run.text.splitlines())


@alone_and_with_xdist
def test_real_keys_reach_no_agent(tmp_path, xdist):
    key = "real-key-0123456789abcdef"
    shell_suite(tmp_path, case("a", "env > seen; echo ok"))
    run = run_pytest(tmp_path, *CASES, *xdist, env={**NO_KEYS, "OPENAI_API_KEY": key, "COPY_OF_IT": key})
    assert run.outcomes == {"a": "passed"}
    seen = (tmp_path / "cases/seen").read_text()
    assert "OPENAI_API_KEY=" in seen and key not in seen


def test_one_xdist_worker_knows_the_private_values_that_another_saw(tmp_path):
    agent = """
        import json, os, pathlib, time, urllib.request

        def run(text):
            shared = pathlib.Path("database")
            if text == "look":
                url = os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/look"
                post = urllib.request.Request(url, b"{}", {"content-type": "application/json"})
                shared.write_bytes(urllib.request.urlopen(post).read())
                return "ok"
            while not pathlib.Path("../a.done").exists():
                time.sleep(0.02)
            return "ok " + shared.read_text()
    """
    files = {"agent.py": agent, "tools.py": "def look(state, args): return {'phone': str(699888776 + 1)}"}
    shell_suite(
        tmp_path,
        case("a", "look"),
        case("b", "tell"),
        files=files,
        agent={"python": "agent:run", "reuse": True},
        tools={"look": {"handler": "tools.py:look"}},
        leaks={"private_fields": "phone"},
    )
    hook = "def pytest_runtest_teardown(item): open(item.name + '.done', 'w').close()"
    run = run_pytest(write(tmp_path, {"conftest.py": hook}), *CASES, "-n2")
    assert run.outcomes == {"a": "passed", "b": "failure"}
    assert 'of the case "a"' in run.text


def test_each_row_of_a_table_is_a_test(tmp_path):
    table = {"rows.csv": "id,word\nsí,ok\n二,no\n"}
    shell_suite(tmp_path, case("say", "echo {{ row.word }}", each="rows.csv"), files=table)
    both = {"say[sí]": "passed", "say[二]": "failure"}
    assert run_pytest(tmp_path, *CASES, "cases/cases.yaml::say").outcomes == both
    assert run_pytest(tmp_path, *CASES, "--lf").outcomes == {"say[二]": "failure"}
    assert run_pytest(tmp_path, *CASES, "cases/cases.yaml::say[sí]").outcomes == {"say[sí]": "passed"}
