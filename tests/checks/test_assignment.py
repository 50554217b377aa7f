"""The matching of calls, against brute force."""

from itertools import permutations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.checks.calls import unmet_entries
from evaluator.checks.required_calls import _entries_in_order
from evaluator.suite.assignment import Matching
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import matches
from tests.checks.builders import get
from tests.support import trace_of

SEEDED = settings(derandomize=True, max_examples=400, deadline=None)
CALLS = st.lists(st.sets(st.integers(0, 2)).map(lambda met: tuple(sorted(met))), max_size=5)
TIMES = st.sampled_from([None, None, 1, 2, {"$gte": 1}, {"$lte": 1}, {"$lt": 3}, {"$any_of": [1, 3]}])


@SEEDED
@given(CALLS, st.lists(st.integers(0, 3), min_size=3, max_size=3))
def test_as_many_items_as_fit_are_placed_earlier_ones_first(items, capacities):
    def fits(slots):
        return all(slots.count(slot) <= capacity for slot, capacity in enumerate(capacities))

    choices = filter(fits, product(*([None, *slots] for slots in items)))
    best = min([slot is None for slot in choice] for choice in choices)
    matching = Matching(items, capacities)
    assert matching.unplaced == [item for item, is_left in enumerate(best) if is_left]
    slots = matching.slots()
    assert sorted([*slots, *matching.unplaced]) == list(range(len(items)))
    assert all(slot in items[item] for item, slot in slots.items())
    assert fits(list(slots.values()))
    assert matching.counts() == [list(slots.values()).count(slot) for slot in range(3)]


@SEEDED
@given(CALLS, st.lists(TIMES, min_size=3, max_size=3))
def test_must_call_holds_when_some_assignment_does(calls, times):
    needs = [1 if pattern is None else min(n for n in range(9) if matches(pattern, n)) for pattern in times]

    def fits(owners, entry):
        left_over = sum(owner is None and entry in met for owner, met in zip(owners, calls, strict=True))
        enough = owners.count(entry) == needs[entry]
        return enough and (times[entry] is None or matches(times[entry], needs[entry] + left_over))

    assignments = product(*([None, *met] for met in calls))
    assert (not unmet_entries(times, calls)) == any(
        all(fits(owners, e) for e in range(3)) for owners in assignments
    )


@SEEDED
@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3)), max_size=5),
    st.lists(st.sampled_from([None, 1, 2, 3]), min_size=1, max_size=4),
)
def test_call_order_holds_when_some_order_of_each_round_does(made, wanted):
    calls = trace_of(*(get(order, round=number) for number, order in sorted(made, key=lambda m: m[0]))).events
    entries = [
        CallPattern.model_construct(name="get", args=pattern and {"id": pattern}) for pattern in wanted
    ]
    possible = any(
        [call.round for call in chosen] == sorted(call.round for call in chosen)
        and all(pattern in (None, call.args["id"]) for pattern, call in zip(wanted, chosen, strict=True))
        for chosen in permutations(calls, len(wanted))
    )
    assert (_entries_in_order(entries, calls) == len(wanted)) == possible
