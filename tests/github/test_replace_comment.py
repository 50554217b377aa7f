"""The action's own script for a comment that the evaluator can't replace."""

import json
import subprocess
import sys

import pytest

from evaluator.github.comment import marker
from tests.github.fake_github import FakeGitHub
from tests.support import ROOT, write

pytestmark = pytest.mark.subprocess

PULL_REQUEST = {"pull_request": {"number": 7}}


@pytest.fixture
def github():
    with FakeGitHub(base="/api/v3") as stand_in:
        yield stand_in


@pytest.fixture
def replace(github, tmp_path):
    def run(key="", event=PULL_REQUEST, token="made-up-token"):
        write(tmp_path, {"event.json": json.dumps(event)})
        environment = {
            "GITHUB_API_URL": github.url,
            "GITHUB_GRAPHQL_URL": github.graphql_url,
            "GITHUB_REPOSITORY": "shop/agent",
            "GITHUB_EVENT_PATH": tmp_path / "event.json",
            "GITHUB_TOKEN": token,
        }
        script = ROOT / ".github/action/replace_comment.py"
        command = [sys.executable, "-IS", script, key, "❌ no report", "It broke."]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("key", ["", "leg --> 一", "long" * 60], ids=["none", "odd", "long"])
def test_only_our_comment_for_the_key_is_replaced_on_any_page(github, replace, key):
    github.apps["made-up-token"] = "ours[bot]"
    for login in (None, *["someone"] * 100):
        github.add(marker(key), login)
    github.add(marker("other"), "ours[bot]")
    github.add(f"Quoting {marker(key)}", "ours[bot]")
    ours = github.add(f"{marker(key)}\n\nAn earlier pass", "ours[bot]")
    assert replace(key).returncode == 0
    assert github.writes == ["PATCH"]
    assert ours["body"] == f"{marker(key)}\n\n## agent-eval: ❌ no report\n\nIt broke.\n"


@pytest.mark.parametrize(
    ("event", "writes"),
    [({"issue": {"number": 7, "pull_request": {}}}, ["PATCH"]), ({"issue": {"number": 7}}, []), ({}, [])],
)
def test_only_a_pull_request_has_a_comment(github, replace, event, writes):
    github.add(marker(""))
    assert replace(event=event).returncode == 0
    assert github.writes == writes


@pytest.mark.parametrize(("token", "reason"), [("made-up-token", "403"), ("made-up\ntoken", "ValueError")])
def test_a_failure_is_named_without_the_token(github, replace, token, reason):
    github.read_only = True
    github.add(marker(""))
    done = replace(token=token)
    assert done.returncode == 1
    assert reason in done.stderr
    assert "made-up" not in done.stderr
