"""Checks that a key's `file.py:function` exists, without running the file."""

import ast
from functools import lru_cache
from pathlib import Path

from evaluator.errors import Source, display_path, suggest


def function_problem(key: str, target: str, source: Source) -> str | None:
    """Return why a key's `file.py:function` can't be called, or None. The file is parsed, and never run."""
    file, function = target.rsplit(":", 1)
    path = source.folder / file
    try:
        names, functions = _defined_names(path.read_bytes())
    except OSError:
        base = Path(source.file).name
        return f'there is no {key} file "{display_path(path)}". Its path is relative to {base}.'
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"{display_path(path)} is not valid Python ({error}). Fix it."
    if function in names or "*" in names:
        return None
    return f'{file} has no function "{function}". {suggest(function, functions)}'


@lru_cache(maxsize=32)
def _defined_names(code: bytes) -> tuple[set[str | None], list[str]]:
    """Return the names that a file may define, and its own functions. Many cases may ask of one file."""
    module = ast.parse(code)
    # The function may be defined, assigned or imported, so any use of its name will do.
    names = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", "")
        for node in ast.walk(module)
    }
    return names, [node.name for node in module.body if isinstance(node, ast.FunctionDef)]
