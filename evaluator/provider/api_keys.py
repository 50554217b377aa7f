"""The providers' real keys: where they come from, and how they are kept from everyone else."""

import ctypes
import os
import re
import sys
from functools import cache
from itertools import count

VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
}
_MASK = b"[key]"
# Anything shorter is a placeholder for a local server, such as "ollama", and may well occur in an answer.
_SHORTEST_SECRET = 12
_PR_SET_DUMPABLE = 4


@cache
def real_keys() -> dict[str, str]:
    """By variable. Read once, since `hide_keys` takes them out of the environment."""
    found = {name: os.environ.get(name, "").strip() for names in VARIABLES.values() for name in names}
    return {name: key for name, key in found.items() if key}


def variable_for(vendor: str) -> str | None:
    return next((name for name in VARIABLES[vendor] if name in real_keys()), None)


def _secrets() -> list[bytes]:
    return [os.fsencode(key) for key in secret_keys()]


def mask_keys(data: bytes) -> bytes:
    """Also masks the start of a key at the very end, where a connection may have broken."""
    for key in _secrets():
        data = data.replace(key, _MASK).replace(key.replace(b"/", b"\\/"), _MASK)
        start = data.rfind(key[:_SHORTEST_SECRET], -len(key))
        if start >= 0 and key.startswith(data[start:]):
            data = data[:start] + _MASK
    return data


def secret_keys() -> list[str]:
    return [key for key in real_keys().values() if len(key) >= _SHORTEST_SECRET]


def mask_key_pieces(text: str) -> str:
    """Any piece that is long enough to be a secret, since a quotation may begin or end inside a key."""
    pieces = {
        key[start : start + _SHORTEST_SECRET]
        for key in secret_keys()
        for start in range(len(key) - _SHORTEST_SECRET + 1)
    }
    found = [piece for piece in pieces if piece in text]
    if not found:
        return text
    kept: list[str] = []
    end = 0
    for match in re.finditer(f"(?={'|'.join(map(re.escape, found))})", text):
        if not kept or match.start() > end:
            kept += [text[end : match.start()], _MASK.decode()]
        end = match.start() + _SHORTEST_SECRET
    return "".join([*kept, text[end:]])


def hide_keys() -> None:
    """From /proc/PID/environ and from tool handlers. Only on Linux, where workers inherit our memory."""
    secrets = _secrets()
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
