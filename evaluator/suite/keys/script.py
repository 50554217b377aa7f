"""The steps of a scripted model."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, ValidationInfo

from evaluator.suite.keys.base import ConfigModel
from evaluator.suite.keys.fields import (
    Count,
    Duration,
    Flag,
    Many,
    Name,
    Text,
    choice,
    expression,
    kind,
    name,
    refuse_fault,
    template,
    whole,
)
from evaluator.suite.source import suggest

SCRIPT_NAMES = ("user", "turn", "model", "system", "state", "last_tool")


def _requested_tool(value: Any, info: ValidationInfo) -> str:
    tool, reading = name(value), info.context
    if not reading or reading.tools is None or reading.unknown_tools_in_script:
        return tool
    if "{{" not in tool and tool not in reading.tools:
        advice = suggest(tool, reading.tools) if reading.tools else 'Declare it under "tools" in suite.yaml.'
        on_purpose = 'If the model makes it up on purpose, add "tolerate: unknown_tool".'
        refuse_fault(f'the suite declares no tool "{tool}". {advice} {on_purpose}')
    return tool


class ScriptedCall(ConfigModel):
    label = "a script's call"
    shorthand = "name"

    name: Annotated[str, kind(_requested_tool, str), template(SCRIPT_NAMES)]
    args: Annotated[Any, template(SCRIPT_NAMES)] = Field({}, description="Text is sent as it is.")


class Tokens(ConfigModel):
    label = "usage"

    input: Count = 0
    output: Count = 0


class ScriptStep(ConfigModel):
    label = "a script step"

    say: Annotated[Text, template(SCRIPT_NAMES)] = Field("", description="The model's text.")
    call: Many[ScriptedCall] = Field((), description="A tool call, or a list of parallel ones.")
    stop: Name | None = Field(None, description="end_turn, tool_use, pause_turn, max_tokens or refusal.")
    error: Annotated[int, whole(400, 599)] | None = Field(None, description="An HTTP status to answer with.")
    fault: Annotated[str, choice("disconnect", "cut_stream", "stream_error", "malformed", "hang")] | None = (
        None
    )
    when: Annotated[str | None, expression(*SCRIPT_NAMES)] = Field(None, description="An expression.")
    times: Annotated[int | None, whole(1, also="always")] = 1
    optional: Flag = Field(False, description="The step may be left over.")
    delay: Duration = 0
    usage: Tokens | None = None

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if not (self.has("say") or self.call or self.stop or self.error or self.fault):
            yield "", 'this step answers nothing. Give it "say", "call", "stop", "error" or "fault".'
        if self.error and (self.has("say") or self.call or self.stop or self.fault):
            yield "error", 'a step with "error" sends nothing else. Move the rest to a step of its own.'
