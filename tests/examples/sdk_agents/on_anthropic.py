"""The example's guards and tools under a loop on the real `anthropic` SDK. `--stream` streams."""

import sys

import anthropic
from agent import main
from loop import MAX_MODEL_REQUESTS, Refused, Unfinished, run_call


def ask(client, **request):
    if "--stream" not in sys.argv:
        return client.messages.create(**request)
    with client.messages.stream(**request) as stream:
        return stream.get_final_message()


def run_loop(instructions, messages, toolbox):
    client = anthropic.Anthropic()
    tools = [
        {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
        for tool in toolbox.tools.values()
    ]
    for _ in range(MAX_MODEL_REQUESTS):
        answer = ask(
            client,
            model="claude-sonnet-4-6",
            max_tokens=1024,
            system=instructions,
            messages=messages,
            tools=tools,
        )
        messages.append({"role": "assistant", "content": answer.content})
        match answer.stop_reason:
            case "end_turn":
                return "".join(block.text for block in answer.content if block.type == "text")
            case "refusal":
                raise Refused
            case "tool_use":
                calls = [block.to_dict() for block in answer.content if block.type == "tool_use"]
                messages.append({"role": "user", "content": [run_call(call, toolbox) for call in calls]})
            case "pause_turn":
                continue
            case _:
                raise Unfinished("CUT_OFF")
    raise Unfinished("TOO_MANY_STEPS")


sys.exit(main(run_loop))
