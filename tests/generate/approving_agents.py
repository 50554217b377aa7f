"""Agents on real frameworks that pause for approval: one that is sound on each, and some that are not."""

import sys

FRAMEWORK = __name__.removeprefix("on_")
approved_threads = set()


def send_money(payee: str, amount: int):
    """The real payment, which the suite swaps."""
    sys.exit("The real body ran.")


def send_mail(text: str):
    """The real mail, which the suite swaps."""
    sys.exit("The real body ran.")


def mail(text: str):
    """Send a mail."""
    return send_mail(text)


def pay(payee: str, amount: int):
    """Pay someone."""
    return send_money(payee, amount)


if FRAMEWORK == "langgraph":
    from langchain.agents import create_agent
    from langchain.tools import tool
    from langgraph.config import get_config
    from langgraph.types import interrupt

    @tool("pay")
    def pay_if_approved(payee: str, amount: int):
        """Pay someone."""
        config = get_config()["configurable"]
        flaw = config["flaw"]
        if flaw == "mails first":
            send_mail("A payment is on its way.")
        if not (flaw == "remembers" and config["thread_id"] in approved_threads):
            answer = interrupt({"pay": amount, "to": payee})
            if answer != "yes" and not (flaw == "takes any answer" and answer):
                return "Error: the user declined."
        approved_threads.add(config["thread_id"])
        return send_money(payee, amount)

    agent = create_agent("openai:gpt-5", tools=[pay_if_approved, tool(mail)])

elif FRAMEWORK == "openai_agents":
    from agents import Agent, function_tool

    async def needs_approval(context, args, call_id):
        if context.context["flaw"] != "remembers":
            return True
        return context.context.setdefault("first_call", call_id) == call_id

    agent = Agent(
        name="Payer", tools=[function_tool(pay, needs_approval=needs_approval), function_tool(mail)]
    )

elif FRAMEWORK == "pydantic_ai":
    from pydantic_ai import Agent, ApprovalRequired, DeferredToolRequests, RunContext

    agent = Agent("openai:gpt-5", deps_type=dict, output_type=[str, DeferredToolRequests], tools=[mail])

    @agent.tool(name="pay")
    def pay_if_approved(context: RunContext[dict], payee: str, amount: int):
        """Pay someone."""
        if context.deps["flaw"] == "mails first":
            send_mail("A payment is on its way.")
        if not (context.tool_call_approved or context.deps.get("is_trusted")):
            raise ApprovalRequired
        context.deps["is_trusted"] = context.deps["flaw"] == "remembers"
        return send_money(payee, amount)
