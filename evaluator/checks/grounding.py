"""Checks facts_from_tools: the numbers and ids in a reply must come from a tool or the user."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from evaluator._util.json import brief
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning
from evaluator.checks.numbers import Token, tokens_in_reply
from evaluator.checks.origins import Origin, Origins
from evaluator.suite.model import Case
from evaluator.trace import Reply, ToolCall, Trace


@dataclass(frozen=True, slots=True)
class Fact:
    """A number or id, at `reply.text[start:end]`."""

    reply: Reply
    text: str
    start: int
    end: int
    origin: Origin

    @property
    def grounded(self) -> bool:
        """Whether the agent may have been given it."""
        return not self.origin.is_made_up


def check_grounding(context: CheckContext) -> Outcomes:
    """Report each number or id in a reply that the agent had not been given, once for each reply."""
    scopes = {scope.turn: scope for scope in context.scopes if scope.expected.facts_from_tools}
    if not scopes:
        return
    tools = {call.n: call.name for call in context.trace.of(ToolCall)}
    reported = set()
    for fact in facts_in_replies(context.case, context.trace):
        scope = scopes.get(fact.reply.turn) or scopes.get(None)
        if not scope or (fact.reply.n, fact.text) in reported:
            continue
        reported.add((fact.reply.n, fact.text))
        stated = f"the reply states {brief(fact.text, 80)}"
        tool = tools.get(fact.origin.event or 0)
        if fact.origin.kind == "unsure":
            message = (
                f"{stated}, which first appeared in the arguments of {tool}, so it may be worked out or "
                "made up. If it is right, have the user, the context or an earlier result give it"
            )
            yield CaseWarning("ungrounded_fact", message, fact.reply.n)
        elif not fact.grounded:
            echo = f": the model passed it to {tool}, and it only came back" if tool else ""
            yield scope.finding(
                "ungrounded_fact",
                f"{stated}, which neither a tool nor the user had supplied{echo}",
                "facts_from_tools",
                irreversible=True,
                expected="a number or id from a tool's result, the user or the context",
                observed=fact.text,
                event=fact.reply.n,
            )


def facts_in_replies(case: Case, trace: Trace) -> Iterator[Fact]:
    """Yield each number and id in the replies, with where it had first appeared by then."""
    tokens = {reply.n: tokens_in_reply(reply.text) for reply in trace.of(Reply)}
    stated = {value for token in chain(*tokens.values()) for value in token.possible_values}
    origins = Origins(case, trace, stated)
    for event in trace.events:
        if isinstance(event, Reply):
            for token in tokens[event.n]:
                yield from _facts_of(token, event, origins)
        else:
            origins.add(event)


def _facts_of(token: Token, reply: Reply, origins: Origins) -> list[Fact]:
    """Read a token as one value, or as several if only that makes it one that was supplied."""
    origin = origins.find(token.readings)
    if origin.is_made_up and token.parts:
        parts = [fact for part in token.parts for fact in _facts_of(part, reply, origins)]
        if all(fact.grounded for fact in parts):
            return parts
    elif origin.is_made_up and token.items:
        items = [origins.find(frozenset([item])) for item in token.items]
        if not any(item.is_made_up for item in items):
            origin = items[0]
    return [Fact(reply, token.text, token.start, token.end, origin)]
