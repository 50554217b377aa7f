"""Every package that the evaluator imports is a declared dependency, and the other way round."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

# What the code in these folders finds in the user's own environment.
FROM_THE_USER = {
    "evaluator/agents/host/objects": (
        "agents google langchain_core langgraph pydantic pydantic_ai pydantic_core"
    ),
    "evaluator/pytest_plugin": "pytest",
}


def imported_packages(file):
    modules = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "evaluator"}


def test_the_imports_and_the_dependencies_are_the_same():
    packages = set()
    for file in (ROOT / "evaluator").rglob("*.py"):
        from_the_user = FROM_THE_USER.get(file.parent.relative_to(ROOT).as_posix(), "").split()
        packages |= imported_packages(file) - set(from_the_user)
    providers = packages_distributions()
    imported = {canonicalize_name(name) for package in packages for name in providers.get(package, [package])}
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert imported == {canonicalize_name(Requirement(entry).name) for entry in dependencies}
