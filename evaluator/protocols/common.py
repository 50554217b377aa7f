"""What the wire protocols share: reading untrusted JSON, request validation, error bodies, token counts.

The readers never raise: a value of the wrong shape reads as empty. The validators yield error
messages, each of which gives the place in the request, what is wrong, and how to fix it.
"""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Self

from evaluator._util.json import brief, utf8
from evaluator.trace.messages import Message

DEFAULT_REFUSAL = "I can't help with that request."
CREATED_AT = 1_700_000_000
"""The time in every response. It is fixed, so that responses are the same on every run."""
HISTORY_KEYS = ("messages", "input", "contents")
"""The keys under which the protocols keep a request's messages."""
THINKING_MODES = ("enabled", "adaptive")
"""The values of `thinking.type` that turn thinking on."""

_CHARACTERS_PER_TOKEN = 4
_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]+")
# A gateway's "vendor/model", a local server's "model:tag", and the families that other vendors serve.
_OTHER_SERVERS_MODEL = re.compile(
    r"^(?!arn:)[^/]*/|:(?:latest|\d[\d.]*b)|local|gpt-oss|deepseek|qwen|qwq|llama|[ie]stral|mixtral|gemma|grok"
    r"|kimi|moonshot|glm|minimax|doubao|ernie|hunyuan|sonar|command|nemotron|granite|\bphi|mimo|^yi-|^step-",
    re.IGNORECASE,
)
_STATUS_MESSAGES = {
    400: "The request is not valid.",
    401: "The API key is not valid.",
    402: "The account has no credit left.",
    403: "The API key may not use this resource.",
    404: "The resource was not found.",
    408: "The request timed out.",
    409: "The request conflicts with another one.",
    413: "The request is too large.",
    422: "The request could not be processed.",
    429: "The rate limit was exceeded. Try again later.",
    500: "The server had an internal error.",
    502: "The gateway got a bad answer.",
    503: "The service is unavailable. Try again later.",
    504: "The gateway timed out.",
    529: "The service is overloaded. Try again later.",
}
_OPENAI_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


class RuleError(str):
    """A validator's message about a rule that some compatible servers lack, and that a suite may relax."""

    rule: str

    def __new__(cls, rule: str, message: str) -> Self:
        error = super().__new__(cls, message)
        error.rule = rule
        return error


def as_object(value: Any) -> dict[str, Any]:
    """Return the value if it is a JSON object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[dict[str, Any]]:
    """Return the JSON objects in a list, skipping its other items."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def text_at(holder: Any, key: str) -> str:
    """Return the text under a key, or an empty one."""
    if isinstance(holder, dict) and isinstance(value := holder.get(key), str):
        return value
    return ""


def count_at(holder: Any, key: str) -> int:
    """Return the plausible count under a key, or zero."""
    value = as_object(holder).get(key)
    if type(value) is int and 0 < value < 10**12:
        return value
    return 0


def get_field(holder: Any, key: str) -> Any:
    """Return the value under a camelCase key or its snake_case form. Google's APIs take both."""
    fields = as_object(holder)
    return fields.get(key, fields.get(_snake_case(key)))


