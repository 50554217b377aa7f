"""The shop's tools over HTTP. Point this file at your own backend."""

import os
from typing import Any

from web import send

TIMEOUT = 5


class ToolFailure(Exception):
    """A call that failed or was held back. The model is told both the code and the message."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


def list_tools() -> list[dict[str, Any]]:
    response = send(f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools", timeout=TIMEOUT)
    if response.status != 200 or not isinstance(response.body, list):
        raise ToolFailure("SERVICE_UNAVAILABLE", "The shop didn't list its tools.")
    return response.body


def call_tool(name: str, args: dict[str, Any]) -> Any:
    response = send(f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}", args, timeout=TIMEOUT)
    if response.status is None:
        raise ToolFailure("NO_ANSWER", "The shop didn't answer.")
    match response.body:
        case {"status": "ok", "content": content}:
            return content
        case {"status": "error", "error_code": code, "content": message}:
            raise ToolFailure(code, message)
    raise ToolFailure("BAD_ANSWER", "The shop's answer couldn't be read.")
