"""Cases run ahead of pytest, in warm workers, and only those that it wants."""

import os
import signal
import subprocess
import sys

import pytest

from tests.agents.programs import case
from tests.faults.background_run import HANGS, PATIENCE, shell_suite, survivors, wait_for
from tests.pytest_plugin.running import CASES, PYTEST, pytest_environment, run_pytest
from tests.support import write

pytestmark = pytest.mark.subprocess


def noting(name, reply="ok"):
    return case(name, f"echo {name} >> ran; echo {reply}")


def ran(folder):
    file = folder / "cases/ran"
    names = sorted(file.read_text().split())
    file.unlink()
    return names


def marking(name, mark):
    return f"""
        import pytest

        def pytest_itemcollected(item):
            if item.name == "{name}":
                item.add_marker(pytest.mark.{mark})
    """


def test_cases_run_at_once_and_are_reported_in_order(tmp_path):
    waits = case("first", "until [ -f here ]; do sleep 0.02; done; echo ok")
    shell_suite(tmp_path, waits, case("second", "touch here; echo ok"))
    run = run_pytest(tmp_path, *CASES, "--agent-eval-jobs=2")
    assert list(run.outcomes.items()) == [("first", "passed"), ("second", "passed")]


@pytest.mark.parametrize("workers", [["--agent-eval-jobs=2"], ["-n2"]], ids=str)
def test_an_agent_is_loaded_once_a_worker(tmp_path, workers):
    agent = "open('ran', 'a').write('loaded ')\ndef run(text): return 'ok'"
    cases = [case(f"c{number}", "hi") for number in range(12)]
    shell_suite(tmp_path, *cases, files={"agent.py": agent}, agent={"python": "agent:run", "reuse": True})
    assert "12 passed" in run_pytest(tmp_path, *CASES, *workers).text
    assert len(ran(tmp_path)) <= 2


def test_only_the_selected_cases_run(tmp_path):
    shell_suite(tmp_path, noting("one"), noting("two", "no"), noting("three"), noting("four"))
    run_pytest(tmp_path, *CASES, "-k", "not three", "--deselect", "cases/cases.yaml::four")
    assert ran(tmp_path) == ["one", "two"]
    assert run_pytest(tmp_path, *CASES, "--lf").outcomes == {"two": "failure"}
    assert ran(tmp_path) == ["two"]
    run_pytest(tmp_path, *CASES, "--setup-only")
    assert not (tmp_path / "cases/ran").exists()


@pytest.mark.parametrize("mark", ["skip", "skipif(True, reason='')", "xfail(run=False)"])
def test_a_case_that_a_mark_skips_never_runs(tmp_path, mark):
    shell_suite(tmp_path, *map(noting, "abc"))
    assert run_pytest(write(tmp_path, {"conftest.py": marking("b", mark)}), *CASES).code == 0
    assert ran(tmp_path) == ["a", "c"]


@pytest.mark.parametrize(("option", "names"), [("-x", "ab"), ("--sw", "ab"), ("--maxfail=2", "abcd")])
def test_no_case_starts_once_pytest_is_to_stop(tmp_path, option, names):
    shell_suite(tmp_path, noting("a"), noting("b", "no"), noting("c"), noting("d", "no"), noting("e"))
    slow = "import time\ndef pytest_runtest_teardown(): time.sleep(0.2)"
    run = run_pytest(write(tmp_path, {"conftest.py": slow}), *CASES, option, "--agent-eval-jobs=1")
    assert list(run.outcomes) == ran(tmp_path) == list(names)


def test_a_failure_that_a_mark_excuses_stops_nothing(tmp_path):
    shell_suite(tmp_path, noting("a", "no"), noting("b"), noting("c"))
    write(tmp_path, {"conftest.py": marking("a", "xfail")})
    run = run_pytest(tmp_path, *CASES, "-x", "--agent-eval-jobs=1")
    assert (run.code, ran(tmp_path)) == (0, ["a", "b", "c"])


def test_other_tests_run_between_cases_and_cant_change_their_environment(tmp_path):
    own = """
        import os

        def test_own():
            assert open("cases/ran").read().split() == ["a"]
            os.environ["WORD"] = "no"
            os.chdir("/")
    """
    shell_suite(tmp_path, noting("a"), files={"more.yaml": noting("b", "$WORD")})
    write(tmp_path, {"test_own.py": own})
    run = run_pytest(
        tmp_path, *CASES, "cases/cases.yaml", "test_own.py", "cases/more.yaml", env={"WORD": "ok"}
    )
    assert run.outcomes == {"a": "passed", "test_own": "passed", "b": "passed"}


def test_pytests_process_imports_none_of_the_engine(tmp_path):
    shell_suite(tmp_path)
    hook = "import sys\ndef pytest_unconfigure(): print('pydantic:', 'pydantic' in sys.modules)"
    assert "pydantic: False" in run_pytest(write(tmp_path, {"conftest.py": hook}), *CASES).text


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("xdist", [[], ["-n2"]], ids=["alone", "xdist"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_a_stopped_pytest_leaves_no_process(tmp_path, xdist, stop):
    shell_suite(tmp_path, case("a", HANGS, timeout=600), case("b", "echo ok"))
    (tmp_path / "tmp").mkdir()
    env = pytest_environment({"TMPDIR": str(tmp_path / "tmp")})
    # A shell's background job ignores SIGINT, and would pass that on.
    command = ["env", "--default-signal=INT", *PYTEST, *CASES, *xdist]
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, stdout=subprocess.DEVNULL, process_group=0
    ) as process:
        try:
            wait_for((tmp_path / "cases/up").exists)
            os.killpg(process.pid, stop)
            code = process.wait(PATIENCE)
        finally:
            process.kill()
    if stop == signal.SIGINT:
        assert code == 2
        assert not survivors(tmp_path)
        assert not list((tmp_path / "tmp").glob("agent-eval-*"))
    wait_for(lambda: not survivors(tmp_path))
