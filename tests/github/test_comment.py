import time
from dataclasses import replace

import pytest

from evaluator.checks.model import Finding
from evaluator.github.comment import marker
from evaluator.results.report import Shard
from evaluator.results.storage import dump_report
from tests.github.fake_github import FakeGitHub, Fault
from tests.results.builders import many, report_of, result
from tests.support import write

pytestmark = pytest.mark.subprocess

GREEN, RED = report_of(result()), report_of(result("failed"))
OLD = marker("") + "\n\nold"


@pytest.mark.parametrize("token", ["workflow-token", "app-token", "personal-token"])
def test_one_comment_is_updated_in_place_on_green_too(publish, github, token):
    github.apps["app-token"], github.people["personal-token"] = "shop-app[bot]", "maintainer"
    others = [github.add(OLD, login) for login in ("visitor", "github-actions", "shop-app", None)]
    others.append(github.add("A quote: " + OLD))
    assert publish(RED, TOKEN=token).log[-1] == "Commented on pull request 7."
    assert publish(GREEN, TOKEN=token).log == ["Updated the comment on pull request 7."]
    assert github.writes == ["POST", "PATCH"]
    assert all(each["body"].endswith("old") for each in others)
    assert "✅ passed" in github.comments[-1]["body"]
    assert f"`abc1234` · [Run]({github.origin}/shop/agent/actions/runs/41)" in github.comments[-1]["body"]


@pytest.mark.parametrize(
    ("token", "login"), [("workflow-token", "github-actions[bot]"), ("own", "maintainer")]
)
def test_without_graphql_the_author_is_still_found(publish, github, token, login):
    github.people["own"] = "maintainer"
    github.add(OLD, login)
    publish(GREEN, TOKEN=token, GRAPHQL_URL="")
    assert github.writes == ["PATCH"]


def test_each_key_has_its_own_comment(publish, github):
    for key in ("py -->", "py", "py -->"):
        publish(GREEN, "--comment-key", key)
    assert github.writes == ["POST", "POST"]
    assert github.comments[0]["body"].startswith("<!-- agent-eval:py%20--%3E -->\n")


def test_duplicates_from_a_race_are_both_updated(publish, github):
    github.add(OLD), github.add(OLD)
    publish(RED)
    assert ["❌ failed" in each["body"] for each in github.comments] == [True, True]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"event": "push", "payload": {}}, "this push event has no pull request"),
        ({"event": "merge_group", "payload": {"merge_group": {}}}, "merge_group event"),
        ({"event": "issue_comment", "payload": {"issue": {"number": 7}}}, "has no pull request"),
        ({"EVENT_PATH": ""}, "GITHUB_EVENT_PATH"),
        ({"TOKEN": ""}, "GITHUB_TOKEN is not set"),
        ({"TOKEN": "two\nlines"}, "characters that no token has"),
        ({"API_URL": ""}, "GITHUB_API_URL"),
    ],
)
def test_with_nowhere_to_comment_one_line_says_why(publish, github, step, expected):
    done = publish(GREEN, **step)
    (line,) = done.log
    assert expected in line
    assert (done.code, done.outputs["verdict"], github.requests) == (0, "pass", [])


def test_a_comment_on_a_pull_request_can_start_the_job(publish, github):
    publish(GREEN, event="issue_comment", payload={"issue": {"number": 9, "pull_request": {}}})
    assert github.comments[0]["number"] == 9


def test_no_request_for_a_shard_or_when_switched_off(publish, github):
    assert (
        "shard"
        in publish(replace(GREEN, shard=Shard(index=1, count=2, run="r", total=2, places=(0,)))).log[0]
    )
    assert "✅ passed" in publish(GREEN, "--no-comment").summary
    assert github.requests == []


@pytest.mark.parametrize("existing", [False, True])
def test_a_read_only_token_is_explained_and_not_retried(publish, github, existing):
    github.read_only = True
    before = [dict(github.add(OLD))] if existing else []
    done = publish(GREEN)
    (line,) = done.log
    assert "pull-requests: write" in line
    assert (done.code, len(github.writes), github.comments) == (0, 1, before)


