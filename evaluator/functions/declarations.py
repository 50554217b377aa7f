"""Reads the top-level declarations of a JavaScript or TypeScript file, by patterns and without a parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evaluator._util.regex import lazy_regex

SUFFIXES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_NAME = r"[\w$]+"
# The start of `function`, `(a, b) =>` or `a =>`.
FUNCTION_START = rf"(?:async\s+)?(?:function\b|\([^()]*\)[^=\n]*=>|{_NAME}\s*=>)"
# A string is matched too, as group 1, since it may hold what looks like a comment.
_STRING_OR_COMMENT = lazy_regex(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|(?<!\\)//[^\n]*|(?<!\S)/\*.*?\*/""",
    re.DOTALL,
)
# A function, a variable, a class or `exports.NAME` at the start of a line. Group 1 is its name.
DECLARATION = lazy_regex(
    r"^(?:(?:export\s+(?:default\s+)?)?(?:(?:async\s+)?function[\s*]+|(?:const|let|var|(?:abstract\s+)?class)\s+)"
    rf"|(?:module\.)?exports\.)({_NAME})",
    re.MULTILINE,
)
_NEXT_STATEMENT = lazy_regex(r"^[\w$]", re.MULTILINE)
_EXPORTS_OBJECT = lazy_regex(r"^module\.exports\s*=\s*\{", re.MULTILINE)
# In an object: `name() {`, `name: FUNCTION` or `name: wrap(`.
_METHOD = lazy_regex(
    rf"[{{,]\s*(?:async\s+)?({_NAME})\s*(?:\([^()]*\)\s*\{{|:\s*(?:{FUNCTION_START}|{_NAME}\())"
)
_ALIAS = lazy_regex(rf"[^=\n(]*=\s*({_NAME}(?:\.{_NAME})*)\s*;?\s*")
_MAKES_TOOL = lazy_regex(r"(?:\btool|Tool)(?:<[^()]*>)?\(|\bexecute\b")


@dataclass(frozen=True)
class Declaration:
    """A name at the top level of a file. `text` is the rest of its statement."""

    file: Path
    name: str
    line: int
    text: str
    is_class: bool = False

    @property
    def alias_of(self) -> str | None:
        """The other name that this one only repeats, as in `const cancel = cancelOrder`."""
        alias = _ALIAS.fullmatch(self.text)
        return alias[1] if alias else None

    @property
    def makes_tool(self) -> bool:
        return _MAKES_TOOL.search(self.text) is not None

    def may_have_method(self, name: str) -> bool:
        """Whether its text has this method, or it is an instance, whose methods are declared elsewhere."""
        is_instance = re.match(r"[^=]*=\s*new\b", self.text)
        has_method = re.search(rf"(?<![\w$.]){re.escape(name)}\s*[(:<=,}}]", self.text)
        return bool(is_instance or has_method)


def read_code(file: Path) -> str:
    """Return a file's text without comments, on the same lines. A file that can't be read is empty."""
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def declarations(file: Path, code: str) -> Iterator[Declaration]:
    """Yield what a file declares at the start of a line, and the methods of its `module.exports`."""
    line = 1
    counted = 0
    seen = set()
    for match in DECLARATION.finditer(code):
        line += code.count("\n", counted, match.start())
        counted = match.start()
        text = _rest_of_statement(code, match.end())
        declaration = Declaration(file, match[1], line, text, is_class="class" in match[0].split())
        is_import = re.match(r"\s*=\s*require\(", declaration.text)
        is_repeat = declaration.name in seen and declaration.alias_of == declaration.name
        if not (is_import or is_repeat):
            seen.add(declaration.name)
            yield declaration
    if exports := _EXPORTS_OBJECT.search(code):
        line = code.count("\n", 0, exports.start()) + 1
        for method in _METHOD.finditer(_rest_of_statement(code, exports.end() - 1)):
            if method[1] not in seen:
                yield Declaration(file, method[1], line, "")


def _rest_of_statement(code: str, start: int) -> str:
    end = _NEXT_STATEMENT.search(code, start)
    return code[start : end.start() if end else None]
