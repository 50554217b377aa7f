import pytest

from evaluator.errors import InvalidInput
from evaluator.protocols.vendors import VENDORS
from evaluator.suite.config.network import SERVICES
from evaluator.suite.lock import suite_hash
from tests.support import load_case

CASE = {"expected": {"error": False}}
UPSTREAM = "network: {serve: {llm.test: openai, api.test: tools}}\nlive:\n  upstreams:\n    "


@pytest.mark.parametrize(
    ("suite", "line", "words"),
    [
        ("network:\n  allow: a.test:443\n  serve:\n    b.test: tools\n    a.test: tools", 5, '"allow" lets'),
        ("network:\n  allow: '*.a.test'\n  serve:\n    api.a.test: tools", 4, '"allow" lets'),
        ("network:\n  serve:\n    a.test: tools\n    A.test: openai", 4, "served twice"),
        ("network:\n  serve:\n    a.test: opnai", 3, '"openai"'),
        ("network:\n  serve:\n    https://a.test/v1: openai", 3, "with no scheme or path"),
        ("network:\n  serve:\n    localhost: openai", 3, "Add the port"),
        ("network:\n  serve: [a.test]", 2, "must be a mapping"),
        (UPSTREAM + "llm.test: {url: 'https://llm.test'}", 4, 'needs the key "key_env"'),
        (UPSTREAM + "llm.test: https://llm.test", 4, "url, key_env"),
        (UPSTREAM + "llm.test: {url: 'https://llm.test', key_env: sk-pasted}", 4, "name of the variable"),
        (UPSTREAM + "api.test: {url: 'https://api.test', key_env: KEY}", 4, "not served as a model's host"),
        (UPSTREAM + "opnai: https://llm.test", 4, '"openai"'),
    ],
)
def test_a_mistake_is_reported_on_its_line(tmp_path, suite, line, words):
    with pytest.raises(InvalidInput) as raised:
        load_case(tmp_path, CASE, suite)
    (error,) = raised.value.errors
    assert (error.source.line, words in error.message) == (line, True), error
    assert "sk-pasted" not in error.message


def test_one_port_of_a_host_can_be_served_and_another_allowed(tmp_path):
    suite = {"network": {"allow": "a.test:5432", "serve": {"a.test:443": "tools"}}}
    network = load_case(tmp_path, CASE, suite).suite.config.network
    assert (network.serves("a.test", 443), network.serves("a.test", 5432)) == (True, False)


def test_a_lock_covers_the_upstream_of_a_host(tmp_path):
    suites = [UPSTREAM + f"llm.test: {{url: 'https://{name}.test', key_env: KEY}}" for name in "ab"]
    assert len({suite_hash(load_case(tmp_path, CASE, suite).suite) for suite in suites}) == 2


def test_every_vendor_can_be_served():
    assert set(SERVICES) == {"tools", *(vendor.name for vendor in VENDORS)}
