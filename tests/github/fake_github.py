"""A loopback stand-in for the part of GitHub's REST API that `publish` uses.

A token in `people` is a personal token, one in `apps` an App's, and any other a workflow's.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

WORKFLOW = "github-actions[bot]"
REFUSED = 403, {"message": "Resource not accessible by integration"}
NOT_FOUND = 404, {"message": "Not Found"}


@dataclass
class Fault:
    """The response to the next request with this method. With `applied`, the request takes effect first."""

    method: str
    status: int | None  # None hangs up.
    headers: dict = field(default_factory=dict)
    body: object = field(default_factory=dict)
    applied: bool = False
    path: str = "/comments"


class FakeGitHub:
    def __init__(self, read_only=False, base="", page_size=100):
        self.read_only, self.base, self.page_size = read_only, base, page_size
        self.comments, self.pulls, self.requests, self.faults = [], [], [], []
        self.people, self.apps = {}, {}
        self.link_origin = None

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.base
        self.graphql_url = self.origin + self.base.removesuffix("/v3") + "/graphql"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self):
        return [method for method, path in self.requests if method != "GET" and "/comments" in path]

    def add(self, body, login=WORKFLOW, number=7):
        user = login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user, "number": number})
        return self.comments[-1]

    def _page(self, items, path, query):
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        following = f"{self.link_origin or self.origin}{path}?{urlencode({**query, 'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return 200, items[(page - 1) * size : page * size], headers

    def respond(self, method, path, query, token, sent):
        if not token:
            return 401, {"message": "Requires authentication"}
        login = self.people.get(token) or self.apps.get(token, WORKFLOW)
        if self.origin + path == self.graphql_url:
            return 200, {"data": {"viewer": {"login": login}}}
        if not path.startswith(self.base):
            return NOT_FOUND
        route = path.removeprefix(self.base)
        if route == "/user":
            return (200, {"login": login}) if token in self.people else REFUSED
        if method != "GET" and self.read_only:
            return REFUSED
        if len(sent.get("body", "")) > 65_536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        if re.fullmatch(r"/repos/[^/]+/[^/]+/pulls", route):
            wanted = [each for each in self.pulls if query.get("head") in (None, each["head"]["label"])]
            return self._page(wanted, path, query)
        if match := re.fullmatch(r"/repos/[^/]+/[^/]+/issues/(\d+)/comments", route):
            number = int(match[1])
            if method == "POST":
                return 201, self.add(sent["body"], login, number)
            return self._page(
                [each for each in self.comments if each.get("number", number) == number], path, query
            )
        if method == "PATCH" and (match := re.fullmatch(r"/repos/[^/]+/[^/]+/issues/comments/(\d+)", route)):
            for comment in self.comments:
                if comment["id"] == int(match[1]):
                    comment["body"] = sent["body"]
                    return 200, comment
        return NOT_FOUND


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        github, url = self.server.github, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        token = self.headers.get("Authorization", "").partition(" ")[2]
        github.requests.append((self.command, url.path))
        fault = next(
            (each for each in github.faults if each.method == self.command and each.path in url.path), None
        )
        if fault is None or fault.applied:
            response = github.respond(self.command, url.path, dict(parse_qsl(url.query)), token, sent)
        if fault:
            github.faults.remove(fault)
            response = fault.status, fault.body, fault.headers
        if response[0] is not None:
            self._send(*response)

    do_GET = do_POST = do_PATCH = _serve

    def _send(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
