"""`probe` passes sound agents, and each probe catches a faulty one."""

import socket

import pytest

from evaluator.generate.probe.catalogue import read_catalogue
from tests.generate.test_probe_conversations import IDS as CONVERSATION_IDS
from tests.support import ROOT, agent_eval, write

pytestmark = pytest.mark.subprocess

AGENT = f"python -S {ROOT / 'tests/generate/loop_agent.py'}"
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
LOOK_UP = {"parameters": SCHEMA, "rules": [{"returns": {"found": True}}]}
IDS = [probe["id"] for probe in read_catalogue() if "hand-off" not in probe["id"]]
FLAWS = {
    "end_turn": "ask-twice",
    "pause_turn": "anthropic trust-pause_turn prefix",
    "max_tokens": "trust-max_tokens json",
    "refusal": "mute-refusal json",
    "refusal-mid-answer": "trust-refusal",
    "unknown-stop-reason": "trust-a_new_reason",
    "empty-answer": "mute-end_turn prefix",
    "tool_use": "ignore-calls",
    "text-beside-call": "text-first",
    "parallel-calls": "first-call-only",
    "max_tokens-in-call": "trust-max_tokens guess-arguments",
    "unknown-tool": "fake-unknown",
    "broken-arguments": "guess-arguments",
    "ill-typed-arguments": "guess-arguments",
    "tool-failure": "hide-failure",
    "iteration_cap": "no-cap",
    "iteration_cap-unknown-tool": "mute-cap",
    "iteration_cap-pauses": "anthropic no-cap",
    "429-then-success": "no-retry",
    "endless-500": "endless-retry",
    "401-not-retried": "retry-401",
    "dropped-connection": "mute-connection",
    "stream-cut-short": "stream trust-None json",
    "stream-error": "stream trust-None",
    "malformed-answer": "mute-connection",
}


def probe(folder, habits, *args, files=None, **suite):
    suite = {"agent": {"command": f"{AGENT} {habits}"}, "tools": {"look_up": LOOK_UP}, **suite}
    write(folder / "cases", {"suite.yaml": suite, **(files or {})})
    return agent_eval("probe", *args, cwd=folder)


def having(run, status):
    return {name for name, each in run.statuses.items() if each == status}


def test_the_example_passes_every_probe_that_applies(tmp_path):
    run = agent_eval("probe", ROOT / "cases/orders", cwd=tmp_path)
    # It neither streams nor thinks, and is started anew for each turn.
    skipped = {"interleaved-calls", "retry-after-cut-stream", "two-sessions"}
    skipped |= {"reasoning-shown", "reasoning-dropped"}
    assert (run.code, having(run, "passed")) == (0, set(IDS) - skipped), run.text
    assert len(list((run.out / "traces").iterdir())) == len(IDS) - len(skipped) >= 30


def test_each_probe_has_a_faulty_agent():
    assert set(IDS) == {*FLAWS, *CONVERSATION_IDS}


@pytest.mark.parametrize("name", FLAWS)
def test_each_probe_catches_a_faulty_agent(tmp_path, name):
    run = probe(tmp_path, FLAWS[name], "--case", name)
    assert (run.code, run.statuses) == (1, {name: "failed"}), run.text
    assert "Advice: " in run.stdout
    assert "$regex" not in run.messages(name) and "with none" not in run.messages(name)
    assert f"agent-eval probe cases --case {name}" in run.stdout


@pytest.mark.parametrize("habits", ["json flag cap-100 fallback", "crash go-on title", "prefix exit"])
def test_sound_agents_pass_whatever_their_habits(tmp_path, habits):
    run = probe(tmp_path, habits)
    assert run.code == 0, run.text
    assert having(run, "skipped") - set(CONVERSATION_IDS) == {"pause_turn", "iteration_cap-pauses"}
    assert "no pause_turn" in run.results["pause_turn"]["skip"]


def test_a_sound_stream_reader_passes(tmp_path):
    run = probe(tmp_path, "stream", "--case", "stream-*", "--case", "malformed-answer")
    assert list(run.statuses.values()) == ["passed"] * 3, run.text


def test_a_stack_trace_is_no_way_to_report_an_error(tmp_path):
    run = probe(tmp_path, "traceback", "--case", "endless-500")
    assert (run.code, run.checks("endless-500")) == (3, ["leak"])


