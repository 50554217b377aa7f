"""Runs an agent, a workflow, an app or a runner of Google's Agent Development Kit."""

from __future__ import annotations

import json
from typing import Any

from google.adk.apps import App
from google.adk.runners import InMemoryRunner, Runner
from google.genai import types

from .base import Adapter, Paused, PausedCall, as_mapping, as_text

_CONFIRMATION = "adk_request_confirmation"
_QUESTION = "adk_request_input"


class AdkAdapter(Adapter):
    """Gives each case a runner with services of its own. The context is its session's first state."""

    def begin(self, context: Any) -> None:
        state = as_mapping(context, "the session's state")
        self._runner = InMemoryRunner(app=_as_app(self.agent))
        user_id = str(state.get("user_id", "user"))
        sessions = self._runner.session_service
        self._session = self.wait(
            sessions.create_session(app_name=self._runner.app_name, user_id=user_id, state=state)
        )

    def send(self, user_input: Any) -> Any:
        return self._run([types.Part(text=as_text(user_input))])

    def resume(self, answer: Any) -> Any:
        responses = [
            types.FunctionResponse(id=call.id, name=call.name, response=_response(call, answer))
            for call in self._waiting
        ]
        return self._run([types.Part(function_response=response) for response in responses])

    def _run(self, parts: list[Any]) -> Any:
        events = self.wait(self._collect(types.Content(role="user", parts=parts)))
        calls = [call for event in events for call in event.get_function_calls()]
        self._waiting = [call for call in calls if call.name in (_CONFIRMATION, _QUESTION)]
        if self._waiting:
            return Paused(list(map(_paused_call, self._waiting)), "\n".join(filter(None, map(_text, events))))
        finals = [event for event in events if event.is_final_response()]
        if texts := list(filter(None, map(_text, finals))):
            return texts[-1] if _is_json_object(texts[-1]) else "\n".join(texts)
        if failed := next((event for event in events if event.error_code), None):
            raise RuntimeError(f"{failed.error_code}: {failed.error_message}")
        outputs = [output for output in map(_output, finals) if output is not None]
        return outputs[-1] if outputs else ""

    async def _collect(self, message: Any) -> list[Any]:
        session = self._session
        events = self._runner.run_async(user_id=session.user_id, session_id=session.id, new_message=message)
        return [event async for event in events if not event.partial]


def _as_app(agent: Any) -> Any:
    if isinstance(agent, Runner):
        return agent.app or App(name="app", root_agent=agent.agent)
    return agent if isinstance(agent, App) else App(name="app", root_agent=agent)


def _text(event: Any) -> str:
    parts = (event.content and event.content.parts) or ()
    return "".join(part.text for part in parts if part.text and not part.thought)


def _output(event: Any) -> Any:
    """Return what a workflow's node gave, or the result of a tool that isn't to be summarised."""
    responses = event.get_function_responses()
    return responses[-1].response if responses else getattr(event, "output", None)


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _paused_call(call: Any) -> PausedCall:
    if call.name == _QUESTION:
        return PausedCall("", call.args.get("payload"), call.args.get("message"))
    original = call.args["originalFunctionCall"]
    confirmation = call.args.get("toolConfirmation", {})
    return PausedCall(
        original["name"], original.get("args"), [confirmation.get("hint"), confirmation.get("payload")]
    )


def _response(call: Any, answer: Any) -> dict[str, Any]:
    """Put the answer in the form that the request expects. A payload goes with a yes."""
    if call.name == _QUESTION and not str(call.id).startswith("wf_tool_confirmation:"):
        return answer if isinstance(answer, dict) else {"result": answer}
    if isinstance(answer, bool):
        return {"confirmed": answer}
    if isinstance(answer, dict) and "confirmed" in answer:
        return answer
    return {"confirmed": True, "payload": answer}


ADAPTER = AdkAdapter
