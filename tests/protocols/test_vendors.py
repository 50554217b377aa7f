"""The table of vendors agrees with everything that must name each vendor too."""

import pytest

from evaluator.agents.environment import Addresses, inherited_environment
from evaluator.protocols import all_protocols
from evaluator.protocols.vendors import VENDORS, ApiKey, find_vendor
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.suite import Upstreams
from tests.support import load_case

every_vendor = pytest.mark.parametrize("vendor", VENDORS, ids=lambda vendor: vendor.name)


def test_live_upstreams_has_a_key_for_each_vendor_with_its_default():
    keys = Upstreams.model_fields.keys() - ConfigModel.model_fields.keys()
    defaults = {key: Upstreams.model_fields[key].default for key in keys}
    assert defaults == {vendor.name: vendor.default_upstream for vendor in VENDORS}


def test_the_vendors_speak_exactly_the_listed_protocols():
    assert {protocol for vendor in VENDORS for protocol in vendor.protocols} == set(all_protocols())


@every_vendor
def test_the_agent_block_may_use_each_vendors_url(vendor, tmp_path):
    name = f"{vendor.name}_url"
    agent = {"command": "python agent.py", "env": {"URL": "{{ " + name + " }}"}}
    assert name in str(load_case(tmp_path, {"expected": {"error": False}}, {"agent": agent}).suite.agent)
    assert Addresses("http://127.0.0.1:1", {}).urls[name].startswith(f"http://127.0.0.1:1/{vendor.name}")


@every_vendor
def test_no_real_key_is_inherited(vendor):
    assert "real" not in inherited_environment(dict.fromkeys(vendor.key_variables, "real")).values()


@pytest.mark.parametrize(
    ("variable", "agent_header", "expected"),
    [
        ("ANTHROPIC_API_KEY", "x-api-key", {"x-api-key": "k"}),
        ("ANTHROPIC_API_KEY", "accept", {"x-api-key": "k"}),
        ("ANTHROPIC_API_KEY", "authorization", {"authorization": "Bearer k"}),
        ("ANTHROPIC_AUTH_TOKEN", "x-api-key", {"authorization": "Bearer k"}),
    ],
)
def test_anthropics_key_goes_in_the_header_that_the_agent_used(variable, agent_header, expected):
    assert find_vendor("anthropic").auth_headers(ApiKey(variable, "k"), {agent_header: "x"}) == expected
