import json
from dataclasses import dataclass

import pytest

from evaluator.results.storage import dump_report
from tests.github.fake_github import FakeGitHub
from tests.results.builders import prepared
from tests.support import agent_eval

PULL_REQUEST = {"pull_request": {"number": 7, "head": {"sha": "abc1234" + "0" * 33}}}


@dataclass
class Published:
    code: int
    log: list
    outputs: dict
    summary: str


def read_outputs(text):
    """As the runner does."""
    outputs, lines = {}, iter(text.split("\n")[:-1])
    for line in lines:
        if "<<" in line.partition("=")[0]:
            name, end = line.split("<<")
            outputs[name] = "\n".join(iter(lines.__next__, end))
        else:
            name, outputs[name] = line.split("=", 1)
    return outputs


@pytest.fixture
def github():
    with FakeGitHub(base="/api/v3", page_size=2) as stand_in:
        yield stand_in


@pytest.fixture
def publish(tmp_path, github):
    """Runs the real command as a step would. A report is first saved in the default folder."""

    def run(report=None, *args, event="pull_request", payload=PULL_REQUEST, cwd=tmp_path, **variables):
        if report:
            prepared(cwd / "agent-eval-results").write("report.json", dump_report(report))
        files = {name: tmp_path / name for name in ("OUTPUT", "STEP_SUMMARY", "EVENT_PATH")}
        for name, file in files.items():
            file.write_text(json.dumps(payload) if name == "EVENT_PATH" else "")
        variables = {
            **files,
            "TOKEN": "workflow-token",
            "API_URL": github.url,
            "GRAPHQL_URL": github.graphql_url,
            "SERVER_URL": github.origin,
            "REPOSITORY": "shop/agent",
            "RUN_ID": 41,
            "EVENT_NAME": event,
            "WORKSPACE": tmp_path,
            **variables,
        }
        env = {f"GITHUB_{name}": str(value) for name, value in variables.items()}
        done = agent_eval("publish", *args, cwd=cwd, env={**env, "no_proxy": "*"})
        assert done.stderr == ""
        outputs, summary = (files[name].read_text(encoding="utf-8") for name in ("OUTPUT", "STEP_SUMMARY"))
        return Published(done.code, done.stdout.splitlines(), read_outputs(outputs), summary)

    return run
