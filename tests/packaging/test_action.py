"""The action's step, started as a runner starts it: from action.yml, with inputs in the environment."""

import json
import os
import re
import subprocess
from types import SimpleNamespace

import pytest
import yaml

GREETS = "print('Hello')"
WANTS_GOODBYE = "expected: {response_should_include: Goodbye}"


@pytest.fixture
def run_action(root, workspace, tmp_path, engine_environment, image):
    action = yaml.safe_load((root / "action.yml").read_text())
    (step,) = action["runs"]["steps"]

    def run(inputs, **environment):
        values = {name: spec["default"] for name, spec in action["inputs"].items()} | inputs
        for name, expression in step["env"].items():
            environment[name] = values[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", expression)[1]]
        summary, output = tmp_path / "step-summary", tmp_path / "step-output"
        summary.write_text("")
        output.write_text("")
        runner = {
            "GITHUB_ACTION_PATH": root,
            "GITHUB_WORKSPACE": workspace,
            "GITHUB_STEP_SUMMARY": summary,
            "GITHUB_OUTPUT": output,
        }
        done = subprocess.run(
            [step["shell"], "-eo", "pipefail", "-c", step["run"]],
            cwd=workspace,
            env=engine_environment | runner | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=600,
        )
        written = dict(line.split("=", 1) for line in output.read_text().splitlines())
        mapped = {f"${{{{ steps.{step['id']}.outputs.{name} }}}}": value for name, value in written.items()}
        outputs = {name: mapped.get(spec["value"]) for name, spec in action["outputs"].items()}
        return SimpleNamespace(
            code=done.returncode, log=done.stdout, summary=summary.read_bytes().decode(), outputs=outputs
        )

    return run


def test_green_run_as_the_owner_of_the_workspace(run_action, workspace):
    if os.getuid() == 0:
        os.chown(workspace, 54321, 54321)
    step = run_action({})
    assert step.code == 0, step.log
    assert step.outputs == {
        "verdict": "pass",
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
    assert "forged" not in before + after
    assert after.startswith("::error title=agent-eval::")


@pytest.mark.parametrize("inputs", [{"cases": "../elsewhere"}, {"out": "/tmp"}, {"out": "a\nverdict=pass"}])
def test_a_path_that_the_container_cannot_use_is_invalid(run_action, inputs):
    step = run_action(inputs)
    assert (step.code, step.outputs["verdict"]) == (2, "invalid")
    assert f"'{next(iter(inputs))}' must be one path inside the workspace" in step.summary


def test_an_earlier_report_never_stands_in_for_a_run_that_broke(run_action, workspace):
    stale = workspace / "agent-eval-results/summary.md"
    stale.parent.mkdir()
    stale.write_text("An earlier pass")
    step = run_action({}, AGENT_EVAL_BASE_IMAGE="Not An Image")
    assert (step.code, step.outputs["verdict"], step.outputs["summary"]) == (1, "fail", None)
    assert "could not be built" in step.summary
    assert not stale.exists()
