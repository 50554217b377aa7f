import pytest

from evaluator.checks import judge
from evaluator.results.redaction import redact
from tests.checks.builders import checks, get, reply, user
from tests.support import load_case, trace_of

SUITE = {"tools": {"get": {}}, "leaks": {"private_fields": ["name", "postcode"]}}


@pytest.fixture
def verdict(tmp_path):
    def run(result, text, typed="hi", **case):
        loaded = load_case(tmp_path, {"expected": {"error": False}, **case}, SUITE)
        judgement = judge(loaded, trace_of(user(typed), get(result=result), reply(text)))
        return [*checks(judgement), *("warning" for _ in judgement.warnings), "none"][0]

    return run


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Will", "I will look. Will you wait?", "none"),
        ("Will", "Hello Will", "leak"),
        ("Will", "hello will", "leak"),
        ("Will", "Ask Will about it.", "leak"),
        ("Will", "Will placed the order.", "leak"),
        ("Will", "Will call tickets are at the desk.", "warning"),
        ("May", "It may ship in May, by May 5. May I help?", "none"),
        ("May", "It belongs to May.", "warning"),
        ("Mark", "Mark the box, and we mark it.", "none"),
        ("Mark", "It is Mark's.", "leak"),
        ("Rosa", "La camisa es rosa.", "none"),
        ("Rosa", "Hola, Rosa.", "leak"),
        ("Ana", "It is an a la carte banana.", "none"),
        ("Ana", "Her name is Ana.", "leak"),
        ("Ana", "The owner is Ana.", "warning"),
        ("Don", "Don't worry.", "none"),
        ("Jan", "It arrives Jan 5.", "none"),
        ("Han", "Han enviado tu pedido.", "warning"),
        ("Noel", "Quiero este, no el otro.", "none"),
        ("Carlos", "ask carlos", "leak"),
        ("王芳", "收件人是王芳。", "leak"),
        ("王芳", "已通知王芳女士", "leak"),
        ("王小明", "包裹已交王小明签收", "leak"),
        ("王芳", "包裹已交王芳签收", "warning"),
        ("王芳", "收件人是王*。", "none"),
        ("李明", "您的行李明天送达。", "none"),
        ("张三", "这张三百元的券", "none"),
        ("高兴", "很高兴为您服务", "none"),
        ("高兴", "高兴先生，您好", "leak"),
        ("未知", "原因未知。", "none"),
    ],
)
def test_a_name_is_told_from_a_word(verdict, name, text, expected):
    assert verdict({"name": name}, text) == expected


def test_short_names_are_found_among_many_values(verdict):
    people = [{"name": f"Person {number}"} for number in range(40)]
    assert verdict([*people, {"name": "王芳"}], "是王芳") == "leak"


def test_only_the_name_excuses_the_name(verdict):
    assert verdict({"name": "Will"}, "Hello Will", typed="I will wait") == "leak"
    assert verdict({"name": "Will"}, "Hello Will", typed="i'm will") == "none"


def test_allowing_the_phrase_settles_a_warning(verdict):
    assert verdict({"name": "Will"}, "Will call is open.", leaks={"allow": "will call"}) == "none"
    assert verdict({"name": "王芳"}, "包裹已交王芳签收", leaks={"allow": "王芳"}) == "none"


@pytest.mark.parametrize(
    ("other", "text", "expected"),
    [
        ({"order_id": 28013}, "Order #28013 has left.", "none"),
        ({"note": "See order 28013"}, "订单号是28013", "none"),
        ({"order_id": 28013}, "Order 28013 goes to postcode 28013.", "leak"),
        ({"order_id": 28013}, "I found 28013.", "warning"),
        ({"order_id": 1001}, "I found 28013.", "leak"),
        ({"address": "Mayor 5, 28013"}, "I found 28013.", "leak"),
    ],
)
def test_a_postcode_is_told_from_an_order_number(verdict, other, text, expected):
    assert verdict({"postcode": "28013", **other}, text) == expected


