"""Finds the job's pull request, and keeps one comment on it for each key."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from evaluator.github.client import ATTEMPTS, ApiError, GitHubClient, OutageError, StatusError, dig
from evaluator.github.job import WorkflowJob
from evaluator.reports.escaping import code
from evaluator.reports.summary import Section, fit_sections

# GitHub refuses a comment of over 65,536 characters.
COMMENT_BYTES = 60_000
_READ_ONLY_TOKEN = (
    "the token may not write to this pull request. Give the job `pull-requests: write`; "
    "a fork's or Dependabot's token is read-only anyway, and needs a workflow_run workflow."
)


class NothingToCommentOn(Exception):
    """The job has no pull request, which is no error. The message completes "No comment: ..."."""


@dataclass(frozen=True)
class _PullRequest:
    """A pull request, with the `commit` that was tested and the run that tested it. Both may be empty."""

    number: int
    commit: str
    run_id: str


def post_comment(job: WorkflowJob, sections: list[Section], key: str) -> str:
    """Create or update the comment, and return a line for the log. Raises NothingToCommentOn or ApiError."""
    if not (job.api_url and job.repository):
        raise NothingToCommentOn("GITHUB_API_URL and GITHUB_REPOSITORY are not both set.")
    if not (job.token.isascii() and job.token.isprintable()):
        raise ApiError("GITHUB_TOKEN holds characters that no token has.")
    with httpx.Client() as http:
        client = GitHubClient(job, http)
        try:
            pull = _find_pull_request(job, client)
            return _write_with_retries(client, pull, key, _comment_body(job, pull, sections, key))
        except StatusError as error:
            if error.status == 403 and "not accessible" in error.reason:
                raise ApiError(_READ_ONLY_TOKEN) from None
            raise


def marker(key: str) -> str:
    """Return the hidden first line by which the comment for this key is found again."""
    name = quote(key, safe="", errors="backslashreplace")
    if len(name) > 200:
        name = hashlib.sha256(name.encode()).hexdigest()
    return f"<!-- agent-eval:{name} -->"


def _find_pull_request(job: WorkflowJob, client: GitHubClient) -> _PullRequest:
    """Return the pull request that the job is about. Only GitHub is asked, never the report."""
    if job.publishes_other_run:
        return _find_for_other_run(dig(job.payload, "workflow_run"), client)
    if job.payload is None:
        raise NothingToCommentOn("GITHUB_EVENT_PATH names no readable event.")
    number = dig(job.payload, "pull_request", "number")
    if dig(job.payload, "issue", "pull_request") is not None:
        number = dig(job.payload, "issue", "number")
    if type(number) is not int:
        raise NothingToCommentOn(f"this {job.event or 'unnamed'} event has no pull request.")
    return _PullRequest(number, dig(job.payload, "pull_request", "head", "sha") or "", job.run_id)


def _find_for_other_run(run: Any, client: GitHubClient) -> _PullRequest:
    """Look a run's pull request up by repository, branch and commit. A fork's run doesn't list it."""
    repository = dig(run, "head_repository", "full_name")
    branch = dig(run, "head_branch")
    commit = dig(run, "head_sha")
    is_pull_request = dig(run, "event") in ("pull_request", "pull_request_target")
    if not (is_pull_request and repository and branch and commit):
        raise NothingToCommentOn("the run that made the report was not a pull request's.")
    owner = repository.partition("/")[0]
    numbers = []
    for pull in client.paginate("/pulls", state="open", head=f"{owner}:{branch}"):
        if dig(pull, "head", "sha") == commit and dig(pull, "head", "repo", "full_name") == repository:
            numbers.append(dig(pull, "number"))
    if not numbers:
        raise NothingToCommentOn("no open pull request is still at the commit that was tested.")
    if len(numbers) > 1:
        raise NothingToCommentOn("several pull requests have this branch, and the run could be any one's.")
    return _PullRequest(int(numbers[0]), commit, str(dig(run, "id") or ""))


def _comment_body(job: WorkflowJob, pull: _PullRequest, sections: list[Section], key: str) -> str:
    header = f"{marker(key)}\n\n"
    footer = _footer(job, pull, key)
    room = COMMENT_BYTES - len((header + footer).encode())
    return header + fit_sections(sections, room) + footer


def _footer(job: WorkflowJob, pull: _PullRequest, key: str) -> str:
    parts = []
    if key:
        parts.append(code(key, 100))
    if pull.commit:
        parts.append(f"Commit {code(pull.commit[:7])}")
    if job.server_url and pull.run_id:
        parts.append(f"[Run]({job.server_url}/{job.repository}/actions/runs/{pull.run_id})")
    if job.publishes_other_run:
        parts.append("As reported by the pull request's own code")
    if not parts:
        return ""
    return f"\n{' · '.join(parts)}\n"


def _write_with_retries(client: GitHubClient, pull: _PullRequest, key: str, body: str) -> str:
    """Retry the whole write. A comment whose response was lost may exist, so each attempt looks for it."""
    for attempt in range(1, ATTEMPTS):
        try:
            return _write(client, pull, key, body)
        except OutageError:
            time.sleep(attempt)
    return _write(client, pull, key, body)


def _write(client: GitHubClient, pull: _PullRequest, key: str, body: str) -> str:
    path = f"/issues/{pull.number}/comments"
    # Jobs that raced may have made two, and neither may keep an old verdict.
    updated = [_update(client, comment, body) for comment in _find_our_comments(client, path, key)]
    if any(updated):
        return f"Updated the comment on pull request {pull.number}."
    client.request_once("POST", client.repository_url + path, {"body": body})
    return f"Commented on pull request {pull.number}."


def _find_our_comments(client: GitHubClient, path: str, key: str) -> list[Any]:
    """Return the comments that start with the marker and that our login wrote.

    Anyone can paste the marker, and another workflow's comment can quote it.
    """
    start = marker(key)
    marked = [comment for comment in client.paginate(path) if str(dig(comment, "body")).startswith(start)]
    if not marked:
        return []
    login = client.fetch_login()
    return [comment for comment in marked if dig(comment, "user", "login") == login]


def _update(client: GitHubClient, comment: Any, body: str) -> bool:
    """Give a comment this body. Return False if it has been deleted since it was listed."""
    if comment["body"] == body:
        return True
    try:
        client.request("PATCH", f"{client.repository_url}/issues/comments/{comment['id']}", {"body": body})
    except StatusError as error:
        if error.status == 404:
            return False
        raise
    return True
