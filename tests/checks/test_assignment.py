"""The matching of calls, against brute force."""

from itertools import permutations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.checks.assignment import max_bipartite_match, unmet
from evaluator.checks.calls import _entries_in_order
from evaluator.suite.assignment import match_one_to_one
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import matches
from tests.checks.builders import get
from tests.support import trace_of

SEEDED = settings(derandomize=True, max_examples=400, deadline=None)
CALLS = st.lists(st.sets(st.integers(0, 2)).map(lambda met: tuple(sorted(met))), max_size=5)
TIMES = st.sampled_from([None, None, 1, 2, {"$gte": 1}, {"$lte": 1}, {"$lt": 3}, {"$any_of": [1, 3]}])


@SEEDED
@given(CALLS, st.lists(st.integers(0, 3), min_size=3, max_size=3))
def test_sharing_out_places_the_calls_that_pairing_does(calls, room):
    seats = [entry for entry, size in enumerate(room) for _ in range(size)]
    paired = match_one_to_one([[at for at, entry in enumerate(seats) if entry in met] for met in calls])
    assert max_bipartite_match(calls, room)[1] == [at for at in range(len(calls)) if at not in paired]


@SEEDED
@given(CALLS, st.lists(TIMES, min_size=3, max_size=3))
def test_must_call_holds_when_some_assignment_does(calls, times):
    needs = [1 if each is None else min(n for n in range(9) if matches(each, n)) for each in times]

    def fits(owners, entry):
        spare = sum(owner is None and entry in met for owner, met in zip(owners, calls, strict=True))
        enough = owners.count(entry) == needs[entry]
        return enough and (times[entry] is None or matches(times[entry], needs[entry] + spare))

    assignments = product(*([None, *met] for met in calls))
    assert (not unmet(times, calls)) == any(all(fits(owners, e) for e in range(3)) for owners in assignments)


@SEEDED
@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3)), max_size=5),
    st.lists(st.sampled_from([None, 1, 2, 3]), min_size=1, max_size=4),
)
def test_call_order_holds_when_some_order_of_each_round_does(made, wanted):
    calls = trace_of(*(get(order, round=number) for number, order in sorted(made, key=lambda m: m[0]))).events
    entries = [CallPattern.model_construct(name="get", args=each and {"id": each}) for each in wanted]
    possible = any(
        [call.round for call in chosen] == sorted(call.round for call in chosen)
        and all(each in (None, call.args["id"]) for each, call in zip(wanted, chosen, strict=True))
        for chosen in permutations(calls, len(wanted))
    )
    assert (_entries_in_order(entries, calls) == len(wanted)) == possible
