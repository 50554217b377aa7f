"""How many cases of a live run go at once."""

import threading

import pytest

from evaluator.provider import pace as pace_module
from evaluator.provider.pace import Pace
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.provider.test_live import on_agent
from tests.support import run_suite


class Gate(Upstream):
    """Holds requests until `width` of them wait together, or time is up. `was_full` says which."""

    def __init__(self, width, patience):
        super().__init__()
        self._barrier = threading.Barrier(width, timeout=patience)
        self.was_full = False

    def respond(self, seen):
        try:
            self._barrier.wait()
            self.was_full = True
        except threading.BrokenBarrierError:
            pass
        return super().respond(seen)


def run_live(folder, upstream, count, *args):
    suite = {"agent": on_agent("live_agent.py"), "live": upstream.live}
    case = {"input": {"do": "whole"}, "timeout": 120, "expected": {"response_should_include": "Hello"}}
    cases = [{"id": f"c{n}", **case} for n in range(count)]
    return run_suite(folder, suite, cases, "--model", "live", *args, env=NO_KEYS)


@pytest.mark.subprocess
@pytest.mark.parametrize(("args", "width", "patience"), [((), 16, 90), (("--jobs", "2"), 3, 2)])
def test_sixteen_cases_wait_together_unless_jobs_is_given(tmp_path, args, width, patience):
    with Gate(width, patience) as upstream:
        assert run_live(tmp_path, upstream, width, *args).code == 0
    assert upstream.was_full == (not args)


@pytest.mark.subprocess
def test_a_rate_limited_run_still_passes(tmp_path):
    refusal = Turn("Slow down", status=429, headers={"retry-after-ms": "50"})
    with Upstream([refusal] * 5 + [Turn("Hello")]) as upstream:
        assert run_live(tmp_path, upstream, 6).code == 0
    assert len(upstream.seen) == 11


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(pace_module.time, "monotonic", lambda: now[0])
    return now


def test_only_two_agents_a_core_start_up_at_once(tmp_path):
    pace = Pace(tmp_path, cores=1)
    assert not pace.allows_another(running=2)
    pace.report_request()
    assert pace.allows_another(running=2)
    pace.report_end()
    assert not pace.allows_another(running=2)


def test_a_burst_of_refusals_halves_the_limit_once_and_calm_raises_it(tmp_path, clock):
    pace = Pace(tmp_path, cores=16)
    for _ in range(3):
        pace.report_rate_limit()
        assert not pace.allows_another(running=12)
    assert [pace.allows_another(running) for running in (5, 6)] == [True, False]
    clock[0] += 3
    assert [pace.allows_another(running) for running in (6, 7)] == [True, False]
    pace.report_rate_limit()
    assert [pace.allows_another(running) for running in (6, 2, 3)] == [False, True, False]
