import json

import pytest
from jsonschema.validators import validator_for

import evaluator
from tests.agents.programs import SHELL, case
from tests.support import agent_eval, run_suite, write


@pytest.mark.subprocess
def test_validate_runs_and_writes_nothing(tmp_path):
    write(tmp_path / "cases", {"suite.yaml": {"agent": SHELL}, "a.yaml": case("a", "touch ran")})
    run = agent_eval("validate", cwd=tmp_path)
    assert (run.code, run.stdout) == (0, "Valid: 1 case in 1 suite.\n")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.yaml", "cases", "suite.yaml"]


@pytest.mark.subprocess
def test_validate_names_file_line_and_hint(tmp_path):
    diagnostic = "id: a\ninput: hi\nexpected:\n  must_cal: look\n"
    write(tmp_path / "cases", {"suite.yaml": {"agent": SHELL}, "a.yaml": diagnostic})
    run = agent_eval("validate", cwd=tmp_path)
    assert run.code == 2
    assert "cases/a.yaml:4" in run.stderr
    assert "must_call" in run.stderr


@pytest.mark.subprocess
def test_schema_tells_a_good_case_from_a_bad_one(tmp_path):
    schema = json.loads(agent_eval("schema", cwd=tmp_path).stdout)
    validator = validator_for(schema)(schema)
    assert validator.is_valid(case("a", "hi"))
    assert not validator.is_valid(case("a", "hi", {"must_cal": "look"}))


@pytest.mark.subprocess
def test_show(tmp_path):
    before = agent_eval("show", "greet", cwd=tmp_path)
    assert before.code == 2
    assert "report.json" in before.stderr
    run_suite(tmp_path, {"agent": SHELL}, [case("greet", "echo ok $((6 * 7))")], "--out", "out")
    assert "ok 42" in agent_eval("show", "greet", "--out", "out", cwd=tmp_path).stdout
    typo = agent_eval("show", "gret", "--out", "out", cwd=tmp_path)
    assert typo.code == 2
    assert "greet" in typo.stderr


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("--version", 0, f"agent-eval {evaluator.__version__}"),
        ("run --help", 0, "--min-pass-rate"),
        ("", 2, "validate"),
        ("rnu", 2, "rnu"),
        ("show", 2, "ID"),
    ],
)
def test_usage(tmp_path, arguments, code, message):
    run = agent_eval(*arguments.split(), cwd=tmp_path)
    assert run.code == code
    assert message in run.text
    assert not run.out.exists()
