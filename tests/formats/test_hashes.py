"""Locks hold these hashes. A new value needs a new lock version."""

import json

import pytest

from evaluator.importers.to_trace import Transcript
from evaluator.suite.loader import load
from evaluator.suite.lock import case_hash, suite_hash
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage
from tests.suite.samples import FULL_CASE, FULL_SUITE, HANDLER
from tests.support import write

# The samples' keys that are newer than the pinned hashes, at any depth.
NEWER_KEYS = {
    "admits_failure",
    "azure",
    "background",
    "bedrock",
    "beside_reply",
    "chat",
    "check",
    "each",
    "function",
    "interleave",
    "json",
    "llm.vendor.test",
    "new_session",
    "not_claims",
    "observe",
    "on_error",
    "output_matches",
    "provider",
    "reasoning",
    "serve",
    "settle",
    "strict",
    "success_pattern",
    "takes",
    "teardown",
    "think",
    "vertex",
    "xfail",
}


def without_newer_keys(value):
    if isinstance(value, dict):
        return {key: without_newer_keys(item) for key, item in value.items() if key not in NEWER_KEYS}
    if isinstance(value, list):
        return [without_newer_keys(item) for item in value]
    return value


@pytest.fixture
def case(tmp_path):
    suite, cases = (json.dumps(without_newer_keys(sample)) for sample in (FULL_SUITE, FULL_CASE))
    files = {"suite.yaml": suite, "cases.json": cases, "tools.py": HANDLER}
    (case,) = load(write(tmp_path, files)).cases
    return case


def test_a_suite_and_a_case_with_every_key_keep_their_hashes(case):
    assert suite_hash(case.suite) == "76068eae306bd27bd3787a1053c44631"
    assert case_hash(case) == "bc5cb619fbb66e91ed178cff398f91ef"


def test_a_conversation_from_spans_keeps_its_hash(case):
    transcript = Transcript(
        format="spans",
        messages=(
            Message("assistant", "One moment", calls=(RequestedCall("c1", "getOrder", "{}"),)),
            Message("tool", call_id="c1", is_error=True),
        ),
        tools=(ToolOffer("getOrder", "Look an order up.", {"type": "object"}),),
        model="small",
        seconds=1.5,
        usage={0: Usage(3, 2, 1)},
        resultless=frozenset({1}),
    )
    assert case_hash(case, [transcript, None]) == "27304b900a1bff7250c9d96beb23280a"
