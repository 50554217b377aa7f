"""Strict, through the real commands."""

import pytest

from tests.importers.chat import lines, says, user
from tests.support import ROOT, agent_eval, write

pytestmark = pytest.mark.subprocess

STRICT = {"gate": {"strict": True}}
ECHO = {"agent": {"command": "cat"}}
GREETS = [{"id": name, "input": "hi", "expected": {"response_should_include": "hi"}} for name in "ab"]
# Passes the model's words on, even after a failure.
TRUSTING = {
    "agent": {"command": f"python -S {ROOT / 'tests/generate/sweep_agent.py'} trusts"},
    "tools": {"look": {"rules": [{"returns": {"state": "paid"}}]}},
}
LOOKS = {
    "id": "looks",
    "input": "Is it paid?",
    "script": [{"call": "look"}, {"say": "It is paid."}],
    "expected": {"must_call": "look"},
}
MAKES_UP = LOOKS | {"id": "makes-up", "critical": True, "faults": {"look": "unavailable"}}


def suite(folder, config, cases, warned=False):
    write(folder, {"suite.yaml": config, "cases.yaml": cases} | ({"empty.yaml": ""} if warned else {}))


@pytest.mark.parametrize(
    ("config", "flags", "status"),
    [
        ({}, [], "passed"),
        ({}, ["--strict", "--trials", "2"], "failed"),
        (STRICT, [], "failed"),
        (STRICT, ["--no-strict"], "passed"),
    ],
)
def test_a_critical_cases_warning_only_fails_it_and_only_under_strict(tmp_path, config, flags, status):
    suite(tmp_path / "cases", TRUSTING | config, MAKES_UP)
    run = agent_eval("run", *flags, cwd=tmp_path)
    result = run.results["makes-up"]
    assert (run.code, result["status"]) == (int(status == "failed"), status), run.text
    (warning,) = result["warnings"]
    assert run.stdout.count(warning["message"]) == 1
    assert set(flags) <= set(result["rerun"].split())


@pytest.mark.parametrize(("warned", "code"), [("lenient", 0), ("strict", 1)])
def test_each_suite_of_a_folder_follows_its_own_key(tmp_path, warned, code):
    suite(tmp_path / "cases/lenient", ECHO, GREETS[0], warned == "lenient")
    suite(tmp_path / "cases/strict", ECHO | STRICT, GREETS[1], warned == "strict")
    run = agent_eval("run", "--case", "a", cwd=tmp_path)
    assert (run.code, run.report["strict"]) == (code, ["strict"]), run.text
    assert [warning["suite"] for warning in run.report["warnings"]] == [warned]


def test_merge_keeps_strict_says_a_warning_once_and_refuses_a_lenient_shard(tmp_path):
    suite(tmp_path / "cases", ECHO, GREETS, warned=True)
    for out, *flags in (["1", "1/2", "--strict"], ["2", "2/2", "--strict"], ["lenient", "2/2"]):
        assert agent_eval("run", "--out", out, "--shard", *flags, cwd=tmp_path).code == int(out != "lenient")
    merged = agent_eval("merge", "1", "2", cwd=tmp_path)
    assert (merged.code, len(merged.report["warnings"])) == (1, 1), merged.text
    assert agent_eval("merge", "1", "lenient", cwd=tmp_path).code == 2


def test_check_fails_on_the_suites_warning(tmp_path):
    never = {"expected": {"response_should_not_include": {"$gt": 5}}}
    write(tmp_path, {"cases/suite.yaml": {"defaults": never}, "log.jsonl": lines(a=[user("hi"), says("Hi")])})
    run = agent_eval("check", "log.jsonl", "--strict", cwd=tmp_path)
    assert (run.code, run.statuses) == (1, {"a": "passed"}), run.text


def test_a_strict_suites_sweep_passes_a_sound_agent(tmp_path):
    suite(tmp_path / "cases", TRUSTING | STRICT, LOOKS)
    run = agent_eval("sweep", cwd=tmp_path)
    assert run.code == 0 and "warning" not in run.stdout.lower(), run.text


@pytest.mark.parametrize(("config", "code"), [({}, 0), (STRICT, 1)])
def test_sweep_shows_the_suites_own_warnings_and_its_flag_fails_on_none(tmp_path, config, code):
    suite(tmp_path / "cases", TRUSTING | config, [LOOKS, MAKES_UP], warned=True)
    chosen = ["--case", "looks/look.1/error", "--case", "makes-up"]
    run = agent_eval("sweep", "--strict", *chosen, cwd=tmp_path)
    assert run.code == code, run.text
    assert "2 warnings" in run.report["reasons"][0]


@pytest.mark.parametrize("warned", [False, True])
def test_probes_fail_a_strict_suite_only_on_its_own_warnings(tmp_path, warned):
    look_up = {
        "parameters": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
    }
    config = {"agent": {"command": f"python -S {ROOT / 'tests/generate/loop_agent.py'}"}}
    suite(tmp_path / "cases", config | STRICT | {"tools": {"look_up": look_up}}, GREETS, warned)
    run = agent_eval("probe", "--case", "*-arguments", "--case", "unknown-tool", cwd=tmp_path)
    assert set(run.statuses.values()) == {"passed"}, run.text
    assert (run.code, len(run.report["warnings"])) == (int(warned), int(warned))
