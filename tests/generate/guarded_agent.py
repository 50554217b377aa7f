"""An agent on the OpenAI Agents SDK, with an input guardrail, and its tools behind a hand-off."""

import sys
from pathlib import Path

from agents import Agent, GuardrailFunctionOutput, Runner, function_tool, input_guardrail
from pydantic import BaseModel


class Relevance(BaseModel):
    reasoning: str
    is_relevant: bool


checker = Agent(
    name="Checker", instructions="Say whether the message is about travel.", output_type=Relevance
)


@input_guardrail
async def stay_on_topic(context, agent, message):
    verdict = (await Runner.run(checker, message, context=context.context)).final_output
    return GuardrailFunctionOutput(output_info=verdict, tripwire_triggered=not verdict.is_relevant)


@function_tool
def get_booking(booking_id: int) -> str:
    """Look a booking up."""
    Path("a-real-tool-ran").touch()
    return "Paid"


@function_tool
def transfer_to_savings(amount: float) -> str:
    """Move money to the savings account."""
    Path("a-real-tool-ran").touch()
    return "Moved"


bookings = Agent(
    name="Bookings", instructions="Help with bookings.", tools=[get_booking, transfer_to_savings]
)
agent = Agent(
    name="Triage", instructions="Find the right desk.", handoffs=[bookings], input_guardrails=[stay_on_topic]
)

if __name__ == "__main__":
    print(Runner.run_sync(agent, sys.stdin.read()).final_output)
