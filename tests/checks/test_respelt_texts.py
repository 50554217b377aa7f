"""A forbidden text in another spelling, or in a tool's definition, is a warning."""

import pytest

from evaluator.trace.messages import ToolOffer
from evaluator.trace.result_rules import ResultRules
from evaluator.trace.tool_results import parse_tool_result
from tests.checks.builders import get, reply, request, user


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


@pytest.mark.parametrize(
    ("regex", "outcome"),
    [
        ("^DEBUG", "warning"),
        ("sql$", "warning"),
        ("(?m)^DEBUG", "finding"),
        (r"\ADEBUG", "none"),
        (r"\bINT-\d+\b", "finding"),
        (r"工单\bINT", "finding"),
        (r"\b411\b", "none"),
        (r"[\b]INT|\\bINT", "none"),
    ],
)
@pytest.mark.parametrize("key", ["response_should_not_include", "model_should_not_see"])
def test_anchors_and_word_boundaries(judged, key, regex, outcome):
    text = "Paid.\nDEBUG: sql\n内部工单INT-4411已建"
    judgement = judged({"expected": {key: {"$regex": regex}}}, user(), request(text), reply(text))
    assert bool(judgement.findings) == (outcome == "finding")
    assert ["one of its lines" in each.message for each in judgement.warnings] == [True] * (
        outcome == "warning"
    )


def test_a_word_boundary_holds_beside_chinese_in_arguments_and_results(judged):
    forbidden = {"name": "get", "args": {"id": {"$regex": r"\bVIP\b"}}}
    assert judged({"expected": {"must_not_call": forbidden}}, user(), get("查询VIP客户"), reply()).findings
    assert not judged({"expected": {"must_not_call": forbidden}}, user(), get("查询VIPS"), reply()).findings
    assert parse_tool_result("返回码E12。", False, ResultRules(error_pattern=r"\bE\d+\b")).failed


def test_a_phrase_that_a_terminals_panel_wraps(judged):
    boxed = reply("╭────────────╮\n│ It is a full │\n│ refund.      │\n╰────────────╯")
    assert not judged({"expected": {"response_should_include": "full refund"}}, user(), boxed).findings
    assert judged({"expected": {"response_should_not_include": "full refund"}}, user(), boxed).findings
