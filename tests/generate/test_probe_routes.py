"""`probe` finds its way past guardrails, routers and hand-offs to a tool, and runs no real one."""

from pathlib import Path

import pytest

from tests.support import agent_eval, write

pytestmark = pytest.mark.subprocess

PASSED = dict.fromkeys(["end_turn", "tool_use", "parallel-calls"], "passed")


def source_of(name):
    return Path(__file__).with_name(f"{name}_agent.py").read_text()


def probe(folder, source, agent, ids, *options):
    write(folder, {"agent.py": source})
    run = agent_eval("probe", "--agent", agent, *(f"--case={name}" for name in ids), *options, cwd=folder)
    assert list(folder.rglob("a-real-tool-ran")) == []
    return run


@pytest.mark.sdk
def test_tools_behind_a_guardrail_and_a_hand_off_are_probed_and_the_saved_probes_run(tmp_path):
    expected = {**PASSED, "tool-failure": "passed", "empty-answer": "failed"}
    run = probe(tmp_path, source_of("guarded"), "agent.py:agent", expected, "--save", "saved")
    assert run.statuses == expected, run.text
    assert "called get_booking and transfer_to_savings, with a mock" in run.stdout
    assert agent_eval("run", "saved", cwd=tmp_path).statuses == expected
    assert list(tmp_path.rglob("a-real-tool-ran")) == []


@pytest.mark.sdk
def test_a_guardrail_that_crashes_passes_no_probe(tmp_path):
    source = source_of("guarded").replace("verdict.is_relevant", "verdict.is_on_topic")
    run = probe(tmp_path, source, "agent.py:agent", ["refusal", "tool-failure"])
    assert run.statuses == {"end_turn": "error", "refusal": "skipped", "tool-failure": "skipped"}, run.text
    assert "AttributeError" in run.messages("end_turn")


@pytest.mark.sdk
def test_a_look_up_on_another_way_of_a_router_is_probed(tmp_path):
    expected = {**PASSED, "max_tokens-in-call": "failed"}
    run = probe(tmp_path, source_of("routed"), "agent.py:graph", expected)
    assert run.statuses == expected, run.text
    assert "get_order was called 1 time" in run.messages("max_tokens-in-call")


@pytest.mark.sdk
@pytest.mark.parametrize(
    ("name", "agent", "tool"),
    [("guarded", "agent.py:agent", "get_booking"), ("routed", "agent.py:graph", "get_order")],
)
def test_the_suite_that_init_writes_hides_no_tool_from_the_probes(tmp_path, name, agent, tool):
    write(tmp_path, {"agent.py": source_of(name)})
    assert agent_eval("init", "--agent", agent, cwd=tmp_path).code == 0
    run = agent_eval("probe", "cases", *(f"--case={name}" for name in PASSED), cwd=tmp_path)
    assert run.statuses == PASSED, run.text
    assert f"called {tool}, with a mock" in run.stdout
    assert list(tmp_path.rglob("a-real-tool-ran")) == []


@pytest.mark.parametrize("tool", ["refund", "transfer_to_savings"])
def test_a_named_tool_is_reached_by_any_way_of_a_supervisor(tmp_path, tool):
    run = probe(tmp_path, source_of("desk"), "python agent.py", ["tool_use"], "--tool", tool)
    assert run.statuses == {"tool_use": "passed"}, run.text
    assert f"called {tool}, with a mock" in run.stdout


def test_only_the_loop_of_a_pipeline_is_probed(tmp_path):
    expected = {**PASSED, "max_tokens": "failed"}
    run = probe(tmp_path, source_of("staged"), "python agent.py", expected)
    assert run.statuses == expected, run.text


def test_a_model_that_acts_in_code_makes_no_native_call(tmp_path):
    run = probe(tmp_path, source_of("staged"), "python agent.py code", ["tool_use", "*unknown-tool"])
    skipped = dict.fromkeys(["unknown-tool", "iteration_cap-unknown-tool"], "skipped")
    assert run.statuses == {"tool_use": "passed", **skipped}, run.text
    assert "from code" in run.results["unknown-tool"]["skip"]


DESK = """
    from agents import Agent, function_tool, handoff

    @function_tool
    def get_hours() -> str:
        "Look up the opening hours."
        open("a-real-tool-ran", "w").close()

    def note_arrival(context):
        {}

    billing = handoff(Agent(name="billing"), on_handoff=note_arrival)
    agent = Agent(name="desk", tools=[get_hours], handoffs=[Agent(name="sales"), billing])
"""


@pytest.mark.sdk
def test_a_hand_off_that_crashes_is_found_beside_a_tool_that_works(tmp_path):
    sound = probe(tmp_path, DESK.format("pass"), "agent.py:agent", ["hand-off"], "--save", "saved")
    assert sound.statuses == {"hand-off": "passed"}, sound.text
    assert agent_eval("run", "saved", cwd=tmp_path).statuses == sound.statuses
    tools = {"get_hours": {"function": True, "rules": [{"returns": "9 to 5"}]}}
    suite = {"agent": {"python": "agent.py:agent", "cwd": ".."}, "tools": tools}
    write(tmp_path, {"agent.py": DESK.format("context.desk"), "cases/suite.yaml": suite})
    run = agent_eval("probe", "cases", "--case=tool_use", "--case=hand-off", cwd=tmp_path)
    assert run.statuses == {"tool_use": "passed", "hand-off": "error"}, run.text
    assert "once the model had called transfer_to_billing: AttributeError" in run.messages("hand-off")


@pytest.mark.sdk
def test_a_call_that_waits_for_approval_is_not_said_to_have_run(tmp_path):
    source = """
        from agents import Agent, function_tool

        @function_tool(needs_approval=True)
        def write_note(text: str) -> str:
            "Write a note."
            open("a-real-tool-ran", "w").close()

        agent = Agent(name="desk", tools=[write_note])
    """
    run = probe(tmp_path, source, "agent.py:agent", ["end_turn", "tool_use", "hand-off"])
    assert run.statuses == {"end_turn": "passed", "tool_use": "skipped"}, run.text
    assert "REAL" not in run.stdout
