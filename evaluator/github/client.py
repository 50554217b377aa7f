"""GitHub's API: pages, rate limits and outages. The token is sent to one origin only."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx

from evaluator import __version__
from evaluator.github.job import WorkflowJob, dig
from evaluator.reports.escaping import one_line

# GitHub's API: pages, rate limits and outages. The token is sent to one origin only.


ATTEMPTS = 3
REQUEST_SECONDS = 15
MAX_WAIT_SECONDS = 90
SECONDARY_LIMIT_SECONDS = 60
MAX_PAGES = 100
WORKFLOW_LOGIN = "github-actions[bot]"


class ApiError(Exception):
    """Its text ends the sentence "No comment: ..."."""


class Outage(ApiError):
    """The request may or may not have taken effect."""


class Refusal(ApiError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"GitHub answered {status} ({message}).")
        self.status = status


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _message(response: httpx.Response) -> str:
    return one_line(str(dig(_json(response), "message") or response.reason_phrase))


def _limited_for(response: httpx.Response) -> float | None:
    """The seconds to wait, if this is a rate limit. A 403 is otherwise a lack of permission."""
    if response.status_code not in (403, 429):
        return None
    after, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return float(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    if response.status_code == 429 or "rate limit" in _message(response).lower():
        return SECONDARY_LIMIT_SECONDS
    return None


def _origin(url: str) -> tuple[str, str, int | None]:
    parsed = httpx.URL(url)
    return parsed.scheme, parsed.host, parsed.port


class GitHubClient:
    def __init__(self, job: WorkflowJob, client: httpx.Client) -> None:
        self._job, self._client, self._waited = job, client, 0.0
        self.repository_url = f"{job.api_url}/repos/{job.repository}"
        client.timeout = httpx.Timeout(REQUEST_SECONDS)
        client.headers.update(
            {
                "Authorization": f"Bearer {job.token}",
                "Accept": "application/vnd.github+json",
                "User-Agent": f"agent-eval/{__version__}",
            }
        )

    def _is_ours(self, url: str) -> bool:
        return _origin(url) == _origin(self._job.api_url)

    def _send(self, method: str, url: str, body: Any) -> httpx.Response:
        """Waits out rate limits, after which any request is safe to repeat."""
        if not self._job.token:
            raise ApiError("GITHUB_TOKEN is not set.")
        if not self._is_ours(url):
            raise ApiError("GitHub's answer leads to another host, which is not given the token.")
        for attempt in range(1, ATTEMPTS + 1):
            try:
                response = self._client.request(method, url, json=body)
            except httpx.RequestError as error:
                raise Outage(f"GitHub can't be reached ({type(error).__name__}).") from None
            wait = _limited_for(response)
            if wait is None:
                break
            self._waited += wait
            if self._waited > MAX_WAIT_SECONDS or attempt == ATTEMPTS:
                raise ApiError(f"GitHub's rate limit lasts for {wait:.0f} s more. Run the job again later.")
            time.sleep(wait)
        if response.is_server_error:
            raise Outage(f"GitHub is unavailable ({response.status_code}). Run the job again later.")
        if not response.is_success:
            raise Refusal(response.status_code, _message(response))
        return response

    def request(self, method: str, url: str, body: Any = None, *, repeatable: bool = True) -> httpx.Response:
        if not repeatable:
            return self._send(method, url, body)
        for attempt in range(1, ATTEMPTS):
            try:
                return self._send(method, url, body)
            except Outage:
                time.sleep(attempt / 2)
        try:
            return self._send(method, url, body)
        except Outage as outage:
            raise ApiError(str(outage)) from None

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        """Every item of one of the repository's lists."""
        url = str(httpx.URL(self.repository_url + path, params={**query, "per_page": 100}))
        for _ in range(MAX_PAGES):
            response = self.request("GET", url)
            if not isinstance(items := _json(response), list):
                raise ApiError("the answer is not GitHub's. Check GITHUB_API_URL and any proxy.")
            yield from items
            if not (url := response.links.get("next", {}).get("url", "")):
                return
        raise ApiError(f"GitHub's list is longer than {MAX_PAGES} pages.")

    def login(self) -> str:
        """Whom the token writes as. Only GraphQL can name an App, and `/user` names only people."""
        if self._is_ours(self._job.graphql_url):
            try:
                answer = self.request("POST", self._job.graphql_url, {"query": "{ viewer { login } }"})
                if login := dig(_json(answer), "data", "viewer", "login"):
                    return str(login)
            except Refusal:
                pass
        try:
            return str(dig(_json(self.request("GET", f"{self._job.api_url}/user")), "login"))
        except Refusal:
            return WORKFLOW_LOGIN


# Which pull request a job is about. Only GitHub is asked, never the report.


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
