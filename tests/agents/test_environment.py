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
