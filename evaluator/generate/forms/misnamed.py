"""Says what to write when `--agent` or `--start` names a program, a file or a module that isn't there."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from evaluator.errors import nearest
from evaluator.generate.forms.contacts import Contact, join_command
from evaluator.generate.forms.sources import module_file, read_program

_SCRIPT = re.compile(r"[^-{][^{=]*\.(?:py|[cm]?[jt]s|sh|rb)")
_MISSING_MODULE = re.compile(r"""(?:No module named|Could not import module) ['"]?([\w.]+)""")
_USUAL_PROGRAMS = ("python", "python3", "node", "npm", "npx", "uv", "uvicorn")
_PACKAGE_FOLDERS = ("node_modules", "venv", "site-packages")
_MAX_FOLDERS = 500


def explain_misnamed(contact: Contact, flag: str, words: Sequence[str]) -> Contact:
    """Give a wrong name among the flag's words as the cause, if that is why the agent didn't start."""
    event = contact.problem or contact.reply
    if contact.asked or contact.replied or event is None:
        return contact
    said = f"{contact.failure}\n{event.stderr}"
    cause = (
        _missing_module(flag, words, said)
        or _missing_script(flag, words, said)
        or _missing_program(flag, words, said)
    )
    return contact.because(cause) if cause else contact


def _missing_program(flag: str, words: Sequence[str], said: str) -> str | None:
    program = words[0]
    if f'no program "{program}"' not in said:
        return None
    cause = f'there is no program "{program}" on PATH'
    if flag == "--agent" and (meant := _as_python_target(words)):
        return f"{cause}. Write {_line(flag, meant)}"
    if similar := nearest(program, [name for name in _USUAL_PROGRAMS if shutil.which(name)]):
        return f"{cause}. Write {_line(flag, [similar, *words[1:]])}"
    return f'{cause}. Install it, or write the command that starts the agent, as in {flag} "python agent.py"'


def _as_python_target(words: Sequence[str]) -> list[str] | None:
    """Return what was meant by the bare name of a module, or by `module.name`."""
    name, *arguments = words
    if not all(map(str.isidentifier, name.split("."))):
        return None
    if file := module_file(name, Path(), "__main__.py"):
        return ["python", *(["-m", name] if file.stem == "__main__" else [str(file)]), *arguments]
    if file := module_file(name, Path(), "__init__.py"):
        source = read_program(file, Path())
        return [f"{name}:{source.agent_names[0] if source and source.agent_names else 'NAME'}"]
    module, _, attribute = name.rpartition(".")
    return [f"{module}:{attribute}"] if module and module_file(module, Path(), "__init__.py") else None


def _missing_script(flag: str, words: Sequence[str], said: str) -> str | None:
    for index, word in enumerate(words):
        file, colon, name = word.partition(":")
        if not _SCRIPT.fullmatch(file):
            continue
        # Another program may look for the file elsewhere, so the failure must name it.
        is_blamed = re.search(
            rf"(?i)(?:can't open|cannot (?:find|open)|no file|no program).*{_end(file)}", said
        )
        is_blamed = is_blamed or re.search(rf"(?i){_end(file)}.*(?:no such file|not found)", said)
        if os.path.lexists(file) or not is_blamed:
            return None
        cause = f"there is no file {file} in {Path.cwd()}"
        if found := _similar_file(Path(file)):
            meant = [*words[:index], f"{found}{colon}{name}", *words[index + 1 :]]
            return f"{cause}. Write {_line(flag, meant)}"
        return f"{cause}. Write its path from there in {flag}"
    return None


def _end(file: str) -> str:
    return rf"{re.escape(Path(file).name)}\b"


def _missing_module(flag: str, words: Sequence[str], said: str) -> str | None:
    missing = _MISSING_MODULE.search(said)
    if missing is None:
        return None
    for index, word in enumerate(words):
        module, colon, name = word.partition(":")
        is_module = colon or (index and words[index - 1] == "-m")
        if not (is_module and f"{module}.".startswith(f"{missing[1]}.")):
            continue
        cause = f"there is no module {module} in {Path.cwd()}, and none is installed"
        found = _similar_file(Path(f"{module.replace('.', '/')}.py"))
        if found is None:
            return f"{cause}. Install it, or write its dotted path from there in {flag}"
        is_object = flag == "--agent" and len(words) == 1
        place = str(found) if is_object else ".".join(found.with_suffix("").parts)
        return f"{cause}. Write {_line(flag, [*words[:index], f'{place}{colon}{name}', *words[index + 1 :]])}"
    return None


def _similar_file(file: Path) -> Path | None:
    """Return a file of this name below the current folder, or else one of nearly this name."""
    by_stem: dict[str, Path] = {}
    folders = [Path()]
    for folder in folders:
        _, children, names = next(os.walk(folder), ("", [], []))
        for found in (folder / name for name in sorted(names)):
            if found.suffix == file.suffix:
                by_stem.setdefault(found.stem, found)
        own = [name for name in sorted(children) if name[0] not in "._" and name not in _PACKAGE_FOLDERS]
        folders += [folder / name for name in own[: _MAX_FOLDERS - len(folders)]]
    stem = file.stem if file.stem in by_stem else nearest(file.stem, list(by_stem))
    return by_stem[stem] if stem else None


def _line(flag: str, words: Sequence[str]) -> str:
    return f"{flag} {shlex.quote(join_command(words))}"
