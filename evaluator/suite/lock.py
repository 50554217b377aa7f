"""cases.lock: the set of cases that a suite was frozen with."""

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

from evaluator._util.files import write_atomic
from evaluator._util.format_version import NewerFormatError, check_format_version
from evaluator._util.json import brief, utf8
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, display_path, invalid
from evaluator.suite.config.base import ConfigModel, ValidationContext, field_names, read_config
from evaluator.suite.config.case import ROLES, CaseConfig
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import read_text
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage

# Hashes of what was parsed, so that comments, quoting, key order and a file's name change nothing.
#
# Locks store them: a change to what is hashed needs a new version of the lock.


# The agent is what a change is meant to change, and `frozen` is about the lock itself.
_FREE = ("agent", "variants", "frozen")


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


def _written(keys: ConfigModel) -> dict[str, Any]:
    """Shorthands are spelled out. Keys left unsaid stay out, so a release that adds one breaks no lock."""
    return {key: getattr(keys, name) for key, name in field_names(type(keys)).items() if keys.has(name)}


def _plain(value: Any) -> Any:
    """Return the JSON form in which a value is hashed. Each key is named, so a new field changes no hash."""
    match value:
        case ConfigModel():
            return _written(value)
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


_encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_plain)


def digest(value: Any) -> str:
    return hashlib.sha256(_encoder.encode(value).encode()).hexdigest()[:32]


def case_hash(case: Case, conversation: Any = None) -> str:
    """With the suite's defaults under it. A recorded `conversation` takes the place of its file's name."""
    written = _written(case.config)
    return digest(written if conversation is None else {**written, "trace": conversation})


@cache
def suite_hash(suite: Suite) -> str:
    """A state file counts by its data."""
    rules = {key: value for key, value in _written(suite.config).items() if key not in _FREE}
    defaults = read_config(CaseConfig, suite.defaults, UNKNOWN_SOURCE, ValidationContext())
    routes = {str(route): answer for route, answer in suite.config.routes.items()}
    return digest({**rules, "state": suite.state, "defaults": defaults, "routes": routes})


# cases.lock: the set of cases that a suite was frozen with.


LOCK_FILE, LOCK_FORMAT, LOCK_VERSION = "cases.lock", "agent-eval-lock", 1
MAX_NAMED = 200
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Locked(NamedTuple):
    role: str
    hash: str


@dataclass(frozen=True)
class Lock:
    """`text` is the file's, if it was read from one."""

    suite: str
    cases: dict[str, Locked]
    text: str = field(default="", compare=False)

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(each.role for each in self.cases.values())
        return {role: counted[role] for role in ROLES}

    def line_of(self, case: str) -> int:
        return self.text.count("\n", 0, max(self.text.rfind(f"{_encode(case)}:"), 0)) + 1


def lock_of(suite: Suite, hashes: Mapping[Case, str]) -> Lock:
    return Lock(suite_hash(suite), {case.id: Locked(case.config.role, each) for case, each in hashes.items()})


def is_frozen(suite: Suite) -> bool:
    return suite.config.frozen or os.path.lexists(suite.folder / LOCK_FILE)


def dump_lock(lock: Lock) -> bytes:
    """One case a line, in the order of their ids, so that a diff shows which changed."""
    head = {"format": LOCK_FORMAT, "version": LOCK_VERSION, "counts": lock.counts, "suite": lock.suite}
    lines = "".join(f'  "{key}": {_encode(value)},\n' for key, value in head.items())
    entries = {name: {"role": each.role, "hash": each.hash} for name, each in sorted(lock.cases.items())}
    cases = (f"    {_encode(name)}: {_encode(entry)}" for name, entry in entries.items())
    return utf8("{\n" + lines + '  "cases": {\n' + ",\n".join(cases) + "\n  }\n}\n")


def write_lock(suite: Suite, lock: Lock) -> Path:
    target = suite.folder / LOCK_FILE
    try:
        write_atomic(target, dump_lock(lock))
    except OSError as error:
        message = f"the lock can't be written ({error.strerror}). Make it a file in a writable folder."
        raise invalid(message, Source(display_path(target))) from None
    return target


def _freeze_command(suite: Suite) -> str:
    return f'"agent-eval freeze {quote(display_path(suite.folder))}"'


def _lock_from(data: Any, text: str) -> Lock:
    """Raises ValueError with what is wrong."""
    match data:
        case {"format": "agent-eval-lock", "version": 1, "suite": str(suite), "cases": dict(cases)}:
            lock = Lock(suite, {}, text)
        case _:
            raise ValueError("it lacks its format, version, suite or cases")
    for name, entry in cases.items():
        match entry:
            case {"role": str(role), "hash": str(value)} if role in ROLES:
                lock.cases[name] = Locked(role, value)
            case _:
                raise ValueError(f"{brief(name, 80)} lacks its role or hash")
    if data.get("counts") != lock.counts:
        raise ValueError("its counts don't match its cases")
    return lock


def read_lock(suite: Suite) -> Lock:
    """Raises InvalidInput."""
    path = suite.folder / LOCK_FILE
    hint = f"Restore it from version control, or run {_freeze_command(suite)}."
    if not os.path.lexists(path):
        raise invalid(
            f"the suite is frozen, but its {LOCK_FILE} is missing. {hint}", suite.config.at("frozen")
        )
    text = read_text(path)
    try:
        data = json.loads(text)
        check_format_version(data, "lock", LOCK_VERSION)
        return _lock_from(data, text)
    except NewerFormatError as error:
        raise invalid(f"{error}.", Source(display_path(path), 1)) from None
    except (ValueError, RecursionError) as error:
        why = "it is not JSON" if isinstance(error, (json.JSONDecodeError, RecursionError)) else error
        source = Source(display_path(path), getattr(error, "lineno", 1))
        raise invalid(f"the lock is damaged: {why}. {hint}", source) from None


def lock_errors(suite: Suite, lock: Lock, hashes: Mapping[Case, str]) -> list[Diagnostic]:
    """Each way in which the suite is no longer what was frozen, and then the cure."""
    file = display_path(suite.folder / LOCK_FILE)
    differences = list(_differences(suite, lock, hashes, file))
    if not differences:
        return []
    more = len(differences) - MAX_NAMED
    summary = (
        f"the suite no longer matches its lock{f', here and in {more} more cases' * (more > 0)}. "
        f"Undo the changes, or accept them with {_freeze_command(suite)}."
    )
    return [*differences[:MAX_NAMED], Diagnostic(Source(file), summary)]


def _differences(suite: Suite, lock: Lock, hashes: Mapping[Case, str], file: str) -> Iterator[Diagnostic]:
    if suite_hash(suite) != lock.suite:
        what = "the suite's rules or state have changed since it was frozen."
        yield Diagnostic(suite.config.at(), f'{what} Only "agent" and "variants" may.')
    for case, value in hashes.items():
        named = f"the {case.config.role} case {brief(case.id, 200)}"
        if (locked := lock.cases.get(case.id)) is None:
            yield Diagnostic(case.source, f"{named} was added after the suite was frozen.")
        elif locked != (case.config.role, value):
            role = f" Its role was {locked.role}." * (locked.role != case.config.role)
            yield Diagnostic(case.source, f"{named} has changed since the suite was frozen.{role}")
    present = {case.id for case in hashes}
    for count, name in enumerate(name for name in lock.cases if name not in present):
        source = Source(file, lock.line_of(name) if count < MAX_NAMED else 0)
        named = f"the {lock.cases[name].role} case {brief(name, 200)}"
        yield Diagnostic(source, f"{named} was removed after the suite was frozen.")
