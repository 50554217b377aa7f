"""What the wire protocols share about a model's reasoning."""

import hashlib
from base64 import b64encode

from evaluator._util.json import utf8


def sign(reasoning: str) -> str:
    """Return the opaque signature that goes with scripted reasoning. It is the same on every run."""
    return b64encode(hashlib.sha256(utf8(reasoning)).digest()).decode()
