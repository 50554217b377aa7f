"""Makes up a value that fits a Python annotation, or what a function's `return` statements give."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeGuard

from evaluator._util.json import as_text
from evaluator.functions.hook.definitions import FUNCTIONS, return_type
from evaluator.generate.discovery.agent_code import AgentCode, Function, Symbol, keyword_value, last_name
from evaluator.generate.discovery.names import is_good, words_of
from evaluator.trace.result_rules import ResultRules
from evaluator.trace.tool_results import parse_tool_result

_MAX_DEPTH = 6
_PLAIN: dict[str, Any] = {
    "int": 1,
    "float": 1.5,
    "Decimal": 1.5,
    "date": "2025-01-15",
    "datetime": "2025-01-15T10:00:00",
    "time": "10:00:00",
    "UUID": "00000000-0000-4000-8000-000000000001",
    "EmailStr": "user@example.com",
    "HttpUrl": "https://example.com/",
    "AnyUrl": "https://example.com/",
    "Path": "example.txt",
}
_LISTS = {"list", "List", "Sequence", "Iterable", "Collection", "set", "Set", "frozenset"}
_STREAMS = {"Iterator", "Generator", "AsyncIterator", "AsyncGenerator", "AsyncIterable"}
_MAPPINGS = {"dict", "Dict", "Mapping", "MutableMapping"}
_WRAPPERS = {"Annotated", "Optional", "Union", "Required", "NotRequired", "ReadOnly", "Awaitable", "Final"}
_NUMBER_WORDS = {"count", "total", "amount", "price", "balance", "quantity", "cost", "qty"}
_STATUS_WORDS = {"status", "result", "outcome", "estado"}
_SUCCESS = {"status": "success"}


class Sampler:
    """Makes values for the types in an agent's code. `text` goes into text fields with no telling name."""

    def __init__(self, code: AgentCode, text: str = "example") -> None:
        self._code = code
        self._text = text

    def answer(self, function: Function, file: Path) -> Any:
        """Return an answer of the function that reads as a success, or None if its shape is unknown."""
        if any(last_name(parameter.annotation) == "ToolUse" for parameter in function.args.args):
            return "OK"  # The hook makes Strands' `ToolResult` of it.
        returns = return_type(function)
        declared = self.value(returns, file)
        if isinstance(declared, str) and last_name(returns) == "str":
            declared = "OK"
        is_vague = declared in (None, "OK", {}, [], [{}])
        written = list(self._returned(function, file)) if is_vague else []
        if declared is not None:
            written = [value for value in written if type(value) is type(declared)]
        fallback = {"{}": _SUCCESS, "[{}]": [_SUCCESS]}.get(repr(declared), declared)
        written = ["OK" if value == self._text else value for value in written]
        good = [value for value in written if value not in ({}, [], "") and reads_as_success(value)]
        return good[-1] if good else fallback

    def value(self, annotation: ast.AST | None, file: Path, name: str = "", depth: int = 0) -> Any:
        """Return a value of an annotated type, or None if there is none. `name` is that of its field."""
        if depth > _MAX_DEPTH:
            return None
        match annotation:
            case ast.Constant(str(quoted)):
                with suppress(SyntaxError, ValueError):
                    return self.value(ast.parse(quoted, mode="eval").body, file, name, depth + 1)
            case ast.BinOp(left, ast.BitOr(), right):
                return self._first([left, right], file, name, depth)
            case ast.Subscript(_, inner):
                arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                return self._generic(annotation, arguments, file, name, depth)
            case ast.Name() | ast.Attribute():
                return self._named(annotation, file, name, depth)
        return None

    def fields(self, symbol: Symbol, depth: int = 0) -> Iterator[tuple[ast.AnnAssign, str, Path]]:
        """Yield each field of a class, its bases' first, with its name and file."""
        if not isinstance(symbol.node, ast.ClassDef) or depth > _MAX_DEPTH:
            return
        for base in symbol.node.bases:
            if inherited := self._code.look_up(last_name(base), symbol.file):
                yield from self.fields(inherited, depth + 1)
        for part in symbol.node.body:
            is_field = isinstance(part, ast.AnnAssign) and last_name(part.annotation) != "ClassVar"
            if is_field and isinstance(part, ast.AnnAssign) and not last_name(part.target).startswith("_"):
                yield part, last_name(part.target), symbol.file

    def _first(self, options: list[ast.expr], file: Path, name: str, depth: int) -> Any:
        """Return a value of the first member of a union that isn't for errors."""
        options = sorted(options, key=lambda option: is_good(last_name(option)) is False)
        values = (self.value(option, file, name, depth) for option in options)
        return next((value for value in values if value is not None), None)

    def _generic(
        self, node: ast.Subscript, arguments: list[ast.expr], file: Path, name: str, depth: int
    ) -> Any:
        kind = last_name(node)
        if kind == "Literal":
            return _best([part.value for part in arguments if isinstance(part, ast.Constant)])
        if kind in _WRAPPERS:
            return self._first(arguments if kind == "Union" else arguments[:1], file, name, depth)
        if kind in _MAPPINGS:
            item = self.value(arguments[-1], file, "", depth + 1)
            return {} if item is None or isinstance(item, str) else {"example": item}
        if kind in ("tuple", "Tuple"):
            parts = [part for part in arguments if ast.unparse(part) != "..."]
            return [self.value(part, file, "", depth + 1) for part in parts]
        if kind in _LISTS | _STREAMS:
            item = self.value(arguments[0], file, "", depth + 1)
            return [] if item is None or is_good(name) is False else [item]
        return self._named(node.value, file, name, depth)

    def _named(self, node: ast.expr, file: Path, name: str, depth: int) -> Any:
        kind = last_name(node)
        if kind == "str":
            return self._text_for(name)
        if kind == "bool":
            return is_good(name) is not False
        if kind in _MAPPINGS:
            return {}
        if kind in _LISTS or kind == "tuple":
            return []
        symbol = self._code.look_up(kind, file) if isinstance(node, ast.Name) else None
        if isinstance(node, ast.Attribute) and kind not in _PLAIN:
            symbol = next(iter(self._code.anywhere(kind)), None)
        if symbol is None:
            return 0 if kind == "int" and is_good(name) is False else _PLAIN.get(kind)
        if isinstance(symbol.node, ast.ClassDef):
            return self._instance(symbol, symbol.node, depth + 1)
        return self.value(symbol.node, symbol.file, name, depth + 1)

    def _instance(self, symbol: Symbol, node: ast.ClassDef, depth: int) -> Any:
        if any(last_name(base).endswith("Enum") for base in node.bases):
            members = [part for part in node.body if isinstance(part, ast.Assign)]
            return _best([part.value.value for part in members if isinstance(part.value, ast.Constant)])
        values = {}
        for field, name, file in self.fields(symbol):
            options = field.value if isinstance(field.value, ast.Call) else ast.Call(ast.Name(""), [], [])
            value = self.value(field.annotation, file, name, depth)
            is_optional = re.search(r"Optional|None|NotRequired", ast.unparse(field.annotation))
            if is_optional and is_good(name) is False:
                value = None
            if value is None and (field.value or "NotRequired" in ast.unparse(field.annotation)):
                continue
            match keyword_value(options, "ge"), keyword_value(options, "le"):
                case (ast.Constant(bound), _) if isinstance(bound, (int, float)) and bound > 1:
                    value = bound
                case (_, ast.Constant(bound)) if isinstance(bound, (int, float)) and bound < 2:
                    value = bound
            alias = keyword_value(options, "alias", "validation_alias")
            values[str(alias.value) if isinstance(alias, ast.Constant) else name] = value
        return values or None

    def _text_for(self, name: str) -> str:
        words = set(words_of(name))
        if is_good(name) is False:
            return ""
        if words & _STATUS_WORDS:
            return "success"
        if "email" in words and not words & {"thread", "body", "text", "content"}:
            return "user@example.com"
        return "2025-01-15" if "date" in words else self._text

    def _returned(self, function: Function, file: Path) -> Iterator[Any]:
        """Yield a value for each `return` outside the handling of exceptions."""
        pending: list[ast.AST] = list(reversed(function.body))
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Return) and node.value:
                if (value := self._written(node.value, function, file, "", 0)) is not None:
                    yield value
            elif not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.ExceptHandler, ast.expr)):
                pending += reversed(list(ast.iter_child_nodes(node)))

    def _written(self, node: ast.AST, function: Function, file: Path, name: str, depth: int) -> Any:
        """Return a value of an expression's shape, or None if that isn't plain."""
        if depth > _MAX_DEPTH:
            return None
        match node:
            case ast.Constant(str(text)) if name:
                # Other constants may be someone's data, which doesn't belong in a suite.
                is_status = set(words_of(name)) & _STATUS_WORDS or is_good(name) is False
                return text if is_status and "{{" not in text else self._text_for(name)
            case ast.JoinedStr() if is_good(name) is False:
                return None
            case ast.Constant(str()) | ast.JoinedStr():
                return self._text_for(name) if depth else "OK"
            case ast.Constant(bool(value) | int(value) | float(value)):
                return value
            case ast.Dict(keys, values):
                pairs = [(key.value, item) for key, item in zip(keys, values, strict=True) if _is_text(key)]
                return {key: self._item(item, function, file, key, depth + 1) for key, item in pairs}
            case ast.List([first, *_]) | ast.ListComp(first):
                return [self._item(first, function, file, "", depth + 1)]
            case ast.List():
                return []
            case ast.Name(variable):
                return self._variable(variable, function, file, name, depth + 1)
            case ast.Call(func, [inner, *_]) if ast.unparse(func) == "json.dumps":
                dumped = self._written(inner, function, file, name, depth + 1)
                return as_text(dumped) if dumped else "OK"
            case ast.Call(ast.Name(called)):
                symbol = self._code.look_up(called, file)
                is_function = symbol and isinstance(symbol.node, FUNCTIONS)
                annotation = getattr(symbol.node, "returns", None) if symbol and is_function else node.func
                return self.value(annotation, symbol.file if symbol else file, name, depth + 1)
        return None

    def _item(self, node: ast.AST, function: Function, file: Path, name: str, depth: int) -> Any:
        value = self._written(node, function, file, name, depth)
        if value is not None or isinstance(node, ast.Constant):
            return value
        if is_good(name) is False:
            return "Something failed"  # So that this `return` isn't taken for a success.
        return 1 if set(words_of(name)) & _NUMBER_WORDS else self._text_for(name)

    def _variable(self, variable: str, function: Function, file: Path, name: str, depth: int) -> Any:
        for node in ast.walk(function):
            match node:
                case ast.arg(arg, annotation) if arg == variable:
                    return self.value(annotation, file, name, depth)
                case ast.Assign([ast.Name(target)], value) if target == variable:
                    return self._written(value, function, file, name, depth)
                case ast.AnnAssign(ast.Name(target), annotation) if target == variable:
                    return self.value(annotation, file, name, depth)
        return None


def reads_as_success(value: Any) -> bool:
    """Say whether our checks would take a tool's answer for a success."""
    result = parse_tool_result(as_text(value), False, ResultRules(name="", is_declared=True, writes=True))
    return not (result.failed or result.declined)


def _is_text(node: ast.AST | None) -> TypeGuard[Any]:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _best(choices: list[Any]) -> Any:
    """Return the choice that is most plainly a success."""

    def rank(choice: Any) -> tuple[bool, bool]:
        return not reads_as_success({"status": choice}), not is_good(str(choice))

    return min(choices, key=rank, default=None)
