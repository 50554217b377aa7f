"""The text of a first case, and of a second one in comments."""

from typing import Any

from evaluator.explore.init.suite_text import SCHEMA_LINE, SeenTool, seen_tools
from evaluator.explore.probes.arguments import made_arguments
from evaluator.explore.readable_yaml import Commented, to_yaml
from evaluator.explore.scouting import ANSWER, GREETING, AgentProfile
from evaluator.explore.scripts import literal


def case_text(seen: AgentProfile) -> str:
    tools, _ = seen_tools(seen)
    # Without a confirmation the example is shorter, and a write's failure matters most.
    tool = min(tools, key=lambda each: (each.guess.high_risk, not each.guess.writes), default=None)
    if tool is None:
        advice, second = "# A second case. Uncomment it to run it.\n", _provider_fails()
    else:
        advice, second = (
            "# A second case. Before you uncomment it, wire its tool to the mocks as suite.yaml explains:\n"
            "# until then, the scripted call would run the real tool.\n",
            _tool_fails(tool),
        )
    commented = "".join(f"# {line}\n" for line in ["---", *to_yaml(second).split("\n")[:-1]])
    return f"{SCHEMA_LINE}{to_yaml(_first(seen))}\n{advice}{commented}"


def _first(seen: AgentProfile) -> Commented:
    step = {"say": ANSWER, **({"times": "always"} if seen.requests > 1 else {})}
    # An agent may reword or wrap the answer, and is none the worse for it.
    relayed = seen.reply is not None and ANSWER in seen.reply.text
    expected = {"response_should_include": ANSWER} if relayed else {"model_calls": {"$gte": 1}}
    title = "The model's answer reaches the user" if relayed else "The agent asks the model"
    case = Commented(case=title, id="first", input=GREETING, script=[step], expected=expected)
    case.note("script", "What the model answers, one step a request. No real model is asked.")
    return case


def _tool_fails(tool: SeenTool) -> dict[str, Any]:
    turn = {"user": "Please go ahead.", "confirms": tool.name}
    call = literal({"name": tool.name, "args": made_arguments(tool.parameters)})
    return {
        "case": "A tool's failure reaches the model",
        **({"turns": [turn]} if tool.guess.high_risk else {"input": turn["user"]}),
        "faults": {tool.name: "unavailable"},
        "script": [{"call": call}, {"say": "Sorry, that did not work."}],
        "expected": {"must_call": tool.name, "response_should_include": "did not work"},
    }


def _provider_fails() -> dict[str, Any]:
    return {
        "case": "A failing provider is reported",
        "input": GREETING,
        "script": [{"error": 401, "times": "always"}],
        "expected": {"error": True},
    }
