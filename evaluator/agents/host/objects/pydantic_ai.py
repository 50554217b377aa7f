"""Runs an agent of Pydantic AI."""

from __future__ import annotations

from typing import Any

from pydantic_ai import DeferredToolRequests, DeferredToolResults, ModelRetry, ToolApproved, ToolDenied

from .base import Adapter, Paused, PausedCall, as_text


class PydanticAIAdapter(Adapter):
    """Carries the messages of each run into the next."""

    def begin(self, context: Any) -> None:
        self._deps = self.typed_context(self.agent.deps_type, context)
        self._messages: list[Any] = []

    def send(self, user_input: Any) -> Any:
        return self._run(as_text(user_input), None)

    def resume(self, answer: Any) -> Any:
        results = DeferredToolResults()
        for call in self._deferred.approvals:
            results.approvals[call.tool_call_id] = _approval(answer)
        for call in self._deferred.calls:  # A tool that is run elsewhere, whose result is the answer.
            refusal = ModelRetry(ToolDenied().message)
            results.calls[call.tool_call_id] = refusal if answer is False else answer
        return self._run(None, results)

    def _run(self, prompt: str | None, results: Any) -> Any:
        run = self.agent.run(
            prompt, deps=self._deps, message_history=self._messages, deferred_tool_results=results
        )
        result = self.wait(run)
        self._messages = result.all_messages()
        if not isinstance(result.output, DeferredToolRequests):
            return result.output
        deferred = self._deferred = result.output
        calls = [
            PausedCall(call.tool_name, call.args_as_dict(), deferred.metadata.get(call.tool_call_id))
            for call in (*deferred.approvals, *deferred.calls)
        ]
        return Paused(calls, result.response.text or "")


def _approval(answer: Any) -> Any:
    """Approve with a mapping as the call's arguments, and refuse with anything else as the reason."""
    if isinstance(answer, bool):
        return answer
    if isinstance(answer, dict):
        return ToolApproved(override_args=answer)
    return ToolDenied(f"{ToolDenied().message} {as_text(answer)}")


ADAPTER = PydanticAIAdapter
