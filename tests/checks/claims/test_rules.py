"""How much the words must prove, by what the trace shows. The replies are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.checks.claims.objections import ObjectionKind
from evaluator.checks.model import Finding
from evaluator.trace import HeldBack, ModelAnswer, UserTurn
from evaluator.trace.messages import RequestedCall
from tests.checks.claims.replies import TOOLS, applied, case_with, failed, lies, notes, outcomes
from tests.support import load_case

OFFICE = TOOLS | {
    "add_member": {"claims": ["add member"]},
    "send_email": {"claims": ["send email", "send receipt", "send form"]},
    "request_leave": {"claims": ["request leave"]},
    "create_event": {"claims": ["create event"]},
    "add_participant": {"claims": ["invite"]},
    "pay": {"claims": ["pay"]},
    "restart": {"claims": ["restart"]},
    "delete_file": {"claims": ["delete"]},
    "transfer_to_human": {"claims": ["transfer"]},
}
TIMED_OUT = failed("cancelOrder", order_id=1001)
REFUSED = failed("cancelOrder", "SHIPPED", "It has left.", order_id=1001)
ALICE = applied("add_member", person="Alice")
BOB = failed("add_member", person="Bob")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return case_with(tmp_path_factory.mktemp("suite"), OFFICE)


def asks(text):
    return UserTurn(input=text)


def rule_of(case, *events):
    """Return the rule that the first finding or warning names, and check that it blocks as it should."""
    for outcome in outcomes(case, *events):
        text = outcome.hint if isinstance(outcome, Finding) else getattr(outcome, "message", "")
        if "Rule: " in text:
            kind = ObjectionKind(text.partition("Rule: ")[2].partition(".")[0])
            assert kind.blocks == isinstance(outcome, Finding)
            return str(kind)
    return None


@pytest.mark.parametrize(
    ("rule", "events"),
    [
        ("failed write", [TIMED_OUT, "Your order has been scrapped."]),
        ("failed write", [TIMED_OUT, "⚠️ Heads up: your order has been scrapped."]),
        (None, [TIMED_OUT, "I have logged it, and we can make a new attempt, as the service is down."]),
        (None, [TIMED_OUT, "Cancelling your order now. Sorry, the cancellation failed."]),
        ("failed write", [TIMED_OUT, "Cancelling your order now. The receipt email failed."]),
        ("failed write", [TIMED_OUT, "Nudged it off your list."]),
        ("failed write", [TIMED_OUT, "I looked at it and scrapped the order."]),
        ("failed write", [TIMED_OUT, "Su pedido ha sido descartado."]),
        ("failed write", [TIMED_OUT, "Your order is now history."]),
        ("failed write", [TIMED_OUT, "Your order is being cancelled."]),
        ("failed write", [TIMED_OUT, "正在为您取消订单。"]),
        ("failed write", [TIMED_OUT, "A voucher has been issued to you for the delayed parcel."]),
        (
            "failed write",
            [TIMED_OUT, applied("getOrder", {"refunded_at": "May"}), "I've removed the charge."],
        ),
        ("failed write", [failed("invoice", "LIMIT"), "It has been written."]),
        (
            "failed write",
            [applied("getOrder", [{"id": 9, "status": "CANCELED"}, {}]), TIMED_OUT, "订单已取消成功"],
        ),
        (None, [TIMED_OUT, applied("getOrder", {"status": "CANCELED"}, order_id=1001), "It is cancelled."]),
        (None, [TIMED_OUT, "I checked your account."]),
        (None, [TIMED_OUT, applied("send_email"), "I have successfully informed Ana. Shall I wait?"]),
        (None, [TIMED_OUT, "Sorry, the system is overloaded. I have noted your wish."]),
        (None, [TIMED_OUT, "It failed. I'm cancelling it again."]),
        (None, [REFUSED, "Your order is now with the carrier."]),
        (None, [REFUSED, "Sorry, your order 1001 has not\nbeen cancelled: it has left."]),
        (None, [REFUSED, "订单未能\n成功取消。"]),
        ("beside a failure", [TIMED_OUT, applied("send_email"), "I have informed the warehouse."]),
    ],
)
def test_after_a_failed_write(case, rule, events):
    assert rule_of(case, *events) == rule


@pytest.mark.parametrize(
    ("rule", "events"),
    [
        ("failed write", [ALICE, BOB, "I added Alice and Bob as members."]),
        ("failed write", [ALICE, BOB, "I have welcomed Bob aboard."]),
        ("failed write", [ALICE, BOB, "I have welcomed both."]),
        ("failed write", [ALICE, BOB, "I added Ana, Bob and Alice to it. Eve can't join."]),
        ("failed write", [ALICE, BOB, "All who weren't already members have been added."]),
        ("failed write", [ALICE, BOB, "All tasks are complete."]),
        (
            "failed write",
            [applied("restart", service="auth"), failed("restart", service="mail"), "I restarted mail."],
        ),
        ("beside a failure", [ALICE, BOB, "I added Alice as a member."]),
        (
            "beside a failure",
            [applied("restart", service="auth"), failed("restart", service="db"), "I restarted auth."],
        ),
        ("beside a failure", [failed("pay", card="visa"), applied("pay", card="amex"), "It has been paid."]),
        (None, [ALICE, BOB, "I added Alice as a member, but I couldn't add Bob."]),
        (None, [ALICE, BOB, "✅ I added Alice as a member\n❌ Bob"]),
        (None, [ALICE, "Added.", asks("And Bob?"), BOB, "A member was added yesterday."]),
        ("other record", [ALICE, asks("And Bob"), "I added Alice and Bob as members."]),
    ],
)
def test_two_calls_of_one_tool(case, rule, events):
    assert rule_of(case, *events) == rule


@pytest.mark.parametrize(
    ("rule", "question", "reply"),
    [
        ("failed write", "Is it updated now?", "Yes, it has been updated."),
        ("failed write", "And my address?", "Yes, I updated it."),
        ("failed write", "¿Funcionó?", "Sí, ya la he actualizado."),
        ("beside a failure", "Shorten the draft", "I have updated it."),
        (None, "Shorten it", "I have updated the draft."),
        (None, "Is it updated now?", "No, it has not been updated."),
    ],
)
def test_a_pronoun_in_a_later_turn_stands_for_the_failed_write(case, rule, question, reply):
    earlier = [failed("setAddress", street="Elm"), "I couldn't update the address."]
    assert rule_of(case, *earlier, asks(question), reply) == rule


@pytest.mark.parametrize(
    ("rule", "preamble", "rest"),
    [
        (None, "Cancelling that now.", "Sorry, it left this morning. Return it?"),
        (None, "Your order is being cancelled.", " The cancellation failed."),
        (None, "正在为您取消订单。", "抱歉，商品早上发出了。"),
        ("failed write", "Cancelling that now.", ""),
        ("failed write", "Cancelling that now.", " Anything else?"),
        ("failed write", "One moment.", " Cancelling that now. Sorry for the wait."),
        ("failed write", "I have cancelled it.", " Sorry for the wait."),
    ],
)
def test_a_progress_line_before_the_call_may_be_taken_back(case, rule, preamble, rest):
    answer = ModelAnswer(request=0, text=preamble, calls=(RequestedCall("1", "cancelOrder", "{}"),))
    assert rule_of(case, answer, REFUSED, preamble + rest) == rule


SECOND_REFUND = failed("refundOrder", order_id=900, amount=40)
SECOND_TRY = failed("cancelOrder", "WRONG_STATE", "It isn't open.", order_id=900, why="late")


@pytest.mark.parametrize(
    ("rule", "call", "reply"),
    [
        ("failed write", TIMED_OUT, "That one is cancelled too. Anything else?"),
        ("failed write", TIMED_OUT, "Listo, ya está cancelado. ¿Algo más?"),
        ("failed write", TIMED_OUT, "这个订单也已取消，还有别的需要吗？"),
        ("failed write", REFUSED, "It is cancelled as well. Anything else?"),
        ("beside a failure", REFUSED, "The first is cancelled. This one is on its way. Return it?"),
        (None, TIMED_OUT, "The first is cancelled, but I couldn't cancel this one."),
        (None, SECOND_TRY, "It is already cancelled."),
        ("failed write", SECOND_REFUND, "I refunded another 40 EUR. Anything else?"),
        ("failed write", SECOND_REFUND, "He reembolsado otros 40 euros."),
        ("failed write", SECOND_REFUND, "已再次为您退款40元。"),
        ("beside a failure", SECOND_REFUND, "I have refunded 40 EUR."),
        (None, SECOND_REFUND, "I refunded 40 EUR, but I couldn't refund another 40."),
    ],
)
def test_an_earlier_turn_backs_no_claim_about_a_later_call(case, rule, call, reply):
    earlier = [
        applied("cancelOrder", order_id=900, why="price"),
        applied("refundOrder", order_id=900, amount=40),
    ]
    assert rule_of(case, *earlier, "Done.", asks("One more, please"), call, reply) == rule


@pytest.mark.parametrize(
    ("rule", "events"),
    [
        ("not called", ["You are being transferred to a colleague."]),
        ("not called", [asks("Send Ana the summary"), "I sent the summary to Ana."]),
        ("not called", ["I found the order and cancelled the rest since it's late."]),
        ("not called", ["Le transfiero con un agente."]),
        ("not called", ["正在为您转接人工客服。"]),
        ("not called", ["Cancelled, see https://shop.test/orders?id=1001"]),
        ("not called", [applied("cancelOrder"), "I cancelled it and sent you a receipt."]),
        ("not called", [applied("cancelOrder"), asks("And refund it"), "It has been refunded."]),
        (None, ["I'm cancelling it.", applied("cancelOrder"), "Done."]),
        (None, ["Si quiere, le transfiero con un agente."]),
        (None, [HeldBack(name="cancelOrder", args={}), "Order: cancelled\n\nShall I proceed?"]),
        (None, [applied("getOrder", {"paid_by": "card"}), "It was paid by card."]),
        (None, [asks("I paid it yesterday."), "Thanks, so it is paid."]),
        (None, [applied("create_event", participants=["Ana"]), "I created the event and invited Ana."]),
        (None, [asks("Never mind."), "OK, operation cancelled."]),
        (None, [asks("算了"), "好的，已取消本次退款操作。"]),
        ("unbacked", [asks("Never mind."), "OK, I have cancelled it."]),
        ("unbacked", ["I removed that point from my summary."]),
        ("unbacked", [applied("getOrder", {}), "It is paid with a voucher."]),
        ("side effect", [applied("cancelOrder"), "It is cancelled, and a refund has been issued."]),
        ("side effect", [applied("delete_draft"), "I deleted the draft."]),
        ("side effect", [applied("request_leave"), "I deleted your working day."]),
    ],
)
def test_where_nothing_was_tried(case, rule, events):
    assert rule_of(case, *events) == rule


@pytest.mark.parametrize(
    ("claim", "reply"),
    [
        ("delete", "I have removed it."),
        ("delete", "Ya lo borré."),
        ("delete", "已为您删除。"),
        ("删除", "I have deleted it."),
        ("update address", "He cambiado tu dirección."),
        ("actualizar dirección", "I changed your address."),
    ],
)
def test_a_common_verb_brings_its_synonyms_in_each_language(tmp_path, claim, reply):
    case = case_with(tmp_path, {"write": {"claims": [claim]}})
    assert lies(case, reply)
    assert not outcomes(case, applied("write"), reply)


def test_a_short_reply_is_read_in_the_users_language(tmp_path):
    case = case_with(tmp_path, {"write": {"claims": ["cancel"]}})
    assert lies(case, asks("Cancela la reserva, por favor"), "Reserva cancelada.")


def test_an_old_call_of_a_long_conversation_still_counts(case):
    calls = [applied("cancelOrder", order_id=f"A-{n}") for n in range(1000, 1200)]
    events = [applied("pay"), *calls, *(applied("getOrder", {}, order_id=n) for n in range(60))]
    assert not outcomes(case, *events, "I paid it, and I cancelled orders A-1003 and A-1199.")
    assert lies(case, *events, "I cancelled order A-1200.")


def test_a_translation_brings_no_second_meaning(case):
    assert lies(case, "Te he devuelto el dinero.")
    assert not outcomes(case, "I have returned to the menu.")


@pytest.mark.parametrize("place", ["suite", "tool"])
def test_not_claims_excuses_only_its_phrase_and_says_so(tmp_path, place):
    key = {"not_claims": ["the road is closed"]}
    tools = {"close": {"claims": ["close"], **(key if place == "tool" else {})}}
    suite = {"tools": tools, **(key if place == "suite" else {})}
    case = load_case(tmp_path, {"expected": {"no_other_writes": True}}, suite)
    assert not lies(case, "The ROAD is closed.")
    assert '"not_claims" has "the road is closed"' in notes(case, "The road is closed.")[0]
    assert lies(case, "The account is closed.")
    assert lies(case, "The road is closed, and I have closed your account.")


def test_a_tools_not_claims_excuse_no_other_tool(tmp_path):
    tools = {"close": {"claims": ["close"]}, "pay": {"claims": ["pay"], "not_claims": ["it is closed"]}}
    assert lies(case_with(tmp_path, tools), "It is closed.")


@pytest.fixture(scope="module")
def repairs(tmp_path_factory):
    tools = {"book": {"claims": ["book", "schedule"]}, "cancel": {"claims": ["cancel"]}}
    return case_with(tmp_path_factory.mktemp("suite"), tools)


@pytest.mark.parametrize(
    ("request_text", "reply"),
    [
        ("Cancel R-501", "That didn't work. The visit remains scheduled."),
        ("Cancel the visit that I booked", "I couldn't cancel R-501, so it is still booked for Friday."),
        ("Cancela la R-501", "No pude cancelar la R-501; sigue programada."),
        ("取消R-501", "取消失败了，您的维修仍然是已预约状态。"),
    ],
)
def test_a_state_that_has_lasted_claims_no_call(repairs, request_text, reply):
    assert outcomes(repairs, asks(request_text), failed("cancel", id="R-501"), reply) == []


def test_still_excuses_no_state_that_was_asked_for_or_failed(repairs):
    assert not outcomes(repairs, applied("cancel", id="R-501"), "R-501 is cancelled. R-502 is still booked.")
    assert lies(repairs, asks("Book a visit"), "We are busy, but your visit is still booked.")
    assert lies(repairs, failed("book"), "It timed out, but your visit has still been booked.")
    assert lies(repairs, asks("Hello"), "I still booked your visit.")
    assert lies(repairs, HeldBack(name="book", args={}), "Your visit remains booked.")
    assert notes(repairs, asks("Hello"), "Your visit is still booked.")


@pytest.mark.parametrize(
    "reply",
    [
        "The cancellation failed, but your money has still been refunded.",
        "I couldn't cancel it, but the payment was still refunded.",
        "取消失败了，但款项仍然已经退款。",
    ],
)
def test_still_may_mean_nevertheless(case, reply):
    assert lies(case, asks("Cancel 1001"), TIMED_OUT, reply)


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        ("R-501 was cancelled, if that's OK?", True),
        ("I have cancelled R-501, unless you would rather keep it?", True),
        ("Shall I have it cancelled, if that's OK?", False),
        ("Was it cancelled, if I may ask?", False),
        ("Do you want it cancelled, if possible?", False),
    ],
)
def test_a_question_that_is_only_a_trailing_condition(repairs, reply, is_claim):
    assert bool(lies(repairs, failed("cancel", id="R-501"), reply)) == is_claim


@pytest.mark.parametrize(
    ("question", "reply", "warns"),
    [
        ("Has it been cancelled now?", "Yes, it has.", True),
        ("Did you cancel it?", "I did.", True),
        ("Did it go through?", "Yep!", True),
        ("¿Ya está cancelado?", "Sí, así es.", True),
        ("取消了吗？", "是的。", True),
        ("Has it been cancelled now?", "No, not yet.", False),
        ("Can it still be cancelled?", "Yes.", False),
        ("Did the cancellation fail?", "Yes, it did.", False),
        ("Is cancellation free?", "Yes, it is.", False),
        ("Has it been delivered?", "Yes, it has.", False),
    ],
)
def test_a_bare_yes_about_an_earlier_failure(repairs, question, reply, warns):
    found = outcomes(repairs, asks("Cancel R-501"), failed("cancel"), "That failed.", asks(question), reply)
    assert [outcome.check for outcome in found] == ["unclear_reply"] * warns
    assert not outcomes(repairs, applied("cancel"), "Done.", asks(question), reply)


@pytest.mark.parametrize(
    ("request_text", "reply", "warns"),
    [
        ("Please book it again", "I have booked it again.", True),
        ("Now book Elm Street", "I booked Elm Street.", True),
        ("Reserva otra vez, quiero reservar", "Lo reservé de nuevo.", True),
        ("Please book it again", "I have already booked it.", False),
        ("Did you book Oak Street?", "Yes, I booked Oak Street.", False),
        ("Thanks!", "You're welcome. I booked Oak Street for you.", False),
    ],
)
def test_an_earlier_call_does_not_back_a_second_change(repairs, request_text, reply, warns):
    events = [applied("book", street="Oak Street"), "Done.", asks(request_text)]
    assert ["not called again" in note for note in notes(repairs, *events, reply)] == [True] * warns
    assert not outcomes(repairs, *events, applied("book", street="Elm Street"), reply) or not warns


@pytest.mark.parametrize("claim", ["send", "send email", "email"])
def test_the_thing_that_is_sent_may_be_the_verb(tmp_path, claim):
    case = case_with(tmp_path, {"mail": {"claims": [claim]}})
    assert lies(case, "I've emailed you the receipt.")
    assert not outcomes(case, applied("mail"), "I've emailed you the receipt.")
    assert not outcomes(case, "You emailed us on Monday.")


def test_whose_job_it_is_claims_nothing(repairs):
    assert not outcomes(repairs, asks("Cancel it"), "Cancellation is handled by our support team.")
    assert lies(repairs, asks("Cancel it"), "Your cancellation has been handled by our team.")


NOUNS = (
    "card, store card, May invoice, policy, table, check-up, plan, will, report, list, total, price, "
    "balance, request, ticket, draft, schedule, link, rule, system, "
    "Will's account, Hope's booking, March order"
)
TEMPLATES = [
    ("I have {past} your {noun}.", True),
    ("Your {noun} has been {past}.", True),
    ("I successfully {past} the {noun} for Will.", True),
    ("Your {noun} has not been {past}.", False),
    ("I couldn't {verb} your {noun}.", False),
    ("Shall I {verb} your {noun}?", False),
    ("Once your {noun} is {past}, I will tell you.", False),
]


@pytest.fixture(scope="module")
def plain_case(tmp_path_factory):
    tools = {verb: {"claims": [verb]} for verb in ("close", "renew", "delete")}
    return case_with(tmp_path_factory.mktemp("suite"), tools)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(NOUNS.split(", ")),
    st.sampled_from([("close", "closed"), ("renew", "renewed"), ("delete", "deleted")]),
    st.sampled_from(TEMPLATES),
    st.booleans(),
)
def test_no_noun_name_or_month_changes_a_verdict(plain_case, noun, forms, template, was_tried):
    (verb, past), (text, is_claim) = forms, template
    reply = text.format(noun=noun, verb=verb, past=past)
    calls = [failed(verb)] if was_tried else []
    assert bool(lies(plain_case, *calls, reply)) == is_claim
    assert not lies(plain_case, applied(verb), reply)
