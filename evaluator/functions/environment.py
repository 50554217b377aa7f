"""The variables that make an agent's process load the hook, and tell it what to swap."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from evaluator.functions.model import Target
from evaluator.functions.reports import REPORTS_FILE

URL_VARIABLE = "AGENT_EVAL_FUNCTIONS_URL"
PYTHON_STARTUP = str(Path(__file__).with_name("hook") / "startup")
_NODE_HOOK = str(Path(__file__).resolve().with_name("node") / "hook.cjs")


def hook_variables(targets: Sequence[Target], environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variables to lay over an agent's environment. They are the same in every case.

    Node's reports go to the folder of the environment's AGENT_EVAL_TURN.
    """
    variables = {"AGENT_EVAL_FUNCTIONS": json.dumps([asdict(target) for target in targets])}
    if any(target.language == "python" for target in targets):
        folders = [PYTHON_STARTUP, environment.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    if any(target.language == "javascript" for target in targets):
        # Ours comes first, so that the user's own preloads meet the mocks too.
        options = [f"--require {json.dumps(_NODE_HOOK, ensure_ascii=False)}", environment.get("NODE_OPTIONS")]
        variables["NODE_OPTIONS"] = " ".join(filter(None, options))
        reports = Path(environment["AGENT_EVAL_TURN"]).with_name(REPORTS_FILE)
        variables["AGENT_EVAL_FUNCTIONS_REPORTS"] = str(reports)
    return variables
