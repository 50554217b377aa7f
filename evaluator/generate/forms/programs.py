"""Finds the form of what `--agent` names: a command, a chat loop, or a Python function or object."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator._util.json import brief, dump_json, json_or_text
from evaluator.agents.base import OUTPUT_EXCEEDED
from evaluator.engine.run import run_cases
from evaluator.errors import Source, invalid
from evaluator.generate.detect import ANSWER, build_generated_case
from evaluator.generate.forms.clients import with_client_mocked
from evaluator.generate.forms.contacts import Contact, FormSearch, furthest, join_command
from evaluator.generate.forms.sources import PythonProgram, module_file, read_program
from evaluator.suite.config.agent import form_of
from evaluator.suite.config.fields import split_command
from evaluator.trace import ModelRequest

_PYTHON = re.compile(r"python[\d.]*")
_INTERPRETERS = {".py": "python", ".js": "node", ".mjs": "node", ".cjs": "node"}
_INPUT_TEMPLATE = re.compile(r"\{\{[^{}]*\binput\b")
_UV_PYTHON = ".venv/bin/python"
_MESSAGE_FLAG = re.compile(r"(?<![\w-])--(?:message|prompt|query|question|input|task|text|msg)(?![\w-])")
_READS_ARGUMENTS = re.compile(r"argv|\bArgs\b|\$\{?[1@*]", re.IGNORECASE)
_SUGGESTED_BLOCK = re.compile(r'"python: (\S+)"')
_URL_HINT = "Does it take its base URL from the environment, as the official SDKs do?"
_MAX_SOURCE_BYTES = 1024 * 1024
# How much longer than its wait as a chat loop a program gets that never read stdin.
_SECONDS_MORE = 3
# For a module that prompts as it is imported. It gets no input, and may ask again for ever.
_SECONDS_TO_IMPORT_A_LOOP = 10
_MAX_CLIENT_MOCKS = 5
_WANTS_STDIN = re.compile(r"EOFError|can't be called: too many positional")


@dataclass(frozen=True)
class _Launch:
    """A way to start a program. With an `interpreter`, `words` are the value for `python`."""

    words: tuple[str, ...]
    interpreter: str | None = None

    def block(self, *arguments: str) -> dict[str, Any]:
        line = join_command([*self.words, *arguments])
        if self.interpreter is None:
            return {"command": line}
        if self.interpreter == "python":
            return {"python": line}
        # Not resolved: a virtual environment's Python is a link.
        path = str(Path(self.interpreter).absolute()) if "/" in self.interpreter else self.interpreter
        return {"python": line, "interpreter": shlex.quote(path)}

    def of_object(self, name: str) -> "_Launch":
        """Return the launch of an object that this script or module defines."""
        place = self.words[1] if self.words[0] == "-m" else self.words[0]
        return replace(self, words=(f"{place}:{name}",))

    def read(self) -> PythonProgram | None:
        """Read the source of a program that is forked, if it is in this folder."""
        if self.words[0] != "-m":
            return read_program(Path(self.words[0]), Path(self.words[0]).parent)
        file = module_file(self.words[1], Path(), "__main__.py")
        return read_program(file, Path()) if file else None


def find_program_form(search: FormSearch, agent: str) -> Contact:
    """Return the first contact in the form that works, or else the one that says best why none does."""
    if form_of(agent) == "python":
        return _as_named_object(search, agent)
    words = _with_interpreter(split_command(agent))
    command = _Launch(words)
    forked = _as_forked(words)
    if forked is None:
        return _as_program(search, command, None)
    source = forked.read()
    if source and source.only_defines and source.agent_names:
        return _as_lone_object(search, [forked.of_object(name) for name in source.agent_names], command)
    warm = _as_program(search, forked, source)
    if warm.works or warm.observed.ignored_stdin or warm.timed_out or search.is_interrupted:
        return warm
    # The fork may be to blame, so the same form gets a cold start.
    assert warm.suite.agent and warm.suite.agent.python
    block = command.block(*warm.suite.agent.python[len(forked.words) :])
    cold = search.attempt(block | ({"io": "repl"} if warm.suite.agent.is_chat_loop else {}))
    best = furthest([warm, cold])
    if (
        source
        and len(source.agent_names) == 1
        and not (best.asked or source.reads_stdin or source.takes_arguments)
    ):
        as_object = _as_object(search, forked.of_object(source.agent_names[0]))
        return as_object if as_object.asked else best
    return best


def _default_python() -> str:
    return "python3" if not shutil.which("python") and shutil.which("python3") else "python"


def _with_interpreter(words: list[str]) -> tuple[str, ...]:
    """Put its interpreter before a script that can't be started by its name."""
    interpreter = _INTERPRETERS.get(Path(words[0]).suffix)
    if interpreter is None or shutil.which(words[0]) or not os.path.isfile(words[0]):  # noqa: PTH113
        return tuple(words)
    return (_default_python() if interpreter == "python" else interpreter, *words)


