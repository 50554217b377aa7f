"""MCP on stdio: each line is relayed to the running case. It starts with every turn, so it imports little."""

import os
import time
from base64 import b64encode
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from threading import Lock, Thread
from typing import IO, Any
from urllib.parse import quote, urlsplit

from evaluator._util.json import dump_json, json_or_text, shorten, utf8

RELAYED_HEADER = "agent-eval-relayed"
"""The header that marks a message from stdio."""
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_INTERNAL_ERROR = -32603
_SECONDS_FOR_LAST_RESPONSES = 10


def rpc_error(request_id: Any, code: int, message: str) -> dict[str, Any]:
    """Build a JSON-RPC error response."""
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}


def find_url(environment: Mapping[str, str]) -> str | None:
    """Find the running case's MCP URL.

    MCP clients pass on little more than PATH, so a run also leaves its address in a folder there.
    """
    if url := environment.get("AGENT_EVAL_MCP_URL"):
        return url
    for folder in filter(None, environment.get("PATH", "").split(os.pathsep)):
        with suppress(OSError, UnicodeError):
            if base := Path(folder, "agent-eval.url").read_text(encoding="utf-8-sig").strip():
                return f"{base.rstrip('/')}/mcp"
    return None


class StdioBridge:
    """Posts each JSON-RPC line to a case's URL, and writes the response as a line to `output`."""

    def __init__(self, url: str, output: IO[bytes]) -> None:
        """Raise ValueError if the URL can't be a case's."""
        parts = urlsplit(url)
        if parts.scheme != "http" or not parts.hostname or " " in url or not url.isprintable():
            raise ValueError(url)
        self._address = parts.hostname, parts.port
        self._path = quote(parts.path, safe="/%")
        self._output = output
        self._output_lock = Lock()
        self._agreed_version: str | None = None
        self._pending: dict[str, Thread] = {}

    def relay(self, lines: Iterable[bytes]) -> None:
        """Relay the lines, and then wait a while for the responses that are still due."""
        for line in filter(bytes.strip, lines):
            self._post(line)
        deadline = time.monotonic() + _SECONDS_FOR_LAST_RESPONSES
        for thread in self._pending.copy().values():
            thread.join(max(0, deadline - time.monotonic()))

    def _post(self, line: bytes) -> None:
        """Send one message. A thread waits for the response, so that a tool that hangs delays no other."""
        message = json_or_text(line.decode("utf-8-sig", "replace"))
        if _get(message, "method") == "notifications/cancelled":
            self._pending.pop(dump_json(_get(message, "params", "requestId")), None)
            return
        connection = HTTPConnection(*self._address)
        try:
            connection.request("POST", self._path, line, self._headers(message))
        except OSError as error:
            connection.close()
            self._write_response(message, f"no case could be reached ({error})")
            return
        thread = Thread(target=self._await_response, args=(message, connection), daemon=True)
        self._pending[_pending_key(message)] = thread
        thread.start()

    def _headers(self, message: Any) -> dict[str, str]:
        repeated = {
            "MCP-Protocol-Version": _get(message, "params", "_meta", _VERSION_KEY) or self._agreed_version,
            "Mcp-Method": _get(message, "method"),
            "Mcp-Name": _get(message, "params", "name"),
        }
        return {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            RELAYED_HEADER: "1",
            **{name: _header_value(value) for name, value in repeated.items() if isinstance(value, str)},
        }

    def _await_response(self, message: Any, connection: HTTPConnection) -> None:
        try:
            with closing(connection):
                response = json_or_text(connection.getresponse().read().decode("utf-8", "replace"))
        except (OSError, HTTPException) as error:
            response = f"the case ended without an answer ({error})"
        if _get(message, "method") == "initialize":
            self._agreed_version = _get(response, "result", "protocolVersion")
        self._write_response(message, response)
        self._pending.pop(_pending_key(message), None)

    def _write_response(self, message: Any, response: Any) -> None:
        """Write the response to a message. Anything but a JSON-RPC response is turned into an error."""
        if isinstance(message, dict) and not {"id", "method"} <= message.keys():
            return  # Only a request gets one.
        is_batch = isinstance(message, list) and message
        if is_batch and (isinstance(response, list) or not response):
            if response:  # A batch of notifications gets none.
                self._write_line(response)
            return
        if _get(response, "jsonrpc") is None:
            why = _get(response, "error", "message") or f"agent-eval: {shorten(str(response))}"
            response = rpc_error(None, _INTERNAL_ERROR, why)
        # A refusal over HTTP may have no id, and on stdio nothing else ties it to its request.
        self._write_line({**response, "id": _get(message, "id")})

    def _write_line(self, value: Any) -> None:
        with self._output_lock, suppress(BrokenPipeError):
            self._output.write(utf8(dump_json(value)) + b"\n")
            self._output.flush()


def _pending_key(message: Any) -> str:
    """Return what tells a request from the others that are due: its id, or all of a batch."""
    return dump_json(message if isinstance(message, list) else _get(message, "id"))


def _get(value: Any, *keys: str) -> Any:
    """Return the value at these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _header_value(text: str) -> str:
    """Encode a text for a header, in base64 if it isn't plain."""
    if text.isascii() and text.isprintable() and text == text.strip() and not text.startswith("=?"):
        return text
    return f"=?base64?{b64encode(utf8(text)).decode()}?="
