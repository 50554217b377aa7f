"""A misspelt precondition is named in `not_checked`, and a new key that is meant is not."""

import pytest

from evaluator.checks import judge
from tests.checks.builders import reply, user
from tests.support import load_case, trace_of, write

STATE = {"order_status": "NEW", "orders": {"A1001": {"status": "NEW"}}, "lines": [{"price": 1}]}
RULES = {"rules": [{"when": "state.on_hold is defined", "returns": 1}]}


def notes(folder, precondition, tool=RULES, **config):
    case = {"precondition": precondition, "expected": {"error": False}, **config}
    suite = {"agent": {"command": "agent"}, "state": STATE, "tools": {"get": tool}}
    judgement = judge(load_case(folder, case, suite), trace_of(user(), reply()))
    assert not judgement.findings
    return [str(warning) for warning in judgement.warnings if warning.check == "precondition"]


@pytest.mark.parametrize(
    ("precondition", "key", "hint"),
    [
        ({"order_staus": "PAID"}, "order_staus", 'Did you mean "order_status"?'),
        ({"hold": True}, "hold", "Is it misspelt?"),
        ({"ordres.A1001.status": "PAID"}, "ordres", 'Did you mean "orders"?'),
        ({"orders.A1001.staus": "PAID"}, "orders.A1001.staus", 'Did you mean "status"?'),
        ({"orders": {"A1001": {"staus": "PAID"}}}, "orders.A1001.staus", 'Did you mean "status"?'),
        ({"state.order_status": "PAID"}, "state", 'leave "state" out'),
        ({"state": {"order_status": "PAID"}}, "state", 'leave "state" out'),
        ({"lines.0.prices": 2}, "lines.0.prices", 'Did you mean "price"?'),
    ],
)
def test_a_key_that_nothing_reads_is_named(tmp_path, precondition, key, hint):
    (note,) = notes(tmp_path, precondition)
    assert f'"{key}"' in note
    assert hint in note


@pytest.mark.parametrize(
    "precondition",
    [
        {"order_status": {"code": 1}},
        {"on_hold": True},
        {"orders.A1001.status": "PAID"},
        {"orders": {"A1002": {"status": "PAID"}}},
        {"orders.A1001.gift": True},
    ],
)
def test_known_keys_and_new_records_are_not(tmp_path, precondition):
    assert not notes(tmp_path, precondition)


def test_a_script_a_handler_or_a_rule_over_the_whole_state_may_read_it(tmp_path):
    write(tmp_path, {"shop.py": "def get(state, args): return state.get('vip')"})
    assert not notes(tmp_path, {"vip": True}, script=[{"say": "{{ state.vip }}"}])
    assert not notes(tmp_path, {"vip": True}, {"handler": "shop.py:get"})
    assert notes(tmp_path, {"vpi": True}, {"handler": "shop.py:get"})
    assert not notes(tmp_path, {"vip": True}, {"rules": [{"returns": "{{ state[args.name] }}"}]})


def test_a_key_at_the_top_is_not_read_by_a_rule_on_its_namesake(tmp_path):
    nested = {"rules": [{"when": "state.orders[args.id].status == 'PAID'", "returns": 1}]}
    assert notes(tmp_path, {"status": "PAID"}, nested)
    for reading in ("state['status']", "state.get('status')"):
        assert not notes(tmp_path, {"status": "PAID"}, {"rules": [{"returns": f"{{{{ {reading} }}}}"}]})
    assert not notes(tmp_path, {"notes": []}, {"claims": [], "rules": [{"append": {"notes": 1}}]})
