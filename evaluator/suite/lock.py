"""Reads, writes and checks cases.lock, which holds the hashes of a frozen suite and its cases.

What was parsed is hashed, so comments, quoting, key order and a file's name change nothing.
A change to what is hashed needs a new version of the lock.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple, Protocol, runtime_checkable

from evaluator._util.files import NewerFormatError, check_format_version, write_atomic
from evaluator._util.json import brief, dump_json, utf8
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, display_path, invalid
from evaluator.suite.config.base import ConfigModel, ValidationContext, field_names, read_config
from evaluator.suite.config.case import ROLES, CaseConfig
from evaluator.suite.locked_files import file_differences, hash_file
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import read_text
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage

LOCK_FILE = "cases.lock"
_FORMAT = "agent-eval-lock"
# Version 2 adds `files`. A lock without any stays at 1, which earlier releases read.
_VERSION = 2
_MAX_DIFFERENCES = 200
# The agent is what a change is meant to change, and `frozen` is about the lock itself.
_UNLOCKED_KEYS = ("agent", "variants", "frozen")


class LockedCase(NamedTuple):
    """What a lock holds about one case."""

    role: str
    hash: str


@dataclass(frozen=True)
class Lock:
    """The hash of a suite, its cases by id, and the hashes of other files by their paths from the suite.

    `text` is the file's, if the lock was read from one.
    """

    suite: str
    cases: dict[str, LockedCase]
    text: str = field(default="", compare=False)
    files: dict[str, str] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, int]:
        """The number of cases of each role."""
        counted = Counter(case.role for case in self.cases.values())
        return {role: counted[role] for role in ROLES}

    def find_line(self, case_id: str) -> int:
        """Return the line of a case in the file, or 1 if it is not found."""
        position = max(self.text.rfind(f"{dump_json(case_id)}:"), 0)
        return self.text.count("\n", 0, position) + 1


def is_frozen(suite: Suite) -> bool:
    """Return whether the suite has a lock, or says that it must have one."""
    return suite.config.frozen or os.path.lexists(suite.folder / LOCK_FILE)


def build_lock(suite: Suite, hashes: Mapping[Case, str], files: Mapping[str, str] | None = None) -> Lock:
    """Make the lock of a suite from the hash of each of its cases, and of any other files."""
    cases = {case.id: LockedCase(case.config.role, value) for case, value in hashes.items()}
    return Lock(suite_hash(suite), cases, files=dict(files or {}))


def write_lock(suite: Suite, lock: Lock) -> Path:
    """Write the lock into the suite's folder, and return its path. Raises InvalidInput."""
    path = suite.folder / LOCK_FILE
    try:
        write_atomic(path, dump_lock(lock))
    except OSError as error:
        message = f"the lock can't be written ({error.strerror}). Make it a file in a writable folder."
        raise invalid(message, Source(display_path(path))) from None
    return path


def dump_lock(lock: Lock) -> bytes:
    """Serialise a lock with one case a line, in the order of their ids, so that a diff shows what changed."""
    version = _VERSION if lock.files else 1
    head = {"format": _FORMAT, "version": version, "counts": lock.counts, "suite": lock.suite}
    head_lines = [f'  "{key}": {dump_json(value)},' for key, value in head.items()]
    if lock.files:
        file_lines = [
            f"    {dump_json(name)}: {dump_json(value)}" for name, value in sorted(lock.files.items())
        ]
        head_lines += ['  "files": {', ",\n".join(file_lines), "  },"]
    case_lines = []
    for case_id, case in sorted(lock.cases.items()):
        entry = {"role": case.role, "hash": case.hash}
        case_lines.append(f"    {dump_json(case_id)}: {dump_json(entry)}")
    lines = ["{", *head_lines, '  "cases": {', ",\n".join(case_lines), "  }", "}"]
    return utf8("\n".join(lines) + "\n")


def read_lock(suite: Suite) -> Lock:
    """Read the lock of a frozen suite. Raises InvalidInput if it is missing, damaged or too new."""
    path = suite.folder / LOCK_FILE
    hint = f"Restore it from version control, or run {_freeze_command(suite)}."
    if not os.path.lexists(path):
        message = f"the suite is frozen, but its {LOCK_FILE} is missing. {hint}"
        raise invalid(message, suite.config.at("frozen"))
    text = read_text(path)
    try:
        return _parse_lock(text)
    except NewerFormatError as error:
        raise invalid(f"{error}.", Source(display_path(path), 1)) from None
    except (json.JSONDecodeError, RecursionError) as error:
        source = Source(display_path(path), getattr(error, "lineno", 1))
        raise invalid(f"the lock is damaged: it is not JSON. {hint}", source) from None
    except ValueError as error:
        raise invalid(f"the lock is damaged: {error}. {hint}", Source(display_path(path), 1)) from None


def _parse_lock(text: str) -> Lock:
    """Parse the text of a lock. Raises ValueError with what is wrong."""
    data = json.loads(text)
    check_format_version(data, "lock", _VERSION)
    match data:
        case {"format": "agent-eval-lock", "version": 1 | 2, "suite": str(suite), "cases": dict(entries)}:
            lock = Lock(suite, {}, text, _parse_files(data))
        case _:
            raise ValueError("it lacks its format, version, suite or cases")
    for case_id, entry in entries.items():
        match entry:
            case {"role": str(role), "hash": str(value)} if role in ROLES:
                lock.cases[case_id] = LockedCase(role, value)
            case _:
                raise ValueError(f"{brief(case_id, 80)} lacks its role or hash")
    if data.get("counts") != lock.counts:
        raise ValueError("its counts don't match its cases")
    return lock


