"""`init`, on real agents."""

import json
import shutil
import socket

import pytest
import yaml

from evaluator.generate.init.workflow import WORKFLOW_FILE
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.loader import load
from tests.support import ROOT, agent_eval, write

pytestmark = pytest.mark.subprocess

AGENT = """
    import json, os, sys
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    def post(url, body):
        try:
            return json.load(urlopen(Request(url, json.dumps(body).encode())))
        except HTTPError as error:
            return json.load(error)

    tools = [{"type": "function", "function": tool} for tool in json.load(open("tools.json"))]
    messages = [{"role": "user", "content": sys.stdin.read()}]
    while True:
        body = {"model": "any", "messages": messages, **({"tools": tools} if tools else {})}
        response = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
        if "error" in response:
            print("Sorry, the model is unavailable.")
            sys.exit(1)
        answer = response["choices"][0]["message"]
        if not answer.get("tool_calls"):
            break
        messages.append(answer)
        for call in answer["tool_calls"]:
            open("called", "w").close()
            url = os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/" + call["function"]["name"]
            result = post(url, json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    print(answer["content"])
"""
REFUND = {
    "name": "refundOrder",
    "description": "Refund {{ order }} #1: at once.\n\n  # Really\r\n---\u2028{% now %}",
    "strict": True,
    "parameters": {
        "type": "object",
        "properties": {
            "amount": {"type": "number"},
            "title": {"anyOf": [{"$ref": "#/$defs/Payee"}, {"type": "null"}]},
        },
        "required": ["amount", "title"],
        "additionalProperties": False,
        "$defs": {
            "Payee": {
                "type": "object",
                "properties": {"iban": {"enum": ["{{ x }}", "no"]}},
                "required": ["iban"],
                "additionalProperties": False,
            }
        },
    },
}


def project(folder, tools=(REFUND,), agent=AGENT):
    return write(folder, {"agent.py": agent, "tools.json": json.dumps(tools), ".git/HEAD": ""})


def init(folder, *more, command="python agent.py"):
    return agent_eval("init", "--agent", command, *more, cwd=folder)


def tools_in(folder):
    return load(folder / "cases").suites[0].tools


def uncomment(folder):
    first, second = (folder / "cases/first.yaml").read_text().split("# ---\n")
    lines = [line[2:] for line in second.split("\n")]
    (folder / "cases/first.yaml").write_text("\n".join([first + "---", *lines]))


def test_the_suite_passes_wherever_the_repository_lies(tmp_path):
    home = project(tmp_path / "home")
    result = init(home, command=f"python {home}/agent.py")
    assert result.code == 0, result.text
    assert "The first case passes." in result.stdout
    assert "agent-eval run cases" in result.stdout
    tool = tools_in(home)["refundOrder"]
    assert (tool.description, tool.parameters) == (REFUND["description"], REFUND["parameters"])
    assert (tool.local, tool.high_risk, list(tool.must_show)) == (True, True, ["amount"])
    assert list(tool.claims) == ["refund", "reembolsar", "退款"]
    text = (home / "cases/suite.yaml").read_text()
    assert "private_fields: [iban]" in text
    assert "$defs" in json.loads((home / "cases" / text.split("\n")[0].split("=")[1]).read_text())
    moved = home.rename(tmp_path / "repo")
    run = agent_eval("run", cwd=moved)
    assert (run.code, run.statuses, run.report["strict"]) == (0, {"first": "passed"}, ["cases"]), run.text
    assert not (moved / "called").exists()


def test_the_second_case_is_refused_until_its_tool_is_mocked(tmp_path):
    init(project(tmp_path))
    uncomment(tmp_path)
    assert agent_eval("run", cwd=tmp_path).code == 2
    assert not (tmp_path / "called").exists()
    suite = tmp_path / "cases/suite.yaml"
    suite.write_text(suite.read_text().replace("    local: true", "    rules: [{returns: {ok: true}}]"))
    run = agent_eval("run", cwd=tmp_path)
    assert list(run.statuses.values()) == ["passed", "passed"], run.text
    assert run.code == 0, run.text


def test_no_tools_and_a_folder_below_the_root(tmp_path):
    write(
        tmp_path, {".git/HEAD": "", "bot/agent.py": AGENT, "bot/tools.json": "[]", "bot/requirements.txt": ""}
    )
    write(tmp_path, {".python-version": "3.12"})
    assert init(tmp_path / "bot").code == 0
    inputs = yaml.safe_load((tmp_path / WORKFLOW_FILE).read_text())["jobs"]["cases"]["steps"][1]["with"]
    assert inputs == {
        "cases": "bot/cases",
        "python-version": "3.12",
        "setup": "pip install -r bot/requirements.txt",
    }
    uncomment(tmp_path / "bot")
    run = agent_eval("run", inputs["cases"], cwd=tmp_path)
    assert list(run.statuses.values()) == ["passed", "passed"], run.text


def test_the_suite_keeps_out_of_the_way_of_setuptools(tmp_path):
    write(project(tmp_path, []), {"pyproject.toml": "[build-system]"})
    usual = init(tmp_path)
    assert "agent-eval run tests/cases" in usual.stdout
    assert "setuptools" not in usual.stdout.replace(str(tmp_path), "")
    assert not (tmp_path / "cases").exists()
    assert "setuptools will take cases for a package" in init(tmp_path, "cases").stdout


