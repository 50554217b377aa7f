"""Which pull request a job is about. Only GitHub is asked, never the report."""

from dataclasses import dataclass

from evaluator.github.api import GitHubClient
from evaluator.github.job import WorkflowJob, dig


class NothingToCommentOn(Exception):
    """Its text ends the sentence "No comment: ...". Nothing is wrong."""


@dataclass(frozen=True)
class Pull:
    """`commit` is the head that was tested, and `run_id` the run that tested it. Either may be empty."""

    number: int
    commit: str
    run_id: str


def _of_another_run(job: WorkflowJob, api: GitHubClient) -> Pull:
    """A fork's run lists no pull requests, so its repository, branch and commit are looked up."""
    run = dig(job.payload, "workflow_run")
    source, branch = dig(run, "head_repository", "full_name"), dig(run, "head_branch")
    commit = dig(run, "head_sha")
    if dig(run, "event") not in ("pull_request", "pull_request_target") or not (source and branch and commit):
        raise NothingToCommentOn("the run that made the report was not a pull request's.")
    numbers = [
        dig(pull, "number")
        for pull in api.pages("/pulls", state="open", head=f"{source.partition('/')[0]}:{branch}")
        if (dig(pull, "head", "sha"), dig(pull, "head", "repo", "full_name")) == (commit, source)
    ]
    if not numbers:
        raise NothingToCommentOn("no open pull request is still at the commit that was tested.")
    if len(numbers) > 1:
        raise NothingToCommentOn("several pull requests have this branch, and the run could be any one's.")
    return Pull(int(numbers[0]), commit, str(dig(run, "id") or ""))


def find_pull(job: WorkflowJob, api: GitHubClient) -> Pull:
    if job.relays:
        return _of_another_run(job, api)
    if job.payload is None:
        raise NothingToCommentOn("GITHUB_EVENT_PATH names no readable event.")
    number = dig(job.payload, "pull_request", "number")
    if dig(job.payload, "issue", "pull_request") is not None:
        number = dig(job.payload, "issue", "number")
    if type(number) is not int:
        raise NothingToCommentOn(f"this {job.event or 'unnamed'} event has no pull request.")
    return Pull(number, dig(job.payload, "pull_request", "head", "sha") or "", job.run_id)
