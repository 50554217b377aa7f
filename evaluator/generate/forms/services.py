"""Finds how the service at `--url` takes a message, and where its answer has the reply.

Every request goes to the URL's own origin, and no redirect is followed.
"""

import asyncio
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from evaluator._util.json import brief, json_or_text
from evaluator.agents.http.client import accepts_connections, display_url, try_request
from evaluator.agents.process import MAX_OUTPUT_BYTES
from evaluator.errors import Source, invalid
from evaluator.generate.forms.answers import RawAnswer
from evaluator.generate.forms.contacts import Contact, FormSearch, furthest, join_command
from evaluator.generate.forms.requests import (
    SESSION,
    Shape,
    adk_shape,
    body_schema,
    field_names,
    learn_from_refusal,
    post_routes,
    shape_from_schema,
    usual_shapes,
)
from evaluator.suite.config.agent import WHOLE_BODY
from evaluator.suite.config.fields import split_command

_PORT = "{{ port }}"
_PORT_TEMPLATE = re.compile(r"\{\{ *port *\}\}")
_LOOPBACK = ("127.0.0.1", "localhost", "::1", "0.0.0.0")
_TAKE_A_PORT = ("uvicorn", "fastapi", "flask", "adk", "langgraph")
_OPENAPI_PATHS = ("/openapi.json", "/swagger.json", "/v3/api-docs")
_SECONDS_TO_CONNECT = 3
# A service may hang on a body that it doesn't expect.
_MIN_SECONDS_FOR_A_GUESS = 8
_MAX_CORRECTIONS = 4
_ROUTES_SHOWN = 8


def find_service_form(search: FormSearch, url: str, start: str | None) -> Contact:
    """Return the first contact in the shape that works, or else the one that says best why none does.

    Raises InvalidInput.
    """
    if "://" not in url and not url.startswith("/"):
        url = f"http://{url}"
    address = _parse(url, start)
    if start is not None:
        url, start = _on_any_port(url, address, start)
    if start is None:
        _require_running(address, search.options.port)
    elif not (url.startswith("/") or _PORT_TEMPLATE.search(url)) and _is_listening(address):
        message = f"something already listens at {_origin(address)}. Stop it, or have --start use {_PORT}."
        raise invalid(message, Source("--url"))
    http = {"url": url} if start is None else {"start": start, "url": url}
    return _ServiceSearch(search, http, address).find()


def _parse(url: str, start: str | None) -> httpx.URL:
    """Return the URL with a stand-in for any port that is yet to be chosen. Raises InvalidInput."""
    written = f"http://127.0.0.1:1{url}" if start and url.startswith("/") else url
    try:
        address = httpx.URL(_PORT_TEMPLATE.sub("1", written) if start else written)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise invalid(
            f"{brief(url)} is no URL. Write one such as http://127.0.0.1:8000/chat.", Source("--url")
        )
    if start and address.host not in _LOOPBACK:
        message = "--start runs the service on this machine, so its URL must start with http://127.0.0.1."
        raise invalid(message, Source("--url"))
    return address


def _on_any_port(url: str, address: httpx.URL, start: str) -> tuple[str, str]:
    """Return the URL and the command with `{{ port }}`, if the command can be told its port.

    Several copies can then run at once, and beside the one that its author has running.
    """
    words = split_command(start)
    is_free = url.startswith("/") or _PORT_TEMPLATE.search(url)
    if address.port and not is_free:
        number = re.compile(rf"(?:^|(?<=[=:])){address.port}$")
        words = [number.sub(_PORT, word) for word in words]
    is_told = any(_PORT_TEMPLATE.search(word) for word in words)
    is_known = any(Path(word).name in _TAKE_A_PORT for word in words[:4])
    if is_known and not is_told and not any(word.startswith(("--port", "-p")) for word in words):
        words += ["--port", _PORT]
    elif not is_told:
        return url, start
    if not is_free:
        url = f"{address.scheme}://{address.netloc.decode().removesuffix(f':{address.port}')}:{_PORT}"
        url += address.raw_path.decode()
    return url, join_command(words)


def _require_running(address: httpx.URL, port: int | None) -> None:
    """Raise InvalidInput unless a service that we don't start is up, and can know where its model is."""
    if not _is_listening(address):
        message = (
            f'nothing answers at {_origin(address)}. Add --start "CMD", with the command that starts it.'
        )
        raise invalid(message, Source("--url"))
    if port is None:
        message = (
            'a service that is already running would ask its real model. Add --start "CMD" to have a copy '
            f"started, or add --port 8900 and start it with {_model_variable(8900)}."
        )
        raise invalid(message, Source("--url"))


def _model_variable(port: int | None) -> str:
    return f"OPENAI_BASE_URL=http://127.0.0.1:{port}/openai/v1 (or /anthropic, /gemini)"


def _origin(address: httpx.URL) -> httpx.URL:
    return display_url(address).copy_with(path="")


def _is_listening(address: httpx.URL) -> bool:
    try:
        return asyncio.run(asyncio.wait_for(accepts_connections(address), _SECONDS_TO_CONNECT))
    except TimeoutError:
        return False


