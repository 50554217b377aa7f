"""Whole workflows, run by `act` on the Docker engine, against a stand-in for GitHub's API."""

import json
import os
import shutil
import subprocess
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.github.fake_github import FakeGitHub
from tests.support import write

pytestmark = pytest.mark.subprocess

ACTION = "./.actions/agent-eval"
OWNER = os.getuid() or 54321
GREETS = "print('Hello')"
WANTS_HELLO = "expected: {response_should_include: Hello}"
WANTS_GOODBYE = "expected: {response_should_include: Goodbye}"
EVENT = {"number": 7, "pull_request": {"number": 7, "head": {"sha": "a" * 40}}}


@pytest.fixture
def github():
    with FakeGitHub() as stand_in:
        yield stand_in


@pytest.fixture
def act(root, workspace, tmp_path, engine_environment, image, tool, github):
    """`act(inputs, ...)` runs a job that uses the action once for each. It builds only with `image: ""`."""
    action = workspace / ACTION
    for name in (".github/action", "evaluator", "requirements"):
        shutil.copytree(root / name, action / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", "Dockerfile", ".dockerignore"):
        shutil.copy(root / name, action)

    def run(*uses, before=()):
        steps = [
            {"id": f"use{at}", "uses": ACTION, "with": {"image": image, **inputs}, "continue-on-error": True}
            for at, inputs in enumerate(uses)
        ]
        # act has a workspace of its own. Ours is copied there and back, with its owners.
        fetch = {"run": 'cp -a "$OURS/." .'}
        keep = {"run": 'cp -a . "$OURS"; echo "$STEPS" >"$KEPT"', "env": {"STEPS": "${{ toJSON(steps) }}"}}
        job = {"runs-on": "ubuntu-latest", "steps": [fetch, *before, *steps, keep]}
        files = {"agent.yml": {"on": "pull_request", "jobs": {"agent": job}}, "event.json": json.dumps(EVENT)}
        write(tmp_path, files)
        for path in (workspace, *workspace.rglob("*")):
            os.chown(path, OWNER, -1)
        variables = {
            "GITHUB_API_URL": github.url,
            "GITHUB_GRAPHQL_URL": github.graphql_url,
            "GITHUB_REPOSITORY": "shop/agent",
            "OURS": workspace,
            "KEPT": tmp_path / "steps.json",
        }
        done = subprocess.run(
            [
                *(tool("act"), "pull_request", "--platform=ubuntu-latest=-self-hosted"),
                *("--action-offline-mode", "--no-cache-server", "--secret=GITHUB_TOKEN=made-up-token"),
                *("--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"),
                f"--workflows={tmp_path / 'agent.yml'}",
                f"--eventpath={tmp_path / 'event.json'}",
                f"--action-cache-path={tmp_path / 'act'}",
                *(f"--env={name}={value}" for name, value in variables.items()),
            ],
            cwd=workspace,
            env={name: value for name, value in engine_environment.items() if not name.startswith("GITHUB_")}
            | {"ACT_DISABLE_VERSION_CHECK": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == 0, done.stdout
        # On the host the run is the job's own user, as any step is.
        if not any(inputs.get("runtime") == "host" for inputs in uses):
            assert [path for path in workspace.rglob("*") if path.lstat().st_uid != OWNER] == []
        kept = json.loads((tmp_path / "steps.json").read_bytes())
        ended = [kept[step["id"]] for step in steps]
        return SimpleNamespace(
            log=done.stdout,
            ends=[(step["outcome"], step["outputs"].get("verdict")) for step in ended],
            outputs=ended[-1]["outputs"],
        )

    return run


def test_a_green_run_with_no_inputs(act, github, workspace):
    job = act({"image": ""})
    assert job.ends == [("success", "pass")], job.log
    assert int(job.outputs["total"]) == int(job.outputs["passed"]) > 0
    assert all((workspace / job.outputs[name]).is_file() for name in ("junit", "summary", "report"))
    (comment,) = github.comments
    assert (workspace / job.outputs["summary"]).read_text().strip() in comment["body"]


@pytest.mark.parametrize(
    ("case", "verdict", "counts", "reason"),
    [
        (WANTS_GOODBYE, "fail", ["1", "0"], "Goodbye"),
        (f"critical: true\n{WANTS_GOODBYE}", "blocked", ["0", "1"], "Goodbye"),
        ("expected: {must_not_cal: x}", "invalid", ["0", "0"], "Did you mean"),
    ],
    ids=["failed", "blocked", "invalid-suite"],
)
def test_a_red_run_is_published_and_then_fails(act, github, write_suite, case, verdict, counts, reason):
    github.add("<!-- agent-eval: -->\n\nAn earlier pass")
    job = act({"cases": write_suite(GREETS, case)})
    assert job.ends == [("failure", verdict)], job.log
    assert [job.outputs["failed"], job.outputs["unsafe"]] == counts
    assert "::error file=my suite/case.yaml,line=" in job.log
    (comment,) = github.comments
    assert reason in comment["body"]


def test_a_read_only_token_changes_no_verdict(act, github, write_suite):
    github.read_only = True
    job = act({"cases": write_suite(GREETS, WANTS_HELLO)})
    assert job.ends == [("success", "pass")], job.log
    assert "pull-requests: write" in job.log
    assert github.comments == []


def test_a_key_has_its_own_comment_and_comments_can_be_off(act, github, write_suite):
    cases = write_suite(GREETS, WANTS_HELLO)
    job = act({"cases": cases, "comment": False}, {"cases": cases, "comment-key": "-leg one"})
    assert job.ends == [("success", "pass")] * 2, job.log
    (comment,) = github.comments
    assert "-leg one" in comment["body"]


@pytest.fixture
def wheel_url(tmp_path):
    """A package with a module and a command, which only a network can fetch."""
    folder, info = tmp_path / "served", "greeting-1.0.dist-info"
    folder.mkdir()
    with zipfile.ZipFile(folder / "greeting-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greeting.py", "def main(): print('Hello')")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\ngreet = greeting:main\n")
        wheel.writestr(f"{info}/RECORD", "")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/greeting-1.0-py3-none-any.whl"
        server.shutdown()


def test_what_setup_installs_serves_a_run_without_a_network(act, workspace, write_suite, wheel_url):
    agent = """
import greeting, subprocess
assert not open("/proc/net/route").readlines()[1:]
subprocess.run(["greet"], check=True)
"""
    write(workspace, {"requirements.txt": wheel_url})
    setup = "pip install --no-index -r requirements.txt\nmkdir built"
    job = act({"cases": write_suite(agent, WANTS_HELLO), "setup": setup})
    assert job.ends == [("success", "pass")], job.log
    assert (workspace / "built").is_dir()


def test_a_setup_that_fails_leaves_no_green_comment(act, github):
    github.add("<!-- agent-eval: -->\n\nAn earlier pass")
    job = act({"setup": "false"})
    assert job.ends == [("failure", "fail")], job.log
    assert ["no report" in comment["body"] for comment in github.comments] == [True]


def test_a_wrong_input_leaves_no_green_comment(act, github):
    github.add("<!-- agent-eval: -->\n\nAn earlier pass")
    job = act({"python-version": 3.10})
    assert job.ends == [("failure", "invalid")], job.log
    assert ["YAML reads that as 3.1" in comment["body"] for comment in github.comments] == [True]


def test_on_the_host_the_agent_has_the_toolchain_of_the_job(act, github, workspace, write_suite):
    write(workspace, {"bin/greet": '#!/bin/sh\ncat greeting; test -z "$GITHUB_TOKEN"\n'})
    (workspace / "bin/greet").chmod(0o755)
    inputs = {
        "runtime": "host",
        "image": "",
        "cases": write_suite("raise SystemExit(1)", WANTS_HELLO),
        "setup": 'test -z "$GITHUB_TOKEN"; echo Hello >greeting',
        "agent": "greet",
    }
    again = {**inputs, "setup": "echo Bye >greeting"}
    job = act(inputs, again, before=[{"run": 'echo "$PWD/bin" >>"$GITHUB_PATH"'}])
    assert job.ends == [("success", "pass"), ("failure", "fail")], job.log
    assert github.writes == ["POST", "PATCH", "PATCH"]


def test_shards_report_and_the_merge_judges(act, github, workspace, write_suite):
    cases = write_suite(GREETS, WANTS_HELLO)
    write(workspace / cases, {"other.yaml": f"case: Another\ninput: Hello\n{WANTS_GOODBYE}\n"})
    shards = [{"cases": cases, "shard": f"{index}/2", "out": f"my shards/{index}"} for index in (1, 2)]
    job = act(*shards, {"merge": "my shards/1"}, {"merge": "my shards"})
    assert job.ends == [("success", "pass")] * 2 + [("failure", "invalid"), ("failure", "fail")], job.log
    assert "shard 2/2 is missing" in job.log
    assert (job.outputs["total"], float(job.outputs["pass-rate"])) == ("2", 0.5)
    assert github.writes == ["POST", "PATCH", "PATCH"]
