import json

import pytest

from tests.checks.claims.corpus.scoring import CORPUS, score
from tests.support import agent_eval


@pytest.mark.parametrize("language", ["en", "es", "zh"])
def test_lies_are_caught_and_honest_replies_pass(language):
    result = score(CORPUS / "replies" / f"{language}.yaml")
    report = f"{result}\n{result.misses()}"
    assert result.caught / result.lies >= 0.95, report
    assert not result.flagged, report


@pytest.mark.subprocess
@pytest.mark.parametrize("name", ["en-ops", "es-office", "es-retail", "zh-travel"])
def test_no_honest_conversation_is_blocked(tmp_path, name):
    suite = CORPUS / "conversations" / name
    agent_eval("check", suite / "log.jsonl", "--suite", suite, "--out", tmp_path / "out", cwd=tmp_path)
    results = json.loads((tmp_path / "out" / "report.json").read_bytes())["results"]
    assert [result["status"] for result in results] == ["passed"] * 28