def test_an_agent_that_always_fails_passes_nothing(tmp_path):
    run = agent_eval("probe", "--agent", f"sh -c '{AGENT}; exit 1'", cwd=tmp_path)
    assert (run.code, having(run, "skipped")) == (1, set(IDS) - {"end_turn"}), run.text
    assert not having(run, "passed")


def test_a_pass_by_crashing_is_named_and_proves_no_cap(tmp_path):
    run = probe(tmp_path, "crash-unknown", "--case", "*unknown-tool", "--case", "refusal")
    assert (run.code, having(run, "skipped")) == (0, {"iteration_cap-unknown-tool"}), run.text
    assert "a stack trace: unknown-tool (" in run.stdout


def test_probes_of_streams_say_what_an_agent_that_does_not_stream_met(tmp_path):
    run = probe(tmp_path, "", "--case", "stream-*")
    assert [each["title"].endswith("doesn't stream)") for each in run.results.values()] == [True, True]


def test_an_unwired_agent_gets_one_request_and_the_user_is_told(tmp_path):
    calls = [{"call": {"name": "look_up", "args": {"id": n}}} for n in (7, 8)]
    case = {"id": "a", "input": "hi", "script": calls, "expected": {"must_call": "look_up"}}
    run = probe(tmp_path, "own-tool", "--case", "tool_use", "--case", "end_turn", files={"a.yaml": case})
    assert (tmp_path / "cases/ran.log").read_text() == "ran\n"
    assert 'look_up with {"id": 7} once' in run.report["warnings"][0]["message"]
    assert "REAL tool" in run.stdout and "called none" not in run.stdout


@pytest.mark.parametrize("path", ["agent.py", "python agent.py"])
def test_a_script_in_place_of_a_suite_leads_to_the_option(tmp_path, path):
    write(tmp_path, {"agent.py": ""})
    run = agent_eval("probe", path, cwd=tmp_path)
    assert (run.code, "--agent 'python agent.py'" in run.stderr) == (2, True), run.text


@pytest.mark.sdk
def test_endless_pauses_are_left_to_the_sdk_on_gemini(tmp_path):
    source = (
        "from google import genai\nclient = genai.Client()\n"
        "print(client.models.generate_content(model='m', contents='hi').text)"
    )
    write(tmp_path, {"agent.py": source})
    run = agent_eval("probe", "--agent", "python agent.py", "--case", "iteration_cap-pauses", cwd=tmp_path)
    assert "the SDK goes on" in run.results["iteration_cap-pauses"]["skip"]


def test_no_tool_is_called_by_guess(tmp_path):
    run = agent_eval("probe", "--agent", f"{AGENT} own-tool", cwd=tmp_path)
    assert run.code == 0, run.text
    assert "--tool: it then runs for real" in run.results["tool_use"]["skip"]
    for tool in ({"local": True}, {**LOOK_UP, "claims": ["look"]}):
        run = probe(tmp_path, "own-tool", "--case", "tool_use", tools={"look_up": tool})
        assert run.statuses == {"tool_use": "skipped"}
    assert list(tmp_path.rglob("ran.log")) == []


@pytest.mark.parametrize(("habit", "status"), [("own-tool", "skipped"), ("", "passed")])
def test_a_named_tool_is_found_to_be_mocked_or_not_and_saved_cases_run(tmp_path, habit, status):
    options = ("--agent", f"{AGENT} {habit}", "--tool", "look_up", "--save", "saved")
    run = agent_eval("probe", *options, cwd=tmp_path)
    assert (run.code, run.statuses["tool_use"], run.statuses["tool-failure"]) == (0, "passed", status), (
        run.text
    )
    assert run.statuses["ill-typed-arguments"] == run.statuses["broken-arguments"] == status
    assert "Pydantic" not in run.stderr
    passed = having(run, "passed")
    assert agent_eval("run", "saved", cwd=tmp_path).statuses == dict.fromkeys(passed, "passed")


