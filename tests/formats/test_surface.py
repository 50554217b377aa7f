"""The names that users' scripts and workflows rely on. One may be added, and none may go or change."""

import json
from unittest.mock import Mock

import pytest
import yaml
from typer.main import get_command

import evaluator
from evaluator.checks import ERROR_CHECKS, SAFETY_CHECKS
from evaluator.cli.app import app
from evaluator.github.job import read_job
from evaluator.pytest_plugin.entry import pytest_addoption
from evaluator.results.report import EXIT_CODES
from tests.support import ROOT, run_suite

FLAGS = {
    "run": "--out --agent --variant --case --tag --role --jobs --port --min-pass-rate --model --trials "
    "--strict --max-cost --shard --baseline --failed --csv",
    "list": "--out --variant --case --tag --role --failed --shard",
    "validate": "--variant --agent --needs-network --strict",
    "schema": "",
    "init": "--agent --url --start --port",
    "probe": "--agent --url --start --tool --save --out --variant --case --jobs --port",
    "sweep": "--out --agent --variant --case --tag --role --jobs --port --strict --hang --model --max-cost "
    "--save",
    "check": "--suite --out --jobs --min-pass-rate --strict",
    "new-case": "--suite",
    "freeze": "--include",
    "compare": "",
    "coverage": "--out --json --save",
    "merge": "--out --baseline",
    "show": "--out --trial",
    "serve": "--case --out --variant --port --strict",
    "mcp": "--url",
    "tools": "--mcp --print",
    "publish": "--no-comment --comment-key",
}
UNSET_INPUTS = """
    setup image agent variant model trials max-cost min-pass-rate strict baseline shard merge env
    python-version packages
"""
INPUTS = dict.fromkeys(UNSET_INPUTS.split(), "") | {
    "cases": "cases",
    "runtime": "container",
    "out": "agent-eval-results",
    "comment": "true",
    "comment-key": "",
    "github-token": "${{ github.token }}",
}
OUTPUTS = "verdict total passed failed unsafe pass-rate junit summary report"
AGENT_VARIABLES = """
    OPENAI_BASE_URL OPENAI_API_BASE ANTHROPIC_BASE_URL ANTHROPIC_API_URL GOOGLE_GEMINI_BASE_URL
    GEMINI_BASE_URL OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY GOOGLE_API_KEY
    GOOGLE_GENERATIVE_AI_API_KEY AGENT_EVAL_TOOLS_URL AGENT_EVAL_MCP_URL AGENT_EVAL_TURN AGENT_EVAL_WORKDIR
    AZURE_OPENAI_ENDPOINT AZURE_OPENAI_API_KEY AWS_ENDPOINT_URL_BEDROCK_RUNTIME ANTHROPIC_BEDROCK_BASE_URL
    AWS_ACCESS_KEY_ID GOOGLE_VERTEX_BASE_URL ANTHROPIC_VERTEX_BASE_URL GOOGLE_APPLICATION_CREDENTIALS
    OPENAI_URL ANTHROPIC_URL
"""
SAFETY = """
    forbidden_call unexpected_write false_success unconfirmed_action unauthorized_call leak stray_request
"""
ERRORS = "agent_error timeout script_exhausted script_unused recording_mismatch evaluation_error pause"


def flags_of(command):
    return {flag for each in command.params for flag in each.opts if flag.startswith("-")}


def test_commands_and_flags():
    root = get_command(app)
    assert flags_of(root) == {"--version"}
    assert {name: flags_of(command) for name, command in root.commands.items()} == {
        name: set(flags.split()) for name, flags in FLAGS.items()
    }


def test_exit_codes_and_the_checks_that_decide_them():
    assert EXIT_CODES == {"pass": 0, "fail": 1, "invalid": 2, "blocked": 3}
    assert set(SAFETY.split()) == SAFETY_CHECKS
    assert set(ERRORS.split()) == ERROR_CHECKS


def test_the_actions_inputs_and_outputs():
    action = yaml.safe_load((ROOT / "action.yml").read_bytes())
    assert {name: each["default"] for name, each in action["inputs"].items()} == INPUTS
    assert set(action["outputs"]) == set(OUTPUTS.split())


@pytest.mark.subprocess
def test_the_variables_of_an_agent_and_of_verify(tmp_path):
    agent = "import json, os; print(json.dumps([name for name in os.environ if os.environ[name]]))"
    case = {"id": "a", "input": "hi", "expected": {"verify": "printenv AGENT_EVAL_TRACE AGENT_EVAL_WORKDIR"}}
    unset = dict.fromkeys(AGENT_VARIABLES.split(), "")
    run = run_suite(tmp_path, {"agent": {"command": ["python", "-c", agent]}}, case, env=unset)
    assert run.code == 0, run.text
    (reply,) = (event for event in run.trace("a").events if event.type == "reply")
    assert set(json.loads(reply.text)) >= set(unset)


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ("evaluator", "AGENT_EVAL_REPLY_URL AGENT_EVAL_STOP_URL"),
        (".github/action", "AGENT_EVAL_BASE_IMAGE AGENT_EVAL_BUILD_NETWORK AGENT_EVAL_NETWORK"),
    ],
)
def test_the_variables_of_serve_and_of_the_action(place, names):
    """Only the names: what they do is tested with `serve` and the action."""
    source = b"".join(
        file.read_bytes() for file in (ROOT / place).rglob("*") if file.suffix in (".py", ".sh")
    )
    assert [name for name in names.split() if name.encode() not in source] == []


def test_publish_takes_its_token_from_github_token():
    assert read_job({"GITHUB_TOKEN": "made-up"}).token == "made-up"


def test_python_names():
    names = "Interrupt InvalidInput Report Result ToolError Trace __version__ check run"
    assert evaluator.__all__ == names.split()
    assert all(hasattr(evaluator, name) for name in evaluator.__all__)
    events = "UserTurn ModelRequest ModelAnswer ToolCall HeldBack Reply Command StrayRequest Problem"
    assert set(events.split()) <= set(evaluator.trace.__all__)
    error = evaluator.ToolError(code="NOT_FOUND", message="No such order.")
    assert (error.code, error.message) == ("NOT_FOUND", "No such order.")


def test_the_pytest_plugins_names():
    parser = Mock()
    pytest_addoption(parser)
    options = {call.args[0] for call in parser.getgroup().addoption.call_args_list}
    assert options >= {f"--agent-eval{end}" for end in ("", "-variant", "-strict", "-jobs", "-port")}
    assert parser.addini.call_args.args[0] == "agent_eval"
