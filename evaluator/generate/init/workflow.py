"""Writes a GitHub workflow, with the set-up that the project's files suggest."""

import os
import re
import shlex
import tomllib
from pathlib import Path
from typing import Any

from evaluator.generate.yaml_writer import CommentedDict, to_yaml
from evaluator.suite.config.agent import form_of
from evaluator.suite.config.fields import split_command

WORKFLOW_FILE = Path(".github/workflows/agent-eval.yml")
ACTION = "OWNER/agent-eval@main"
# Plain text, since the YAML writer would put "on" in quotes.
_HEADER = "name: agent-eval\non: [pull_request, merge_group]\npermissions: {}\n"
_PYTHON_PROGRAM = re.compile(r"python[\d.]*|uv|poetry|.*\.py")
_NODE_PROGRAM = re.compile(r"node|npx|npm|pnpm|yarn|tsx|ts-node|.*\.[mc]?[jt]s")
_SCRIPT_SUFFIX = re.compile(r"\.(py|[mc]?[jt]s)$")
_PYTHON_INSTALL_BY_MANAGER = {"uv": "uv sync", "poetry": "poetry install --no-root"}
_NODE_INSTALL_BY_FILE = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "corepack enable && pnpm install --frozen-lockfile",
    "yarn.lock": "corepack enable && yarn install",
    "package.json": "npm install",
}


def repository_root() -> Path:
    """Return the root of the Git repository around the current folder, or else the current folder."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def workflow_yaml(command: str, cases: Path, root: Path) -> str:
    """Return a workflow that runs the suite in `cases`, a path relative to `root`."""
    words = split_command(command)
    program = next((word for word in words if word != "env" and "=" not in word), words[0])
    if form_of(command) == "python":
        program = "python"
    steps: list[dict[str, Any]] = [{"uses": "actions/checkout@v6", "with": {"persist-credentials": False}}]
    inputs = CommentedDict(cases=cases.as_posix())
    setup = None
    if _PYTHON_PROGRAM.fullmatch(Path(program).name):
        setup = _python_setup(program, _project_folders(words, root), root)
    else:
        inputs["runtime"] = "host"
        inputs.note("runtime", "The container has only Python. Set up the agent's language in a step above.")
        if _NODE_PROGRAM.fullmatch(Path(program).name):
            steps.append({"uses": "actions/setup-node@v6", "with": {"node-version": 22}})
            setup = _node_setup(_project_folders(words, root), root)
    if setup and "${{" not in setup:  # GitHub would read that as an expression.
        inputs["setup"] = setup
        inputs.note("setup", "GUESS: this installs what the agent needs.")
    else:
        inputs.note("setup", 'If the agent needs packages, add "setup: COMMAND" to install them.')
    return _HEADER + to_yaml({"jobs": {"cases": _job(steps, inputs)}})


def _job(first_steps: list[dict[str, Any]], inputs: CommentedDict) -> dict[str, Any]:
    action = CommentedDict({"uses": ACTION, "with": inputs})
    action.note("uses", "Replace OWNER with the account that holds agent-eval.")
    artifact = {"name": "agent-eval-results", "path": "agent-eval-results"}
    upload = {"uses": "actions/upload-artifact@v6", "if": "${{ !cancelled() }}", "with": artifact}
    permissions = CommentedDict({"contents": "read", "pull-requests": "write"})
    permissions.note("pull-requests", "For the comment.")
    return {"runs-on": "ubuntu-latest", "permissions": permissions, "steps": [*first_steps, action, upload]}


def _project_folders(words: list[str], root: Path) -> list[Path]:
    """Return the folders that may list the agent's dependencies: from its script's folder up to the root."""
    # Path.is_file raises for a name that is too long.
    scripts = [word for word in words if _SCRIPT_SUFFIX.search(word) and os.path.isfile(word)]  # noqa: PTH113
    starts = [Path(script).resolve().parent for script in scripts]
    folders: list[Path] = []
    for start in (*starts, Path.cwd()):
        folders += (folder for folder in (start, *start.parents) if folder.is_relative_to(root))
    return folders


def _run_in(folder: Path, root: Path, command: str) -> str:
    if folder == root:
        return command
    return f"cd {shlex.quote(str(folder.relative_to(root)))} && {command}"


def _node_setup(folders: list[Path], root: Path) -> str | None:
    for folder in folders:
        for file, install in _NODE_INSTALL_BY_FILE.items():
            if (folder / file).is_file():
                return _run_in(folder, root, install)
    return None


def _python_setup(program: str, folders: list[Path], root: Path) -> str | None:
    manager = Path(program).name
    if manager in _PYTHON_INSTALL_BY_MANAGER:
        project = next((folder for folder in folders if (folder / "pyproject.toml").is_file()), root)
        return _run_in(project, root, f"pip install {manager} && {_PYTHON_INSTALL_BY_MANAGER[manager]}")
    commands = []
    pip = "pip"
    venv = Path(os.path.normpath(Path(program).absolute())).parent.parent
    if "/" in program and venv.is_relative_to(root) and (venv / "pyvenv.cfg").is_file():
        commands.append(shlex.join(["python", "-m", "venv", str(venv.relative_to(root))]))
        pip = str(venv.relative_to(root) / "bin/pip")
    for folder in folders:
        if arguments := _pip_arguments(folder, root):
            commands.append(shlex.join([pip, "install", *arguments]))
            break
    return " && ".join(commands) or None


def _pip_arguments(folder: Path, root: Path) -> list[str]:
    """Return what `pip install` needs for the project in this folder, or nothing if there is none."""
    relative = folder.relative_to(root)
    if (folder / "requirements.txt").is_file():
        return ["-r", str(relative / "requirements.txt")]
    try:
        pyproject = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return []
    if "build-system" in pyproject:
        return ["." if folder == root else f"./{relative}"]
    # An application that is no package can't be installed, but what it depends on can.
    project = pyproject.get("project")
    if isinstance(project, dict) and isinstance(project.get("dependencies"), list):
        return [str(dependency) for dependency in project["dependencies"]]
    return []
