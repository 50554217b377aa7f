"""What is filled in must be valid, and what was given must stay."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from evaluator.provider.schema_filler import UnfillableSchema, fill

TREE = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "next": {"anyOf": [{"$ref": "#/$defs/Tree"}, {"type": "integer"}]},
        "children": {"type": "array", "items": {"$ref": "#/$defs/Tree"}},
    },
    "required": ["name", "next", "children"],
}
PATTERNS = [r"^[A-Z]{2}-\d{4}$", r"^(ab|c)+[^a-z0-9]\w?$", r"\S+@\S+\.com", r"^[^\d\s]{3,}$", "^[一-鿿]+$"]
FORMATS = ["date", "date-time", "time", "email", "ipv4", "ipv6", "uuid", "uri"]


@st.composite
def numbers(draw):
    low = draw(st.integers(-50, 50))
    schema = {"type": draw(st.sampled_from(["integer", "number"]))}
    for keys, bound in ((["minimum", "exclusiveMinimum"], low), (["maximum", "exclusiveMaximum"], low + 25)):
        if key := draw(st.sampled_from([None, *keys])):
            schema[key] = bound
    return schema | draw(st.sampled_from([{}, {"multipleOf": 7}, {"multipleOf": 0.5}]))


def containers(inner):
    fields = st.dictionaries(st.sampled_from("abcd"), inner, max_size=3)
    return st.one_of(
        fields.map(lambda items: {"type": "object", "properties": items, "required": list(items)}),
        st.builds(lambda item, n: {"type": "array", "items": item, "minItems": n}, inner, st.integers(0, 2)),
        st.lists(inner, min_size=1, max_size=2).map(lambda items: {"anyOf": items}),
        st.lists(inner, min_size=1, max_size=2).map(lambda items: {"type": "array", "prefixItems": items}),
        inner.map(lambda item: {"allOf": [item]}),
    )


LEAVES = st.one_of(
    numbers(),
    numbers().map(lambda item: {"type": "array", "items": item, "minItems": 3, "uniqueItems": True}),
    st.integers(0, 9).map(lambda n: {"type": "string", "minLength": n, "maxLength": n + 1}),
    st.sampled_from([{"type": "string", "pattern": pattern} for pattern in PATTERNS]),
    st.sampled_from([{"type": "string", "format": name} for name in FORMATS]),
    st.sampled_from(
        [
            {},
            {"$ref": "#/$defs/Tree"},
            {"const": 3},
            {"type": ["string", "null"], "enum": ["a"]},
            {"type": ["boolean", "null"]},
            {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
            {"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 2},
        ]
    ),
)
KEYWORDS = [
    "type",
    "$ref",
    "anyOf",
    "allOf",
    "properties",
    "required",
    "items",
    "enum",
    "minItems",
    "minimum",
    "multipleOf",
    "pattern",
]
JUNK = st.recursive(
    st.sampled_from([None, True, 0, 10**9, "#", "#/x", "(", "array", "object", "integer"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.recursive(LEAVES, containers, max_leaves=6), st.sampled_from(["", "Sorry about that."]))
def test_a_filled_value_is_valid(schema, text):
    schema = {**schema, "$defs": {"Tree": TREE}}
    value = fill(schema, text=text)
    Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER).validate(value)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYWORDS), JUNK, max_size=4))
def test_a_broken_schema_raises_one_kind_of_error(schema):
    try:
        assert fill(schema, {"kept": 1})["kept"] == 1
        fill(schema)
    except UnfillableSchema:
        return


def test_given_fields_stay_and_their_gaps_are_filled():
    given = {"name": 5, "next": 1, "children": [{"next": 2}]}
    value = fill({"$ref": "#/$defs/Tree", "$defs": {"Tree": TREE}}, given)
    assert value == {"name": 5, "next": 1, "children": [{"name": "", "next": 2, "children": []}]}


def test_the_member_of_a_union_is_the_one_that_the_value_fits():
    members = [
        {"type": "object", "properties": {"kind": {"const": kind}, field: {}}, "required": ["kind", field]}
        for kind, field in (("cat", "lives"), ("dog", "tricks"))
    ]
    assert fill({"oneOf": members}, {"kind": "dog"}) == {"kind": "dog", "tricks": ""}
    assert fill({"oneOf": members}, {"tricks": 2}) == {"kind": "dog", "tricks": 2}


@pytest.mark.parametrize(
    ("kind", "description", "wanted"),
    [
        ("integer", "The risk.\n\n{maximum: 10, minimum: 2}", 2),
        ("string", "A name (minLength=2, maxLength=5)", "xx"),
        ("string", "{pattern: ^A{3}$}", "AAA"),
        ("integer", "Keep it to a minimum: 3", 0),
    ],
)
def test_keywords_that_an_sdk_moved_into_the_description(kind, description, wanted):
    assert fill({"type": kind, "description": description}) == wanted


def test_geminis_dialect():
    fields = {
        "note": {"type": "STRING", "nullable": True},
        "floors": {"type": "ARRAY", "min_items": "1", "items": {"type": "INTEGER", "enum": ["3", "4"]}},
    }
    schema = {"type": "OBJECT", "properties": fields, "required": list(fields)}
    assert fill(schema) == {"note": None, "floors": [3]}


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        ({"properties": {"a": {"$ref": "#"}}, "required": ["a"]}, "without end"),
        ({"$ref": "other.json"}, "leads nowhere"),
        ({"type": "array", "minItems": 10**9}, "too large"),
    ],
)
def test_a_schema_without_a_value(schema, reason):
    with pytest.raises(UnfillableSchema, match=reason):
        fill(schema)
