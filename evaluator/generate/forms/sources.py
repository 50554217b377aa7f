"""Reads a Python program, without running it, for how it takes a message and for its agent objects."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_MAX_FILES = 20
_AGENT_FACTORY = re.compile(r"\w*Agent|create_\w*agent|App|Workflow|(InMemory)?Runner")
_USUAL_NAMES = ("root_agent", "graph", "agent", "app")
# The methods by which a file runs its agent.
_RUNS_AGENT = re.compile(r"a?(invoke|stream|run|batch)\w*|to_cli\w*|serve\w*|launch|print_response")
_ARGUMENT_LIBRARIES = {"argparse", "click", "typer", "fire", "docopt"}
_LOOPS = (ast.While, ast.For, ast.AsyncFor)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class PythonProgram:
    """The syntax of a program's main file, and of the user's own modules that it leads to."""

    main: ast.Module
    modules: tuple[ast.Module, ...]

    @property
    def takes_arguments(self) -> bool:
        """Whether it looks at its command line."""
        names = {_last_name(node) for node in self._nodes()}
        imported = {module for tree in self.modules for module, _ in _imports(tree)}
        return "argv" in names or bool(imported & _ARGUMENT_LIBRARIES)

    @property
    def reads_stdin(self) -> bool:
        return any(map(_reads_stdin, self._nodes()))

    @property
    def prompts_on_import(self) -> bool:
        """Whether importing the main file would call `input`."""
        statements = [
            node for node in self.main.body if not (isinstance(node, _DEFINITIONS) or _is_main_guard(node))
        ]
        nodes = (node for statement in statements for node in ast.walk(statement))
        return any(isinstance(node, ast.Call) and ast.unparse(node.func) == "input" for node in nodes)

    @property
    def is_one_shot(self) -> bool:
        """Whether it takes a message, and has no loop that could take another."""
        loops = [node for node in self._nodes() if isinstance(node, _LOOPS)]
        if any(_reads_stdin(inner) for loop in loops for inner in ast.walk(loop)):
            return False
        if any(_last_name(node) == "read" and _reads_stdin(node.value) for node in self._attributes()):
            return True
        has_while = any(isinstance(loop, ast.While) for loop in loops)
        return not has_while and (self.reads_stdin or self.takes_arguments)

    @property
    def only_defines(self) -> bool:
        """Whether running the main file would start nothing."""
        statements = [node for node in self.main.body if not isinstance(node, _DEFINITIONS)]
        functions = {node.name for node in self.main.body if isinstance(node, _DEFINITIONS)}
        for statement in statements:
            if _is_main_guard(statement):
                return False
            call = statement.value if isinstance(statement, ast.Expr) else None
            if isinstance(call, ast.Call) and _last_name(call.func) in {*functions, *self.agent_names}:
                return False
            for node in ast.walk(statement):
                runs = isinstance(node, ast.Call) and _RUNS_AGENT.fullmatch(_last_name(node.func))
                if runs or _reads_stdin(node) or _last_name(node) == "argv":
                    return False
        return True

    @property
    def agent_names(self) -> list[str]:
        """The main file's agent objects, less those that are only parts of others."""
        values = dict(_agent_assignments(self.main))
        functions = [node for node in self.main.body if isinstance(node, _DEFINITIONS)]
        names = list(values)
        for users in (values.values(), [step for function in functions for step in function.body]):
            used = {node.id for user in users for node in ast.walk(user) if isinstance(node, ast.Name)}
            names = [name for name in names if name not in used] or names
        return [name for name in _USUAL_NAMES if name in names][:1] or names

    def _nodes(self) -> Iterator[ast.AST]:
        for tree in self.modules:
            yield from ast.walk(tree)

    def _attributes(self) -> Iterator[ast.Attribute]:
        return (node for node in self._nodes() if isinstance(node, ast.Attribute))


def read_program(file: Path, root: Path) -> PythonProgram | None:
    """Parse a program whose own modules are imported from `root`. Returns None if it can't be parsed."""
    files = [file]
    trees = []
    for each in files:
        try:
            tree = ast.parse(each.read_bytes())
        except (OSError, SyntaxError, ValueError, RecursionError):
            if each is file:
                return None
            continue
        trees.append(tree)
        for module, level in _imports(tree):
            folder = each.absolute().parents[min(level, len(each.absolute().parents)) - 1] if level else root
            found = module_file(module, folder, "__init__.py")
            if found and found not in files and len(files) < _MAX_FILES:
                files.append(found)
    return PythonProgram(trees[0], tuple(trees))


def module_file(module: str, folder: Path, in_package: str) -> Path | None:
    """Return the file of a module in the folder, which for a package is its file `in_package`."""
    path = folder.joinpath(*module.split("."))
    return next((file for file in (path / in_package, Path(f"{path}.py")) if file.is_file()), None)


def _imports(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Yield each name that may be an imported module, with its number of leading dots."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield node.module or "", node.level
            yield from ((prefix + alias.name, node.level) for alias in node.names)


def _agent_assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    for node in tree.body:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and isinstance(node.value, ast.Call):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and _makes_agent(target.id, node.value):
                yield target.id, node.value


def _makes_agent(name: str, call: ast.Call) -> bool:
    factory = call.func.value if isinstance(call.func, ast.Subscript) else call.func  # As in Agent[Context].
    if isinstance(factory, ast.Attribute) and factory.attr == "compile":
        return _last_name(factory.value) not in ("re", "regex")
    is_named_so = name in ("root_agent", "agent", "graph") and _last_name(factory) != "StateGraph"
    return is_named_so or bool(_AGENT_FACTORY.fullmatch(_last_name(factory)))


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)


def _reads_stdin(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return _last_name(node.func) == "input"
    return _last_name(node) == "stdin"


def _last_name(node: ast.AST) -> str:
    """Return `b` of the expression `b` or `a.b`, and nothing of any other."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