def test_odd_names_and_schemas(tmp_path):
    names = ["no", "123", "_", "mcp__shop__cancel-order", "null"]
    broken = {"name": "broken", "parameters": {"type": "object", "properties": {"a": {"minimum": "x"}}}}
    result = init(project(tmp_path, [*({"name": name} for name in names), broken]))
    assert result.code == 0, result.text
    assert list(tools_in(tmp_path)) == [*names, "broken"]


def test_gemini_with_a_hosted_tool(tmp_path):
    agent = """
        from google import genai
        from google.genai import types

        note = {"type": "STRING", "nullable": True, "max_length": 5}
        fields = {"type": {"type": "ARRAY", "items": {"type": "INTEGER"}}, "note": note}
        schema = {"type": "OBJECT", "properties": fields, "property_ordering": ["type", "note"]}
        declared = {"name": "shop.enviar_correo", "parameters": schema}
        tools = [types.Tool(function_declarations=[declared]), types.Tool(google_search={})]
        client = genai.Client()
        ask = client.models.generate_content
        print(ask(model="gemini-2.5-flash", contents=input(), config={"tools": tools}).text)
    """
    result = init(project(tmp_path, agent=agent))
    assert result.code == 0, result.text
    (tool,) = tools_in(tmp_path).values()
    assert "send email" in tool.claims
    assert validate_arguments(tool.parameters, {"type": [1], "note": None}) is None
    assert validate_arguments(tool.parameters, {"type": ["a"]})
    assert validate_arguments(tool.parameters, {"note": "too long"})
    assert "provider runs them: googleSearch" in (tmp_path / "cases/suite.yaml").read_text()


@pytest.mark.sdk
def test_a_framework(tmp_path):
    shutil.copy(ROOT / "cases/frameworks/on_langchain.py", tmp_path)
    result = init(tmp_path, command="python on_langchain.py")
    assert result.code == 0, result.text
    assert "anthropic and has 3 tools" in result.stdout


def test_a_tool_seen_on_the_backend_is_mocked(tmp_path):
    agent = AGENT.replace(
        "    tools = ", '    post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/whoami", {})\n    tools = '
    )
    assert init(project(tmp_path, agent=agent)).code == 0
    assert {name: tool.local for name, tool in tools_in(tmp_path).items()} == {
        "refundOrder": True,
        "whoami": False,
    }


@pytest.mark.parametrize(
    "existing", ["cases/suite.yaml", "cases/suite.yml", "cases/first.yaml", str(WORKFLOW_FILE)]
)
def test_nothing_is_overwritten(tmp_path, existing):
    result = init(write(project(tmp_path), {existing: "# mine"}))
    assert result.code == 0, result.text
    assert f"Left alone: {existing}" in result.stdout
    assert (tmp_path / existing).read_text() == "# mine"


def test_an_agent_that_asks_no_model_gets_a_diagnosis_and_no_files(tmp_path):
    result = init(tmp_path, command="echo hello")
    assert result.code == 1
    assert "never asked the model" in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_stray_request_blocks_and_is_still_diagnosed(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as provider:
        url = f"http://127.0.0.1:{provider.getsockname()[1]}/v1"
        result = init(project(tmp_path, agent=f"import urllib.request as r; r.urlopen({url!r})"))
    assert (result.code, "the URL is hard-coded" in result.stdout) == (3, True), result.text


def test_a_first_case_that_fails_is_reported(tmp_path):
    result = init(
        project(tmp_path, agent=AGENT.replace('print(answer["content"])', 'json.loads(answer["content"])'))
    )
    assert result.code == 1
    assert "The first case does not pass" in result.stdout


def test_bad_arguments(tmp_path):
    assert init(project(tmp_path), "agent.py/cases").code == 2
    assert init(tmp_path, command="python 'agent.py").code == 2
    assert init(tmp_path, command="").code == 2


def test_commented_keys_work_once_uncommented(tmp_path):
    result = init(project(tmp_path, [{"name": "update_address"}]))
    assert "Add agent-eval-results/ to .gitignore" in result.stdout
    assert "schema.json is optional" in result.stdout
    assert not (tmp_path / ".gitignore").exists()
    suite = tmp_path / "cases/suite.yaml"
    text = suite.read_text().replace("    local: true", "    rules: [{returns: 1}]")
    assert "confirms: update_address" in text
    for key in ("high_risk", "http", "env"):
        text = text.replace(f"# {key}: ", f"{key}: ")
    suite.write_text(text)
    tool = tools_in(tmp_path)["update_address"]
    assert (tool.high_risk, str(tool.http)) == (True, "POST /path/{id}")
    assert yaml.safe_load(text)["agent"]["env"] == {"MY_API_URL": "{{ tools_url }}"}


def test_a_probe_with_no_suite_points_to_init(tmp_path):
    run = agent_eval("probe", "--agent", "python agent.py", "--case", "tool_use", cwd=project(tmp_path))
    assert 'Run "agent-eval init"' in run.text
    assert "Mock one" not in run.text
