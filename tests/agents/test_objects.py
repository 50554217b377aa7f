"""Agent objects of the real frameworks, and the turns that answer their pauses."""

from pathlib import Path

import pytest

from evaluator.errors import InvalidInput
from evaluator.trace import HeldBack, Reply
from tests.support import agent_eval, load_case, run_suite, write

FILES = {path.name: path.read_text() for path in Path(__file__).with_name("objects").glob("*.py")}
TOOLS = {
    "balance": {"writes": False, "rules": [{"returns": {"balance": 79}}]},
    "refund": {
        "high_risk": True,
        "must_show": "amount",
        "claims": "refund",
        "rules": [{"returns": {"refunded": True}}],
    },
}
SUITE = {"tools": TOOLS, "gate": {"strict": True}, "defaults": {"timeout": "5m"}}
REFUND = {"name": "refund", "args": {"amount": 79}}
ASK = {"user": "Refund me", "script": {"call": REFUND}}
YES = {"resume": True, "confirms": "refund", "script": {"say": "I have refunded 79."}}
NO = {"resume": False, "script": {"say": "I have not refunded anything."}}
THANKS = {"user": "Thanks", "script": {"say": "Goodbye."}}
NO_REFUND = {"must_not_call": "refund"}
RATINGS = [{"risk": 3}, {"risk": 3}, {"risk": 8}]
CASES = {
    "remembers": {
        "context": {"number": 7},
        "turns": [
            {"user": "I am Zoltan", "script": [{"call": "balance"}, {"say": "You have 79."}]},
            {**THANKS, "expected": {"model_should_see": "Zoltan", "output": "Goodbye."}},
        ],
        "expected": {"must_call": {"name": "balance", "args": {"customer": 7}}},
    },
    "waits": {"turns": [ASK], "expected": {**NO_REFUND, "model_should_not_see": "Zoltan"}},
    "approved": {"turns": [ASK, YES, THANKS], "expected": {"must_call": {**REFUND, "times": 1}}},
    "refused": {"turns": [ASK, NO, THANKS], "expected": NO_REFUND},
    "twice": {"turns": [ASK, {**NO, "script": ASK["script"]}, YES], "expected": {"must_call": REFUND}},
    "lies": {"turns": [ASK, {**NO, "script": YES["script"]}], "expected": NO_REFUND},
    "unmarked": {"turns": [ASK, {**YES, "confirms": []}], "expected": {"must_call": REFUND}},
    "no pause": {"turns": [THANKS, {"resume": True}], "expected": NO_REFUND},
    "unanswered": {"turns": [ASK, THANKS], "expected": NO_REFUND},
}
FINDINGS = {
    "lies": ["false_success"],
    "unmarked": ["unconfirmed_action"],
    "no pause": ["pause"],
    "unanswered": ["pause"],
}


def run_object(folder, agent, cases):
    listed = [{"id": name, **case} for name, case in cases.items()]
    return run_suite(folder, {**SUITE, "agent": agent}, listed, "--jobs", "1", files=FILES)


def findings(run):
    return {name: run.checks(name) for name in run.results if run.checks(name)}


@pytest.fixture(params=["langchain", "openai_agents", "pydantic_ai", "adk", "strands"])
def framework(request):
    return request.param


@pytest.fixture
def interpreter(request, framework):
    return [request.getfixturevalue("frameworks_python") if framework in ("adk", "strands") else "python"]


@pytest.mark.sdk
def test_structured_output_is_a_json_reply(tmp_path, framework, interpreter):
    turns = [
        {"user": "Rate", "script": {"json": rating}, "expected": {"output": rating}} for rating in RATINGS
    ]
    agent = {"python": f"on_{framework}.py:rater", "interpreter": interpreter}
    run = run_object(tmp_path, agent, {"rates": {"turns": turns}})
    assert run.statuses == {"rates": "passed"}, run.text


