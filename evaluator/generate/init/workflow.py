"""A GitHub workflow, with the set-up that the project's files suggest."""

import os
import re
import shlex
import tomllib
from pathlib import Path
from typing import Any

from evaluator.generate.yaml_writer import Commented, to_yaml
from evaluator.suite.config.fields import split_command

WORKFLOW = Path(".github/workflows/agent-eval.yml")
ACTION = "OWNER/agent-eval@main"
_PYTHON = re.compile(r"python[\d.]*|uv|poetry|.*\.py")
_NODE = re.compile(r"node|npx|npm|pnpm|yarn|tsx|ts-node|.*\.[mc]?[jt]s")
_NODE_LOCKS = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "corepack enable && pnpm install --frozen-lockfile",
    "yarn.lock": "corepack enable && yarn install",
    "package.json": "npm install",
}


def repository_root() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def workflow_text(command: str, cases: Path, root: Path) -> str:
    """`cases` is relative to `root`."""
    words = split_command(command)
    program = next((word for word in words if word != "env" and "=" not in word), words[0])
    name = Path(program).name
    steps: list[dict[str, Any]] = [{"uses": "actions/checkout@v6", "with": {"persist-credentials": False}}]
    inputs = Commented(cases=cases.as_posix())
    setup = None
    if _PYTHON.fullmatch(name):
        setup = _python_setup(program, _folders(words, root), root)
    else:
        inputs["runtime"] = "host"
        inputs.note("runtime", "The container has only Python. Set up the agent's language in a step above.")
        if _NODE.fullmatch(name):
            steps.append({"uses": "actions/setup-node@v6", "with": {"node-version": 22}})
            found = (_in(f, root, line) for f in _folders(words, root) for line in _node_setups(f))
            setup = next(found, None)
    if setup and "${{" not in setup:
        inputs["setup"] = setup
        inputs.note("setup", "GUESS: this installs what the agent needs.")
    else:
        inputs.note("setup", 'If the agent needs packages, add "setup: COMMAND" to install them.')
    action = Commented({"uses": ACTION, "with": inputs})
    action.note("uses", "Replace OWNER with the account that holds agent-eval.")
    results = {"name": "agent-eval-results", "path": "agent-eval-results"}
    upload = {"uses": "actions/upload-artifact@v6", "if": "${{ !cancelled() }}", "with": results}
    permissions = Commented({"contents": "read", "pull-requests": "write"})
    permissions.note("pull-requests", "For the comment.")
    job = {"runs-on": "ubuntu-latest", "permissions": permissions, "steps": [*steps, action, upload]}
    head = "name: agent-eval\non: [pull_request, merge_group]\npermissions: {}\n"
    return head + to_yaml({"jobs": {"cases": job}})


def _folders(words: list[str], root: Path) -> list[Path]:
    """From the script's folder up to the root."""
    scripts = (word for word in words if re.search(r"\.(py|[mc]?[jt]s)$", word) and os.path.isfile(word))  # noqa: PTH113
    starts = [*(Path(script).resolve().parent for script in scripts), Path.cwd()]
    return [each for start in starts for each in (start, *start.parents) if each.is_relative_to(root)]


def _in(folder: Path, root: Path, line: str) -> str:
    return line if folder == root else f"cd {shlex.quote(str(folder.relative_to(root)))} && {line}"


def _node_setups(folder: Path) -> list[str]:
    return [line for file, line in _NODE_LOCKS.items() if (folder / file).is_file()]


def _python_setup(program: str, folders: list[Path], root: Path) -> str | None:
    if (manager := Path(program).name) in ("uv", "poetry"):
        folder = next((each for each in folders if (each / "pyproject.toml").is_file()), root)
        install = "uv sync" if manager == "uv" else "poetry install --no-root"
        return _in(folder, root, f"pip install {manager} && {install}")
    steps, pip = [], "pip"
    venv = Path(os.path.normpath(Path(program).absolute())).parent.parent
    if "/" in program and venv.is_relative_to(root) and (venv / "pyvenv.cfg").is_file():
        steps = [shlex.join(["python", "-m", "venv", str(venv.relative_to(root))])]
        pip = str(venv.relative_to(root) / "bin/pip")
    if packages := next(filter(None, (_packages(folder, root) for folder in folders)), None):
        steps.append(shlex.join([pip, "install", *packages]))
    return " && ".join(steps) or None


def _packages(folder: Path, root: Path) -> list[str]:
    place = folder.relative_to(root)
    if (folder / "requirements.txt").is_file():
        return ["-r", str(place / "requirements.txt")]
    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return []
    if "build-system" in project:
        return ["." if folder == root else f"./{place}"]
    # An application that is no package can't be installed, but what it depends on can.
    table = project.get("project")
    listed = table.get("dependencies") if isinstance(table, dict) else None
    return list(map(str, listed)) if isinstance(listed, list) else []
