"""Finds a tool's `function` in JavaScript and TypeScript sources. The hook in `node/` then replaces it.

Sources are matched by patterns, not parsed. So the hook checks each target again as the agent loads it.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evaluator._util.regex import lazy_regex
from evaluator.errors import Diagnostic, display_path, invalid, nearest, suggest
from evaluator.functions.model import Target
from evaluator.functions.sources import source_files
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.tool import Tool

SUFFIXES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_CANDIDATES_LISTED = 10
_NODE_PROGRAMS = {"node", "npx", "npm", "pnpm", "yarn", "tsx", "ts-node", "next", "mastra"}
_OTHER_RUNTIMES = {"bun": "Bun", "bunx": "Bun", "deno": "Deno"}

_NAME = r"[\w$]+"
_FUNCTION = rf"(?:async\s+)?(?:function\b|\([^()]*\)[^=\n]*=>|{_NAME}\s*=>)"
_STRING_OR_COMMENT = lazy_regex(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|(?<!\\)//[^\n]*|(?<!\S)/\*.*?\*/""",
    re.DOTALL,
)
_DECLARATION = lazy_regex(
    r"^(?:(?:export\s+(?:default\s+)?)?(?:(?:async\s+)?function[\s*]+|(?:const|let|var|(?:abstract\s+)?class)\s+)"
    rf"|(?:module\.)?exports\.)({_NAME})",
    re.MULTILINE,
)
_NEXT_STATEMENT = lazy_regex(r"^[\w$]", re.MULTILINE)
_EXPORTS_OBJECT = lazy_regex(r"^module\.exports\s*=\s*\{", re.MULTILINE)
_METHOD = lazy_regex(rf"[{{,]\s*(?:async\s+)?({_NAME})\s*(?:\([^()]*\)\s*\{{|:\s*(?:{_FUNCTION}|{_NAME}\())")
_ALIAS = lazy_regex(rf"[^=\n(]*=\s*({_NAME}(?:\.{_NAME})*)\s*;?\s*")
_FRAMEWORK = lazy_regex(r"""["'](?:ai|langchain|@openai/agents|@langchain/|@mastra/)(?:["'/-]|(?<=/))""")
_IMPORT = lazy_regex(r"""\b(?:from|import|require)\s*\(?\s*["']((?:\.\.?|[@~])/[^"']*)["']""")
_MAKES_TOOL = lazy_regex(r"(?:\btool|Tool)(?:<[^()]*>)?\(|\bexecute\b")
_GIVEN_NAME = lazy_regex(r"""\b(?:name|id)\s*[:=]\s*["'`]([\w-]+)["'`]""")
_TOOL_KEY = lazy_regex(r"""(?<![\w$-])([\w$-]+)["']?\s*[:=]\s*(?:new\s+)?\w*[tT]ool\(""")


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


