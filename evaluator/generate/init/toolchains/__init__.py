"""Works out from a project's files what a workflow must install before it can run the agent."""

import re
import shutil
from pathlib import Path

from evaluator.generate.init.toolchains.node import node_toolchain
from evaluator.generate.init.toolchains.php import php_toolchain
from evaluator.generate.init.toolchains.project import Project, Toolchain
from evaluator.generate.init.toolchains.python import python_toolchain
from evaluator.suite.config.agent import form_of
from evaluator.suite.config.fields import split_command

__all__ = ["Toolchain", "detect_toolchain"]

_PYTHON = r"python[\d.]*|uv|poetry|pipenv|pdm|uvicorn|gunicorn|hypercorn|fastapi|flask|.*\.py"
_NODE = r"node|npx|npm|pnpm|yarn|bunx?|tsx|ts-node|.*\.[mc]?[jt]s"
_PHP = r"php|composer|artisan|.*\.php"
_LANGUAGES = ((_PYTHON, python_toolchain), (_NODE, node_toolchain), (_PHP, php_toolchain))


def detect_toolchain(command: str, suite: Path, root: Path) -> Toolchain:
    """Return what the command needs, when it is run in the current folder of the repository at `root`."""
    words = ["python", command] if form_of(command) == "python" else split_command(command)
    words = [word for word in words if word != "env" and not re.match(r"\w+=", word)] or words
    programs = words[:1]
    if Path(words[0]).name in ("sh", "bash"):
        programs = words = " ".join(words[1:]).split()
    for program in programs:
        project = Project(program, words, suite, root)
        for pattern, toolchain in _LANGUAGES:
            if re.fullmatch(pattern, Path(program).name):
                return toolchain(project)
        installed = Path(shutil.which(program) or program)
        if "node_modules" in installed.parts:
            return node_toolchain(project)
        if (installed.parent.parent / "pyvenv.cfg").is_file():
            return python_toolchain(project)
    return Toolchain(host_reason="The container lacks the agent's language. Set it up in a step above.")
