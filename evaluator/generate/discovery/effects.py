"""Reads from a Python function's body whether it changes something, and whether it lets failures escape.

Finding nothing proves nothing, since the work may be done by a library that is not read.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from evaluator.generate.discovery.agent_code import AgentCode, Function, keyword_value, last_name
from evaluator.generate.discovery.names import words_of

_MAX_CALL_DEPTH = 2
_SQL_CHANGE = re.compile(
    r"\s*(?:(insert|replace|merge)\s+(?:or\s+\w+\s+|ignore\s+)?into\b|(update)\s+\S+\s+set\b|(delete)\s+from\b)",
    re.IGNORECASE,
)
_WRITING_METHODS = {"POST", "PUT", "PATCH", "DELETE"}
# Calls of libraries that always change something: those of databases, files and mail.
_WRITING_CALLS = {
    *("commit", "insert_one", "insert_many", "update_one", "update_many", "delete_one", "delete_many"),
    *("put_item", "update_item", "delete_item", "put_object", "delete_object", "upsert"),
    *("write_text", "write_bytes", "unlink", "rmtree", "sendmail"),
}
_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "pop", "remove", "discard", "clear"}
# These give a container's own items, and no copies.
_ITEM_METHODS = {"get", "setdefault", "values", "items"}
# A tool that only reads does these things too.
_HOUSEKEEPING = {
    *("cache", "cached", "log", "logs", "logger", "audit", "trace", "span", "metrics", "stats", "environ"),
    *("token", "auth", "oauth", "login", "credentials", "tmp", "temp", "headers"),
}
_SET_UP = {"get", "load", "init", "initialize", "ensure", "connect", "setup"}
# A POST with one of these asks a question.
_QUESTIONS = {"search", "query", "q", "question", "graphql", "prompt", "completions", "embeddings"}
_SERVICE_CALLS = {"execute", "executemany", "commit", "urlopen", "raise_for_status"}
_HTTP_LIBRARIES = {"requests", "httpx"}


def find_write(code: AgentCode, function: Function, file: Path, depth: int = 0) -> str | None:
    """Return the first sign that the function changes something, such as "runs an SQL INSERT".

    The user's own functions that it calls are read too.
    """
    nodes = [node for statement in function.body for node in _walk_code(statement)]
    shared = _shared_names(code, function, file)
    for node in nodes:
        if sign := _sql_change(code, node, file) or _container_change(node, shared):
            return sign
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if sign := _writing_call(call):
            return sign
        helper = code.called_function(call, file) if depth < _MAX_CALL_DEPTH else None
        if helper and _may_do_the_work(call, function) and (sign := find_write(code, *helper, depth + 1)):
            return sign
    return None


def lets_failures_escape(code: AgentCode, function: Function, file: Path, depth: int = 0) -> bool:
    """Say whether the function raises, or uses a database or an HTTP service, outside any `try`."""
    for node in (node for statement in function.body for node in _walk_uncaught(statement)):
        if isinstance(node, ast.Raise):
            return True
        if not isinstance(node, ast.Call):
            continue
        if last_name(node) in _SERVICE_CALLS or _root_name(node.func) in _HTTP_LIBRARIES:
            return True
        helper = code.called_function(node, file) if depth < _MAX_CALL_DEPTH else None
        if helper and lets_failures_escape(code, *helper, depth + 1):
            return True
    return False


def _walk_code(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and all below it, less docstrings and what is returned or raised as plain text."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Return(ast.Constant() | ast.JoinedStr()) | ast.Raise():
            return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _walk_code(child)


def _walk_uncaught(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and all below it, less the body of each `try` that has an `except`."""
    yield node
    caught = node.body if isinstance(node, ast.Try) and node.handlers else []
    for child in ast.iter_child_nodes(node):
        if child not in caught:
            yield from _walk_uncaught(child)


def _mentions(node: ast.AST, words: set[str]) -> bool:
    return not words.isdisjoint(words_of(ast.unparse(node)))


def _sql_change(code: AgentCode, node: ast.AST, file: Path) -> str | None:
    """Describe a text, or a name for one, that is an SQL statement which changes data."""
    if isinstance(node, ast.Name) and node.id.isupper() and (constant := code.look_up(node.id, file)):
        node = constant.node
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    text = "".join(str(part.value) if isinstance(part, ast.Constant) else "?" for part in parts)
    match = _SQL_CHANGE.match(text)
    if match is None or _HOUSEKEEPING.intersection(words_of(text)[:4]):  # Those words name the table.
        return None
    return f"runs an SQL {match[match.lastindex or 0].upper()}"


