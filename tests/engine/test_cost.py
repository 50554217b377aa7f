"""Tokens, cost, latency and their limits, against an upstream on loopback."""

from decimal import Decimal

import pytest

from evaluator.results.model import Result, Spending
from evaluator.results.stats import Spread, latency
from evaluator.suite.config.suite import Price
from evaluator.suite.model import compute_cost, find_price, format_money
from evaluator.trace.messages import Usage
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import run_suite

# Its input is the model's name and how many requests to make.
AGENT = """
import json, os, sys, urllib.request
model, count = sys.stdin.read().split()
body = json.dumps({"model": model, "messages": [{"role": "user", "content": "hi"}]}).encode()
for _ in range(int(count)):
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).read()
print("ok")
"""
PRICES = {"small": {"input": 1000, "output": 2000, "cached": 100}, "free": {"input": 0, "output": 0}}
COSTS_A_TENTH, NO_USAGE = Turn("Hi", usage=(60, 20)), Turn("Hi", usage=(0, 0))


def asks(name, words, **limits):
    return {"id": name, "input": words, "expected": {"response_should_include": "ok", **limits}}


@pytest.fixture
def upstream():
    with Upstream([COSTS_A_TENTH]) as server:
        yield server


@pytest.fixture
def live(tmp_path, upstream):
    def run(cases, *args, model="live"):
        suite = {"agent": {"command": "python agent.py"}, "live": {**upstream.live, "prices": PRICES}}
        files = {"agent.py": AGENT}
        return run_suite(tmp_path, suite, cases, "--model", model, *args, files=files, env=NO_KEYS)

    return run


@pytest.mark.subprocess
def test_tokens_cost_and_latency_are_reported_and_compared(live, upstream):
    cases = [asks("a", "small-2026-01-01 2")]
    live(cases)
    upstream.turns = [Turn("Hi", usage=(100, 10, 50), delay=0.05)]
    run = live(cases, "--trials", 2, "--baseline", "agent-eval-results")
    assert run.report["spending"]["live"]["cost"] == 0.3
    assert run.report["latency"]["request"]["median"] >= 0.05
    for text in (run.stdout, (run.out / "summary.md").read_text()):
        assert "Tokens: 400 in (200 cached) and 40 out, in 4 requests." in text
        assert "Cost: 0.3," in text
        assert "Cost of one trial of each case: 0.2 before, 0.15 after." in text
        assert "95th-percentile latency of a request" in text


@pytest.mark.subprocess
def test_an_unknown_price_is_never_zero(live):
    cases = [asks("a", "small 1"), asks("b", "small-pro 1")]
    live(cases)
    run = live(cases, "--baseline", "agent-eval-results")
    assert (run.code, run.report["spending"]["live"]["cost"]) == (0, None)
    assert "Cost: unknown (at least 0.1), since live.prices has no price for small-pro" in run.stdout
    assert "cost" not in [figure["name"] for figure in run.report["baseline"]["figures"]]


@pytest.mark.subprocess
def test_scripted_and_replayed_tokens_are_not_money(live, upstream):
    cases = [asks("a", "small 1"), {**asks("b", "small 1"), "model": "scripted", "script": {"say": "Hi"}}]
    assert live(cases, model="record").report["spending"]["live"]["cost"] == 0.1
    run = live(cases, "--max-cost", 0.01, "--trials", 2, model="offline")
    assert (run.code, len(upstream.seen), list(run.report["spending"])) == (0, 1, ["replay"])
    assert "at no cost: 120 in" in run.stdout and "Cost:" not in run.stdout and "Latency" not in run.stdout


@pytest.mark.subprocess
@pytest.mark.parametrize("limit", [{"max_tokens": 240}, {"max_cost": 0.3}, {"max_cost": {"$lte": 0.3}}])
def test_a_runaway_case_is_cut_off_once_over_its_limit(live, upstream, limit):
    run = live([asks("within", "small 3", **limit), asks("runaway", "small 50", **limit)])
    assert (run.statuses, len(upstream.seen)) == ({"within": "passed", "runaway": "failed"}, 3 + 4)
    assert "budget" in run.checks("runaway") and "cut off" in run.messages("runaway")


