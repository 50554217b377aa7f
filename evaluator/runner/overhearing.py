"""Following a conversation from the model's side alone, when nobody reports the agent's replies."""

from collections.abc import Sequence
from typing import Any

from evaluator.jsontext import as_text, json_or_text
from evaluator.trace import Event, ModelAnswer


def _user_texts(body: Any) -> list[str]:
    """The texts of a request's last message, if that is the user's. A tool's result has none."""
    keys = ("messages", "input", "contents")
    messages = next((body[key] for key in keys if key in body), None) if isinstance(body, dict) else None
    if not isinstance(messages, list):
        return [messages] if isinstance(messages, str) else []
    spoken = [m for m in messages if isinstance(m, dict) and m.get("role") not in ("system", "developer")]
    if not spoken or spoken[-1].get("role", "user") != "user":
        return []
    content = spoken[-1].get("content") or spoken[-1].get("parts")
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return [text.strip() for text in texts if isinstance(text, str)]


def ends_with_user_input(body: bytes, user: Any) -> bool:
    """Whether a model request ends with this input, alone or on its last lines.

    Anything looser would take "Answer yes or no" for the user's "yes", and so for a confirmation.
    """
    wanted = as_text(user).strip()
    return any(
        f"\n{text}".endswith(f"\n{wanted}") or (not isinstance(user, str) and json_or_text(text) == user)
        for text in _user_texts(json_or_text(body.decode("utf-8-sig", "replace")))
    )


def whole_answers(events: Sequence[Event], turn: int) -> list[ModelAnswer]:
    answers = (event for event in events if isinstance(event, ModelAnswer) and event.turn == turn)
    return [answer for answer in answers if answer.status == 200 and not answer.fault]
