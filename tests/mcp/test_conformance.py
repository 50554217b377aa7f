"""The protocol's own test suite, as a case's agent."""

import re
from pathlib import Path

import pytest

from tests.mcp.replies import printed
from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

HERE = Path(__file__).parent
BOTH = [
    "tools-list",
    "tools-call-simple-text",
    "tools-call-error",
    "json-schema-2020-12",
    "dns-rebinding-protection",
]
SCENARIOS = {
    "2025-11-25": [*BOTH, "server-initialize", "ping"],
    "2026-07-28": [
        *BOTH,
        "http-header-validation",
        "http-custom-header-server-validation",
        "server-stateless",
        "caching",
        "server-sse-multiple-streams",
    ],
}
# These need what a server of tools lacks: sampling, prompts and resources.
NOT_APPLICABLE = {
    "server-stateless-2026-07-28": {"server-rejects-undeclared-capability", "missing-capability-http-400"},
    "caching-2026-07-28": {
        f"{kind}-list-caching-hints" for kind in ("prompts", "resources", "resources-templates")
    },
}
CONTACT = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"address": {"$anchor": "address", "type": "object"}},
    "properties": {"name": {"type": "string"}, "address": {"$ref": "#/$defs/address"}},
    "allOf": [{"anyOf": [{"required": ["name"]}, {"required": ["address"]}]}],
    "if": {"required": ["address"]},
    "then": {"required": ["name"]},
    "else": {"minProperties": 1},
    "additionalProperties": False,
}
TOOLS = {
    "test_simple_text": {"description": "Answers.", "rules": [{"returns": "Some text."}]},
    "test_error_handling": {"description": "Fails.", "rules": [{"error": "BROKEN"}]},
    "json_schema_2020_12_tool": {"description": "Has a rich schema.", "parameters": CONTACT},
    **{
        f"test_{name}": {"description": "Is probed."}
        for name in ("missing_capability", "streaming_elicitation", "logging_tool")
    },
    "test_headers": {
        "description": "Has an argument that is repeated in a header.",
        "parameters": {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}},
    },
}


def test_the_scenarios_for_a_server_of_tools_pass(tmp_path, node_project):
    env = node_project(HERE)
    program = HERE / "node_modules" / ".bin" / "conformance"
    command = ["xargs", str(program), "server", "--url", "{{ mcp_url }}"]
    cases = [
        {
            "id": f"{name}-{version}",
            "input": f"--scenario {name} --spec-version {version}",
            "expected": {"response_should_include": "Passed"},
        }
        for version, names in SCENARIOS.items()
        for name in names
    ]
    run = run_suite(tmp_path, {"agent": {"command": command}, "tools": TOOLS}, cases, env=env)
    for case in cases:
        output = re.sub(r"\x1b\[\d+m", "", printed(run, case["id"]))
        excused = NOT_APPLICABLE.get(case["id"], set())
        assert set(re.findall(r"\[(?:sep-\d+-)?([\w-]+) *\] FAILURE", output)) == excused, output
        assert re.search(rf"Passed: [1-9]\d*/\d+, {len(excused)} failed", output), output
        assert excused or run.statuses[case["id"]] == "passed", run.text