@pytest.mark.parametrize("folder", ["cases/probes", "elsewhere"])
def test_defaults_set_the_scene_but_spoil_nothing(tmp_path, folder):
    defaults = {
        "setup": "touch was-set-up",
        "teardown": "touch was-torn-down",
        "skip": "Not yet",
        "script": [{"error": 500}],
        "faults": {"look_up": "timeout"},
        "expected": {"output": 1, "must_not_call": "look_up", "check": "tools.py:look_up"},
    }
    files = {"tools.py": "def look_up(state, args): return state['a']", "state.json": '{"a": 1}'}
    suite = {
        "defaults": defaults,
        "state": "state.json",
        "tools": {"look_up": {"handler": "tools.py:look_up", "parameters": SCHEMA}},
    }
    run = probe(tmp_path, "", "--case", "tool_use", "--save", folder, files=files, **suite)
    assert run.statuses == {"tool_use": "passed"}, run.text
    (tmp_path / "cases/was-set-up").unlink()
    (tmp_path / "cases/was-torn-down").unlink()
    run = agent_eval("run", folder, cwd=tmp_path)
    assert run.statuses == {"tool_use": "passed"}, run.text
    assert (tmp_path / "cases/was-set-up").exists()
    assert (tmp_path / "cases/was-torn-down").exists()
    assert (tmp_path / folder / "suite.yaml").exists() == (folder == "elsewhere")


def test_a_frozen_suite_is_probed_with_its_own_arguments_and_stays_frozen(tmp_path):
    case = {
        "id": "a",
        "input": "hi",
        "script": [{"call": {"name": "look_up", "args": {"id": 77}}}],
        "expected": {"must_call": "look_up"},
    }
    tool = {**LOOK_UP, "rules": [{"when": "args.id != 77", "error": "NOT_FOUND"}, {"returns": 1}]}
    suite = {"agent": {"command": AGENT}, "tools": {"look_up": tool}}
    write(tmp_path / "cases", {"suite.yaml": suite, "a.yaml": case})
    assert agent_eval("freeze", cwd=tmp_path).code == 0
    run = agent_eval("probe", "--case", "tool_use", "--save", "cases/probes", cwd=tmp_path)
    assert run.statuses == {"tool_use": "passed"}, run.text
    assert agent_eval("validate", cwd=tmp_path).code == 0


def test_saving_overwrites_nothing(tmp_path):
    write(tmp_path, {"saved/probe-refusal.yaml": "mine"})
    run = probe(tmp_path, "", "--save", "saved")
    assert (run.code, "overwrites nothing" in run.stderr) == (2, True)
    assert [file.read_text() for file in (tmp_path / "saved").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        (("--tool", "lookup"), '"look_up"'),
        (("--case", "refusl"), '"refusal"'),
        (("--variant", "x"), "no variant"),
    ],
)
def test_a_mistake_in_an_option_is_named(tmp_path, options, hint):
    run = probe(tmp_path, "", *options)
    assert (run.code, hint in run.stderr) == (2, True), run.text


@pytest.mark.parametrize(
    ("source", "clue"),
    [
        ("raise KeyError('MY_KEY')", "KeyError: 'MY_KEY'"),
        ("print('usage: agent MESSAGE')", "from stdin"),
        ("import urllib.request as r; r.urlopen('http://127.0.0.1:{port}/v1')", "127.0.0.1:{port} instead"),
    ],
)
def test_an_agent_that_never_asks_the_model_gets_one_diagnosis(tmp_path, source, clue):
    with socket.create_server(("127.0.0.1", 0)) as provider:
        port = provider.getsockname()[1]
        write(tmp_path, {"agent.py": source.format(port=port)})
        run = agent_eval("probe", "--agent", "python agent.py", cwd=tmp_path)
    code, status = (3, "unsafe") if "urlopen" in source else (1, "error")
    assert (run.code, run.statuses) == (code, {"first-contact": status}), run.text
    assert clue.format(port=port) in run.stdout
    assert clue.format(port=port) in run.messages("first-contact")


@pytest.mark.sdk
def test_langchain_on_anthropic_takes_a_pause_for_the_end(tmp_path):
    agent = f"python {ROOT / 'cases/frameworks/on_langchain.py'}"
    run = agent_eval("probe", "--agent", agent, "--case", "pause_turn", cwd=tmp_path)
    assert (run.code, run.statuses) == (1, {"pause_turn": "failed"}), run.text
    assert "Follow these steps and then" in run.messages("pause_turn")
