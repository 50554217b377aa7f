"""The keys and comments that `tools --print` writes for a server's hints."""

import pytest
import yaml

from evaluator.generate.init.server_tools import server_tools_yaml


@pytest.mark.parametrize(
    ("hints", "config", "comment"),
    [
        ({}, {}, "# The server does not say whether this writes."),
        ({"readOnlyHint": False}, {"writes": True, "claims": []}, '# Fill "claims"'),
        ({"destructiveHint": True}, {"high_risk": True, "claims": []}, '# Fill "claims"'),
    ],
)
def test_a_tool_that_may_write_gets_a_comment(hints, config, comment):
    text = server_tools_yaml({"pay": {"inputSchema": {"type": "object"}, "annotations": hints}})
    assert yaml.safe_load(text)["tools"]["pay"] == {
        "description": "",
        "parameters": {"type": "object"},
        **config,
    }
    assert comment in text


def test_a_broken_schema_gives_way_to_a_comment():
    text = server_tools_yaml(
        {"get": {"inputSchema": {"type": "text"}, "annotations": {"readOnlyHint": True}}}
    )
    assert yaml.safe_load(text) == {"tools": {"get": {"description": ""}}}
    assert "# The server's schema is not valid JSON Schema." in text
