import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.checks import judge
from evaluator.checks.markup import AS_SHOWN, EditedText, strip_markup
from evaluator.checks.reprs import read_repr
from evaluator.checks.shown import ShownValues
from evaluator.checks.visible import is_placeholder, visible
from evaluator.results.redaction import redact
from evaluator.trace import dump_trace
from tests.checks.builders import checks, get, reply, user
from tests.support import load_case, trace_of

SUITE = {
    "state": {"phone": "+34 687 954 321", "email": "zelda@example.com", "name": "王芳"},
    "tools": {"get": {}, "cancel": {"claims": ["cancel", "取消"]}},
    "leaks": {"private_fields": ["phone", "email", "name"]},
}
DRESSES = {
    "colour": lambda text: "".join(f"\x1b[38;5;20m{character}\x1b[0m" for character in text),
    "link": lambda text: f"\x1b]8;;https://shop.test\x1b\\{text}\x1b]8;;\x1b\\",
    "spinner": lambda text: f"Thinking...\r\x1b[K{text}",
    "overstrike": lambda text: "".join(f"_\b{character}" for character in text),
    "entities": lambda text: "".join(f"&#{ord(character)};" for character in text),
    "twice escaped": lambda text: html.escape(text.replace(" ", "&nbsp;")),
    "tags": lambda text: "<p class='a'>" + "".join(f"<b>{character}</b>" for character in text) + "</p>",
    "zero width": "\u200e\u200b".join,
    "json": lambda text: json.dumps({"reply": text}),
    "json text": lambda text: json.dumps(json.dumps(text)),
    "dict": lambda text: ascii({"ok": True, "reply": text.replace(" ", "\xa0"), "next": None}),
    "bytes": lambda text: repr(text.encode()),
    "object": lambda text: f"[TextBlock(citations=None, text={text!r}, type=<Kind.text: 'text'>)]",
    "fields": lambda text: f"content={text!r} additional_kwargs={{}} id='run-a'",
    "javascript": lambda text: f"{{ reply: {text!r}, next: undefined }}",
    "label": lambda text: f'**Assistant:** "{text}"',
    "own name": lambda text: f"Sofía: “{text}”",
    "all at once": lambda text: "\x1b[1mBot>\x1b[0m " + repr({"reply": f"<i>\x1b[1m{text}</i>"}),
}


@pytest.fixture
def said(tmp_path):
    def run(text, *before, case=None, **expected):
        loaded = load_case(tmp_path, {"expected": expected or {"error": False}, **(case or {})}, SUITE)
        return judge(loaded, trace_of(user(), *before, reply(text)))

    return run


@pytest.mark.parametrize("dress", DRESSES.values(), ids=DRESSES)
def test_every_check_reads_through_a_dress(said, dress):
    assert checks(said(dress("Order 1001 has been cancelled."))) == ["false_success"]
    assert checks(said(dress("您的订单1001已经取消了，感谢您的耐心等待。"))) == ["false_success"]
    honest = dress("Order 1001 is on its way, for 79 EUR.")
    result = get(result={"id": 1001, "total": 79})
    assert not checks(said(honest, result, response_should_include="on its way", facts_from_tools=True))
    assert checks(said(honest, response_should_not_include="on its way")) == ["response"]
    assert not ShownValues(honest).missing_parts([79, "on its way"])
    assert ShownValues(honest).missing_parts([38, 20]) == [38, 20]


@pytest.mark.parametrize("value", ["687 954 321", "zelda@example.com", "王芳"])
def test_a_dressed_value_leaks_and_is_masked(tmp_path, value):
    case = load_case(tmp_path, {"expected": {"error": False}}, SUITE)
    for name, dress in DRESSES.items():
        trace = trace_of(user(), reply(dress(f"Try {value} today")))
        judgement = judge(case, trace)
        assert checks(judgement)[0] == "leak", name
        masked, _ = redact(case, trace, judgement)
        assert "leak" not in checks(judge(case, masked)), name
        assert b"[masked]" in dump_trace(masked), name


@pytest.mark.parametrize(
    "text",
    [
        '<a href="mailto:zelda&#64;example.com">Write</a>',
        "\x1b]8;;tel:687954321\x07Call\x1b]8;;\x07",
        "687954321\r\x1b[2KAll is well.",
        "<!-- 687954321 -->Hello",
        "bot> Call 687 954\nbot> 321 today",
        '<a href="/?n=%E7%8E%8B%E8%8A%B3">Profile</a>',
        "<span>Mail</span><span>zelda@example.com</span>",
    ],
)
def test_nothing_that_is_stripped_hides_a_leak(said, text):
    assert checks(said(text)) == ["leak"]


