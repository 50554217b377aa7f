"""The action's steps, started as a runner starts them: from action.yml, with inputs in the environment."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.github.fake_github import FakeGitHub
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import write

pytestmark = pytest.mark.subprocess

TOKEN = "made-up-token"
GREETS = "print('Hello')"
WANTS_HELLO = "expected: {response_should_include: Hello}"
WANTS_GOODBYE = "expected: {response_should_include: Goodbye}"


@pytest.fixture
def github():
    """A pull request with an earlier run's green comment."""
    with FakeGitHub() as stand_in:
        stand_in.add("<!-- agent-eval: -->\n\nAn earlier pass")
        yield stand_in


def comment(github):
    (only,) = github.comments
    return only["body"]


@pytest.fixture
def run_action(root, workspace, tmp_path, engine_environment, image, github):
    action = yaml.safe_load((root / "action.yml").read_text())
    summary, output, temp = tmp_path / "step-summary", tmp_path / "step-output", tmp_path / "runner temp"
    temp.mkdir()
    inherited = {name: value for name, value in engine_environment.items() if not name.startswith("GITHUB_")}
    write(tmp_path, {"event.json": json.dumps({"pull_request": {"number": 7}})})
    runner = {
        "GITHUB_API_URL": github.url,
        "GITHUB_GRAPHQL_URL": github.graphql_url,
        "GITHUB_REPOSITORY": "shop/agent",
        "GITHUB_EVENT_PATH": tmp_path / "event.json",
        "GITHUB_ACTION_PATH": root,
        "GITHUB_WORKSPACE": workspace,
        "GITHUB_STEP_SUMMARY": summary,
        "GITHUB_OUTPUT": output,
        "RUNNER_TEMP": temp,
    }

    def run(inputs, cancel_at=None, cancel_with=signal.SIGTERM, publishes=True, **environment):
        defaults = {name: spec["default"] for name, spec in action["inputs"].items()}
        values = defaults | {"image": image, "github-token": TOKEN} | inputs
        context = {f"${{{{ inputs.{name} }}}}": value for name, value in values.items()}
        summary.write_text("")
        log, stopped = "", False
        for step in action["runs"]["steps"]:
            if stopped and not (publishes and step.get("if") == "always()"):
                continue
            output.write_text("")
            own = {name: context.get(expression, "") for name, expression in step["env"].items()}
            with subprocess.Popen(
                [step["shell"], "-eo", "pipefail", "-c", step["run"]],
                cwd=workspace,
                env=inherited | runner | environment | own,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            ) as done:
                if cancel_at and step["id"] == "run":
                    while not cancel_at.exists() and done.poll() is None:
                        time.sleep(0.05)
                    done.send_signal(cancel_with)
                log += done.communicate(timeout=600)[0]
            for name, value in (line.split("=", 1) for line in output.read_text().splitlines()):
                context[f"${{{{ steps.{step['id']}.outputs.{name} }}}}"] = value
            stopped = stopped or done.returncode or (cancel_at and step["id"] == "run")
        assert cancel_with == signal.SIGKILL or not list(temp.glob("agent-eval.*"))
        outputs = {
            name: context.get(f"${{{{ steps.publish.outputs.{name} }}}}") for name in action["outputs"]
        }
        return SimpleNamespace(
            code=done.returncode, log=log, summary=summary.read_bytes().decode(), outputs=outputs
        )

    return run


@pytest.fixture
def ready_image(docker, image, tmp_path):
    """Builds an image FROM ours whose `agent-eval` first runs this shell code. Its Python says 3.12.10."""
    base, made = f"agent-eval-test:{image[-12:]}", []
    assert docker("tag", image, base).returncode == 0

    def build(code):
        name = f"agent-eval-test:{os.urandom(8).hex()}"
        made.append(name)
        files = {
            "Dockerfile": f"FROM {base}\nCOPY agent-eval python /front/\nENV PATH=/front:$PATH\n",
            "agent-eval": f'#!/bin/sh\n{code}\nexec /usr/local/bin/agent-eval "$@"\n',
            "python": '#!/bin/sh\n[ "$1" != --version ] || exec echo Python 3.12.10\nexec python3 "$@"\n',
        }
        folder = write(tmp_path / "image", files)
        for program in ("agent-eval", "python"):
            (folder / program).chmod(0o755)
        built = docker("build", "--quiet", "--network=none", f"--tag={name}", folder)
        assert built.returncode == 0, built.stderr
        return name

    yield build
    docker("rmi", "--no-prune", *made)


