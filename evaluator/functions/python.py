"""Finds a tool's function in Python source, without running any of it."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evaluator.functions.hook.definitions import definitions
from evaluator.functions.sources import function_label, source_files

# Where LangChain, CrewAI and smolagents put the body of a tool that is a class.
_TOOL_METHODS = ("_run", "_arun", "forward")
# The keywords by which frameworks take a tool's name, and its function.
_NAME_KEYWORDS = ("name", "name_override", "name_or_callable")
_FUNCTION_KEYWORDS = ("func", "fn", "function", "coroutine", "async_fn")
# Tests and built copies repeat the names of the agent's functions.
_NOT_THE_AGENT = re.compile(r"(?:^|/)(?:tests?/|build/lib|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)")
_DEFINITION_LINE = re.compile(r"([ \t]*)(?:async +)?(def|class) +(\w+)")


@dataclass(frozen=True)
class Definition:
    """A function in a file.

    `tool_names` are those that a framework is told to offer it by. `owner` is its own name, or that of its
    class if the class is the tool.
    """

    file: Path
    name: str
    line: int
    tool_names: tuple[str, ...] = ()
    owner: str = ""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class PythonSources:
    """The Python files of an agent that runs in `cwd`. `import_path` is the PYTHONPATH that it is given."""

    def __init__(self, cwd: Path, import_path: Sequence[str] = ()) -> None:
        self.cwd = cwd
        self.roots = [cwd, *(cwd / entry for entry in import_path), cwd / "src"]
        self._definitions: dict[Path, list[Definition]] = {}

    def locate(self, place: str) -> Path | None:
        """Return the file that a path or a module's name stands for."""
        if place.endswith(".py"):
            files = [self.cwd / place]
        else:
            stem = place.replace(".", "/")
            files = [root / name for root in self.roots for name in (f"{stem}/__init__.py", f"{stem}.py")]
        return next((file for file in files if file.is_file()), None)

    def in_file(self, file: Path) -> list[Definition]:
        """Return a file's functions. One that is defined twice, as under `if` and `else`, counts once."""
        if file not in self._definitions:
            by_name = {found.name: found for found in _read_definitions(file)}
            self._definitions[file] = sorted(by_name.values(), key=lambda found: found.line)
        return self._definitions[file]

    def matching(self, file: Path, name: str) -> list[Definition]:
        """Return the function with this dotted name, a tool class's bodies, or those that end in it."""
        name = name.replace(".<locals>", "")
        exact = [found for found in self.in_file(file) if name in (found.name, found.owner)]
        return exact or [found for found in self.in_file(file) if found.name.endswith(f".{name}")]

    def named(self, name: str) -> list[Definition]:
        """Return the functions in the user's files that have this name, or are offered as a tool by it."""
        files = [file for file, text in self._texts.items() if name.encode() in text]
        everything = [found for file in files for found in self.in_file(file)]
        return [found for found in everything if name == found.short_name or name in found.tool_names]

    def is_lone_script(self, file: Path) -> bool:
        """Whether a file is written to be run, and no other file of the user's has its module's name."""
        others = (text for other, text in self._texts.items() if other != file)
        is_script = b"__main__" in self._texts.get(file, b"")
        return is_script and not any(file.stem.encode() in text for text in others)

    def function_names(self) -> set[str]:
        """Return the name of every function in the user's files."""
        text = b"\n".join(self._texts.values()).decode(errors="replace")
        return set(re.findall(r"\bdef +(\w+)", text))

    def label(self, found: Definition, name: str | None = None) -> str:
        """Return what to write as `function` for this definition, or for another name in its file."""
        return function_label(found.file, name or found.name, self.cwd)

    @property
    def files(self) -> list[Path]:
        """The user's files, without tests."""
        return list(self._texts)

    @cached_property
    def _texts(self) -> dict[Path, bytes]:
        texts = {}
        for root in self.roots:
            for file in source_files(root, (".py",)):
                if not _NOT_THE_AGENT.search(file.relative_to(root).as_posix()):
                    texts[file.resolve()] = _read(file)
        return texts


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""


def _read_definitions(file: Path) -> Iterator[Definition]:
    source = _read(file)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        # The agent's Python may be newer than ours.
        yield from _definitions_by_indentation(file, source.decode(errors="replace"))
        return
    wrapped = list(_wrapped_functions(tree))
    for name, node, parent in definitions(tree):
        line = min(part.lineno for part in (node, *node.decorator_list))
        if isinstance(parent, ast.ClassDef) and node.name in _TOOL_METHODS:
            yield Definition(file, name, line, tuple(_class_names(parent)), name.rpartition(".")[0])
            continue
        names = [tool for function, tool in wrapped if function == node.name]
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Call) and "tool" in ast.unparse(decorator.func).lower():
                names += _texts_of([*decorator.args[:1], *_keywords(decorator, _NAME_KEYWORDS)])
        yield Definition(file, name, line, tuple(names), name)


def _wrapped_functions(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Yield (function, tool) for calls such as `StructuredTool.from_function(cancel, name="undo")`."""
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and "tool" in ast.unparse(call.func).lower():
            for function in (*call.args[:1], *_keywords(call, _FUNCTION_KEYWORDS)):
                for tool in _texts_of(_keywords(call, _NAME_KEYWORDS)):
                    yield ast.unparse(function).rpartition(".")[2], tool


def _class_names(node: ast.ClassDef) -> Iterator[str]:
    """Yield the text that a class assigns to `name`."""
    for statement in node.body:
        match statement:
            case ast.Assign(targets=[ast.Name("name")]) | ast.AnnAssign(target=ast.Name("name")):
                yield from _texts_of([statement.value])


def _keywords(call: ast.Call, names: Sequence[str]) -> list[ast.expr]:
    return [keyword.value for keyword in call.keywords if keyword.arg in names]


def _texts_of(nodes: Sequence[ast.expr | None]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def _definitions_by_indentation(file: Path, source: str) -> Iterator[Definition]:
    """Yield the functions of a file that can't be parsed."""
    scopes: list[tuple[int, str]] = []
    for number, line in enumerate(source.splitlines(), 1):
        if match := _DEFINITION_LINE.match(line):
            indent, keyword, own_name = match.groups()
            scopes = [(depth, outer) for depth, outer in scopes if depth < len(indent)]
            scopes.append((len(indent), own_name))
            name = ".".join(part for _, part in scopes)
            if keyword == "def":
                yield Definition(file, name, number, owner=name)
