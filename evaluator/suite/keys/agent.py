"""The keys that say how to run the agent."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from evaluator.suite.keys.base import Keys
from evaluator.suite.keys.fields import CommandLine, Name, Text, choice, template

AGENT_NAMES = ("input", "tools_url", "openai_url", "anthropic_url")
FORMS = ("command",)


class AgentKeys(Keys):
    label = "agent"

    command: Annotated[CommandLine, template(AGENT_NAMES)] | None = Field(
        None, description="No shell is used."
    )
    io: Annotated[str, choice("plain", "jsonl")] = Field("plain", description="jsonl: one line a turn.")
    cwd: Annotated[Name, template(AGENT_NAMES)] = Field(".", description="By default the suite's folder.")
    env: dict[str, Annotated[Text, template(AGENT_NAMES)]] = Field({}, description="Variables to add.")

    def conflicts(self) -> Iterator[tuple[str, str]]:
        for variable in self.env:
            if not variable or "=" in variable or "\0" in variable:
                yield "env", f'"{variable}" is not a variable\'s name. Write each as NAME: value.'
        for key, values in (("cwd", [self.cwd]), ("env", list(self.env.values()))):
            if any("\0" in value for value in values):
                yield key, f'"{key}" can\'t hold a NUL character. Remove it.'