@pytest.mark.parametrize(
    "fault",
    [
        Fault("GET", 502),
        Fault("GET", 429, {"Retry-After": 0}),
        Fault("POST", 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}),
        Fault("POST", 500),
        Fault("POST", 502, applied=True),
        Fault("POST", None, applied=True),
    ],
)
def test_a_transient_fault_leaves_exactly_one_comment(publish, github, fault):
    github.faults.append(fault)
    assert "No comment" not in publish(GREEN).log[0]
    assert (len(github.comments), github.faults) == (1, [])


def test_a_comment_deleted_meanwhile_is_posted_anew(publish, github):
    github.add(OLD)
    github.faults.append(Fault("PATCH", 404))
    publish(GREEN)
    assert github.writes == ["PATCH", "POST"]


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ([Fault("GET", 503)] * 3, "unavailable (503)"),
        ([Fault("GET", None)] * 3, "can't be reached"),
        ([Fault("GET", 200, body=b"<html>")], "not GitHub's"),
        ([Fault("GET", 401, body={"message": "Bad\n::error::credentials"})], "401"),
        (
            [Fault("POST", 403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 9999})],
            "limit",
        ),
    ],
)
def test_a_persistent_fault_is_one_warning(publish, github, faults, expected):
    github.faults += faults
    done = publish(GREEN)
    (line,) = done.log
    assert line.startswith("::warning title=agent-eval::No comment: ") and expected in line
    assert (done.code, done.outputs["verdict"], github.comments) == (0, "pass", [])


def test_the_token_goes_to_no_other_origin(publish, github):
    with FakeGitHub() as other:
        github.add(OLD)
        assert "Updated" in publish(GREEN, GRAPHQL_URL=other.graphql_url).log[0]
        github.add("b"), github.add("c")
        github.link_origin = other.origin
        assert "another host" in publish(GREEN).log[0]
        assert other.requests == []


def test_ten_thousand_cases_fit_and_safety_is_kept(publish, github):
    failed = [
        result("failed", str(n), findings=(Finding(check=f"check{n % 500}", message="退" * 300),))
        for n in range(9995)
    ]
    done = publish(report_of(*failed, *many(5, "unsafe")))
    body = github.comments[0]["body"]
    assert 55_000 < len(body.encode()) <= 60_000 < len(done.summary.encode()) <= 2**20
    assert (body.count("### Unsafe"), body.count("<details") - body.count("</details>")) == (5, 0)
    assert "left out for size" in body


def pull(number, sha="f00d", repository="fork/agent"):
    return {"number": number, "head": {"label": "fork:fix", "sha": sha, "repo": {"full_name": repository}}}


def publish_other_run(publish, event="pull_request"):
    run = {"id": 40, "event": event, "head_sha": "f00d", "head_branch": "fix", "pull_requests": []}
    run["head_repository"] = {"full_name": "fork/agent"}
    return publish(None, "artifact", event="workflow_run", payload={"workflow_run": run})


def test_a_forks_artifact_chooses_neither_the_pull_request_nor_the_markdown(tmp_path, publish, github):
    finding = Finding(check="leak", message="@everyone", safety=True)
    report = dump_report(report_of(result("unsafe", findings=(finding,), trace="../EVENT_PATH")))
    report = report.replace(b"{", b'{"pull_request": 1, ', 1)
    write(tmp_path / "artifact", {"report.json": report, "summary.md": "planted", "pr": "1"})
    github.pulls += [pull(1, sha="0ld"), pull(2, repository="fork/other"), pull(12)]
    done = publish_other_run(publish)
    (comment,) = github.comments
    assert (done.log, comment["number"]) == (["Commented on pull request 12."], 12)
    assert "```text\nleak: @everyone\n```" in comment["body"]
    assert "/actions/runs/40) · As reported by" in comment["body"]
    assert "planted" not in comment["body"] + done.summary


@pytest.mark.parametrize(
    ("pulls", "event"),
    [([pull(1, sha="newer")], "pull_request"), ([pull(1), pull(2)], "pull_request"), ([pull(1)], "push")],
)
def test_another_run_needs_one_pull_request_at_its_commit(tmp_path, publish, github, pulls, event):
    write(tmp_path / "artifact", {"report.json": dump_report(GREEN)})
    github.pulls += pulls
    assert publish_other_run(publish, event).log[0].startswith("No comment: ")
    assert github.writes == []