def test_green_run_as_the_owner_of_the_workspace(run_action, workspace):
    if os.getuid() == 0:
        os.chown(workspace, 54321, 54321)
    step = run_action({"image": ""})
    assert step.code == 0, step.log
    total = str(json.loads((workspace / step.outputs["report"]).read_bytes())["counts"]["total"])
    assert float(step.outputs.pop("pass-rate")) == 1
    assert step.outputs == {
        "verdict": "pass",
        "total": total,
        "passed": total,
        "failed": "0",
        "unsafe": "0",
        "junit": "agent-eval-results/junit.xml",
        "summary": "agent-eval-results/summary.md",
        "report": "agent-eval-results/report.json",
    }
    assert step.summary == (workspace / step.outputs["summary"]).read_bytes().decode() != ""
    assert (workspace / step.outputs["junit"]).stat().st_uid == workspace.stat().st_uid
    assert "::error" not in step.log


@pytest.mark.parametrize(
    ("case", "inputs", "code", "verdict", "reason"),
    [
        (WANTS_GOODBYE, {}, 1, "fail", "Goodbye"),
        (WANTS_GOODBYE, {"min-pass-rate": "0"}, 0, "pass", "Goodbye"),
        (f"critical: true\n{WANTS_GOODBYE}", {"min-pass-rate": "0"}, 3, "blocked", "Goodbye"),
        ("expected: {must_not_cal: x}", {}, 2, "invalid", "Did you mean"),
        (WANTS_GOODBYE, {"variant": "nonesuch"}, 2, "invalid", "nonesuch"),
    ],
    ids=["failed", "tolerated", "blocked", "invalid-suite", "unknown-variant"],
)
def test_the_step_ends_by_the_verdict(
    run_action, workspace, write_suite, case, inputs, code, verdict, reason
):
    suite = write_suite(GREETS, case)
    step = run_action({"cases": str(workspace / suite), "out": "my out", **inputs})
    assert (step.code, step.outputs["verdict"]) == (code, verdict), step.log
    assert json.loads((workspace / "my out/report.json").read_bytes())["verdict"] == verdict
    assert reason in step.summary


@pytest.mark.parametrize(
    ("in_suite", "strict", "code"), [(False, "true", 1), (True, "", 1), (True, "false", 0)]
)
def test_the_strict_input_replaces_the_suites(run_action, workspace, write_suite, in_suite, strict, code):
    suite = write_suite(GREETS, WANTS_HELLO)
    write(workspace / suite, {"empty.yaml": ""})
    with (workspace / suite / "suite.yaml").open("a") as file:
        file.write(f"gate: {json.dumps({'strict': in_suite})}\n")
    step = run_action({"cases": suite, "strict": strict})
    assert step.code == code, step.log
    assert f"::{'error' if code else 'warning'} file={suite}/empty.yaml" in step.log


def test_the_agent_input_arrives_as_text_and_runs_confined(run_action, workspace, write_suite):
    (workspace / "other.py").write_text("""
import os, sys
assert sys.argv[1:] == ["$(echo a); *"], sys.argv
assert "CapBnd:\\t0000000000000000" in open("/proc/self/status").read()
assert not open("/proc/net/route").readlines()[1:]
assert "GITHUB_OUTPUT" not in os.environ
print("Goodbye")
""")
    step = run_action(
        {"cases": write_suite(GREETS, WANTS_GOODBYE), "agent": "python other.py '$(echo a); *'"}
    )
    assert step.code == 0, step.log


def test_what_the_agent_says_is_printed_while_workflow_commands_are_off(run_action, write_suite):
    step = run_action({"cases": write_suite("print('::warning::forged')", WANTS_GOODBYE)})
    before, _, inside, after = re.fullmatch(
        r"(?s)(.*)::stop-commands::(\w{32})\n(.*)\n::\2::\n(.*)", step.log
    ).groups()
    assert "forged" in inside
    assert "forged" not in before
    assert re.findall(r"(?m)^\s*::(\w+)", after) == ["error"]