@dataclass
class _ServiceSearch:
    """The search for one service. `http` holds the keys that every attempt has."""

    search: FormSearch
    http: dict[str, str]
    address: httpx.URL
    timeout: float | None = None

    def find(self) -> Contact:
        # This starts the service, which may also say what it wants.
        first = self._send(usual_shapes(self.address.path)[0])
        if self.search.is_interrupted or first.timed_out:
            return first.because(f"{first.failure}. Does it answer a POST of JSON at that URL?")
        if first.observed.port:
            self.address = self.address.copy_with(port=first.observed.port)
        if "start" in self.http and not first.observed.port:  # It never listened.
            return first.because(first.failure)
        self.timeout = max(3 * first.seconds, _MIN_SECONDS_FOR_A_GUESS)
        document = next(filter(post_routes, map(self._get, _OPENAPI_PATHS)), None)
        if first.observed.lacks_route:
            return first.because(self._explain_no_route(document))
        tried = []
        for shape, contact in self._attempts(first, document):
            if contact.heard and contact.reply:
                return self._read_answers(shape, contact)
            tried.append(contact)
            has_own_model = "start" not in self.http and contact.replied and not contact.asked
            if contact.strayed or has_own_model or self.search.is_interrupted:
                return contact.because(
                    f"it answered {brief(contact.reply and contact.reply.text)}. Was it started with "
                    f"{_model_variable(self.search.options.port)}?"
                )
        return self._give_up(furthest(tried))

    def _attempts(self, first: Contact, document: Any) -> Iterator[tuple[Shape, Contact]]:
        """Try the body that the service describes, then one that its refusals ask for, then the usual."""
        first_shape, *others = usual_shapes(self.address.path)
        if described := self._described_shape(document):
            yield described, self._send(described)
        yield first_shape, first
        learnt: dict[str, Any] = {}
        if first_shape.body.keys() == {"message"}:
            learnt["properties"] = {"message": {}}  # A refusal doesn't name the fields that were right.
        refused = first
        for _ in range(_MAX_CORRECTIONS):
            if not (refused.reply and refused.reply.error and learn_from_refusal(learnt, refused.reply.text)):
                break
            if shape := shape_from_schema(learnt, self.address.path):
                refused = self._send(shape)
                yield shape, refused
        # It may be a required text of an unusual name that carries the message.
        learnt.get("properties", {}).pop("message", None)
        if shape := shape_from_schema(learnt, self.address.path):
            yield shape, self._send(shape)
        for shape in others:
            yield shape, self._send(shape)

    def _described_shape(self, document: Any) -> Shape | None:
        schema = body_schema(document, self.address.path)
        if schema is None:
            return None
        if {"session_id", "new_message"} <= field_names(schema):
            apps = self._get("/list-apps")
            if isinstance(apps, list) and apps:
                return adk_shape(str(apps[0]))
        return shape_from_schema(schema, self.address.path)

    def _read_answers(self, shape: Shape, raw: Contact) -> Contact:
        """Find the keys that read the answers to a body that works, and that keep a conversation."""
        assert raw.reply
        answer = RawAnswer.parse(raw.reply.text)
        blocks: list[dict[str, Any]] = []
        if shape.protocol and (answer.protocol or answer.is_plain_text) and not shape.id_key:
            blocks.append({"protocol": answer.protocol or shape.protocol})
        for keys in self._ways_to_converse(shape, answer):
            blocks.append({"body": keys["body"], **answer.reading(), **keys})
        contacts = []
        for keys in blocks:
            contacts.append(self.search.attempt({"http": self.http | keys}))
            if contacts[-1].works or self.search.is_interrupted:
                break
        return furthest(contacts)

    def _ways_to_converse(self, shape: Shape, answer: RawAnswer) -> Iterator[dict[str, Any]]:
        """Yield bodies with the id that the service hands out, with one of ours, and with none."""
        if shape.conversation:
            yield shape.conversation
            return
        found = answer.conversation_id()
        key = shape.id_key or (found and found[1])
        if key and key not in shape.body and SESSION not in shape.body.values():
            again = self._send(shape).reply if found else None
            # An id that stays the same is only the name of a default conversation.
            if found and again and RawAnswer.parse(again.text).conversation_id() != found:
                yield {"body": shape.body | {key: "{{ captured.thread }}"}, "capture": {"thread": found[0]}}
            yield {"body": shape.body | {key: SESSION}}
        yield {"body": shape.body}

    def _give_up(self, best: Contact) -> Contact:
        assert best.suite.agent and best.suite.agent.http
        if best.asked and best.reply:
            return self._read_answers(Shape(best.suite.agent.http.body), best)
        outcome = f"it answered {brief(best.reply.text)}" if best.reply else best.failure
        keys = ", ".join(f"{key}: {brief(value)}" for key, value in self.http.items())
        block = "agent: {http: {" + keys + ', body: {KEY: "{{ input }}"}}}'
        return best.because(
            f"no usual body led it to. To {brief(best.suite.agent.http.body, 100)} {outcome}. "
            f'Write its body, and any "headers", in a suite.yaml: {block}'
        )

    def _explain_no_route(self, document: Any) -> str:
        cause = f"the service takes no POST at {self.address.path}"
        routes = sorted(post_routes(document), key=lambda route: ("{" in route, len(route)))[:_ROUTES_SHOWN]
        if not routes:
            return f"{cause}. End --url with the path that takes a message, such as /chat"
        return f"{cause}. End --url with {' or '.join(map(shlex.quote, routes))}"

    def _send(self, shape: Shape) -> Contact:
        """Post a body, and take the raw answer as the reply."""
        keys: dict[str, Any] = {"body": shape.body, "reply": WHOLE_BODY}
        return self.search.attempt({"http": self.http | keys}, self.timeout)

    def _get(self, path: str) -> Any:
        """Return a JSON document of the service, or None."""
        url = self.address.copy_with(path=path, query=None)
        response = asyncio.run(try_request("GET", url, {}, max_bytes=MAX_OUTPUT_BYTES))
        return json_or_text(response.body) if response and response.status == 200 else None