class JavaScriptSources:
    """The scripts in an agent's folder, which are read only if a name must be searched for.

    With `only`, no other files are searched.
    """

    def __init__(self, cwd: Path, only: Sequence[Path] = ()) -> None:
        self.cwd = cwd
        self._only = only

    @cached_property
    def _code(self) -> dict[Path, str]:
        files = (file for file in source_files(self.cwd, SUFFIXES) if not file.name.endswith(".d.ts"))
        return {file: _read_code(file) for file in self._only or files}

    @property
    def texts(self) -> list[str]:
        """The code of each file, without comments."""
        return list(self._code.values())

    @property
    def uses_framework(self) -> bool:
        """Whether any file imports a framework whose tools the hook finds by name."""
        return any(map(_FRAMEWORK.search, self._code.values()))

    def imported_by(self, command: Sequence[str]) -> list[Path]:
        """Return the scripts that a command names, and the user's own that those import."""
        files = [self.cwd / word for word in command if word.endswith(SUFFIXES)]
        for file in files:  # It grows.
            for place in _IMPORT.findall(_read_code(file)):
                # "@/" and "~/" are the usual aliases of a project's root.
                stems = (
                    [file.parent / place]
                    if place[0] == "."
                    else [self.cwd / place[2:], self.cwd / "src" / place[2:]]
                )
                found = next((script for stem in stems for script in _scripts_at(stem)), None)
                if found and found not in files:
                    files.append(found)
        return files

    def label(self, target: Target) -> str:
        """Return what to write as `function` for a target in a file."""
        return f"{os.path.relpath(target.file, self.cwd)}:{target.name}"

    def find(self, name: str, tool: Tool) -> list[Target]:
        """Return a tool's targets. Raises InvalidInput."""
        if isinstance(tool.function, str):
            return [self._find_as_written(name, tool.function, tool)]
        return self._find_by_name(name, tool)

    def knows(self, name: str) -> bool:
        """Whether the scripts have a function or a tool of this name."""
        return bool(self._declared(name)) or self._is_given_to_tool(name) or self._may_be_tool(name)

    def _find_as_written(self, name: str, written: str, tool: Tool) -> Target:
        place, _, wanted = written.rpartition(":")
        outer, _, member = wanted.partition(".")
        file = self.cwd / place
        declared = {each.name: each for each in _declarations(file, _read_code(file))}
        found = declared.get(outer)
        if found is None:
            if file.is_file():
                problem = f'{place} declares no "{outer}" at its top level.'
                hint = (
                    f'{suggest(outer, declared)} For a tool that is written inline, write "function: true".'
                )
            else:
                problem = f'there is no file "{place}" in {self._folder}.'
                hint = "Write its path from there, as in src/tools.ts:cancelOrder."
            if elsewhere := self._declared(outer):
                hint = f"Did you mean {self._listed(elsewhere)}?"
            raise invalid(f"{problem} {hint}", tool.at("function"))
        is_instance = re.match(r"[^=]*=\s*new\b", found.text)  # Its methods are declared elsewhere.
        if (
            member
            and not is_instance
            and not re.search(rf"(?<![\w$.]){re.escape(member)}\s*[(:<=,}}]", found.text)
        ):
            raise invalid(f'{outer} in {place} has no method "{member}".', tool.at("function"))
        return self._target(name, tool, found, wanted)

    def _find_by_name(self, name: str, tool: Tool) -> list[Target]:
        declared = self._declared(name)
        by_name = Target(name, "javascript", "", name, observe=tool.observe)
        if self._is_given_to_tool(name) or (len(declared) != 1 and self._may_be_tool(name)):
            # The tool may turn out not to exist, so a plain function of its name is replaced as well.
            functions = [each for each in declared if not (each.makes_tool or each.alias_of)]
            if len(functions) == 1 and not tool.observe:
                return [by_name, self._target(name, tool, functions[0], name)]
            if len(functions) <= 1 or self._is_given_to_tool(name):
                return [by_name]
        if len(declared) == 1:
            return [self._target(name, tool, declared[0], name)]
        if declared:
            message = f"{name} could be any of these functions. Write one: {self._listed(declared)}."
            raise invalid(message, tool.at("function"))
        hint = 'Write "function: FILE:NAME", or set the agent\'s "cwd" to the folder of its code.'
        if similar := nearest(name, self._names()):
            hint = f'Did you mean "{similar}"? {hint}'
        message = f'no tool or top-level function in {self._folder} is named "{name}". {hint}'
        raise invalid(message, tool.at("function"))

    def _target(self, name: str, tool: Tool, found: Declaration, wanted: str) -> Target:
        if found.is_class and wanted == found.name:
            message = f'{found.name} is a class. Name its method too, as in "{found.name}.run".'
            raise invalid(message, tool.at("function"))
        if found.alias_of:
            others = self._declared(found.alias_of)
            hint = f"Write {self._listed(others)}." if others else "Name that function where it is declared."
            message = (
                f"{found.name} is only another name for {found.alias_of}, whose real body could run. {hint}"
            )
            raise invalid(message, tool.at("function"))
        return Target(name, "javascript", str(found.file.resolve()), wanted, found.line, tool.observe)

    def _declared(self, name: str) -> list[Declaration]:
        """Return the name's declaration in each file, less those that only import it."""
        found = {
            file: each
            for file, code in self._code.items()
            if name in code
            for each in _declarations(file, code)
            if each.name == name and each.alias_of != name
        }
        return list(found.values())

    def _is_given_to_tool(self, name: str) -> bool:
        """Whether the name is a `name` property or a key, in an agent that is built on a framework."""
        word = re.escape(name)
        return self._mentions(
            rf"""\bname\s*[:=]\s*["'`]{word}["'`]|[{{,]\s*["']?{word}["']?\s*:(?!\s*{_FUNCTION})"""
        )

    def _may_be_tool(self, name: str) -> bool:
        """Whether the name could reach a framework in any other way: as a text, a variable or an import."""
        word = re.escape(name)
        return self._mentions(
            rf"""["'`]{word}["'`]|\b(?:const|let|var)\s+{word}\s*[:=](?!\s*{_FUNCTION})|\bas {word}\b"""
        )

    def _mentions(self, pattern: str) -> bool:
        return self.uses_framework and any(map(re.compile(pattern).search, self._code.values()))

    def _names(self) -> Iterator[str]:
        for code in self._code.values():
            for pattern in (_DECLARATION, _GIVEN_NAME, _TOOL_KEY):
                yield from pattern.findall(code)

    @property
    def _folder(self) -> str:
        return f"the agent's folder ({display_path(self.cwd)})"

    def _listed(self, found: Sequence[Declaration]) -> str:
        labels = [f'"{os.path.relpath(each.file, self.cwd)}:{each.name}"' for each in found]
        return " or ".join(labels[:_CANDIDATES_LISTED])


def _scripts_at(place: Path) -> Iterator[Path]:
    """Yield the files that an import of this path may load. TypeScript writes `.js` for a `.ts` file."""
    path = os.path.normpath(place)
    stem = path.removesuffix(place.suffix) if place.suffix in SUFFIXES else path
    names = [path, *(base + suffix for base in (stem, f"{stem}/index") for suffix in SUFFIXES)]
    return (Path(name) for name in names if name.endswith(SUFFIXES) and Path(name).is_file())


def _read_code(file: Path) -> str:
    """Return a file's text without comments, on the same lines. A file that can't be read is empty."""
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def _declarations(file: Path, code: str) -> Iterator[Declaration]:
    """Yield what a file declares at the start of a line, and the methods of its `module.exports`."""
    line = 1
    counted = 0
    seen = set()
    for match in _DECLARATION.finditer(code):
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


def _programs(agent: AgentConfig) -> set[str]:
    command = (agent.http.start if agent.http else agent.command) or ()
    return {Path(word).name for word in command}


def starts_node(agent: AgentConfig) -> bool:
    """Whether the agent's command shows that it is written in JavaScript or TypeScript."""
    programs = _programs(agent)
    return bool(programs & {*_NODE_PROGRAMS, *_OTHER_RUNTIMES}) or any(
        name.endswith(SUFFIXES) for name in programs
    )


def other_runtimes(agent: AgentConfig) -> Iterator[Diagnostic]:
    """Yield an error if the agent's command starts a runtime that doesn't load the hook."""
    source = agent.http.at("start") if agent.http else agent.at("command")
    for program in _programs(agent) & _OTHER_RUNTIMES.keys():
        message = (
            f'the real body of each "function" would run under {_OTHER_RUNTIMES[program]}. '
            'Start the agent with Node 22, as in "npx tsx agent.ts".'
        )
        yield Diagnostic(source, message)
