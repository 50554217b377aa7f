"""A parser of tool responses, at four points in its life.

`python parsers.py [NAME]` reads one response as JSON, and prints what is handed on to the model.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]


def answer(response: Json) -> Json:
    return {"ok": True, "answer": response["content"]}


def failure(response: Json) -> Json:
    return {"ok": False, "failure": response["status"]}


def before(response: Json) -> Json:
    """The bug: whatever came is the answer, even a time-out's message."""
    return answer(response)


def word_patch(response: Json) -> Json:
    """Mends the time-out, and throws away any answer that is about an error."""
    return failure(response) if "error" in str(response["content"]).lower() else answer(response)


def status_patch(response: Json) -> Json:
    """Mends the one failure that was seen, and no other."""
    return failure(response) if response["status"] == "timeout" else answer(response)


def fixed(response: Json) -> Json:
    """Only a success holds an answer."""
    return answer(response) if response["status"] == "ok" else failure(response)


PARSERS = {parse.__name__: parse for parse in (before, word_patch, status_patch, fixed)}

if __name__ == "__main__":
    parse = PARSERS[sys.argv[1] if sys.argv[1:] else "fixed"]
    print(json.dumps(parse(json.load(sys.stdin.buffer))))