def _as_forked(words: tuple[str, ...]) -> _Launch | None:
    """Return the launch from a warm interpreter, or None unless the command is Python with no options."""
    interpreter, *rest = words
    if words[:2] == ("uv", "run") and Path(_UV_PYTHON).is_file():
        interpreter = _UV_PYTHON
        rest = list(words[3:] if words[2:3] in (("python",), ("python3",)) else words[2:])
    if rest[:1] == ["-u"]:  # Every agent is unbuffered.
        del rest[0]
    is_script = bool(rest) and rest[0].endswith(".py") and "{{" not in rest[0]
    is_module = len(rest) > 1 and rest[0] == "-m" and all(map(str.isidentifier, rest[1].split(".")))
    if _PYTHON.fullmatch(Path(interpreter).name) and (is_script or is_module):
        return _Launch(tuple(rest), interpreter)
    return None


def _as_lone_object(search: FormSearch, objects: list[_Launch], command: _Launch) -> Contact:
    """Run the agent object of a file that seems to do nothing else. Raises InvalidInput if it has several."""
    as_object = _as_object(search, objects[0]) if len(objects) == 1 else None
    if as_object and (as_object.asked or search.is_interrupted):
        return as_object
    as_command = search.attempt(command.block())
    if as_command.asked:
        return as_command
    if as_object:
        return as_object
    flags = " or ".join(f"--agent {shlex.quote(each.words[0])}" for each in objects[:5])
    raise invalid(f"it does nothing when run, and has several agents. Write {flags}.", Source("--agent"))


def _as_named_object(search: FormSearch, target: str) -> Contact:
    """Run what `module:name` names, and say so if that is a program which reads stdin."""
    place = target.rpartition(":")[0]
    file = Path(place) if place.endswith(".py") else module_file(place, Path(), "__init__.py")
    source = read_program(file, Path()) if file else None
    prompts = source is not None and source.prompts_on_import
    launch = _Launch((target,), _default_python())
    contact = _as_object(search, launch, _SECONDS_TO_IMPORT_A_LOOP if prompts else None)
    if contact.replied or search.is_interrupted or not (source and source.reads_stdin):
        return contact
    spins = prompts and (contact.timed_out or OUTPUT_EXCEEDED in contact.failure)
    if not (spins or _WANTS_STDIN.search(contact.failure)):
        return contact
    program = ["-m", place] if "." in place and not place.endswith(".py") else [str(file)]
    command = shlex.quote(join_command([_default_python(), *program]))
    return contact.because(
        f"{file} reads stdin, but a function gets the message as its argument. Write --agent {command}"
    )


def _as_object(search: FormSearch, launch: _Launch, timeout: float | None = None) -> Contact:
    """Run a function or an object, with a made-up context if it can't run without one."""
    contact = search.attempt(launch.block(), timeout)
    sample = contact.observed.sample_context
    if contact.replied and contact.reply:
        return contact.because(f"it replied {brief(contact.reply.text)}. {_URL_HINT}")
    if not sample or search.is_interrupted:
        return contact.because(_SUGGESTED_BLOCK.sub(r"--agent \1", contact.failure))
    suite = contact.suite
    written = {**suite.document.get("defaults", {}), "context": sample}
    defaults = {**suite.defaults, "context": sample}
    filled = search.run(replace(suite, defaults=defaults, document={**suite.document, "defaults": written}))
    for _ in range(_MAX_CLIENT_MOCKS):
        mocked = None if filled.replied else with_client_mocked(filled.suite, filled.stderr)
        if mocked is None or search.is_interrupted:
            break
        filled = search.run(mocked)
    return filled.because(
        f"it needs a context, and with a made-up one {filled.failure}. Write a suite.yaml with real values: "
        f'"agent: {{python: {dump_json(launch.words[0])}}}" and "defaults: {{context: {dump_json(sample)}}}"'
        '. If it reads a database or a service first, mock that under "tools", with "function: FILE:NAME"'
    )


