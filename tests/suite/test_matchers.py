"""Patterns and their operators."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.suite.assignment import match_one_to_one
from evaluator.suite.matchers import OPERATORS, matches, mismatches, pattern_errors
from tests.suite.samples import json_values


@pytest.mark.parametrize(
    ("pattern", "matching", "not_matching"),
    [
        (1001, [1001, "1001", 1001.0], ["01001", 1002, [1001], None]),
        (1, ["1.0"], [True]),
        (False, [False], [0, "false", None]),
        (2**53 + 1, [str(2**53 + 1)], [2**53]),
        ({"a": 1}, [{"a": 1, "b": 2}], [{}, {"a": 2}, [1]]),
        ({"a": None}, [{"a": None}], [{}]),
        ({"a.0.b": 1}, [{"a": [{"b": 1}]}, {"a.0.b": 1}], [{"a": []}]),
        ([1, {"a": 2}], [[1, {"a": 2, "b": 3}]], [[1], [{"a": 2}, 1], [1, {"a": 2}, 3]]),
        ({"$exact": {"a": 1}}, [{"a": 1.0}], [{"a": 1, "delete": True}, {"a": "1"}]),
        ({"$regex": "^1|null"}, ["12", 12], ["21", None]),
        ({"$contains": "ab"}, ["cab", ["ab"], {"ab": 1}], ["a b", ["cab"], None]),
        ({"$any_of": [1, {"$gt": 5}]}, ["1", 6], [5]),
        ({"$unordered": [{"$gt": 0}, 1]}, [[1, 2]], [[2, 2], [1], [1, 2, 3]]),
        ("Jose\u0301", ["José"], ["Jose"]),
        ({"$contains": "José", "$regex": "e\u0301$"}, ["a Jose\u0301", "a José"], ["a Jose"]),
        ({"$exact": "José"}, ["José"], ["Jose\u0301"]),
        ({"$not": 1}, [2], ["1"]),
        ({"a": {"$absent": True}}, [{}], [{"a": None}]),
        ({"a": {"$absent": False}}, [{"a": None}], [{}]),
        ({"$gt": 0, "$lte": 10}, [10, "9"], [0, 11, True, "a", None]),
        ({"$gte": "2026-01-05", "$lt": "2026-02"}, ["2026-01-05"], ["2026-01-04", "2026-02", 3]),
    ],
    ids=str,
)
def test_a_pattern(pattern, matching, not_matching):
    assert [value for value in matching if not matches(pattern, value)] == []
    assert [value for value in not_matching if matches(pattern, value)] == []


def test_a_mismatch_names_each_field_that_differs():
    found = mismatches({"a": [{"b": 1}], "c": 2, "d": 3}, {"a": [{"b": 5}], "d": 3})
    assert list(map(str, found)) == ["a.0.b is 5, expected 1", "c is missing, expected 2"]


@given(json_values(st.text("ab.1", max_size=3)))
def test_a_value_matches_itself(value):
    assert matches(value, value)
    assert matches({"$exact": value}, value)


@settings(max_examples=200)
@given(json_values(st.sampled_from([*OPERATORS, "a", "1", "("])), json_values(st.text("a1", max_size=2)))
def test_an_accepted_pattern_and_its_negation_disagree(pattern, value):
    if not list(pattern_errors(pattern)):
        assert matches(pattern, value) != matches({"$not": pattern}, value)


@settings(max_examples=200)
@given(st.lists(st.lists(st.integers(0, 4), unique=True, max_size=3), max_size=5))
def test_one_to_one_matching_is_as_good_as_brute_force(candidates):
    pairs = match_one_to_one(candidates)
    choices = ([item for item in c if item is not None] for c in product(*([*c, None] for c in candidates)))
    assert len(pairs) == max(len(items) for items in choices if len(set(items)) == len(items))
    assert len(set(pairs.values())) == len(pairs)
    assert all(item in candidates[entry] for entry, item in pairs.items())
