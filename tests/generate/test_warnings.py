"""A generated case keeps only the warnings about what the agent did."""

from dataclasses import replace

import pytest

from evaluator.checks import CaseWarning
from evaluator.generate.warnings import without_own_warnings
from evaluator.trace import ModelAnswer, Reply, UserTurn
from tests.results.builders import prepared, warned
from tests.support import trace_of


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("check", "event", "reply", "model", "kept"),
    [
        ("unadmitted_failure", 3, '{"text": "All is well."}', "scripted", False),
        ("forbidden_call", None, "All is well.", "scripted", False),
        ("unadmitted_failure", 3, "The agent's own words.", "scripted", True),
        ("unadmitted_failure", 3, "All is well.", "live", True),
        ("local_call", 2, "All is well.", "scripted", False),
        ("settle", None, "All is well.", "scripted", True),
        ("leak", 3, "All is well. Call Will.", "scripted", True),
        ("hidden_tool_error", 2, "All is well.", "scripted", True),
    ],
)
def test_which_warnings_stay(tmp_path, strict, check, event, reply, model, kept):
    folder = prepared(tmp_path)
    trace = trace_of(UserTurn(input="hi"), ModelAnswer(request=1, text="All is well."), Reply(text=reply))
    path = folder.write_trace(replace(trace, model=model))
    result = warned(strict=strict, warning=CaseWarning(check, "doubt", event), trace=path)
    passed = replace(result, status="passed", findings=(), warnings=())
    assert without_own_warnings(result, folder) == (result if kept else passed)
