"""Finds API keys, tokens and private keys in text, by their shapes."""

import re
from collections.abc import Iterator

# Each prefix, with what follows it. The made-up keys that agents are given have these shapes too.
_SHAPES = {
    "sk-": r"[\w-]{20,}",
    **dict.fromkeys(("sk_live_", "rk_live_", "sk_test_"), r"\w{16,}"),
    "whsec_": r"\w{24,}",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w-]{30,}",
    "GOCSPX-": r"[\w-]{24,}",
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{30,}"),
    **dict.fromkeys(("hf_", "gsk_", "r8_", "npm_"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("xai-", "pplx-", "pypi-"), r"[\w-]{40,}"),
    "glpat-": r"[\w-]{20,}",
    "xox": r"[abeprs]-[\w-]{20,}",
    "eyJ": r"(?<!-eyJ)[\w-]{8,}+\.eyJ[\w-]*+\.[\w-]*+",
}
# A key starts a word. The check for that follows the prefix, so that the search can skip to the prefix.
_KEY_PATTERNS = {
    prefix: rf"(?a){re.escape(prefix)}(?<![A-Za-z0-9_]{re.escape(prefix)}){rest}"
    for prefix, rest in _SHAPES.items()
}
_PEM_MARK = "PRIVATE KEY"
_PEM = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*+(?:[A-Za-z-]{1,20}: [^\n]{1,80}\s++){0,3}"
    r"[A-Za-z0-9+/=]{16,}+(?:\s++[A-Za-z0-9+/=]{16,}+)*+"
    r"(?:(?:\s++[A-Za-z0-9+/=]++){0,2}\s*+-----END [A-Z ]{11,40}-----)?"
)
_ALPHANUMERIC_RUN = re.compile(r"[A-Za-z0-9]{10,}")


def may_hold_secret(text: str) -> bool:
    """Check quickly whether `find_secrets` could find anything. It works on JSON as on the text inside it."""
    return _PEM_MARK in text or any(prefix in text for prefix in _KEY_PATTERNS)


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each secret in a text, in no particular order."""
    for prefix, pattern in _KEY_PATTERNS.items():
        if prefix not in text:
            continue
        for match in re.finditer(pattern, text):
            if _looks_random(match[0].removeprefix(prefix)):
                yield match.span()
    if _PEM_MARK in text:
        for match in _PEM.finditer(text):
            yield match.span()


def _looks_random(body: str) -> bool:
    """Return whether the body of a key is neither words joined by hyphens nor a row of x's."""
    for run in _ALPHANUMERIC_RUN.findall(body):
        if not run.isalpha():
            return True
        could_be_a_word = len(run) < 16 or (len(run) < 20 and run.islower())
        if not could_be_a_word and len(set(run)) > 2:
            return True
    return False
