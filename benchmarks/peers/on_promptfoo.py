"""The workload's agent as promptfoo's persistent Python provider."""

from agent import run


def call_api(prompt, options, context):
    return {"output": run(prompt)}