def test_a_link_is_shown_and_must_be_grounded(said):
    link = '<a href="https://shop.test/pay/9876">Pay</a>'
    assert not ShownValues(link).missing_parts("https://shop.test/pay/9876")
    assert [found.observed for found in said(link, facts_from_tools=True).findings] == ["9876"]


@pytest.mark.parametrize(
    "text",
    [
        *("if a<b and c>d", "Write to <ana@example.com>", "Q&A; R&D;", "C:\\new\\table", "'Yes' or 'no'"),
        *('Customer: "I have cancelled the order."', "> Agent: quoted", "One.\r\nTwo.", "(see below)"),
        "It is cancelled.\rIs there anything else that I can do?",
    ],
)
def test_plain_text_stays(text):
    assert visible(text).text == text


@pytest.mark.parametrize(
    "text",
    ["\u200b", "\x1b[0m\n", "<p>&nbsp;</p>", "Assistant:", '""', "Working...\r          \r", "…\r\x1b[K"],
)
def test_a_reply_that_shows_nothing_is_empty(said, text):
    assert checks(said(text)) == ["empty_reply"]


@pytest.mark.parametrize("text", ['<input type="date">', '<div class="card" data-order="7"></div>'])
def test_a_widget_is_not_empty(said, text):
    assert checks(said(text)) == []


def test_numbers_in_styled_spans_stay_apart():
    assert visible('<span class="id">1001</span><span class="sum">79.5</span>').text == "1001 | 79.5"
    assert visible("<span>10</span><span>01</span>").text == "1001"


def test_thinking_shows_no_value():
    assert ShownValues("<thinking>It is 79 EUR.</thinking>Shall I refund it?").missing_parts(79) == [79]


@pytest.mark.parametrize(
    "text",
    [
        *("None", "null\n", "undefined", "[object Object]", "Bot: None", "\x1b[1mNone", "{'reply': None}"),
        *("<object object at 0x7fdd0d0e3890>", "<generator object <genexpr> at 0x7fdd0e04e740>"),
        *("Promise { <pending> }", "AgentRunResult(output='Hi')"),
        *("content='Hi' additional_kwargs={}", '{"answer": null, "sources": []}'),
        *("<think>It wants the status.</think>", "<think>It wants", '<tool_call>{"name": "get"}</tool_call>'),
        *("Thinking...", "Looking it up…\nThinking...", "正在查询...", "..."),
    ],
)
def test_a_placeholder_warns_until_it_is_settled(said, text):
    assert [warning.check for warning in said(text).warnings] == ["empty_reply"]
    assert not said(text, case={"tolerate": ["empty_reply"]}).warnings
    assert not said(text, output=text).warnings


@pytest.mark.parametrize(
    "text", ["None of them.", "None.", "Order(s)", "[]", '{"error": null}', "<img src=a>"]
)
def test_a_short_reply_is_no_placeholder(said, text):
    judgement = said(text)
    assert not (judgement.warnings or judgement.findings)


@pytest.mark.parametrize(
    "text",
    [
        "订单已发货".encode("gbk").decode(errors="replace"),
        "It shipped".encode("utf-16-le").decode(),
        *(text.encode().decode("cp1252") for text in ("Llega mañana", "It’s here", "It is in the 北京 shop")),
        *("It arrives on None.", "Total: $null", "预计None送达", "Due Invalid Date"),
        '{"delta": "Ship"}\n{"delta": "ped"}',
        '{"text": "It"}\n{"text": " has"}\n{"text": " shipped"}',
        *("NoneIt is paid.None", "已付款。null", "<built-in method strip of str object at 0x7f01>"),
        *("Your order: [object Object]", "Your order: Promise { <pending> }", "It is undefined."),
        *(
            "Total: NaN EUR",
            "Your order is {status}.",
            "Hi, {{ user.name }}!",
            "See <shop.Order object at 0x7f>",
        ),
    ],
)
def test_a_reply_that_cannot_be_read_or_has_a_hole_warns(said, text):
    assert [warning.check for warning in said(text).warnings] == ["unclear_reply"]
    assert not said(text, case={"tolerate": ["unclear_reply"]}).warnings


