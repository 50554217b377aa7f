"""Tells the requests of an agent's main loop from those beside it: guardrails, routers and titles."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Any

from evaluator.generate.discovery.verdicts import has_verdict, needs_text, passing_fields, pick_key
from evaluator.trace import ModelAnswer, ModelRequest, Trace
from evaluator.trace.messages import ToolOffer
from evaluator.trace.output_tools import is_finishing, is_marked_output

SIDE_ANSWER = "OK"
_SNIPPET_LENGTH = 40
_TITLE = re.compile(r"\btitle\b|\bt[ií]tulo\b|标题", re.IGNORECASE)
# Letters and spaces only, since digits may be a date that changes, and quotes would need escaping.
_PLAIN_TEXT = re.compile(r"[^\W\d_](?:[^\W\d_]|[ ,，-]){5,}")


@dataclass(frozen=True, kw_only=True)
class Asked:
    """A model request, with what its event leaves to earlier ones. `offers` include any output tools."""

    event: ModelRequest
    system: str
    text: str
    offers: tuple[ToolOffer, ...]
    tools: tuple[str, ...]
    schema: dict[str, Any]
    answer: ModelAnswer | None

    @property
    def agent(self) -> tuple[object, ...]:
        """What sets the agent that asks apart from another."""
        return (self.event.tools, self.event.schema, re.sub(r"\d+", "", self.system))

    @property
    def pick_key(self) -> str:
        return pick_key(self.event.schema or "", self.schema)

    @property
    def is_answered_in_json(self) -> bool:
        """Whether it got a structured answer. It gets none if that would call what may be a real tool."""
        if self.event.schema is None or self.answer is None:
            return False
        return self.answer.output is not None or self.event.schema not in self.event.tools

    @property
    def is_guardrail(self) -> bool:
        return not self.tools and has_verdict(self.schema) and not is_finishing(self.event.schema or "")

    @property
    def is_title(self) -> bool:
        instruction = self.system or self.text
        return not self.tools and bool(_TITLE.search(f"{self.event.schema} {instruction[:200]}"))


def read_requests(trace: Trace) -> list[Asked]:
    """Return the trace's model requests, in order."""
    answers = {answer.request: answer for answer in trace.of(ModelAnswer)}
    outputs = {answer.output.name for answer in answers.values() if answer.output}
    offers: dict[str, ToolOffer] = {}
    schemas: dict[str | None, dict[str, Any]] = {}
    requests = []
    for event in trace.of(ModelRequest):
        offers |= {tool.name: tool for tool in event.new_tools}
        if event.new_schema is not None:
            schemas[event.schema] = event.new_schema
        offered = tuple(offers[name] for name in event.tools if name in offers)
        history = trace.history(event)
        asked = Asked(
            event=event,
            system="\n".join(message.text for message in history if message.role == "system"),
            text="\n".join(message.text for message in history if message.role != "system"),
            offers=offered,
            tools=tuple(
                tool.name for tool in offered if not (tool.name in outputs or is_marked_output(tool))
            ),
            schema=schemas.get(event.schema, {}),
            answer=answers.get(event.n),
        )
        requests.append(asked)
    return requests


def main_of(requests: list[Asked]) -> Asked:
    """Return the request of the agent's loop: that with the most tools, or else the least like a side one."""

    def rank(asked: Asked) -> tuple[int, ...]:
        is_side = asked.event.background or asked.is_guardrail or asked.is_title
        if asked.tools or not asked.event.schema:
            return (len(asked.tools), not is_side, True, -asked.event.n)
        return (0, not is_side, False, asked.event.n)  # A router comes before the answer.

    return max(requests, key=rank)


def side_requests(requests: list[Asked], answer: str) -> list[Asked]:
    """Return the requests that are made beside the main loop. `answer` is the text that the model gave."""
    main = main_of(requests)

    def is_side(asked: Asked) -> bool:
        if asked.tools or asked.event.background or asked.agent == main.agent:
            return False
        if asked.is_guardrail or asked.is_title:
            return True
        # One that reworks the main loop's answer may well write the reply.
        is_later = asked.event.n > main.event.n and answer in asked.text
        return not is_later and bool(main.tools or asked.event.schema)

    agents = {asked.agent for asked in requests if is_side(asked)}
    return [asked for asked in requests if asked.agent in agents and not asked.event.background]


def condition(asked: Asked, others: list[Asked]) -> str | None:
    """Return a `when` that holds for the request and for none of the others, or None if there is none."""
    name = asked.event.schema
    parts = [f"schema == {name!r}" if name else "not schema"]
    others = [other for other in others if other.event.schema == name]
    if name and name[0].isupper() and not others:  # A class's name, and no framework's stock one.
        return parts[0]
    if not asked.event.tools:
        parts = [*parts, "not tools"] if name else ["not tools"]
        others = [other for other in others if not other.event.tools]
    for match in _PLAIN_TEXT.finditer(asked.system):
        snippet = _shorten(match[0])
        if not any(snippet in other.system for other in others):
            return " and ".join([*parts, f"{snippet!r} in system"])
    if not asked.system and all(other.system for other in others):
        return " and ".join([*parts, "not system"])
    return None if others else " and ".join(parts)


def background_steps(
    sides: list[Asked], loop: list[Asked], picks: dict[str, dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return the steps that answer the side requests as they were answered, and no request of the loop."""
    steps = {}
    for asked in sides:
        others = [other for other in (*loop, *sides) if other.agent != asked.agent]
        when = condition(asked, others) or condition(asked, loop)
        if not when:
            continue
        first = _side_step(asked, when, picks.get(asked.pick_key) or passing_fields(asked.schema))
        last = _side_step(asked, when, passing_fields(asked.schema, is_repeat=True))
        is_supervisor = sum(other.agent == asked.agent for other in sides) > 1 and first != last
        steps[when] = [{**first, "times": 1}, last] if is_supervisor else [first]
    return list(chain.from_iterable(steps.values()))


def _side_step(asked: Asked, when: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Return the step that answers a side request, with these fields if it asks for structure."""
    if not asked.is_answered_in_json:
        return {"when": when, "say": SIDE_ANSWER}
    if not needs_text(asked.schema):
        return {"when": when, "json": fields}
    return {"when": when, "say": SIDE_ANSWER, "json": fields}


def ending_of(loop: list[Asked]) -> dict[str, Any]:
    """Return the keys that a step needs beside `say`, to answer each of a turn's last requests."""
    ending: dict[str, Any] = {}
    if any(asked.event.schema for asked in loop) and all(
        asked.is_answered_in_json for asked in loop if asked.event.schema
    ):
        schemas = [asked.schema for asked in loop if asked.event.schema]
        is_one = all(schema == schemas[0] for schema in schemas)
        ending["json"] = _set_fields(schemas[0]) if is_one else {}
    if (count := len({asked.agent for asked in loop})) > 1:
        ending["times"] = count
    return ending


def _set_fields(schema: dict[str, Any]) -> dict[str, Any]:
    """Return the passing fields, less those that are false as the filler would make them."""
    fields = passing_fields(schema)
    return {name: value for name, value in fields.items() if value is not False}


def _shorten(text: str) -> str:
    if len(text) > _SNIPPET_LENGTH:
        text = text[:_SNIPPET_LENGTH].rsplit(" ", 1)[0]
    return text.strip(" ,-")
