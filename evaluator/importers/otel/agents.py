"""Decides what an agent's own span adds to the spans of its models. It may hold the only reply."""

import re
from bisect import bisect_right

from evaluator._util.text import alphanumeric
from evaluator.importers.otel.parts import SpanMessage
from evaluator.importers.otel.steps import SpanStep
from evaluator.importers.otel.thoughts import FINAL_TOOL
from evaluator.trace.messages import ToolOffer
from evaluator.trace.output_tools import is_marked_output

# The start of a value that was logged as data, such as JSON or a printed object. It is not a reply.
_DATA = re.compile(
    r"""\{|\[\s*[\[{"']|\[.*\]$"""  # An object or a list, but not a label such as "[Shop] Hello".
    r"|<(?!.*</)"  # Python's default repr, but not HTML.
    r"|\[?[\w.]+[(=]|RunResult\w*:",
    re.DOTALL,
)
_ROLE_LABEL = re.compile(r"^(?:assistant|ai|model): ", re.IGNORECASE)
_COMPARED_CHARACTERS = 40
_MIN_PROSE = 12


def trim_agents(agents: list[SpanStep], steps: list[SpanStep]) -> None:
    """Leave in the agents' steps only what the other steps lack. `agents` has parents first."""
    for agent in agents:
        agent.prompts = agent.system_prompts()
    _clear_nested(agents)
    models = [step for step in steps if step.kind == "model"]
    visible = sorted((step for step in models if not step.internal), key=lambda step: step.start)
    starts = [step.start for step in visible]
    said = {step.text().strip() for step in visible}
    has_user_input = any(step.has_user_input() for step in visible)
    has_outputs = any(step.outputs for step in visible)
    has_usage = any(step.usage for step in models)
    last_end = max((step.end for step in steps), default=0)
    for agent in agents:
        if has_user_input:
            agent.inputs = []
        if has_outputs:
            last_model = visible[max(bisect_right(starts, agent.end) - 1, 0)]
            _keep_own_reply(agent, last_model, said)
        if has_usage:
            agent.usage = None
        if agent.outputs and agent.end == last_end > 0:
            agent.end += 1  # A coarse clock must not put its reply before the last result.


def ends_with_reply(steps: list[SpanStep]) -> bool:
    """Say whether the user gets a reply: from an agent's step, or from the last visible model step."""
    visible = [step for step in steps if not step.internal]
    if any(step.kind == "agent" and step.replies() for step in visible):
        return True
    models = [step for step in visible if step.kind == "model"]
    return bool(models) and _gives_reply(max(reversed(models), key=lambda step: step.start))


def is_unsaid(reply: str, steps: list[SpanStep]) -> bool:
    """Say whether a text is prose with words that none of the steps said, and more than a status."""
    said = {step.text().strip() for step in steps}
    return len(reply) >= _MIN_PROSE and not _DATA.match(reply) and _adds_words(reply, said)


def final_tool_reply(steps: list[SpanStep]) -> list[SpanMessage]:
    """Return what the agent gave to the tool that ends its work, as a reply."""
    finals = [step for step in steps if step.kind == "tool" and step.name == FINAL_TOOL and not step.internal]
    if not finals or finals[-1].error is not None or not finals[-1].result:
        return []
    return [SpanMessage("assistant", finals[-1].result)]


def _clear_nested(agents: list[SpanStep]) -> None:
    """Remove the messages of each nested agent if an agent above it has messages, which repeat them."""
    covered: set[SpanStep] = set()
    has_reply: set[SpanStep] = set()
    for agent in agents:
        if agent.owner in covered:
            covered.add(agent)
            agent.inputs = []
            agent.usage = None
        elif agent.inputs or agent.outputs:
            covered.add(agent)
        if agent.owner in has_reply:
            has_reply.add(agent)
            agent.outputs = []
            agent.unread = []
        elif agent.outputs:
            has_reply.add(agent)


def _gives_reply(model: SpanStep) -> bool:
    offers = {tool.name: tool for tool in model.tools}
    if any(is_marked_output(offers.get(call.name) or ToolOffer(call.name)) for call in model.calls()):
        return True
    return any(model.replies()) and not model.wants_tool


def _keep_own_reply(agent: SpanStep, last_model: SpanStep, said: set[str]) -> None:
    """Keep an agent's reply only if it has words that no model said, as when code or a tool wrote them."""
    reply = next(reversed(agent.replies()), "").strip()
    model_text = last_model.text().strip()
    opening = model_text.partition("\n")[0][:_COMPARED_CHARACTERS]
    is_data = bool(_DATA.match(reply))
    is_repeat = reply in said or reply in model_text
    if opening and opening in reply and not is_repeat:
        is_repeat = is_data or not _adds_words(reply, said)
    if _gives_reply(last_model):
        agent.unread = []
        is_repeat = is_repeat or is_data
    agent.outputs = [] if is_repeat else [SpanMessage("assistant", reply)]


def _adds_words(reply: str, said: set[str]) -> bool:
    """Say whether a reply is more than the models' texts, which may be joined, reformatted or cut short."""
    rest = alphanumeric(_ROLE_LABEL.sub("", reply))
    texts = sorted(map(alphanumeric, sorted(said)), key=len, reverse=True)
    if any(rest in text for text in texts):
        return False
    for text in texts:
        rest = rest.replace(text, "")
    return bool(rest)
