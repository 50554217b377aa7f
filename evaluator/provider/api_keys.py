"""Reads the providers' real API keys, and keeps them from the agent and from every output.

This only prevents accidents: an encoded key is not masked, and the shell that started us still has the key.
"""

import ctypes
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from itertools import count

from evaluator.protocols.vendors import KEY_VARIABLES, ApiKey, Vendor

_MASK = "[key]"
# Anything shorter is a placeholder for a local server, such as "ollama", and may well occur in a response.
_SHORTEST_SECRET = 12
_PR_SET_DUMPABLE = 4


@cache
def real_keys() -> dict[str, str]:
    """Return the real keys by variable. They are read once, since `hide_keys` unsets the variables."""
    values = {variable: os.environ.get(variable, "").strip() for variable in KEY_VARIABLES}
    return {variable: key for variable, key in values.items() if key}


def add_key_variables(variables: Iterable[str]) -> None:
    """Count what these variables hold among the real keys. A suite names them with `key_env`."""
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            real_keys()[variable] = key


def remove_added_keys(environment: dict[str, str]) -> None:
    """Remove the keys of `add_key_variables` from an agent's environment, under whatever name."""
    added = {variable: key for variable, key in real_keys().items() if variable not in KEY_VARIABLES}
    secrets = [key for key in added.values() if len(key) >= _SHORTEST_SECRET]
    for variable, value in list(environment.items()):
        if variable in added or any(key in value for key in secrets):
            del environment[variable]


def find_key(vendor: Vendor) -> ApiKey | None:
    """Return the vendor's real key, from the first of its variables that is set."""
    for variable in vendor.key_variables:
        if variable in real_keys():
            return ApiKey(variable, real_keys()[variable])
    return None


def secret_keys() -> list[str]:
    """Return the real keys that are long enough to be secrets."""
    return [key for key in real_keys().values() if len(key) >= _SHORTEST_SECRET]


def mask_keys(data: bytes) -> bytes:
    """Mask each real key, and the start of one at the very end, where a connection may have broken."""
    mask = _MASK.encode()
    for key in map(os.fsencode, secret_keys()):
        json_escaped = key.replace(b"/", b"\\/")
        data = data.replace(key, mask).replace(json_escaped, mask)
        start = data.rfind(key[:_SHORTEST_SECRET], -len(key))
        if start >= 0 and key.startswith(data[start:]):
            data = data[:start] + mask
    return data


def mask_key_pieces(text: str) -> str:
    """Mask any piece of a key that is long enough to be a secret. A quotation may begin or end inside one."""
    pieces = set()
    for key in secret_keys():
        for start in range(len(key) - _SHORTEST_SECRET + 1):
            pieces.add(key[start : start + _SHORTEST_SECRET])
    found = [re.escape(piece) for piece in pieces if piece in text]
    if not found:
        return text
    output: list[str] = []
    masked_until = 0
    # A lookahead finds overlapping pieces too. A run of them gets one mask.
    for match in re.finditer(f"(?={'|'.join(found)})", text):
        if not output or match.start() > masked_until:
            output += [text[masked_until : match.start()], _MASK]
        masked_until = match.start() + _SHORTEST_SECRET
    return "".join([*output, text[masked_until:]])


def hide_keys() -> None:
    """Hide the real keys from /proc/PID/environ and from tool handlers.

    Only on Linux, where the workers inherit our memory and so don't need the variables.
    """
    secrets = [os.fsencode(key) for key in secret_keys()]
    if sys.platform != "linux" or not secrets:
        return
    libc = ctypes.CDLL(None)
    # /proc shows the block that the process started with, which unsetting a variable leaves as it was.
    entries = ctypes.POINTER(ctypes.c_void_p).in_dll(libc, "environ")
    for index in count():
        if not entries[index]:
            break
        name, _, value = ctypes.string_at(entries[index]).partition(b"=")
        if any(key in value for key in secrets):
            ctypes.memset(entries[index] + len(name) + 1, 0, len(value))
    for variable, text in list(os.environ.items()):
        if any(key in os.fsencode(text) for key in secrets):
            del os.environ[variable]
    libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # Only root can now read this process's memory.