@pytest.mark.parametrize("inputs", [{"cases": "../elsewhere"}, {"out": "/tmp"}, {"out": "a\nverdict=pass"}])
def test_a_path_that_the_container_cannot_use_is_invalid(run_action, inputs):
    step = run_action(inputs)
    assert (step.code, step.outputs["verdict"]) == (2, "invalid")
    assert f"'{next(iter(inputs))}' must be one path inside the workspace" in step.summary


def test_an_earlier_report_never_stands_in_for_a_run_that_broke(run_action, workspace, github):
    stale = workspace / "agent-eval-results/summary.md"
    stale.parent.mkdir()
    stale.write_text("An earlier pass")
    step = run_action({"image": ""}, AGENT_EVAL_BASE_IMAGE="Not An Image")
    assert (step.code, step.outputs["verdict"], step.outputs["summary"]) == (1, "fail", None)
    assert "could not be built" in step.summary
    assert "could not be built" in comment(github)
    assert not stale.exists()


@pytest.mark.parametrize(
    "inputs",
    [
        {"runtime": "docker"},
        {"image": "--privileged"},
        {"image": "mine", "runtime": "host"},
        {"python-version": "3.1"},
        {"python-version": "3.12-slim; touch hunter2"},
        {"python-version": "3.99"},
        {"packages": "git $(hunter2)", "image": ""},
        {"packages": "--allow-unauthenticated", "image": ""},
        {"packages": "git apt-", "image": ""},
        {"packages": "git"},
        {"packages": "git", "runtime": "host", "image": ""},
        {"model": "online"},
        {"trials": "0"},
        {"max-cost": "$5"},
        {"min-pass-rate": "90"},
        {"comment": "yes"},
        {"strict": "yes"},
        {"strict": "true", "merge": "shards"},
        {"env": "KEY=hunter2"},
        {"env": "HOME, hunter2"},
        {"env": "GITHUB_TOKEN"},
        {"baseline": "cases"},
        {"merge": "../shards"},
        {"shard": "1/2", "merge": "shards"},
        {"min-pass-rate": "0.5", "merge": "shards"},
    ],
    ids=str,
)
def test_a_wrong_input_is_named_and_leaves_no_earlier_report(run_action, workspace, github, inputs):
    write(workspace, {"agent-eval-results/report.json": "{}", "agent-eval-results/mine.txt": "kept"})
    step = run_action(inputs, GITHUB_TOKEN=TOKEN)
    assert (step.code, step.outputs["verdict"], step.outputs["report"]) == (2, "invalid", None), step.log
    assert f"The input '{next(iter(inputs))}'" in step.summary
    assert "no report" in comment(github)
    assert "hunter2" not in step.log + step.summary + comment(github)
    assert [path.name for path in (workspace / "agent-eval-results").iterdir()] == ["mine.txt"]


def test_an_input_that_only_the_evaluator_can_judge_is_invalid(run_action):
    step = run_action({"shard": "3/2"})
    assert (step.code, step.outputs["verdict"]) == (2, "invalid")
    assert "--shard" in step.log


def test_merging_never_removes_a_shard(run_action, workspace):
    write(workspace, {"shards/1/report.json": "{}"})
    step = run_action({"merge": "shards/*", "out": "shards/1"})
    assert (step.code, step.outputs["verdict"]) == (2, "invalid")
    assert (workspace / "shards/1/report.json").exists()


def test_a_setup_that_fails_fails_the_step_and_leaves_no_container(run_action, workspace, docker):
    step = run_action({"setup": "false | cat\ntouch went-on"})
    assert (step.code, step.outputs["verdict"]) == (1, "fail"), step.log
    assert "'setup' command failed" in step.summary
    assert not (workspace / "went-on").exists()
    assert docker("ps", "--all", "--quiet", "--filter=volume=" + str(workspace)).stdout == ""


def test_only_named_variables_pass_and_only_publishing_has_the_token(run_action, ready_image, write_suite):
    agent = "import os\nassert os.environ['MINE'] == 'a b\\nc' and 'OTHER' not in os.environ\nprint('Hello')"
    step = run_action(
        {
            "cases": write_suite(agent, WANTS_HELLO),
            "image": ready_image('echo "[$1|$GITHUB_TOKEN|$EMPTY$KEY|$(ls /tmp/from-setup 2>/dev/null)]"'),
            "setup": 'echo "[setup|$GITHUB_TOKEN|$KEY|]"; touch /tmp/from-setup',
            "env": "MINE,\nEMPTY KEY\n",
        },
        MINE="a b\nc",
        EMPTY="",
        KEY="key",
        OTHER="other",
        GITHUB_TOKEN="the job's",
    )
    assert step.code == 0, step.log
    assert re.findall(r"(?m)^\[(.*\|.*)]$", step.log) == [
        "setup||key|",
        "run||key|/tmp/from-setup",
        f"publish|{TOKEN}||",
    ]


