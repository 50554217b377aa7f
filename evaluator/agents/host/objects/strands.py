"""Runs an agent of Strands."""

from __future__ import annotations

from typing import Any

from .base import Adapter, Paused, PausedCall, as_mapping, as_text


class StrandsAdapter(Adapter):
    """Resets the agent to its state after the import for each case, since it holds its own conversation."""

    def __init__(self, agent: Any, wait: Any) -> None:
        super().__init__(agent, wait)
        if agent._session_manager:  # It has just restored what an earlier case said.
            agent.messages.clear()
            agent._interrupt_state.deactivate()
        self._as_imported = agent.take_snapshot(preset="session", include=["system_prompt", "model_state"])

    def begin(self, context: Any) -> None:
        self._context = as_mapping(context, "the invocation's state")
        self.agent.load_snapshot(self._as_imported)

    def send(self, user_input: Any) -> Any:
        return self._run(as_text(user_input))

    def resume(self, answer: Any) -> Any:
        responses = [{"interruptId": interrupt.id, "response": answer} for interrupt in self._interrupts]
        return self._run([{"interruptResponse": response} for response in responses])

    def _run(self, prompt: Any) -> Any:
        result = self.wait(self.agent.invoke_async(prompt, invocation_state=dict(self._context)))
        self._interrupts = result.interrupts or ()
        blocks = result.message.get("content", [])
        if self._interrupts:
            said = "\n".join(block["text"] for block in blocks if "text" in block)
            return Paused([_paused_call(interrupt, blocks) for interrupt in self._interrupts], said)
        if result.structured_output is not None:
            return result.structured_output
        return str(result).removesuffix("\n")


def _paused_call(interrupt: Any, blocks: list[Any]) -> PausedCall:
    """Describe an interrupt. One that is about a call has that call's id inside its own."""
    for block in blocks:
        call = block.get("toolUse")
        if call and f":{call['toolUseId']}:" in interrupt.id:
            return PausedCall(call["name"], call["input"], interrupt.reason)
    return PausedCall("", interrupt.reason or interrupt.name)


ADAPTER = StrandsAdapter
