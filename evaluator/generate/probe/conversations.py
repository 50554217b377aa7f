"""Says what the placeholders of long turns, later turns and sessions stand for."""

import ast
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from evaluator._util.json import dump_json
from evaluator.functions.hook.definitions import FUNCTIONS
from evaluator.generate.detect import ANSWER, AgentProfile, Step
from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.probe import texts
from evaluator.generate.probe.values import Unavailable, answers_in_text
from evaluator.suite.config.agent import AgentConfig, Service
from evaluator.suite.expressions import template_variables
from evaluator.suite.model import Case, Suite

# The traits of an agent whose suite holds conversations, and of one that is meant to keep sessions apart.
CONVERSES = "converses"
SERVES_MANY = "serves many"

# The calls in each round. They are uneven, so that a window of any size comes to cut between two messages
# that belong together. The long turn makes 56 messages, and the conversation 67. A larger window,
# or one that counts tokens, may never fill.
_BATCHES_OF_LONG_TURN = (1, 3, 2, 5, 1, 4, 2, 6, 3, 1, 5, 2, 4, 3)
_BATCHES_OF_TURNS = ((1,), (3,), (), (2, 1), (4,), (), (2,), (3, 2), (), (5,), (1, 2), (4,))
_ONE_CONVERSATION = Unavailable("a process of this form of agent holds one conversation")


def conversation_traits(suite: Suite, cases: Sequence[Case]) -> tuple[str, ...]:
    """Return what the suite and the agent's code say of how it is meant to treat conversations."""
    traits = {CONVERSES: any(map(_asks_model_in_later_turn, cases)), SERVES_MANY: _serves_many(suite)}
    return tuple(trait for trait, holds in traits.items() if holds)


def conversation_values(profile: AgentProfile, suite: Suite, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values for these probes. `values` holds those for the calls of tools."""
    calls = [values["call"], values["second_call"]] if isinstance(values["call"], dict) else []
    is_long = profile.streams and answers_in_text(profile)
    return {
        "uneven_rounds": [*_rounds(calls, _BATCHES_OF_LONG_TURN), {**values["answer"], "times": "always"}],
        "optional_way": values["way"] if calls else None,
        "two_turns": _two_turns(profile),
        "many_turns": _many_turns(profile, calls),
        "turns_of_two_sessions": _two_sessions(profile) if _has_sessions(suite.agent) else _ONE_CONVERSATION,
        "retried_input": _message(profile, f"My word is {texts.RETRIED_QUESTION}."),
        "non_ascii_input": _message(profile, texts.NON_ASCII),
        "non_ascii_answer": profile.answer(texts.LONG_NON_ASCII if is_long else texts.NON_ASCII),
        "garbled": {"$regex": texts.GARBLED},
    }


def _message(profile: AgentProfile, addition: str) -> Any:
    """Return the usual input with some text added. One that isn't text stays as it is."""
    return f"{profile.input} {addition}" if isinstance(profile.input, str) else profile.input


def _turn_with_words(profile: AgentProfile, question: str, answer: str) -> dict[str, Any]:
    step = profile.answer(f"{ANSWER} My word is {answer}.") | {"times": "always"}
    return {"user": _message(profile, f"My word is {question}."), "script": [step]}


def _two_turns(profile: AgentProfile) -> list[dict[str, Any]]:
    words = [texts.FIRST_ANSWER]
    if isinstance(profile.input, str):
        words += [texts.FIRST_QUESTION, texts.SECOND_QUESTION]
    second = _message(profile, f"Now it is {texts.SECOND_QUESTION}.")
    return [
        _turn_with_words(profile, texts.FIRST_QUESTION, texts.FIRST_ANSWER),
        {"user": second, "expected": {"model_should_see": words}},
    ]


def _many_turns(profile: AgentProfile, calls: list[Step]) -> list[dict[str, Any]]:
    turns = []
    for number, batches in enumerate(_BATCHES_OF_TURNS, 1):
        turn = {"user": _message(profile, f"({number})")}
        if steps := _rounds(calls, batches):
            turn["script"] = steps
        turns.append(turn)
    return turns


def _two_sessions(profile: AgentProfile) -> list[dict[str, Any]]:
    """Return two turns of one session, which show how the agent keeps a history, and one of another."""
    words = [texts.OTHERS_QUESTION, texts.OTHERS_ANSWER]
    expected = {"model_should_not_see": words, "response_should_not_include": words}
    return [
        _turn_with_words(profile, *words),
        {"user": _message(profile, "Please go on.")},
        {"user": profile.input, "new_session": True, "expected": expected},
    ]


def _rounds(calls: list[Step], batches: Sequence[int]) -> list[Step]:
    """Return a step for each batch. A request that offers no such tool, as for a summary, takes none."""
    if not calls:
        return []
    when = f"{calls[0]['name']!r} in tools"
    return [{"when": when, "call": list(islice(cycle(calls), size))} for size in batches]


def _asks_model_in_later_turn(case: Case) -> bool:
    """Say whether the script has answers for a second message of the user's."""
    later = [turn for turn in case.turns[1:] if not (turn.resumes or turn.new_session)]
    if case.config.skip or not later:
        return False
    answers = [step for step in case.config.script if step.say and not (step.call or step.when)]
    return any(turn.script for turn in later) or len(answers) > 1


def _has_sessions(agent: AgentConfig | None) -> bool:
    return bool(agent and (agent.http or agent.is_function))


def _serves_many(suite: Suite) -> bool:
    """Say whether the agent is told where a conversation begins, or is declared to serve many."""
    agent = suite.agent
    if agent and agent.http:
        return _names_session(agent.http)
    return bool(agent and agent.is_function and (agent.reuse or _takes_history(suite, agent)))


def _names_session(service: Service) -> bool:
    if service.protocol or not service.has("body"):
        return True
    templates = [service.url, *service.headers.values(), *_texts_in(service.body)]
    return any({"session", "history", "captured"} & template_variables(text) for text in templates)


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, (dict, list)):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts_in(item)]
    return [value if isinstance(value, str) else dump_json(value)]


def _takes_history(suite: Suite, agent: AgentConfig) -> bool:
    assert agent.python
    code = AgentCode(suite)
    name = agent.python[0].rpartition(":")[2]
    symbols = [code.look_up(name, file) for file in code.entries]
    functions = [symbol.node for symbol in symbols if symbol and isinstance(symbol.node, FUNCTIONS)]
    parameters = [node for function in functions for node in ast.walk(function.args)]
    return any(isinstance(node, ast.arg) and node.arg == "history" for node in parameters)
