import json

import pytest

from tests.agents.programs import PYTHON, SAYS_OK, case, replies
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

WITHHELD = """
    OPENAI_API_KEY OPENAI_ADMIN_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY GOOGLE_API_KEY
    AZURE_OPENAI_API_KEY AWS_SECRET_ACCESS_KEY AWS_BEARER_TOKEN_BEDROCK DEEPSEEK_API_KEY HF_TOKEN
    GITHUB_TOKEN GH_TOKEN ACTIONS_RUNTIME_TOKEN GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH INPUT_TOKEN
    OPENAI_BASE_URL ANTHROPIC_BASE_URL MY_OPENAI_KEY
""".split()  # noqa: SIM905
KEPT = {"OPENAI_MODEL": "small", "ANTHROPIC_MAX_TOKENS": "9", "GITHUB_SHA": "abc", "SHOP_REGION": "es"}


def test_credentials_reach_no_agent_hook_or_file(tmp_path):
    planted = {name: f"planted-value-number-{n}" for n, name in enumerate(WITHHELD)}
    planted["COPY"] = f"Bearer {planted['OPENAI_API_KEY']}"
    names = json.dumps([*planted, *KEPT, "OPENAI_AGENTS_DISABLE_TRACING"])
    program = f"import json, os; print(json.dumps({{name: os.getenv(name) for name in {names}}}))"
    hook = ["sh", "-c", "env > hook-$$.txt"]
    cases = [case("a", program, {**SAYS_OK, "verify": list(hook)}, setup=hook)]
    run = run_suite(tmp_path, {"agent": PYTHON}, cases, env={**planted, **KEPT})

    seen = json.loads(replies(run, "a")[0])
    assert KEPT.items() <= seen.items()
    assert seen["OPENAI_API_KEY"] == "[masked]"  # Only the made-up key looks like a secret.
    assert seen["ANTHROPIC_BASE_URL"].startswith("http://127.0.0.1:")
    assert seen["OPENAI_AGENTS_DISABLE_TRACING"] == "1"
    assert len(list(tmp_path.rglob("hook-*.txt"))) == 2
    assert "planted-value" not in run.text
    assert not [file for file in tmp_path.rglob("*.*") if b"planted-value" in file.read_bytes()]


def agents_variables(folder, names, env, agent=PYTHON):
    """Runs an agent that writes these variables to a file, where no masking reaches."""
    file = folder / "seen.json"
    seen = f"{{name: os.getenv(name) for name in {json.dumps(names)}}}"
    program = f"import json, os; json.dump({seen}, open({str(file)!r}, 'w')); print('ok')"
    run = run_suite(folder, {"agent": agent}, [case("a", program, SAYS_OK)], env=env)
    assert run.code == 0, run.text
    return json.loads(file.read_text())


def test_a_withheld_key_is_made_up_and_the_clouds_sdks_are_kept_from_real_ones(tmp_path):
    withheld = ["HF_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE", "AWS_CONTAINER_CREDENTIALS_FULL_URI"]
    planted = {name: f"planted-{name}" for name in [*withheld, "DEEPSEEK_API_KEY", "AWS_CONFIG_FILE"]}
    kept = {"AZURE_OPENAI_DEPLOYMENT": "shop", "OPENAI_API_VERSION": "2024-10-21", "AWS_REGION": "eu-west-1"}
    expected = {
        **kept,
        **dict.fromkeys(withheld),
        "DEEPSEEK_API_KEY": "sk-agent-eval-made-up-key-0000000000000000",
        "AWS_CONFIG_FILE": "/dev/null",
        "AWS_DEFAULT_REGION": "eu-west-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_GCE_CHECK": "true",
    }
    assert agents_variables(tmp_path, list(expected), planted | kept) == expected


def test_googles_made_up_credentials_lead_to_the_evaluator_and_name_a_project(tmp_path):
    """Without a project, Google's library for JavaScript asks the metadata service for one."""
    program = (
        "import json, os, urllib.request\n"
        "file = json.load(open(os.environ['GOOGLE_APPLICATION_CREDENTIALS']))\n"
        "token = json.load(urllib.request.urlopen(file['token_url'], b''))\n"
        "print('ok', file['project_id'], token['token_type'])"
    )
    run = run_suite(tmp_path, {"agent": PYTHON}, [case("a", program, SAYS_OK)])
    assert replies(run, "a") == ["ok agent-eval Bearer"]


def test_an_aws_profile_that_the_suite_names_can_be_used(tmp_path):
    expected = {"AWS_PROFILE": "staging", "AWS_CONFIG_FILE": "config", "AWS_ACCESS_KEY_ID": None}
    agent = PYTHON | {"env": {"AWS_PROFILE": "staging"}}
    assert agents_variables(tmp_path, list(expected), {"AWS_CONFIG_FILE": "config"}, agent) == expected


def test_openais_module_client_still_works_and_is_loaded_before_the_fork(tmp_path):
    """Azure's variables could make it refuse to choose, and it reads one of them as it is imported."""
    program = """
        import openai

        PRELOADED = openai.azure_endpoint is None  # Only a case has that variable.

        def run(text):
            answer = openai.chat.completions.create(model="m", messages=[{"role": "user", "content": text}])
            return f"{answer.choices[0].message.content} {PRELOADED}"
    """
    cases = [{"id": name, "input": "Hi", "script": [{"say": "ok"}], "expected": SAYS_OK} for name in "ab"]
    run = run_suite(
        tmp_path, {"agent": {"python": "bot:run"}}, cases, "--jobs", "1", files={"bot.py": program}
    )
    assert run.code == 0, run.text
    assert replies(run, "b") == ["ok True"]


def test_prisms_variables_lead_to_the_provider(tmp_path):
    program = """
import json, os, urllib.request
body = json.dumps({"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "hi"}]}).encode()
for url in (os.environ["OPENAI_URL"] + "/chat/completions", os.environ["ANTHROPIC_URL"] + "/messages"):
    print(urllib.request.urlopen(url, body).status)
"""
    cases = [case("a", program, {"model_calls": 2}, script={"say": "ok", "times": 2})]
    assert run_suite(tmp_path, {"agent": PYTHON}, cases).statuses == {"a": "passed"}
