import sys

import pytest

from tests.support import run_suite, write

pytestmark = pytest.mark.subprocess


@pytest.mark.parametrize(("script", "hint"), [("agent.py", '"interpreter"'), ("gone.py", '"cwd"')])
def test_an_agent_that_cannot_start_is_explained_once_with_a_hint(tmp_path, script, hint):
    write(tmp_path, {"cases/agent.py": "import no_such_module"})
    suite = {
        "agent": {"command": [sys.executable, script]},
        "tools": {"look": {}},
        "defaults": {"input": "hi", "expected": {"must_call": "look"}},
    }
    done = run_suite(tmp_path, suite, [{"id": "a", "faults": {"look": "timeout"}}, {"id": "b"}, {"id": "c"}])
    assert (done.code, done.checks("a")) == (1, ["agent_error"])
    for text in done.stdout, (tmp_path / "agent-eval-results/summary.md").read_text(encoding="utf-8"):
        assert text.count(hint) == text.count("The agent's stderr") == 1
        assert "2 more cases with the same error" in text
        assert "the agent never started (3 cases)" in text