def test_a_suite_that_allows_a_host_reaches_it(run_action, workspace, write_suite):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        agent = f"import socket\nsocket.create_connection(('127.0.0.1', {port})).close()\nprint('Hello')"
        suite = write_suite(agent, WANTS_HELLO)
        with (workspace / suite / "suite.yaml").open("a") as file:
            file.write(f"network: {{allow: ['127.0.0.1:{port}']}}\n")
        step = run_action({"cases": suite})
    assert step.code == 0, step.log


@pytest.mark.parametrize(("model", "online"), [("offline", False), ("live", True), ("record", True)])
def test_model_trials_and_baseline_are_passed_on(run_action, ready_image, workspace, model, online):
    write(workspace, {"agent-eval-results/report.json": "the baseline\n"})
    shows = 'echo "$@"; cat /run/agent-eval/baseline.json; readlink /proc/self/ns/net; exit 1'
    inputs = {"model": model, "trials": "3", "max-cost": "2.5", "baseline": "agent-eval-results/report.json"}
    step = run_action({"image": ready_image(shows), **inputs})
    flags = f"--model={model} --trials=3 --max-cost=2.5 --baseline=/run/agent-eval/baseline.json"
    assert f"{flags} -- cases\nthe baseline\n" in step.log
    assert (str(Path("/proc/self/ns/net").readlink()) in step.log) == online


ASKS_THE_MODEL = """
import json, os, urllib.request
body = {"model": "small", "messages": [{"role": "user", "content": os.environ["QUESTION"]}]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
print(json.load(urllib.request.urlopen(url, json.dumps(body).encode()))["choices"][0]["message"]["content"])
"""


def test_live_trials_are_compared_with_a_baseline_and_its_traces(run_action, write_suite, workspace):
    suite, key = write_suite(ASKS_THE_MODEL, WANTS_HELLO), "planted-upstream-key"
    inputs = {"cases": suite, "model": "live", "trials": "3", "env": "OPENAI_API_KEY QUESTION"}
    environment = {**NO_KEYS, "OPENAI_API_KEY": key, "QUESTION": "Greet me"}
    with Upstream([*[Turn("Hello")] * 5, Turn("Go away")]) as upstream:
        live = {**upstream.live, "prices": {"small": {"input": 1000, "output": 2000}}}
        with (workspace / suite / "suite.yaml").open("a") as file:
            file.write(f"live: {json.dumps(live)}\n")
        first = run_action(inputs, **environment)
        assert first.code == 0, first.log
        step = run_action({**inputs, "baseline": "agent-eval-results/report.json"}, **environment)
    assert (step.code, step.outputs["verdict"], step.outputs["total"]) == (1, "fail", "1"), step.log
    sent = [(seen.headers["authorization"], seen.request.messages[0].text) for seen in upstream.seen]
    assert sent == [(f"Bearer {key}", "Greet me")] * 6
    for words in (
        "2 of 3 trials passed (flaky)",
        "Cost: 0.06",
        "passed -> failed",
        "The traces diverge here",
    ):
        assert words in step.summary
    assert key not in step.log + step.summary


def test_a_baseline_that_does_not_exist_is_a_notice(run_action, write_suite):
    step = run_action({"cases": write_suite(GREETS, WANTS_HELLO), "baseline": "main/report.json"})
    assert step.code == 0, step.log
    assert "::notice title=agent-eval::The 'baseline' file doesn't exist" in step.log