def _writing_call(call: ast.Call) -> str | None:
    name = last_name(call.func)
    if _mentions(call.func, _HOUSEKEEPING):
        return None
    if name in _WRITING_CALLS or ast.unparse(call.func) == "os.remove":
        return f"calls {name}()"
    is_housekeeping = any(_mentions(target, _HOUSEKEEPING) for target in call.args[:1])
    if name == "open" and _opens_for_writing(call) and not is_housekeeping:
        return "writes a file"
    method = _http_method(call)
    if method == "POST" and (is_housekeeping or _mentions(call, _QUESTIONS)):
        return None
    return f"sends a {method}" if method in _WRITING_METHODS else None


def _opens_for_writing(call: ast.Call) -> bool:
    """Say whether the mode of `open(file, mode)` or `path.open(mode)` allows writing."""
    modes = [keyword_value(call, "mode"), *call.args[:2]]
    texts = [str(mode.value) for mode in modes if isinstance(mode, ast.Constant)]
    return any(re.fullmatch(r"[wax][bt+]*|r[bt]?\+[bt]?", text) for text in texts)


def _http_method(call: ast.Call) -> str | None:
    """Return the method of a call such as `client.post(url)` or `request("POST", url)`."""
    methods = {"GET", *_WRITING_METHODS}
    for argument in (keyword_value(call, "method"), *call.args[:2]):
        if isinstance(argument, ast.Constant) and argument.value in methods:
            return str(argument.value)
    if isinstance(call.func, ast.Attribute) and call.func.attr.upper() in _WRITING_METHODS:
        return call.func.attr.upper()
    return None


def _may_do_the_work(call: ast.Call, caller: Function) -> bool:
    """Say whether a helper's writes are its caller's own.

    One that is given no values mostly sets things up, unless it is named after its caller.
    """
    has_a_task = bool(call.args or call.keywords) or caller.name in last_name(call)
    is_aside = _mentions(call.func, _HOUSEKEEPING) or not _SET_UP.isdisjoint(words_of(last_name(call)))
    return has_a_task and not is_aside and _http_method(call) is None


def _container_change(node: ast.AST, shared: set[str]) -> str | None:
    """Describe a change to data that outlives the call. `shared` holds the names for such data."""
    match node:
        case ast.Attribute(ast.Name("self"), ctx=ast.Store()):
            return None  # This is mostly a client that is made on first use.
        case ast.Subscript(changed, ctx=ast.Store() | ast.Del()) | ast.Attribute(changed, ctx=ast.Store()):
            pass
        case ast.Call(ast.Attribute(changed, method)) if method in _CHANGING_METHODS:
            pass
        case _:
            return None
    if _root_name(changed) not in shared or _mentions(changed, _HOUSEKEEPING):
        return None
    return f"changes {ast.unparse(changed)}"


def _shared_names(code: AgentCode, function: Function, file: Path) -> set[str]:
    """Return the function's names for data of its module or its object, and for parts of that data."""
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    local -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    shared = {"self"} | {name.id for name in names if name.id not in local and code.look_up(name.id, file)}
    for node in nodes:
        match node:
            case ast.Assign([target], source) | ast.NamedExpr(target, source) | ast.For(target, source):
                is_name = isinstance(target, (ast.Name, ast.Tuple))
                if is_name and _root_name(source) in shared and not _mentions(source, _HOUSEKEEPING):
                    shared |= {part.id for part in ast.walk(target) if isinstance(part, ast.Name)}
    return shared


def _root_name(node: ast.AST) -> str | None:
    """Return the name of the data that an expression is a part of: `ORDERS` for `ORDERS.get(key).lines`."""
    match node:
        case ast.Name(name):
            return name
        case ast.Subscript(_, ast.Slice()):
            return None  # A slice is a copy.
        case ast.Attribute(holder) | ast.Subscript(holder):
            return _root_name(holder)
        case ast.Call(ast.Attribute(holder, method)) if method in _ITEM_METHODS:
            return _root_name(holder)
        case ast.Call(ast.Name("next"), [ast.GeneratorExp(ast.Name(), [loop]), *_]):
            return _root_name(loop.iter)
    return None
