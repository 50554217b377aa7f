"""Reads the Python modules that an agent imports, without running any of them."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evaluator.functions.javascript import JavaScriptSources, starts_node
from evaluator.functions.python import PythonSources
from evaluator.suite.model import Suite

Function = ast.FunctionDef | ast.AsyncFunctionDef

_MODULE = re.compile(r"[A-Za-z_][\w.]*")
_MAX_ALIASES = 8
_BUILT_IN_METHODS = {*dir(dict), *dir(list), *dir(set), *dir(str)}


@dataclass(frozen=True)
class Symbol:
    """A class, a function or an assigned value, and the file that it is in."""

    file: Path
    node: ast.AST


class AgentCode:
    """The source of a suite's agent. There is none for a service that is already running."""

    def __init__(self, suite: Suite) -> None:
        agent = suite.agent
        self.is_readable = agent is not None and not agent.already_running and "{{" not in agent.cwd
        self.is_node = agent is not None and starts_node(agent)
        self.words: tuple[str, ...] = ()
        cwd = suite.folder
        import_path: list[str] = []
        if agent and self.is_readable:
            self.words = tuple((agent.http.start if agent.http else agent.command or agent.python) or ())
            cwd = suite.folder / agent.cwd
            import_path = [entry for entry in agent.env.get("PYTHONPATH", "").split(os.pathsep) if entry]
        self.python = PythonSources(cwd.resolve(), import_path)
        self.all_scripts = JavaScriptSources(cwd.resolve())
        self._trees: dict[Path, ast.Module] = {}
        self._bindings: dict[Path, dict[str, ast.AST]] = {}

    @cached_property
    def scripts(self) -> JavaScriptSources:
        """The scripts that the agent imports, or all of the user's if the command names none."""
        return JavaScriptSources(self.all_scripts.cwd, self.all_scripts.imported_by(self.words))

    @cached_property
    def entries(self) -> list[Path]:
        """The files that the agent's command names: as a path, a module or `module:name`."""
        files = []
        for word in [*self.words, *" ".join(self.words).split()]:  # A word may be a shell's command.
            place = word.partition(":")[0]
            if place.endswith(".py") or _MODULE.fullmatch(place):
                files += [self.python.locate(place), self.python.locate(f"{place}.__main__")]
        return list(dict.fromkeys(file.resolve() for file in files if file))

    @cached_property
    def imported(self) -> list[Path]:
        """The user's files that the entries import, directly or not, the nearest first."""
        files = list(self.entries)
        for file in files:  # It grows.
            for module, level in self._imports(file):
                files += [found for found in self._files_of(module, level, file) if found not in files]
        return files

    @cached_property
    def files(self) -> list[Path]:
        """The imported files, or all of the user's if the command names none."""
        if self.imported or self.is_node or not self.is_readable:
            return self.imported
        return self.python.files

    @cached_property
    def libraries(self) -> set[str]:
        """The dotted names of all that the files import."""
        return {module for file in self.files for module, level in self._imports(file) if not level}

    def uses(self, *packages: str) -> bool:
        """Say whether the agent imports any of the packages."""
        return any(f"{name}.".startswith(f"{package}.") for name in self.libraries for package in packages)

    def tree(self, file: Path) -> ast.Module:
        """Return a file's syntax tree, which is empty if the file can't be parsed."""
        if file not in self._trees:
            try:
                with warnings.catch_warnings(action="ignore"):
                    self._trees[file] = ast.parse(file.read_bytes())
            except (OSError, SyntaxError, ValueError, RecursionError):
                self._trees[file] = ast.Module([], [])
        return self._trees[file]

    def nodes(self) -> Iterator[ast.AST]:
        """Yield every node of the agent's files."""
        for file in self.files:
            yield from ast.walk(self.tree(file))

    def look_up(self, name: str, file: Path, depth: int = 0) -> Symbol | None:
        """Return what a name stands for in a file, following imports within the user's code."""
        node = self._names(file).get(name) or self._names(file).get("*")
        if not isinstance(node, ast.ImportFrom):
            return Symbol(file, node) if node else None
        sources = self._files_of(node.module or "", node.level, file)
        original = next((alias.name for alias in node.names if alias.asname == name), name)
        return self.look_up(original, sources[-1], depth + 1) if sources and depth < _MAX_ALIASES else None

    def anywhere(self, name: str) -> list[Symbol]:
        """Return what each of the agent's files defines by this name."""
        symbols = [Symbol(file, node) for file in self.files if (node := self._names(file).get(name))]
        return [symbol for symbol in symbols if not isinstance(symbol.node, ast.ImportFrom)]

    def called_function(self, call: ast.Call, file: Path) -> tuple[Function, Path] | None:
        """Return the user's function that a call runs, with its file, or None if that is in doubt."""
        symbols: list[Symbol | None] = []
        match call.func:
            case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
                symbols = [self.look_up(name, file)]
            case ast.Attribute(attr=name) if name not in _BUILT_IN_METHODS:
                symbols = [*self.anywhere(name)]
                # A tool often wraps a method of its own name, so the call's own file is the last choice.
                symbols = [each for each in symbols if each and each.file != file] or symbols
        match symbols:
            case [Symbol(found_in, ast.FunctionDef() | ast.AsyncFunctionDef() as function)]:
                return function, found_in
        return None

    def is_data_class(self, name: str) -> bool:
        """Say whether the name is that of a class with fields only, so that calling it runs nothing."""
        nodes = [symbol.node for symbol in self.anywhere(name)]
        return bool(nodes) and all(map(_has_only_fields, nodes))

    def _names(self, file: Path) -> dict[str, ast.AST]:
        if file not in self._bindings:
            self._bindings[file] = dict(reversed(list(_bindings(self.tree(file)))))
        return self._bindings[file]

    def _imports(self, file: Path) -> Iterator[tuple[str, int]]:
        """Yield each module that a file may import, with its number of leading dots."""
        yield "", 1  # Its package.
        for node in ast.walk(self.tree(file)):
            match node:
                case ast.Import(names):
                    yield from ((alias.name, 0) for alias in names)
                case ast.ImportFrom(module, names, level):
                    yield from ((f"{module or ''}.{alias.name}".lstrip("."), level) for alias in names)
                case ast.Call(func, [ast.Constant(str(module)), *_]) if last_name(func) == "import_module":
                    yield module, 0
                case ast.Call(func, [ast.Constant(str(target)), *_]) if ast.unparse(func) == "uvicorn.run":
                    yield target.partition(":")[0], 0

    def _files_of(self, module: str, level: int, importer: Path) -> list[Path]:
        """Return the files that importing a module runs: those of its packages, and last its own."""
        roots = list(importer.parents)[level - 1 : level] if level else self._roots
        for root in roots:
            folder = root
            candidates = [root / "__init__.py"] if level else []
            for part in filter(None, module.split(".")):
                candidates += [folder / f"{part}.py", folder / part / "__init__.py"]
                folder /= part
            if files := [file.resolve() for file in candidates if os.path.isfile(file)]:  # noqa: PTH113
                return files
        return []

    @cached_property
    def _roots(self) -> list[Path]:
        roots = []
        for entry in self.entries:
            outside = next(folder for folder in entry.parents if not (folder / "__init__.py").exists())
            roots += [outside, entry.parent]
        return list(dict.fromkeys([*roots, *self.python.roots]))


def last_name(node: ast.AST | None) -> str:
    """Return the name that an expression ends in, less any call or subscript: `tool` for `agent.tool()`."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return ""


def keyword_value(call: ast.Call, *names: str) -> ast.expr | None:
    """Return the value of the first of a call's keyword arguments that has one of the names."""
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def _bindings(tree: ast.Module) -> Iterator[tuple[str, ast.AST]]:
    """Yield each name with its class, function or assigned value, the outermost first."""
    for node in ast.walk(tree):
        match node:
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                yield node.name, node
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value) if value:
                yield name, value
            case ast.ImportFrom(names=aliases):
                yield from ((alias.asname or alias.name, node) for alias in aliases)


def _has_only_fields(node: ast.AST) -> bool:
    if not isinstance(node, ast.ClassDef) or any("tool" in last_name(base).lower() for base in node.bases):
        return False
    methods = [part for part in node.body if isinstance(part, (ast.FunctionDef, ast.AsyncFunctionDef))]
    # Validators and properties are decorated.
    return all(method.decorator_list or method.name in ("__str__", "__repr__") for method in methods)
