"""Finds API keys, tokens and private keys in text, by their shapes, and in variables, by their names."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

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

_SECRET_NAME = re.compile(
    r"(?:TOKEN|SECRETS?|PASS(?:WORD|WD|PHRASE)|CREDENTIALS?|(?:API|ACCESS|SECRET|PRIVATE)_?KEYS?"
    r"|(?<![A-Z])(?:PASS|PAT|AUTH|AUTHORIZATION)|_PWD)(?![A-Z])"
)
# Also the name of a column to sort by, or of an entry in a cache.
_KEY_NAME = re.compile(r"(?<![A-Z])KEYS?(?![A-Z])")
_ABOUT_A_SECRET = re.compile(
    r"PUBLIC|PUBLISHABLE|_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|NAME|USER|USERNAME|HEADER|TYPE|MODE|METHOD"
    r"|PROVIDER|LIMIT|BUDGET|LENGTH|TTL|EXPIRY|PREFIX|ENV)$"
)
_PASSWORD_IN_URL = re.compile(r"://[^\s/:@]*+:([^\s/@<>{}$*\[]++)@")
_PASSWORD_IN_VALUE = re.compile(
    r"://[^\s/:@]*+:([^\s/]+)@|(?:password|pwd|token|secret|api_?key)=([^\s&;]++)|^(?:Bearer|Basic) (\S++)",
    re.IGNORECASE,
)
_SHORTEST_VALUE = 6
# Masking these would hide ordinary words, numbers and paths, and protect nothing.
_TRIVIAL = re.compile(
    r"(?:(?:true|false|none|null|enabled|disabled|required|optional|default|test|testing|dummy|fake|mock|local"
    r"|example|placeholder|changeme|unused|not|needed|my|your|here|api|key|token|secret|password|postgres|admin"
    r"|root|guest|ollama|sk|x)[ _-]?){1,6}|\d{1,7}|(?-i:(?:~|\.{0,2})(?:/[a-z0-9_.-]++)++)|.*\{\{.*",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Za-z]{1,15}(?:[ _.:-][A-Za-z]{1,15})?")


def secret_values(variables: Mapping[str, str]) -> dict[str, str]:
    """Return the secrets in some variables, each with its variable's name.

    They are the values of those that are named like secrets, and the passwords in URLs.
    """
    secrets = {}
    for name, value in variables.items():
        found = [match[match.lastindex or 0] for match in _PASSWORD_IN_VALUE.finditer(value)]
        found += map(unquote, list(found))
        if _is_named_like_a_secret(name.upper(), value):
            found.append(value.strip())
        for secret in found:
            if len(secret) >= _SHORTEST_VALUE and not _TRIVIAL.fullmatch(secret):
                secrets[secret] = name
    return secrets


def find_url_passwords(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each password in a URL, but for stand-ins."""
    for match in _PASSWORD_IN_URL.finditer(text):
        if len(match[1]) >= _SHORTEST_VALUE and not _TRIVIAL.fullmatch(match[1]):
            yield match.span(1)


def _is_named_like_a_secret(name: str, value: str) -> bool:
    if _ABOUT_A_SECRET.search(name):
        return False
    return bool(_SECRET_NAME.search(name) or (_KEY_NAME.search(name) and not _WORDS.fullmatch(value)))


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
