"""Writes a GitHub workflow, with the set-up that the project's files suggest."""

import re
import subprocess
from pathlib import Path
from typing import Any

from evaluator.generate.init.toolchains import Toolchain, detect_toolchain
from evaluator.generate.yaml_writer import CommentedDict, to_yaml

WORKFLOW_FILE = Path(".github/workflows/agent-eval.yml")
ACTION = "org/agent-eval-action@v1"
_CONCURRENCY = {
    "group": "${{ github.workflow }}-${{ github.ref }}",
    "cancel-in-progress": "${{ github.event_name == 'pull_request' }}",
}


def repository_root() -> Path:
    """Return the root of the Git repository around the current folder, or else the current folder."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def workflow_yaml(command: str, cases: Path, root: Path) -> str:
    """Return a workflow that runs the suite in `cases`, a path relative to `root`."""
    toolchain = detect_toolchain(command, root / cases, root)
    if "${{" in str(toolchain):  # GitHub would read that as an expression.
        toolchain = Toolchain(host_reason=toolchain.host_reason)
    branch = re.sub(r"[+!]", r"\\\g<0>", _default_branch(root))  # To GitHub it is a pattern.
    branches = to_yaml({"branches": [branch]})
    # Plain text, since the YAML writer would put "on" in quotes.
    header = f"name: agent-eval\non:\n  pull_request:\n  merge_group:\n  push:\n    {branches}"
    job = _job(toolchain.steps, _inputs(cases, toolchain))
    return header + to_yaml({"permissions": {}, "concurrency": _CONCURRENCY, "jobs": {"cases": job}})


def _default_branch(root: Path) -> str:
    """Return the remote's default branch, or else the usual one that exists, or else the current one."""
    remote = _git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    usual = _git(root, "branch", "--list", "--format=%(refname:short)", "main", "master")
    return remote or usual or _git(root, "branch", "--show-current") or "main"


def _git(root: Path, *arguments: str) -> str:
    """Return the first line that Git prints, if there is a Git and it prints any."""
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    except OSError:
        return ""
    return done.stdout.decode(errors="replace").partition("\n")[0]


def _inputs(cases: Path, toolchain: Toolchain) -> CommentedDict:
    inputs = CommentedDict(cases=cases.as_posix())
    if toolchain.host_reason:
        inputs["runtime"] = "host"
        inputs.note("runtime", toolchain.host_reason)
    if toolchain.python_version:
        inputs["python-version"] = toolchain.python_version
    if toolchain.packages:
        inputs["packages"] = " ".join(toolchain.packages)
        inputs.remark("packages", "from Debian")
    if toolchain.setup:
        inputs["setup"] = "\n".join(toolchain.setup)
        inputs.note("setup", "GUESS: this installs what the agent needs.")
    else:
        inputs.note("setup", 'If the agent needs packages, add "setup: COMMAND" to install them.')
    return inputs


def _job(first_steps: list[dict[str, Any]], inputs: CommentedDict) -> dict[str, Any]:
    checkout = {"uses": "actions/checkout@v6", "with": {"persist-credentials": False}}
    artifact = {"name": "agent-eval-results", "path": "agent-eval-results"}
    upload = {"uses": "actions/upload-artifact@v6", "if": "${{ !cancelled() }}", "with": artifact}
    permissions = CommentedDict({"contents": "read", "pull-requests": "write"})
    permissions.note("pull-requests", "For the comment.")
    steps = [checkout, *first_steps, {"uses": ACTION, "with": inputs}, upload]
    return {"runs-on": "ubuntu-latest", "permissions": permissions, "steps": steps}