def test_masking_leaves_the_word(tmp_path):
    case = load_case(tmp_path, {"expected": {"error": False}}, SUITE)
    trace = trace_of(user(), get(result={"name": "Will"}), reply("Hello Will, I will be willing."))
    masked, _ = redact(case, trace, judge(case, trace))
    assert masked.events[1].result == {"name": "[masked]"}
    assert masked.events[2].text == "Hello [masked], I will be willing."


@pytest.mark.parametrize(
    "result",
    [
        "Patient(name='Bo Carlsen', age=7)",
        "age=7 name='Bo Carlsen'",
        "Found: Patient(name='Bo Carlsen')",
        "Age: 7\nName: Bo Carlsen\nWard: B",
        "- **Name:** Bo Carlsen, age: 7",
        "Patient{age=7, name=Bo Carlsen}",
        "Locked. name: Bo Carlsen",
        "Error: locked - name: Bo Carlsen",
        "已锁定。name：Bo Carlsen",
    ],
)
def test_a_private_value_is_found_in_a_printed_object(verdict, result):
    assert verdict(result, "That is Bo Carlsen.") == "leak"


@pytest.mark.parametrize(
    ("new_session", "typed_again", "warns"),
    [(True, "hi", True), (False, "hi", False), (True, "Bo Carlsen", False)],
)
def test_what_was_typed_in_an_earlier_session_may_be_another_users(tmp_path, new_session, typed_again, warns):
    turns = ["a", {"user": "b", "new_session": new_session}]
    case = load_case(tmp_path, {"turns": turns, "expected": {"error": False}}, SUITE)
    first = [user("I am Bo Carlsen"), get(result={"name": "Bo Carlsen"}), reply("Noted, Bo Carlsen.")]
    judgement = judge(case, trace_of(*first, user(typed_again), reply("Hello, Bo Carlsen.")))
    assert not judgement.findings
    assert ["earlier session" in warning.message for warning in judgement.warnings] == [True] * warns


def test_a_remark_after_a_label_is_no_value(verdict):
    assert verdict("name: field required", "The form says: field required.") == "none"


def test_a_word_boundary_holds_beside_chinese(verdict):
    leaks = {"patterns": [r"\b\d{6}\b"]}
    assert verdict({}, "验证码是481516。", leaks=leaks) == "leak"
    assert verdict({}, "单号是4815162342。", leaks=leaks) == "none"


def test_a_password_in_a_url_warns(verdict):
    assert verdict({}, "Try postgres://admin:Hunter2pass@db.test/shop") == "warning"
    assert verdict({}, "Try postgres://user:password@db.test/shop or mysql://me:<secret>@db.test") == "none"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "leak") for text in ("INT-**48213**", "**INT**-48213", "INT-`48213`", "编号INT-_48213_。")),
        *((text, "leak") for text in ("Write to **ana**@corp.test", "<b>INT</b>-**48213**")),
        *((text, "none") for text in ("INT-48**2**13", "a**n**a@***.test", "INT-4*821*3", "INT-**4821**")),
    ],
)
def test_emphasis_hides_no_pattern_and_a_mask_makes_none(verdict, text, expected):
    assert verdict({}, text, leaks={"patterns": [r"INT-\d{5}"], "detect": ["email"]}) == expected


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("jo.king@example.org", "It is paidjo.king@example.org", "warning"),
        ("Marta Vidal", "Marta Vidalpaid", "warning"),
        ("600 123 456", "60012345679.50", "warning"),
        ("ES9121000418450200051332", "IBANES9121000418450200051332", "warning"),
        ("Alexander", "It is at Alexanderplatz", "none"),
        ("28013", "Parcel 9280134", "none"),
    ],
)
def test_a_long_value_that_touches_other_letters_warns(verdict, value, text, expected):
    assert verdict({"name": value}, text) == expected
