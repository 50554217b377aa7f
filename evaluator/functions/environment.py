"""The variables that make an agent's process load the hook, and tell it what to swap."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from evaluator.functions.model import Target

URL_VARIABLE = "AGENT_EVAL_FUNCTIONS_URL"
_PYTHON_STARTUP = str(Path(__file__).with_name("hook") / "startup")


def hook_variables(targets: Sequence[Target], environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variables to lay over an agent's environment. They are the same in every case."""
    variables = {"AGENT_EVAL_FUNCTIONS": json.dumps([asdict(target) for target in targets])}
    if any(target.language == "python" for target in targets):
        folders = [_PYTHON_STARTUP, environment.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return variables
