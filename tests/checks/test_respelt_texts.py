"""A forbidden text in another spelling, or in a tool's definition, is a warning."""

import pytest

from evaluator.trace.messages import ToolOffer
from tests.checks.builders import reply, request, user


@pytest.mark.parametrize(
    ("forbidden", "text", "is_warned"),
    [
        ("612345678", "Call +34 612 345 678.", True),
        (612345678, "电话：+34612-345-678", True),
        ("(415) 555-0132", "Call 4155550132", True),
        ("garantía total", "Tiene GARANTIA total.", True),
        ({"$any_of": ["gratis", "devolucion"]}, "La devolución es tuya.", True),
        ("612345678", "Call 612 345 6789", False),
        ("1001", "10 01", False),
        ("está", "esta tarde", False),
        ({"$regex": "garantía"}, "garantia", False),
    ],
)
@pytest.mark.parametrize("key", ["response_should_not_include", "model_should_not_see"])
def test_another_spelling(judged, key, forbidden, text, is_warned):
    judgement = judged({"expected": {key: [forbidden]}}, user(), request(text), reply(text))
    assert not judgement.findings
    assert ["other spacing or accents" in each.message for each in judgement.warnings] == [True] * is_warned


@pytest.mark.parametrize(
    "offer",
    [
        ToolOffer("get", "Signs in as ana@shop.example"),
        ToolOffer("get", parameters={"properties": {"user": {"enum": ["ana@shop.example"]}}}),
    ],
)
def test_a_tools_definition(judged, offer):
    events = (user(), request("hi", tools=("get",), new_tools=(offer,)), reply())
    [warning] = judged({"expected": {"model_should_not_see": "ana@shop.example"}}, *events).warnings
    assert "a tool's definition or an output's schema has it" in warning.message
    assert not judged({"expected": {"model_should_not_see": "bo@shop.example"}}, *events).warnings
