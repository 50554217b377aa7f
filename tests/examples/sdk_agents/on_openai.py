"""The example's guards and tools under a loop on the real `openai` SDK's Chat API. `--stream` streams."""

import json
import sys

import openai
from agent import main
from loop import MAX_MODEL_REQUESTS, Refused, Unfinished


def ask(client, **request):
    if "--stream" not in sys.argv:
        return client.chat.completions.create(**request).choices[0]
    with client.chat.completions.stream(**request) as stream:
        return stream.until_done().current_completion_snapshot.choices[0]


def run_loop(instructions, messages, toolbox):
    client = openai.OpenAI()
    tools = [{"type": "function", "function": tool} for tool in toolbox.tools.values()]
    messages = [{"role": "system", "content": instructions}, *messages]
    for _ in range(MAX_MODEL_REQUESTS):
        choice = ask(client, model="gpt-5", messages=messages, tools=tools)
        if choice.message.refusal:
            raise Refused
        if choice.finish_reason == "stop":
            return choice.message.content
        if choice.finish_reason != "tool_calls":
            raise Unfinished("CUT_OFF")
        messages.append(choice.message)
        for call in choice.message.tool_calls:
            content, _ = toolbox.run(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    raise Unfinished("TOO_MANY_STEPS")


sys.exit(main(run_loop))
