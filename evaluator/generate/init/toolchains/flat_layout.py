"""Tells whether a suite's folder breaks a project's build, because setuptools takes it for a package."""

import re
from pathlib import Path

from evaluator.generate.init.toolchains.project import read_data, read_text, table

# The folders that setuptools passes over when it looks for a flat project's one package.
_PASSED_OVER = re.compile(
    r"_.*|ci|bin|debian|docs?|documentation|(unit_)?tests?|examples?|scripts|tools|utils?|python|build|dist"
    r"|v?env|requirements|tasks|benchmarks?|exercises?"
)
_NAMES_ITS_PACKAGES = re.compile(r"\b(packages|py_modules|package_dir)\s*=")


def is_package(folder: Path) -> bool:
    """True if the Python project in this folder is meant to be built and installed."""
    pyproject = table(read_data(folder / "pyproject.toml"))
    return (
        "build-system" in pyproject
        or table(pyproject, "tool", "uv").get("package") is True
        or "setup(" in read_text(folder / "setup.py")
        or any(folder.glob("*.egg-info"))
    )


def mistaken_for_package(suite: Path, root: Path) -> Path | None:
    """Return the suite's folder, or the parent of it, that setuptools would take for a package."""
    for folder in (suite, *suite.parents):
        if (
            folder.parent.is_relative_to(root)
            and folder.name.isidentifier()
            and not _PASSED_OVER.fullmatch(folder.name)
            and _discovers_packages(folder.parent)
            and not any(folder.rglob("*.py"))
        ):
            return folder
    return None


def _discovers_packages(folder: Path) -> bool:
    pyproject = read_data(folder / "pyproject.toml")
    backend = str(table(pyproject, "build-system").get("build-backend", "setuptools"))
    return (
        is_package(folder)
        and backend.startswith("setuptools")
        and not (folder / "src").is_dir()
        and not {"packages", "py-modules", "package-dir"} & table(pyproject, "tool", "setuptools").keys()
        and not _NAMES_ITS_PACKAGES.search(read_text(folder / "setup.py") + read_text(folder / "setup.cfg"))
    )
