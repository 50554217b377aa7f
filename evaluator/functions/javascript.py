"""Finds a tool's `function` in JavaScript and TypeScript sources. The hook in `node/` then replaces it.

Sources are matched by patterns, not parsed. So the hook checks each target again as the agent loads it.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from evaluator._util.regex import lazy_regex
from evaluator.errors import Diagnostic, invalid, nearest, suggest
from evaluator.functions.declarations import (
    DECLARATION,
    FUNCTION_START,
    SUFFIXES,
    Declaration,
    declarations,
    read_code,
)
from evaluator.functions.model import Target
from evaluator.functions.sources import (
    NOT_FOUND_HINT,
    describe_folder,
    function_label,
    list_candidates,
    source_files,
)
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.tool import Tool

_NODE_PROGRAMS = {"node", "npx", "npm", "pnpm", "yarn", "tsx", "ts-node", "next", "mastra"}
_OTHER_RUNTIMES = {"bun": "Bun", "bunx": "Bun", "deno": "Deno"}

# The quoted name of a package whose tools the hook finds by name.
_FRAMEWORK = lazy_regex(r"""["'](?:ai|langchain|@openai/agents|@langchain/|@mastra/)(?:["'/-]|(?<=/))""")
# An import of the user's own file: its path starts with ./, ../, @/ or ~/.
_IMPORT = lazy_regex(r"""\b(?:from|import|require)\s*\(?\s*["']((?:\.\.?|[@~])/[^"']*)["']""")
# A tool's name, as in `name: "cancel"`, and as in `cancel: tool(`.
_GIVEN_NAME = lazy_regex(r"""\b(?:name|id)\s*[:=]\s*["'`]([\w-]+)["'`]""")
_TOOL_KEY = lazy_regex(r"""(?<![\w$-])([\w$-]+)["']?\s*[:=]\s*(?:new\s+)?\w*[tT]ool\(""")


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
        return {file: read_code(file) for file in self._only or files}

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
        for file in files:  # The loop also visits the files that it appends.
            for place in _IMPORT.findall(read_code(file)):
                found = self._imported_file(place, file)
                if found and found not in files:
                    files.append(found)
        return files

    def label(self, target: Target) -> str:
        """Return what to write as `function` for a target in a file."""
        return function_label(target.file, target.name, self.cwd)

    def find(self, name: str, tool: Tool) -> list[Target]:
        """Return a tool's targets. Raises InvalidInput."""
        if isinstance(tool.function, str):
            return [self._find_as_written(name, tool.function, tool)]
        return self._find_by_name(name, tool)

    def knows(self, name: str) -> bool:
        """Whether the scripts have a function or a tool of this name."""
        return bool(self._declared(name)) or self._is_tool_name(name) or self._may_be_tool(name)

    def _imported_file(self, place: str, importer: Path) -> Path | None:
        if place.startswith("."):
            stems = [importer.parent / place]
        else:  # "@/" and "~/" are the usual aliases of a project's root.
            stems = [self.cwd / place[2:], self.cwd / "src" / place[2:]]
        return next((script for stem in stems for script in _scripts_at(stem)), None)

    def _find_as_written(self, name: str, written: str, tool: Tool) -> Target:
        place, _, wanted = written.rpartition(":")
        outer, _, member = wanted.partition(".")
        file = self.cwd / place
        declared = {each.name: each for each in declarations(file, read_code(file))}
        found = declared.get(outer)
        if found is None:
            if file.is_file():
                problem = f'{place} declares no "{outer}" at its top level.'
                hint = (
                    f'{suggest(outer, declared)} For a tool that is written inline, write "function: true".'
                )
            else:
                problem = f'there is no file "{place}" in {describe_folder(self.cwd)}.'
                hint = "Write its path from there, as in src/tools.ts:cancelOrder."
            if elsewhere := self._declared(outer):
                hint = f"Did you mean {self._listed(elsewhere)}?"
            raise invalid(f"{problem} {hint}", tool.at("function"))
        if member and not found.may_have_method(member):
            raise invalid(f'{outer} in {place} has no method "{member}".', tool.at("function"))
        return self._target(name, tool, found, wanted)

    def _find_by_name(self, name: str, tool: Tool) -> list[Target]:
        declared = self._declared(name)
        by_name = Target(name, "javascript", "", name, observe=tool.observe)
        is_tool_name = self._is_tool_name(name)
        if is_tool_name or (len(declared) != 1 and self._may_be_tool(name)):
            # The tool may turn out not to exist, so a plain function of its name is replaced as well.
            functions = [each for each in declared if not (each.makes_tool or each.alias_of)]
            if len(functions) == 1 and not tool.observe:
                return [by_name, self._target(name, tool, functions[0], name)]
            if len(functions) <= 1 or is_tool_name:
                return [by_name]
        if len(declared) == 1:
            return [self._target(name, tool, declared[0], name)]
        if declared:
            message = f"{name} could be any of these functions. Write one: {self._listed(declared)}."
            raise invalid(message, tool.at("function"))
        hint = NOT_FOUND_HINT
        if similar := nearest(name, self._names()):
            hint = f'Did you mean "{similar}"? {hint}'
        message = f'no tool or top-level function in {describe_folder(self.cwd)} is named "{name}". {hint}'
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
        """Return the name's declaration in each file, without those that only import it."""
        found = {
            file: each
            for file, code in self._code.items()
            if name in code
            for each in declarations(file, code)
            if each.name == name and each.alias_of != name
        }
        return list(found.values())

    def _is_tool_name(self, name: str) -> bool:
        """Whether the name is a `name` property or a key, in an agent that is built on a framework."""
        word = re.escape(name)
        as_property = rf"""\bname\s*[:=]\s*["'`]{word}["'`]"""
        as_key = rf"""[{{,]\s*["']?{word}["']?\s*:(?!\s*{FUNCTION_START})"""
        return self._mentions(f"{as_property}|{as_key}")

    def _may_be_tool(self, name: str) -> bool:
        """Whether the name could reach a framework in any other way: as a text, a variable or an import."""
        word = re.escape(name)
        as_string = rf"""["'`]{word}["'`]"""
        as_variable = rf"\b(?:const|let|var)\s+{word}\s*[:=](?!\s*{FUNCTION_START})"
        as_import = rf"\bas {word}\b"
        return self._mentions(f"{as_string}|{as_variable}|{as_import}")

    def _mentions(self, pattern: str) -> bool:
        return self.uses_framework and any(map(re.compile(pattern).search, self._code.values()))

    def _names(self) -> Iterator[str]:
        for code in self._code.values():
            for pattern in (DECLARATION, _GIVEN_NAME, _TOOL_KEY):
                yield from pattern.findall(code)

    def _listed(self, found: Sequence[Declaration]) -> str:
        return list_candidates([function_label(each.file, each.name, self.cwd) for each in found])


def _scripts_at(place: Path) -> Iterator[Path]:
    """Yield the files that an import of this path may load. TypeScript writes `.js` for a `.ts` file."""
    path = os.path.normpath(place)
    stem = path.removesuffix(place.suffix) if place.suffix in SUFFIXES else path
    names = [path, *(base + suffix for base in (stem, f"{stem}/index") for suffix in SUFFIXES)]
    return (Path(name) for name in names if name.endswith(SUFFIXES) and Path(name).is_file())


def _programs(agent: AgentConfig) -> set[str]:
    command = (agent.http.start if agent.http else agent.command) or ()
    return {Path(word).name for word in command}


def starts_node(agent: AgentConfig) -> bool:
    """Whether the agent's command shows that it is written in JavaScript or TypeScript."""
    programs = _programs(agent)
    names_runtime = bool(programs & {*_NODE_PROGRAMS, *_OTHER_RUNTIMES})
    return names_runtime or any(name.endswith(SUFFIXES) for name in programs)


def other_runtime_errors(agent: AgentConfig) -> Iterator[Diagnostic]:
    """Yield an error if the agent's command starts a runtime that doesn't load the hook."""
    source = agent.http.at("start") if agent.http else agent.at("command")
    for program in _programs(agent) & _OTHER_RUNTIMES.keys():
        message = (
            f'the real body of each "function" would run under {_OTHER_RUNTIMES[program]}. '
            'Start the agent with Node 22, as in "npx tsx agent.ts".'
        )
        yield Diagnostic(source, message)
