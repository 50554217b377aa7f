"""The workload's agent as promptfoo's persistent Python provider."""

import os
from importlib import import_module

run = import_module(os.environ["AGENT_MODULE"]).run


def call_api(prompt, options, context):
    return {"output": run(prompt)}