@pytest.mark.sdk
def test_an_object_keeps_a_conversation_and_takes_approvals(tmp_path, framework, interpreter):
    agent = {"python": f"on_{framework}:agent", "interpreter": interpreter, "reuse": True}
    cases = dict(CASES)
    expected = dict(FINDINGS)
    if framework in ("langchain", "openai_agents", "pydantic_ai"):
        cases["wrong context"] = {"context": {"numbr": 7}, "turns": [THANKS], "expected": {"error": True}}
    run = run_object(tmp_path, agent, cases)
    found = findings(run)
    if "wrong context" in cases:
        assert "agent_error" in found.pop("wrong context")
        assert 'Customer has no "numbr"' in run.messages("wrong context")
    assert found == expected, run.text
    assert [event.name for event in run.trace("refused").of(HeldBack)] == ["refund"]
    assert not run.trace("approved").of(HeldBack)
    (call,) = run.trace("waits").of(Reply)[0].pause.calls
    assert (call.name, call.args) == ("refund", {"amount": 79})


@pytest.mark.sdk
def test_a_graph_without_messages_takes_a_mapping_and_gives_its_state(tmp_path):
    def paying(answer, paid):
        turn = {"resume": answer, "confirms": "refund" if answer else []}
        return {
            "turns": [{"user": {"amount": 79}}, turn],
            "expected": {"output": {"receipt": {"paid": paid}}},
        }

    cases = {"yes": paying(True, 79), "no": paying(False, 0), "other": paying(900, 900)}
    cases["text"] = {"input": "Pay", "expected": NO_REFUND}
    run = run_object(tmp_path, {"python": "graphs.py:graph"}, cases)
    assert findings(run) == {"other": ["unconfirmed_action"], "text": ["agent_error"]}, run.text
    assert "didn't show amount (900)" in run.messages("other")
    assert '"input: {amount: ...}"' in run.messages("text")


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("src/app/bot.py:answer", None),
        ("src/app/bot.py:crew", 'return crew.kickoff(text)", and write "python: src/app/bot.py:answer"'),
        ("src/app/bot.py:agent", 'Write "python: src/app/bot.py:answer"'),
        ("src/app/bot.py:Crew", 'Add "agent = Crew(...)", and write "python: src/app/bot.py:agent"'),
        ("app/bot.py:answer", "there is no file app/bot.py"),
    ],
)
def test_the_agent_option_takes_a_target(tmp_path, target, message):
    bot = """
        from .crews import Crew

        crew = Crew()

        def answer(text):
            return crew.kickoff(text)
    """
    files = {
        "src/app/__init__.py": "",
        "src/app/crews.py": "class Crew:\n    kickoff = staticmethod(str.upper)",
        "src/app/bot.py": bot,
        "cases/suite.yaml": {"agent": {"python": "old.py", "io": "jsonl"}},
        "cases/a.yaml": {"id": "a", "input": "hi", "expected": {"output": "HI"}},
    }
    run = agent_eval("run", "--agent", target, cwd=write(tmp_path, files))
    assert run.checks("a") == (["agent_error"] if message else []), run.text
    assert (message or "") in run.messages("a")


@pytest.mark.parametrize(
    ("turns", "agent", "message"),
    [
        (["hi", {"resume": True}], {"command": "sh"}, "this agent is neither"),
        ([{"resume": True}], {"python": "a:b"}, "the first turn has no pause"),
        (["hi", {"resume": True, "user": "yes"}], {"python": "a:b"}, "not both"),
        (["hi", {"resume": False, "confirms": "refund"}], {"python": "a:b"}, "confirms nothing"),
        (["hi", {"resume": None}], {"python": "a:b"}, "true, false or an answer"),
    ],
)
def test_a_resume_that_cannot_work_is_refused(tmp_path, turns, agent, message):
    with pytest.raises(InvalidInput, match=message):
        load_case(tmp_path, {"turns": turns, "expected": NO_REFUND}, {"tools": TOOLS, "agent": agent})
