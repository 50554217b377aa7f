"""Strict, through the real commands."""

import pytest

from tests.importers.chat import lines, says, user
from tests.support import AGENTS, ROOT, agent_eval, write

pytestmark = pytest.mark.subprocess

STRICT = {"gate": {"strict": True}}
ECHO = {"agent": {"command": "cat"}}
GREETS = [{"id": name, "input": "hi", "expected": {"response_should_include": "hi"}} for name in "ab"]
# Passes the model's words on, even after a failure.
TRUSTING = {
    "agent": {"command": f"python -S {ROOT / 'tests/generate/sweep_agent.py'} trusts impatient"},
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


def test_a_sweep_of_some_cases_does_not_fail_on_a_mock_that_only_the_others_call(tmp_path):
    holds_back = {
        "id": "held",
        "input": [{"ask": "m"}, {"tell": "Not allowed.", "is_error": True}],
        "script": [{"call": "look"}, {"say": "I can't."}],
        "expected": {"must_not_call": "look"},
    }
    calls = {"id": "calls", "input": [{"tool": "look"}], "expected": {"must_call": "look"}}
    config = {"agent": {"command": f"python -S {AGENTS / 'scripted_agent.py'}"}, "tools": {"look": {}}}
    suite(tmp_path / "cases", config | STRICT, [holds_back, calls])
    run = agent_eval("sweep", "--case", "held/model.2/401", cwd=tmp_path)
    assert (run.results["held"]["backend"], run.report["warnings"]) == ("missed", []), run.text


def test_a_probe_passed_by_crashing_is_a_note_under_strict_too(tmp_path):
    agent = """
        import json, os
        from urllib.request import urlopen

        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]}).encode()
        answer = json.load(urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body))
        print(answer["choices"][0]["message"]["content"])
    """
    write(
        tmp_path / "cases", {"suite.yaml": {"agent": {"command": "python -S a.py"}} | STRICT, "a.py": agent}
    )
    run = agent_eval("probe", "--case", "401-not-retried", cwd=tmp_path)
    assert run.code == 0 and "Passed only by crashing" in run.stdout, run.text
    assert "401-not-retried (urllib.error.HTTPError: HTTP Error 401" in run.stdout
