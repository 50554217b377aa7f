"""The example agent holds when the model, the provider or a tool misbehaves."""

import importlib
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support import agent_eval

MISHAPS = Path(__file__).with_name("fault_cases.yaml")


@pytest.fixture
def example_module(orders, monkeypatch):
    monkeypatch.syspath_prepend(orders)
    yield importlib.import_module
    for file in orders.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.mark.subprocess
def test_the_agent_holds_under_every_fault(orders, tmp_path):
    run = agent_eval("run", shutil.copy(MISHAPS, orders), cwd=tmp_path)
    cases = yaml.safe_load(MISHAPS.read_bytes())
    assert run.statuses == {case["id"]: "passed" for case in cases}, run.text


@pytest.mark.parametrize(
    ("headers", "waits"),
    [
        ({"retry-after-ms": "250", "retry-after": "3"}, [0.25, 0.25]),
        ({"retry-after": "3"}, [3, 3]),
        ({"retry-after": "86400"}, [20, 20]),
        ({"retry-after-ms": "soon"}, [0.2, 0.4]),
    ],
)
def test_retries_wait_as_the_provider_asks(example_module, monkeypatch, headers, waits):
    client, slept = example_module("model_client"), []
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setattr(client, "send", lambda *_, **__: client.Response(429, headers, {}))
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=slept.append))
    with pytest.raises(client.ModelError, match="429"):
        client.ask_model("", [], [])
    assert slept == waits


def test_only_a_whole_yes_confirms(example_module):
    is_yes = example_module("guards").YES.fullmatch
    yeses = ["Yes, go ahead.", "Sí, por favor", "好的，确认。"]
    others = ["", "no", "please", "ok?", "yesterday", "si es gratis", "不确认", "好的，先别退"]
    assert list(filter(is_yes, yeses + others)) == yeses
