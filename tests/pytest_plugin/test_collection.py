"""Which cases pytest collects, and what it says of bad input."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.agents.programs import SHELL, case
from tests.faults.background_run import shell_suite
from tests.pytest_plugin.running import CASES, run_pytest
from tests.support import ROOT, agent_eval, write

pytestmark = pytest.mark.subprocess

OWN_TEST = {"tests/test_own.py": "def test_own(): pass"}


def collected(folder, *args):
    run = run_pytest(folder, "--collect-only", "-q", *args)
    assert run.code == 0, run.text
    return sorted(line.partition("::")[2] for line in run.text.splitlines() if "::" in line)


@pytest.fixture
def project(tmp_path):
    files = {"build/more.yaml": case("b", "echo ok", tags=["slow"]), "fixtures/test_data.py": "1 / 0"}
    shell_suite(tmp_path, case("a", "echo ok", case="取消 order", role="control"), files=files)
    return write(tmp_path, {**OWN_TEST, "pytest.ini": "[pytest]\ntestpaths = tests\n"})


@pytest.mark.parametrize(
    ("args", "names"),
    [
        ([], "a b test_own"),
        (["tests"], "a b test_own"),
        (["cases/cases.yaml"], "a"),
        (["cases/build/more.yaml::b", "tests"], "b test_own"),
        (["--agent-eval", "cases/build"], "a b test_own"),
        (["-k", "slow"], "b"),
        (["-k", "取消"], "a"),
        (["-m", "agent_eval", "--strict-markers"], "a b"),
        (["-m", "agent_eval(role='control')"], "a"),
        (["--ignore", "cases/build"], "a test_own"),
        (["--deselect", "cases/cases.yaml::a"], "b test_own"),
        (["-o", "norecursedirs=cases", "."], "a b test_own"),
    ],
    ids=str,
)
def test_the_option_adds_the_cases_and_pytest_chooses_among_them(project, args, names):
    assert collected(project, *CASES, *args) == names.split()


def test_the_ini_key_works_as_testpaths_does(project):
    write(project, {"pytest.ini": "[pytest]\ntestpaths = tests\nagent_eval = cases/suite.yaml\n"})
    assert collected(project) == ["a", "b", "test_own"]
    assert collected(project, "cases/cases.yaml::a") == ["a"]
    assert collected(project / "cases/build") == ["b"]
    write(project, {"cases/suite.yaml": "agnet: 1"})
    assert collected(project, "tests") == ["test_own"]


def test_suites_outside_the_root_keep_their_own_ids(tmp_path):
    write(tmp_path, {"project/pytest.ini": ""})
    for name in "ab":
        shell_suite(tmp_path / name, case(name, "echo ok"))
    run = run_pytest(tmp_path / "project", "-cpytest.ini", "--agent-eval=../a", "--agent-eval=../b")
    assert (run.code, run.outcomes) == (0, {"a": "passed", "b": "passed"})


@pytest.mark.parametrize("args", [[], ["cases/cases.yaml::a"], ["-n2"], ["--lf"]], ids=str)
def test_a_mistake_is_a_collection_error_with_its_file_and_line(tmp_path, args):
    write(tmp_path, {"cases/suite.yaml": {"agent": SHELL}, "cases/cases.yaml": "id: a\ninput: hi\ntagz: []"})
    run = run_pytest(tmp_path, *CASES, *args)
    assert run.code in (1, 2)
    assert list(run.outcomes.values()) == ["error"]
    assert "cases/cases.yaml:3: " in run.text


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--agent-eval", "case"], 'Did you mean "cases"?'),
        ([*CASES, "--agent-eval-variant", "x"], 'no suite has a variant "x"'),
        ([*CASES, "--agent-eval-jobs", "0"], "jobs is 0"),
    ],
    ids=str,
)
def test_a_wrong_option_is_a_collection_error(tmp_path, args, message):
    shell_suite(tmp_path)
    run = run_pytest(tmp_path, *args)
    assert run.code == 2
    assert message in run.text


def test_a_fixed_port_is_refused_under_xdist(tmp_path):
    shell_suite(tmp_path, agent={"http": {"url": "http://127.0.0.1:8123/chat", "start": "false"}})
    run = run_pytest(tmp_path, *CASES, "-n2")
    assert run.code != 0
    assert "Run without -n." in run.text


def test_a_frozen_suite_is_held_to_its_lock_whatever_is_selected(tmp_path):
    shell_suite(tmp_path, case("a", "echo ok"), case("b", "echo no"))
    assert agent_eval("freeze", cwd=tmp_path).code == 0
    shell_suite(tmp_path, case("a", "echo ok"))
    run = run_pytest(tmp_path, *CASES, "-k", "a")
    assert run.code == 2
    assert "cases.lock" in run.text


def test_the_wheels_plugin_leaves_a_project_its_own_evaluator(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "evaluator", source / "evaluator", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], capture_output=True, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/evaluator/py.typed").exists()
    env = {"PYTHONPATH": str(tmp_path / "site"), "PYTEST_PLUGINS": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""}

    project = tmp_path / "project"
    shell_suite(project)
    assert run_pytest(project, *CASES, "-Werror", env=env).outcomes == {"a": "passed"}

    own = "import evaluator\ndef test_own(): assert evaluator.IS_OURS"
    write(project, {"evaluator.py": "IS_OURS = True", "test_own.py": own})
    assert run_pytest(project, env=env).outcomes == {"test_own": "passed"}
    asked = run_pytest(project, *CASES, env=env)
    assert asked.code == 4
    assert "a module of this project hides" in asked.text
