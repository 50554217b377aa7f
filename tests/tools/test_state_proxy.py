"""A proxy behaves as a deep copy does, and never changes what it was made from."""

import copy
import json

from hypothesis import example, given, settings
from hypothesis import strategies as st

from evaluator.tools.handlers import StateProxy, changes_between
from evaluator.trace import apply_change

keys = st.sampled_from("abc")
values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, "1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner),
    max_leaves=8,
)
WAYS_IN = [
    lambda d: d,
    dict,
    copy.copy,
    lambda d: {**d},
    lambda d: d.copy(),
    lambda d: d | {},
    lambda d: {} | d,
    lambda d: dict(d.items()),
    lambda d: dict(zip(d, d.values(), strict=True)),
    lambda d: {key: d.get(key) for key in d},
]
DICT_EDITS = [
    lambda d, key, value: d.update(a=d.pop("b", None)),
    lambda d, key, value: d.__setitem__(key, value),
    lambda d, key, value: d.setdefault(key, value),
    lambda d, key, value: d.__ior__({key: value}),
    lambda d, key, value: d.pop(key, None),
    lambda d, key, value: d and d.popitem(),
    lambda d, key, value: d.clear(),
]
LIST_EDITS = [
    lambda items, key, value: items.append(value),
    lambda items, key, value: items.insert(0, value),
    lambda items, key, value: items and items.pop(),
    lambda items, key, value: items.reverse(),
]
numbers = st.integers(0, 27)


def edit(place, path, way, action, key, value):
    for step in path:
        children = list(WAYS_IN[way](place).values()) if isinstance(place, dict) else place
        if containers := [child for child in children if isinstance(child, (dict, list))]:
            place = containers[step % len(containers)]
    edits = DICT_EDITS if isinstance(place, dict) else LIST_EDITS
    edits[action % len(edits)](place, key, copy.deepcopy(value))


def text(value):
    return json.dumps(value, sort_keys=True)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.dictionaries(keys, values),
    st.lists(st.tuples(st.lists(numbers, max_size=3), st.integers(0, 9), numbers, keys, values), max_size=5),
)
@example({"a": {"c": 1}, "b": {"c": True}}, [([], 0, 0, "a", None)])
def test_a_proxy_matches_a_deep_copy(state, edits):
    before, twin, proxy = text(state), copy.deepcopy(state), StateProxy(state)
    for step in edits:
        edit(twin, *step)
        edit(proxy, *step)
    after = state
    for change in changes_between(state, proxy):
        after = apply_change(after, change)
    assert text(after) == text(twin)
    assert text(state) == before


def test_reading_changes_nothing():
    state = {"a": {"b": [{"c": 1}]}}
    proxy = StateProxy(state)
    assert copy.deepcopy(proxy) == state
    assert list(changes_between(state, proxy)) == []