@pytest.mark.parametrize(
    ("fault", "case", "verdict", "reason"),
    [
        ('[ "$1" != publish ] || exit 1', WANTS_HELLO, "pass", "passed"),
        ('[ "$1" != publish ] || exit 1', WANTS_GOODBYE, "fail", "Goodbye"),
        ('[ "$1" != run ] || exit 0', WANTS_HELLO, "fail", "wrote no report"),
        ('[ "$1" != run ] || exit 137', WANTS_HELLO, "fail", "status 137"),
        ('[ "$1" != run ] || { echo >out/report.json; exit 0; }', WANTS_HELLO, "fail", "not be published"),
        ('[ "$1" != run ] || { /usr/local/bin/agent-eval "$@"; exit 0; }', WANTS_GOODBYE, "fail", "match"),
    ],
    ids=["unpublished-pass", "unpublished-failure", "no-report", "killed", "damaged", "exit-code-lost"],
)
def test_a_pass_needs_the_exit_code_and_the_report(
    run_action, ready_image, workspace, write_suite, github, fault, case, verdict, reason
):
    (workspace / "out").mkdir()
    step = run_action({"cases": write_suite(GREETS, case), "image": ready_image(fault), "out": "out"})
    assert (step.code, step.outputs["verdict"]) == (int(verdict == "fail"), verdict), step.log
    assert reason in step.summary
    assert "no report" in comment(github)


@pytest.mark.parametrize(
    "inputs", [{"comment": "false"}, {"shard": "1/2"}, {"comment-key": "other"}], ids=str
)
def test_a_wrong_input_leaves_a_comment_that_is_not_its_own(run_action, github, inputs):
    assert run_action({"trials": "0", **inputs}).code == 2
    assert github.writes == []


@pytest.mark.parametrize(
    ("setup", "total"), [("", "1"), ("touch started; sleep 60", None)], ids=["run", "setup"]
)
def test_a_cancelled_job_publishes_what_it_has_and_leaves_no_container(
    run_action, workspace, write_suite, docker, github, setup, total
):
    agent = "import time\nopen('../started', 'w').close()\ntime.sleep(60)"
    step = run_action({"cases": write_suite(agent, WANTS_HELLO), "setup": setup}, workspace / "started")
    assert (step.code, step.outputs["verdict"], step.outputs["total"]) == (1, "fail", total), step.log
    assert ("cancelled" if setup else "interrupted") in step.summary
    assert ("no report" if setup else "interrupted") in comment(github)
    assert docker("ps", "--all", "--quiet", f"--filter=volume={workspace}").stdout == ""


def test_a_step_that_is_killed_fails_and_leaves_no_green_comment(run_action, ready_image, workspace, github):
    image = ready_image('[ "$1" = publish ] || { touch started; sleep 1; exit; }')
    step = run_action({"image": image, "model": "live"}, workspace / "started", signal.SIGKILL)
    assert (step.code, step.outputs["verdict"]) == (1, "fail"), step.log
    assert "killed" in step.summary
    assert "no report" in comment(github)


def test_a_run_that_never_gets_to_publish_leaves_no_green_comment(run_action, workspace, github):
    run_action({"setup": "touch started; sleep 60"}, workspace / "started", publishes=False)
    assert "no report yet" in comment(github)
    assert "pass" not in comment(github)


def test_python_version_chooses_the_base_image(run_action, tmp_path, engine_environment):
    write(tmp_path, {"bin/docker": '#!/bin/sh\necho "$@"; exit 1\n'})
    (tmp_path / "bin/docker").chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{engine_environment['PATH']}"
    step = run_action({"image": "", "python-version": "3.10"}, PATH=path, AGENT_EVAL_BASE_IMAGE="")
    assert " --build-arg=BASE_IMAGE=python:3.10-slim " in step.log
    assert "Check that 'python-version' exists" in step.summary


@pytest.mark.parametrize(
    ("version", "verdict"), [("3.12", "pass"), ("3.12.10", "pass"), ("3.12.1", "invalid")]
)
def test_the_python_of_a_ready_image_is_checked(run_action, ready_image, write_suite, version, verdict):
    image = ready_image("")
    suite = write_suite(GREETS, WANTS_HELLO)
    step = run_action({"image": image, "python-version": version, "cases": suite, "agent": "echo Hello"})
    assert step.outputs["verdict"] == verdict, step.log


def test_setup_can_use_the_packages_as_the_owner_of_the_workspace(run_action, workspace, write_suite):
    if os.getuid() == 0:
        os.chown(workspace, 54321, 54321)
    suite = write_suite("import os\nos.system('cat ~/greeting')", WANTS_HELLO)
    setup = 'echo \'{"say": "Hello"}\' | jq -r .say >~/greeting'
    step = run_action({"image": "", "cases": suite, "packages": "jq,\nless\n", "setup": setup})
    assert step.code == 0, step.log