@pytest.mark.subprocess
def test_a_turns_limit_counts_that_turn_alone(live, upstream):
    turns = [{"user": f"small {count}", "expected": {"max_tokens": 160}} for count in (2, 50)]
    assert (live([{"id": "a", "turns": turns}]).statuses, len(upstream.seen)) == ({"a": "failed"}, 2 + 3)


@pytest.mark.subprocess
def test_an_answer_without_counts_is_no_pass(live, upstream):
    upstream.turns = [COSTS_A_TENTH, NO_USAGE]
    cases = [asks("tokens", "small 2", max_tokens=999), asks("cost", "small 1", max_cost=9)]
    run = live([*cases, asks("free", "free 1", max_cost=9), asks("unlimited", "small 1")], "--jobs", 1)
    assert list(run.statuses.values()) == ["error", "error", "passed", "passed"]
    assert "no token counts" in run.messages("tokens")


@pytest.mark.subprocess
@pytest.mark.parametrize(("limit", "option"), [({"max_cost": 9}, ()), ({}, ("--max-cost", 9))])
def test_a_cost_limit_sends_nothing_for_a_model_with_no_price(live, upstream, limit, option):
    run = live([asks("a", "big 1", **limit)], *option)
    assert (run.code, run.statuses, upstream.seen) == (1, {"a": "error"}, [])
    assert 'needs a price for the model "big"' in run.messages("a")


@pytest.mark.subprocess
def test_max_cost_stops_the_run_and_says_why(live, upstream):
    scripted = {**asks("scripted", "small 1"), "model": "scripted", "script": {"say": "Hi"}}
    cases = [{**asks("cut", "small 2"), "trials": 2}, asks("never", "small 1"), scripted]
    run = live(cases, "--max-cost", 0.3, "--jobs", 1, "--min-pass-rate", 0)
    assert (run.code, list(run.statuses.values()), len(upstream.seen)) == (1, ["error", "error", "passed"], 3)
    assert "cut off: the run has spent 0.3, and --max-cost is 0.3" in run.messages("cut")
    assert "not started" in run.messages("never")
    assert (run.results["cut"]["passed_trials"], run.results["cut"]["flaky"]) == (1, False)


@pytest.mark.subprocess
def test_max_cost_holds_across_workers(live, upstream):
    run = live([asks("a", "small 20")], "--max-cost", 1, "--trials", 6, "--jobs", 3)
    assert run.statuses == {"a": "error"}
    assert 10 <= len(upstream.seen) <= 12  # Each other worker may have had one under way.


@pytest.mark.subprocess
def test_max_cost_stops_a_run_that_it_cannot_count(live, upstream):
    upstream.turns = [NO_USAGE]
    run = live([asks("a", "small 5"), asks("b", "small 5")], "--max-cost", 9, "--jobs", 1)
    assert (set(run.statuses.values()), len(upstream.seen)) == ({"error"}, 1)
    assert "no token counts" in run.messages("b")


def test_a_name_loses_only_its_date_and_an_exact_one_wins():
    plain, dated = Price.model_construct(input=1, output=1), Price.model_construct(input=2, output=2)
    prices = {"m": plain, "m-2025-05-13": dated}
    assert find_price(prices, "m-2025-05-13") is dated
    assert all(find_price(prices, name) is plain for name in ("m-2026-01-01", "m-20260101", "m@20260101"))
    assert not any(find_price(prices, name) for name in ("m-mini", "m-2", "m-mini-2026-01-01", "m-latest"))
    assert compute_cost(plain, Usage(10, 0, 4)) == Decimal("0.00001")
    assert [format_money(amount) for amount in (0, 1.5e-7, 1234.5)] == ["0", "0.00000015", "1,234.50"]


def test_the_95th_percentile_is_by_nearest_rank():
    spent = Spending(requests=20, input=1, output=1, cached=0, latencies=tuple(range(20, 0, -1)))
    result = Result(id="a", title="a", suite="s", status="passed", model="live", spending=spent)
    assert latency([result]) == {"request": Spread(10.5, 19)}
