"""Locks hold these hashes. A new value needs a new lock version."""

import json

import pytest

from evaluator.importers.to_trace import Transcript
from evaluator.suite.loader import load
from evaluator.suite.lock import case_hash, suite_hash
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage
from tests.suite.samples import FULL_CASE, FULL_SUITE, HANDLER
from tests.support import write


@pytest.fixture
def case(tmp_path):
    files = {"suite.yaml": json.dumps(FULL_SUITE), "cases.json": json.dumps(FULL_CASE), "tools.py": HANDLER}
    (case,) = load(write(tmp_path, files)).cases
    return case


def test_a_suite_and_a_case_with_every_key_keep_their_hashes(case):
    """When the samples gain a key, take it out of the copies that are hashed here."""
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
