"""Replaces an earlier run's comment where the evaluator is broken, or not there yet.

Usage: replace_comment.py KEY HEADING TEXT. It runs on whatever Python 3 the runner has, so it uses only the
standard library. It finds the comment as evaluator/github/comment.py does, and never starts one.
"""

import hashlib
import itertools
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

PAGE_SIZE = 100


def call(method: str, url: str, body: object = None):
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"}, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN'].strip()}")
    with urlopen(request, timeout=15) as response:
        return json.load(response)


def marker(key: str) -> str:
    name = quote(key, safe="", errors="backslashreplace")
    if len(name) > 200:
        name = hashlib.sha256(name.encode()).hexdigest()
    return f"<!-- agent-eval:{name} -->"


def pull_request_number():
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    if "pull_request" in event.get("issue", {}):
        return event["issue"]["number"]
    return event.get("pull_request", {}).get("number")


def our_login() -> str:
    with suppress(HTTPError, KeyError, TypeError):
        answer = call("POST", os.environ["GITHUB_GRAPHQL_URL"], {"query": "{ viewer { login } }"})
        return answer["data"]["viewer"]["login"]
    return "github-actions[bot]"


def list_comments(url: str):
    for page in itertools.count(1):
        comments = call("GET", f"{url}?per_page={PAGE_SIZE}&page={page}")
        yield from comments
        if len(comments) < PAGE_SIZE:
            return


def replace_comment(key: str, heading: str, text: str) -> None:
    number = pull_request_number()
    if number is None:
        return
    issues = f"{os.environ['GITHUB_API_URL'].rstrip('/')}/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    start, login = marker(key), our_login()
    body = f"{start}\n\n## agent-eval: {heading}\n\n{text}\n"
    for comment in list_comments(f"{issues}/{number}/comments"):
        author = (comment.get("user") or {}).get("login")
        if author == login and (comment.get("body") or "").startswith(start):
            call("PATCH", f"{issues}/comments/{comment['id']}", {"body": body})


if __name__ == "__main__":
    try:
        replace_comment(*sys.argv[1:])
    except HTTPError as error:
        sys.exit(f"GitHub answered {error.code}.")
    except Exception as error:
        # The text is left out, since it may hold the token or a proxy's password.
        sys.exit(f"The comment could not be reached ({type(error).__name__}).")
