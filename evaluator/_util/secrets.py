"""Keys and tokens, known by their shapes."""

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
_KEYS = {
    prefix: rf"(?a){re.escape(prefix)}(?<![A-Za-z0-9_]{re.escape(prefix)}){rest}"
    for prefix, rest in _SHAPES.items()
}
_PEM_MARK = "PRIVATE KEY"
_PEM = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*+(?:[A-Za-z-]{1,20}: [^\n]{1,80}\s++){0,3}"
    r"[A-Za-z0-9+/=]{16,}+(?:\s++[A-Za-z0-9+/=]{16,}+)*+"
    r"(?:(?:\s++[A-Za-z0-9+/=]++){0,2}\s*+-----END [A-Z ]{11,40}-----)?"
)
_RUNS = re.compile(r"[A-Za-z0-9]{10,}")


def may_hold_secret(text: str) -> bool:
    """Quick, and as good on JSON as on the text inside it."""
    return _PEM_MARK in text or any(map(text.__contains__, _KEYS))


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    for prefix in filter(text.__contains__, _KEYS):
        yield from (key.span() for key in re.finditer(_KEYS[prefix], text) if _random(key[0][len(prefix) :]))
    if _PEM_MARK in text:
        yield from (key.span() for key in _PEM.finditer(text))


def _random(body: str) -> bool:
    """Neither words joined by hyphens nor a row of x's."""
    return any(
        not run.isalpha() or (len(run) >= 16 and len(set(run)) > 2 and (len(run) >= 20 or not run.islower()))
        for run in _RUNS.findall(body)
    )
