"""A client for GitHub's API that handles pages, rate limits and outages."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx

from evaluator import __version__
from evaluator.github.job import WorkflowJob
from evaluator.reports.escaping import one_line

ATTEMPTS = 3
REQUEST_SECONDS = 15
MAX_WAIT_SECONDS = 90
MAX_PAGES = 100
_SECONDARY_LIMIT_SECONDS = 60
_WORKFLOW_LOGIN = "github-actions[bot]"


class ApiError(Exception):
    """A request to GitHub failed. The message completes the sentence "No comment: ..."."""


class OutageError(ApiError):
    """GitHub is down or unreachable. The request may or may not have taken effect."""


class StatusError(ApiError):
    """GitHub refused the request. `reason` is GitHub's own message."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"GitHub answered {status} ({reason}).")
        self.status = status
        self.reason = reason


class GitHubClient:
    """Sends requests with the job's token, and only to the origin of the job's API."""

    def __init__(self, job: WorkflowJob, http: httpx.Client) -> None:
        self.repository_url = f"{job.api_url}/repos/{job.repository}"
        self._job = job
        self._http = http
        self._seconds_waited = 0.0
        http.timeout = httpx.Timeout(REQUEST_SECONDS)
        http.headers.update(
            {
                "Authorization": f"Bearer {job.token}",
                "Accept": "application/vnd.github+json",
                "User-Agent": f"agent-eval/{__version__}",
            }
        )

    def request(self, method: str, url: str, body: Any = None) -> httpx.Response:
        """Send a request that is safe to repeat, and retry it during an outage. Raises ApiError."""
        for attempt in range(1, ATTEMPTS):
            try:
                return self.request_once(method, url, body)
            except OutageError:
                time.sleep(attempt / 2)
        try:
            return self.request_once(method, url, body)
        except OutageError as outage:
            # No longer an OutageError, so that callers don't retry it again.
            raise ApiError(str(outage)) from None

    def request_once(self, method: str, url: str, body: Any) -> httpx.Response:
        """Send a request so that it takes effect at most once. Raises ApiError.

        It does wait out rate limits, since a request that was limited had no effect.
        """
        if not self._job.token:
            raise ApiError("GITHUB_TOKEN is not set.")
        if not self._is_api_origin(url):
            raise ApiError("GitHub's answer leads to another host, which is not given the token.")
        for attempt in range(1, ATTEMPTS + 1):
            try:
                response = self._http.request(method, url, json=body)
            except httpx.RequestError as error:
                raise OutageError(f"GitHub can't be reached ({type(error).__name__}).") from None
            wait = _rate_limit_seconds(response)
            if wait is None:
                break
            self._seconds_waited += wait
            if self._seconds_waited > MAX_WAIT_SECONDS or attempt == ATTEMPTS:
                raise ApiError(f"GitHub's rate limit lasts for {wait:.0f} s more. Run the job again later.")
            time.sleep(wait)
        if response.is_server_error:
            raise OutageError(f"GitHub is unavailable ({response.status_code}). Run the job again later.")
        if not response.is_success:
            raise StatusError(response.status_code, _error_message(response))
        return response

    def paginate(self, path: str, **query: str) -> Iterator[Any]:
        """Yield every item of one of the repository's lists."""
        url = str(httpx.URL(self.repository_url + path, params={**query, "per_page": 100}))
        for _ in range(MAX_PAGES):
            response = self.request("GET", url)
            items = _json_or_none(response)
            if not isinstance(items, list):
                raise ApiError("the answer is not GitHub's. Check GITHUB_API_URL and any proxy.")
            yield from items
            url = response.links.get("next", {}).get("url", "")
            if not url:
                return
        raise ApiError(f"GitHub's list is longer than {MAX_PAGES} pages.")

    def fetch_login(self) -> str:
        """Return the login that the token writes as. Only GraphQL names an App; `/user` names only people."""
        if self._is_api_origin(self._job.graphql_url):
            with suppress(StatusError):
                response = self.request("POST", self._job.graphql_url, {"query": "{ viewer { login } }"})
                if login := dig(_json_or_none(response), "data", "viewer", "login"):
                    return str(login)
        try:
            response = self.request("GET", f"{self._job.api_url}/user")
        except StatusError:
            return _WORKFLOW_LOGIN
        return str(dig(_json_or_none(response), "login"))

    def _is_api_origin(self, url: str) -> bool:
        return _origin(url) == _origin(self._job.api_url)


def dig(data: Any, *keys: str) -> Any:
    """Return the value under these nested keys, or None. GitHub leaves out many keys, or sets them null."""
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def _json_or_none(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _error_message(response: httpx.Response) -> str:
    return one_line(str(dig(_json_or_none(response), "message") or response.reason_phrase))


def _rate_limit_seconds(response: httpx.Response) -> float | None:
    """Return how long to wait, or None if this is no rate limit. A 403 may also be a lack of permission."""
    if response.status_code not in (403, 429):
        return None
    retry_after = response.headers.get("retry-after", "")
    if retry_after.isdecimal():
        return float(retry_after)
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    if response.status_code == 429 or "rate limit" in _error_message(response).lower():
        return _SECONDARY_LIMIT_SECONDS
    return None


def _origin(url: str) -> tuple[str, str, int | None]:
    parsed = httpx.URL(url)
    return parsed.scheme, parsed.host, parsed.port