def _parse_files(data: dict[str, Any]) -> dict[str, str]:
    files = data.get("files", {})
    is_mapping = isinstance(files, dict) and all(isinstance(value, str) for value in files.values())
    if not is_mapping or (data["version"] > 1 and not files):
        raise ValueError("it lacks its files or their hashes")
    return dict(files)


def lock_errors(suite: Suite, lock: Lock, hashes: Mapping[Case, str]) -> list[Diagnostic]:
    """Return each way in which the suite differs from its lock, and then a line that says what to do."""
    file = display_path(suite.folder / LOCK_FILE)
    differences = list(_differences(suite, lock, hashes, file))
    if not differences:
        return []
    summary = "the suite no longer matches its lock"
    if len(differences) > _MAX_DIFFERENCES:
        summary += f", here and in {len(differences) - _MAX_DIFFERENCES} more cases"
    summary += f". Undo the changes, or accept them with {_freeze_command(suite)}."
    return [*differences[:_MAX_DIFFERENCES], Diagnostic(Source(file), summary)]


def _differences(suite: Suite, lock: Lock, hashes: Mapping[Case, str], file: str) -> Iterator[Diagnostic]:
    if suite_hash(suite) != lock.suite:
        yield Diagnostic(
            suite.config.at(),
            'the suite\'s rules or state have changed since it was frozen. Only "agent" and "variants" may.',
        )
    yield from file_differences(suite.folder, lock.files)
    for case, value in hashes.items():
        current = LockedCase(case.config.role, value)
        locked = lock.cases.get(case.id)
        subject = f"the {current.role} case {brief(case.id)}"
        if locked is None:
            yield Diagnostic(case.source, f"{subject} was added after the suite was frozen.")
        elif locked != current:
            message = f"{subject} has changed since the suite was frozen."
            if locked.role != current.role:
                message += f" Its role was {locked.role}."
            yield Diagnostic(case.source, message)
    present = {case.id for case in hashes}
    removed = [case_id for case_id in lock.cases if case_id not in present]
    for index, case_id in enumerate(removed):
        # Finding a line reads the whole file, so it is done only for the errors that can be shown.
        line = lock.find_line(case_id) if index < _MAX_DIFFERENCES else 0
        subject = f"the {lock.cases[case_id].role} case {brief(case_id)}"
        yield Diagnostic(Source(file, line), f"{subject} was removed after the suite was frozen.")


def _freeze_command(suite: Suite) -> str:
    return f'"agent-eval freeze {quote(display_path(suite.folder))}"'


# Hashes.


@cache
def suite_hash(suite: Suite) -> str:
    """Hash everything in a suite but its agent. A state file counts by its data."""
    hashed = {key: value for key, value in _written_keys(suite.config).items() if key not in _UNLOCKED_KEYS}
    hashed["state"] = suite.state
    hashed["defaults"] = read_config(CaseConfig, suite.defaults, UNKNOWN_SOURCE, ValidationContext())
    hashed["routes"] = {str(route): response for route, response in suite.config.routes.items()}
    return digest(hashed)


def case_hash(case: Case, conversation: Any = None) -> str:
    """Hash a case with the suite's defaults, and the file of each `check`. Raises InvalidInput.

    A recorded `conversation` takes the place of its file's name.
    """
    hashed = _written_keys(case.config)
    if conversation is not None:
        hashed["trace"] = conversation
    check_files = [expected.check_file for _, expected in case.expectations]
    if any(check_files):
        hashed["check files"] = [hash_file(file) for file in check_files if file]
    return digest(hashed)


def digest(value: Any) -> str:
    """Hash a value by its JSON, whatever the order of its keys."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), default=_hashed_form)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _written_keys(config: ConfigModel) -> dict[str, Any]:
    """Return only the keys that were written, so that a release that adds a key breaks no lock."""
    names = field_names(type(config))
    fields = {key: getattr(config, name) for key, name in names.items() if config.has(name)}
    return fields | (config.model_extra or {})


@runtime_checkable
class _Transcript(Protocol):
    """A conversation that was read from spans. Its class is in a layer that this one can't import."""

    format: str
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...]
    model: str
    seconds: float
    usage: dict[int, Usage]
    resultless: frozenset[int]


def _hashed_form(value: Any) -> Any:
    """Return the JSON form in which a value is hashed. Each key is named, so a new field changes no hash."""
    match value:
        case ConfigModel():
            return _written_keys(value)
        case frozenset():
            return sorted(value)
        case _Transcript():
            return {
                "format": value.format,
                "messages": value.messages,
                "tools": value.tools,
                "model": value.model,
                "seconds": value.seconds,
                "usage": value.usage,
                "resultless": value.resultless,
            }
        case Message():
            return {
                "role": value.role,
                "text": value.text,
                "calls": value.calls,
                "call_id": value.call_id,
                "is_error": value.is_error,
            }
        case RequestedCall():
            return {"id": value.id, "name": value.name, "arguments": value.arguments}
        case ToolOffer():
            return {"name": value.name, "description": value.description, "parameters": value.parameters}
        case Usage():
            return {"input": value.input, "output": value.output, "cached": value.cached}
        case _:
            return str(value)
