"""The one comment that a pull request has for each key."""

import hashlib
import time
from typing import Any
from urllib.parse import quote

import httpx

from evaluator.github.client import (
    ATTEMPTS,
    ApiError,
    GitHubClient,
    NothingToCommentOn,
    Outage,
    Pull,
    Refusal,
    find_pull,
)
from evaluator.github.job import WorkflowJob, dig
from evaluator.reports.escaping import code
from evaluator.reports.summary import Section, fit

# GitHub refuses a comment of over 65,536 characters.
COMMENT_BYTES = 60_000
_READ_ONLY = (
    "the token may not write to this pull request. Give the job `pull-requests: write`; "
    "a fork's or Dependabot's token is read-only anyway, and needs a workflow_run workflow."
)


def marker(key: str) -> str:
    name = quote(key, safe="", errors="backslashreplace")
    if len(name) > 200:
        name = hashlib.sha256(name.encode()).hexdigest()
    return f"<!-- agent-eval:{name} -->"


def _footer(job: WorkflowJob, pull: Pull, key: str) -> str:
    parts = [code(key, 100)] if key else []
    if pull.commit:
        parts.append(f"Commit {code(pull.commit[:7])}")
    if job.server_url and pull.run_id:
        parts.append(f"[Run]({job.server_url}/{job.repository}/actions/runs/{pull.run_id})")
    if job.relays:
        parts.append("As reported by the pull request's own code")
    return f"\n{' · '.join(parts)}\n" if parts else ""


def _our_comments(api: GitHubClient, path: str, key: str) -> list[Any]:
    """Anyone can paste the marker, and another workflow's comment can quote it."""
    start = marker(key)
    marked = [each for each in api.pages(path) if str(dig(each, "body")).startswith(start)]
    login = api.login() if marked else None
    return [each for each in marked if dig(each, "user", "login") == login]


def _write(api: GitHubClient, pull: Pull, key: str, body: str) -> str:
    path = f"/issues/{pull.number}/comments"
    updated = False
    # Jobs that raced may have made two, and neither may keep an old verdict.
    for comment in _our_comments(api, path, key):
        try:
            if comment["body"] != body:
                api.request("PATCH", f"{api.repository_url}/issues/comments/{comment['id']}", {"body": body})
            updated = True
        except Refusal as refusal:
            if refusal.status != 404:  # Deleted since it was listed.
                raise
    if not updated:
        api.request("POST", api.repository_url + path, {"body": body}, repeatable=False)
    return f"{'Updated the comment' if updated else 'Commented'} on pull request {pull.number}."


def _upsert(api: GitHubClient, pull: Pull, key: str, body: str) -> str:
    """A comment whose answer was lost may exist, so each attempt starts by looking for it."""
    for attempt in range(1, ATTEMPTS):
        try:
            return _write(api, pull, key, body)
        except Outage:
            time.sleep(attempt)
    return _write(api, pull, key, body)


def post_comment(job: WorkflowJob, parts: list[Section], key: str) -> str:
    """Says what it did. Raises NothingToCommentOn or ApiError."""
    if not (job.api_url and job.repository):
        raise NothingToCommentOn("GITHUB_API_URL and GITHUB_REPOSITORY are not both set.")
    if not (job.token.isascii() and job.token.isprintable()):
        raise ApiError("GITHUB_TOKEN holds characters that no token has.")
    with httpx.Client() as client:
        api = GitHubClient(job, client)
        try:
            pull = find_pull(job, api)
            head, footer = f"{marker(key)}\n\n", _footer(job, pull, key)
            body = head + fit(parts, COMMENT_BYTES - len((head + footer).encode())) + footer
            return _upsert(api, pull, key, body)
        except Refusal as refusal:
            if refusal.status == 403 and "not accessible" in str(refusal):
                raise ApiError(_READ_ONLY) from None
            raise
