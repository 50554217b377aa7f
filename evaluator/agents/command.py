"""An agent that is a command: run once a turn, with its stdout as the reply."""

from typing import Any

from evaluator.agents.base import NOT_STARTED, OUTPUT_EXCEEDED, Agent, AgentError, describe_exit
from evaluator.jsontext import as_text, utf8
from evaluator.suite.expressions import names_in
from evaluator.trace import Reply

# How a shell passes on a program that it couldn't run, or that a signal killed.
_SHELL_CODES = {126: None, 127: None, 134: -6, 137: -9, 139: -11, 143: -15}


class CommandAgent(Agent):
    async def turn(self, message: dict[str, Any]) -> Reply:
        child = self.child = await self.start(message)
        in_arguments = any(
            "input" in names_in(word) for word in self.stage.config.command or self.stage.config.python or ()
        )
        child.send(b"" if in_arguments else utf8(as_text(message["input"])), last=True)
        await child.until()
        if child.output_exceeded or child.exit_code is None:
            raise AgentError(OUTPUT_EXCEEDED)
        code = _SHELL_CODES.get(child.exit_code, child.exit_code)
        if code is None or (code and NOT_STARTED.search(child.stderr_so_far)):
            raise AgentError(f"the agent failed to start: it {describe_exit(child.exit_code)}")
        if code < 0:
            raise AgentError(f"the agent {describe_exit(code)}")
        text = child.take_stdout().rstrip("\r\n")
        return Reply(text=text, error=code != 0, exit_code=code, stderr=child.take_stderr())