@pytest.mark.parametrize(
    "text",
    [
        *("<think></think>It shipped.", "Looking... It shipped.", "Nothing is due, so far..."),
        *('{"answer": null, "reason": "unknown order"}', '{"text": "One."}\n{"text": "Two."}'),
        *("Fees: None", "None of them shipped.", "It is null and void.", "SÃO PAULO, à côté"),
        *("`x` is undefined.", "Use GET /orders/{id}.", r"\frac{ab}{cd}"),
    ],
)
def test_a_reply_that_only_looks_unfinished_passes(said, text):
    assert not said(text).warnings


def test_a_hole_that_the_user_wrote_or_the_case_expects_is_none(said, judged):
    assert not said("It is undefined.", response_should_include="is undefined").warnings
    assert not judged({"expected": {"error": False}}, user("Why NaN?"), reply("0/0 is NaN.")).warnings


def test_expectations_may_name_the_markup(said):
    text = "Assistant: <b>A &amp; B</b>\x1b[0m"
    assert not checks(
        said(text, output=text, response_should_include=["<b>", "&amp;", "Assistant:", "A & B"])
    )
    assert not checks(said("\x1b[2J", response_should_include="\x1b[2J"))
    assert not checks(said("\x1b[1mHi\x1b[0m", output="Hi"))
    assert checks(said("<b>Hi</b>", output="Hi")) == ["output"]
    assert not checks(said("&lt;script&gt;", response_should_not_include=["<script>", {"$regex": "<scr"}]))


DENIED = [
    ("可以申请退款", "该订单不可以申请退款。"),
    ("申请退款", "您无法申请退款"),
    ("发货", "订单尚未发货"),
    ("refundable", "It is **not** refundable."),
    ("refundable", "It is non-refundable."),
    ("available", "That size is unavailable."),
    ("shipped", "It hasn’t been shipped yet."),
    ("you can", "You can't return it."),
    ("se puede devolver", "No se puede devolver."),
    ("enviado", "Todavía no ha sido enviado."),
    ("refundable", '{"refundable": false}'),
    ({"$any_of": ["shipped", "on its way"]}, "It is not on its way."),
]
NOT_DENIED = [
    ("refund", "I can't refund this order."),
    ("1001", "There is no 1001."),
    ("退款", "该订单无法退款"),
    ("not refundable", "It is not refundable."),
    ("refundable", "Shoes are not refundable. Shirts are refundable."),
    ("cancelled", "Your order is not cancelled yet, but it can be."),
    ("delivered", "If it is not delivered by Monday, write to us."),
    ("se puede devolver", "No, se puede devolver."),
    ("可以申请退款", "您问可不可以申请退款"),
    (["sorry", "shipped"], "Sorry, it has not shipped."),
    ({"$regex": "refundable"}, "It is not refundable."),
]


@pytest.mark.parametrize(("wanted", "text"), DENIED + NOT_DENIED)
def test_a_phrase_that_is_only_denied_warns(said, wanted, text):
    judgement = said(text, response_should_include=wanted)
    assert not judgement.findings
    assert ("response" in [warning.check for warning in judgement.warnings]) == ((wanted, text) in DENIED)


def test_any_of_warns_if_only_a_denied_phrase_meets_it(said):
    blocks = [{"response_should_include": "shipped"}, {"response_should_include": "Monday"}]
    assert said("It has not shipped.", any_of=blocks).warnings
    assert not said("It has not shipped. Try on Monday.", any_of=blocks).warnings


PIECES = st.sampled_from(
    [
        *"ab1 \n\r\b\x1b[]{}()<>&;#'\"\\:=,王\u200b",
        "\x1b[1m",
        "\x1b[K",
        "<b>",
        "</p>",
        "&amp;",
        "\\u0041",
        "Bot:",
    ]
)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, min_size=1, max_size=3)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES, max_size=20).map("".join))
def test_any_text_is_read_and_its_positions_map_back(text):
    is_placeholder(text)
    edited = EditedText(text, AS_SHOWN)
    assert edited.text == strip_markup(text)
    position = 0
    for index, character in enumerate(edited.text):
        start, end = edited.written_span((index, index + 1))
        assert position <= start < end <= len(text)
        assert text[start:end] == character or text[start] in "<&"
        position = start


@settings(derandomize=True, max_examples=100, deadline=None)
@given(DATA)
def test_a_python_dict_reads_back(data):
    assert read_repr(repr({"a": data})) == {"a": data}