def _as_program(search: FormSearch, launch: _Launch, source: PythonProgram | None) -> Contact:
    """Try a program as a chat loop, with the message on stdin, and with the message as an argument."""
    if any(map(_INPUT_TEMPLATE.search, launch.words)):
        return search.attempt(launch.block())
    # Only a chat loop's stdin stays open, so that form is the quick one in which to fail.
    loop = None if source and source.is_one_shot else search.attempt(launch.block() | {"io": "repl"})
    if loop and (search.is_interrupted or _takes_two_turns(search, loop)):
        return loop
    if loop and loop.observed.ignored_stdin:
        return _as_idle_program(search, launch, loop)
    if loop and loop.timed_out and not loop.asked and loop.observed.is_before_prompt:
        return loop.because(
            "it never prompted, and was still busy when its time was up. Have it read the message from "
            'stdin. If it is only slow to start, write a suite.yaml with "defaults: {timeout: 5m}"'
        )
    plain = search.attempt(launch.block())
    if loop is None and _may_have_prompted(plain) and not search.is_interrupted:
        loop = search.attempt(launch.block() | {"io": "repl"})
        if _takes_two_turns(search, loop):
            return loop
    if plain.works or plain.timed_out or search.is_interrupted:
        return plain
    if loop and _is_still_running(loop) and loop.reply:
        return furthest([loop, plain]).because(
            f"it is a chat loop, and answered the first line with {brief(loop.reply.text)}. If it asks "
            'something else first, write "io: repl" in the agent block of a suite.yaml, and answer that in '
            f'the first of a case\'s "turns". {_URL_HINT}'
        )
    return furthest([plain, *_with_argument(search, launch, source, plain)])


def _as_idle_program(search: FormSearch, launch: _Launch, loop: Contact) -> Contact:
    """Deal with a program that waited for something other than stdin: a server, or one that is only slow."""
    if port := loop.observed.port:
        start = shlex.quote(join_command([*filter(None, [launch.interpreter]), *launch.words]))
        return loop.because(f"it is a server. Write --url http://127.0.0.1:{port}/PATH --start {start}")
    plain = search.attempt(launch.block(), None if loop.asked else loop.seconds + _SECONDS_MORE)
    if not plain.timed_out:
        return plain
    plain = plain.because(
        "it never prompted, and waits for something other than stdin. Have it read the message from stdin. "
        'If it is a server, write --url URL --start "CMD". If it is only slow to start, write a suite.yaml '
        'with "settle: 30s" in its agent block'
    )
    return replace(plain, observed=loop.observed)


def _is_still_running(loop: Contact) -> bool:
    return loop.replied and loop.reply is not None and loop.reply.exit_code is None


def _takes_two_turns(search: FormSearch, loop: Contact) -> bool:
    """Tell whether a program is a chat loop. One that reads a single line may linger too."""
    if not (loop.asked and _is_still_running(loop)):
        return False
    profile = loop.profile
    document = {
        "id": "second-turn",
        "turns": [{"user": profile.input}] * 2,
        "script": [{**profile.answer(ANSWER), "times": "always"}],
        "expected": {"error": False},
    }
    if profile.background:
        document["background"] = list(profile.background)
    options = search.options
    (result,) = run_cases([build_generated_case(loop.suite, document)], options, lambda _: None).results
    trace = options.folder.read_trace(result)
    if trace is None:
        return False
    (options.folder.path / str(result.trace)).unlink()  # It is no part of the run that follows.
    return any(request.turn == 2 for request in trace.of(ModelRequest))


def _may_have_prompted(plain: Contact) -> bool:
    """Tell whether a program that had the message on stdin went on after its answer, as a loop does."""
    if not plain.asked:
        return False
    if plain.reply is None or plain.reply.error:
        return True
    text = plain.reply.text
    return isinstance(json_or_text(text), str) and bool(text.partition(ANSWER)[2].strip())


def _with_argument(
    search: FormSearch, launch: _Launch, source: PythonProgram | None, plain: Contact
) -> list[Contact]:
    """Give the message as an argument, if stdin didn't bring it and the program may take one."""
    if plain.heard or plain.reply is None:
        return []
    text = _script_text(launch)
    may_take_one = source.takes_arguments if source else bool(_READS_ARGUMENTS.search(text))
    if not may_take_one and (plain.asked or source):
        return []
    usage = _MESSAGE_FLAG.search(f"{plain.reply.stderr}\n{plain.reply.text}\n{text}")
    contacts: list[Contact] = []
    for flags in ([usage[0]], []) if usage else ([],):
        contacts.append(search.attempt(launch.block(*flags, "{{ input }}")))
        if contacts[-1].heard or search.is_interrupted:
            break
    return [contact for contact in contacts if contact.heard or not plain.asked]


def _script_text(launch: _Launch) -> str:
    """Return the text of the first file that a command names, unless it is a large or a compiled program."""
    for word in launch.words:
        if os.path.isfile(word) and Path(word).stat().st_size < _MAX_SOURCE_BYTES:  # noqa: PTH113
            return (
                Path(word).read_text(encoding="utf-8", errors="replace") if os.access(word, os.R_OK) else ""
            )
    return ""
