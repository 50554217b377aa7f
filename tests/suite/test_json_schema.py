"""Validation of arguments, whose fast path never disagrees with jsonschema."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from evaluator.suite.json_schema import clearly_fits, is_simple, validate_arguments

names = st.sampled_from(["a", "b"])
types = st.sampled_from(["object", "array", "string", "integer", "number", "boolean", "null", "int"])
scalars = st.sampled_from([None, True, False, 0, 1, 1.0, 1.5, "a", "b", "1"])
values = st.recursive(scalars, lambda v: st.lists(v, max_size=2) | st.dictionaries(names, v), max_leaves=4)
flat = {"type": types, "enum": st.lists(scalars, max_size=2), "required": st.lists(names, max_size=2)}
flat |= {"additionalProperties": scalars, "default": scalars, "minimum": scalars, "title": scalars}
leaves = st.lists(st.one_of(st.tuples(st.just(key), value) for key, value in flat.items()), max_size=2).map(
    dict
)
schemas = st.recursive(
    leaves,
    lambda inner: st.builds(
        dict.__or__,
        leaves,
        st.fixed_dictionaries({"properties": st.dictionaries(names, inner), "items": inner}),
    ),
    max_leaves=4,
)


@settings(max_examples=500)
@given(schemas, st.lists(values, min_size=3, max_size=3))
def test_what_the_fast_path_accepts_is_valid(schema, samples):
    if is_simple(schema):
        Draft202012Validator.check_schema(schema)
        for value in samples:
            assert Draft202012Validator(schema).is_valid(value) or not clearly_fits(schema, value)


def test_an_ordinary_tool_takes_the_fast_path():
    schema = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
    assert is_simple(schema) and not is_simple({**schema, "minProperties": 1})
    assert [clearly_fits(schema, args) for args in ({"id": 1}, {"id": True}, {})] == [True, False, False]


def test_arguments_are_checked_against_the_schema():
    schema = {"properties": {"id": {"type": "integer"}}}
    assert validate_arguments(schema, {"id": 1}) is None
    assert validate_arguments(schema, {"id": "1"}).startswith("id: ")
    assert "JSON object" in validate_arguments(None, [])
    with pytest.raises(LookupError, match="leads nowhere"):
        validate_arguments({"$ref": "#/gone"}, {})