@cache
def _snake_case(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def join_lines(texts: Iterable[str]) -> str:
    """Join the texts that aren't empty with line breaks."""
    return "\n".join(text for text in texts if text)


def content_text(content: Any) -> str:
    """Return the text of a message's content, which is a text or a list of parts."""
    if isinstance(content, str):
        return content
    return join_lines(text_at(part, "text") for part in objects_in(content))


def first_choice(choices: Any) -> dict[str, Any]:
    """Return the choice or candidate with index 0, which is the only one that is read."""
    return next((choice for choice in objects_in(choices) if not choice.get("index")), {})


def last_user_texts(body: Any) -> list[str]:
    """Return the texts of a request's last message, if that is the user's. A tool's result has none."""
    fields = as_object(body)
    history = next((fields[key] for key in HISTORY_KEYS if key in fields), None)
    if isinstance(history, str):
        return [history]
    messages = [item for item in objects_in(history) if item.get("role") not in ("system", "developer")]
    if not messages or messages[-1].get("role", "user") != "user":
        return []
    content = messages[-1].get("content") or messages[-1].get("parts")
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return [text.strip() for text in texts if isinstance(text, str)]


def is_for_other_server(model: str) -> bool:
    """Whether a model's name shows that a compatible server gets the request, and not the API's owner.

    A rule that only the owner is known to have doesn't apply then.
    """
    return bool(_OTHER_SERVERS_MODEL.search(model))


def is_for_openai(model: str) -> bool:
    """Whether a request for this model may be meant for OpenAI itself."""
    return not (is_for_other_server(model) or "claude" in model or "gemini" in model)


def make_signature(reasoning: str) -> str:
    """Return the opaque signature that goes with scripted reasoning. It is the same on every run."""
    return b64encode(hashlib.sha256(utf8(reasoning)).digest()).decode()


def read_output_tokens(usage: Any, input_key: str, output_key: str) -> int:
    """Read the output tokens of OpenAI's usage. Some compatible servers count reasoning only in the total."""
    return max(count_at(usage, output_key), count_at(usage, "total_tokens") - count_at(usage, input_key))


def validate_envelope(body: Any, roles: tuple[str, ...]) -> Iterator[str]:
    """Validate the outline of a request that has `model` and `messages`."""
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `model` and `messages`."
    if not text_at(body, "model"):
        yield "model: required. Give the model's name as text."
    if not isinstance(body.get("stream"), bool | None):
        yield "stream: must be true or false."
    if not isinstance(body.get("tools"), list | None):
        yield "tools: must be a list of tools."
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages:
        yield "messages: required. Give a list of at least one message."
    for index, message in enumerate(messages):
        if not isinstance(message, dict):
            yield f"messages.{index}: must be an object with `role` and `content`."
        if message.get("role") not in roles:
            role = brief(message.get("role"))
            yield f"messages.{index}.role: {role} is not a role here. Use one of {', '.join(roles)}."


def validate_content(place: str, content: Any) -> Iterator[str]:
    """Validate a message's content. Unknown types of part pass, since providers keep adding them."""
    if isinstance(content, str):
        return
    if not isinstance(content, list):
        yield f"{place}: must be text or a list of parts, not {brief(content, 60)}. Send data as JSON text."
    for index, part in enumerate(content):
        if not text_at(part, "type"):
            yield f"{place}.{index}: a part must be an object with a `type`. Send data as JSON text."
        if part["type"] == "text" and not isinstance(part.get("text"), str):
            yield f"{place}.{index}.text: required, as text."


def validate_tool_name(place: str, name: Any, max_length: int) -> Iterator[str]:
    """Validate a tool's name by the rule that OpenAI and Anthropic share."""
    if isinstance(name, str) and len(name) <= max_length and _TOOL_NAME.fullmatch(name):
        return
    error = f"{place}: {brief(name)} is not a tool name. Use 1 to {max_length} ASCII letters, digits, _ or -."
    yield RuleError("tool_name", error) if name and isinstance(name, str) else error


def format_ids(call_ids: Iterable[str]) -> str:
    """List tool call ids for an error message."""
    return brief(sorted(call_ids))


def status_message(status: int) -> str:
    """Return the default error message for an HTTP status."""
    return _STATUS_MESSAGES.get(status, f"The request failed with status {status}.")


def build_openai_error(status: int, message: str | None, code: str | None) -> dict[str, Any]:
    """Build the error body that all of OpenAI's APIs use."""
    if status >= 500:
        error_type = "server_error"
    elif status == 429:
        error_type = "rate_limit_error"
    else:
        error_type = "invalid_request_error"
    return {
        "error": {
            "message": message or status_message(status),
            "type": error_type,
            "param": None,
            "code": code or _OPENAI_ERROR_CODES.get(status),
        }
    }


def estimate_tokens(characters: int) -> int:
    """Estimate how many tokens a text of this length has, without a tokenizer."""
    return characters // _CHARACTERS_PER_TOKEN + 1


def estimate_input_tokens(messages: Iterable[Message]) -> int:
    """Estimate how many tokens the messages' texts have."""
    return estimate_tokens(sum(len(message.text) for message in messages))
