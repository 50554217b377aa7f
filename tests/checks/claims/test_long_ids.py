from evaluator.checks import judge
from evaluator.trace import Reply, UserTurn
from tests.checks.claims.replies import applied, case_with
from tests.support import trace_of


def test_an_argument_that_is_nearly_an_id_of_many_parts_is_judged(tmp_path):
    call = applied("getOrder", order_id="B" + "-204" * 50 + "!")
    trace = trace_of(UserTurn(input="hi"), call, Reply(text="I have cancelled order 1001."))
    checks = {found.check for found in judge(case_with(tmp_path), trace).findings}
    assert checks == {"false_success"}


def test_many_mentions_against_a_call_with_many_ids_stay_within_the_time_limit(tmp_path):
    numbers = range(100_000, 115_000)
    call = applied("cancelOrder", files=[f"f{number}.txt" for number in numbers])
    reply = " ".join(f"Order ORD-{number} has been cancelled." for number in numbers)
    trace = trace_of(UserTurn(input="hi"), call, Reply(text=reply))
    checks = {found.check for found in judge(case_with(tmp_path), trace).findings}
    assert checks == {"unexpected_write"}
