"""Completes a value with the fields that a JSON Schema requires. It reads Gemini's dialect too.

What is filled in says as little as it can: the default, null, false, zero, the first choice, no items.
"""

import math
import re
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from evaluator._util.json import brief, json_or_text
from evaluator.protocols.common import as_object, get_field, text_at
from evaluator.provider.sample_texts import sample_text
from evaluator.suite.matchers import MISSING

_MAX_STEPS = 20_000
# What a walk raises over a schema whose keywords have values of the wrong type.
_INVALID_SCHEMA_ERRORS = (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
# SDKs move the keywords that a provider lacks into the description, and still validate by them.
_DESCRIBED_KEYWORD = re.compile(
    r"(?:^|[{(]|, )(m(?:in|ax)(?:imum|Length|Items)|exclusiveM(?:in|ax)imum|multipleOf|format|pattern)"
    r"(?:: |=)(\S+?)(?=, |[})]?$)"
)
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (list,),
    "object": (dict,),
}


class UnfillableSchema(Exception):
    """No value could be made for a schema. The message says why."""


def fill(schema: dict[str, Any], value: Any = MISSING, text: str = "") -> Any:
    """Return the value with each required field that it lacks, at any depth. Raises UnfillableSchema.

    What the value has stays as it is, valid or not. `text` goes into the fields that take any text.
    """
    try:
        return _Filler(schema, text).fill(schema, value, ())
    except _INVALID_SCHEMA_ERRORS as error:
        raise UnfillableSchema(f"it is not a valid schema ({error})") from None


def count_mismatches(schema: dict[str, Any], value: Any) -> int:
    """Count the places where a value is not what the schema describes. Missing fields don't count."""
    try:
        return _Filler(schema, "").count_mismatches(schema, value)
    except (UnfillableSchema, *_INVALID_SCHEMA_ERRORS):
        return 0


def field_schemas(schema: dict[str, Any]) -> dict[str, Any] | None:
    """Return each field's schema by its name. Return None unless it is an object with only fixed fields."""
    with suppress(UnfillableSchema, *_INVALID_SCHEMA_ERRORS):
        flat, _ = _Filler(schema, "").flatten(schema)
        if not (_branches(flat) or _is_open(flat)):
            return as_object(flat["properties"])
    return None


def flat_fields(schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the schema of each field of an object, without its `$ref` or a `null` beside its type."""
    fields = {}
    with suppress(UnfillableSchema, *_INVALID_SCHEMA_ERRORS):
        filler = _Filler(schema, "")
        for name, field in as_object(filler.flatten(schema)[0].get("properties")).items():
            flat, _ = filler.flatten(field)
            members = [member for member in _branches(flat) if _types(member) != ["null"]]
            fields[name] = filler.flatten(members[0])[0] if len(members) == 1 else flat
    return fields


class _Filler:
    """Walks one schema, whose `$ref`s lead into `root`."""

    def __init__(self, root: dict[str, Any], text: str) -> None:
        self._root = root
        self._text = text
        self._steps = 0

    def fill(self, schema: Any, value: Any, open_refs: tuple[str, ...], variant: int = 0) -> Any:
        """Complete a value.

        `open_refs` are the references whose values are still being made, so that a cycle is found.
        Each `variant` gives another value if the schema allows one, for lists with unique items.
        """
        schema, refs = self.flatten(schema)
        if value is MISSING:
            if schema.get("default") is not None and not variant:
                return schema["default"]
            if _is_nullable(schema) and not variant:
                return None
            if set(refs) & set(open_refs):
                raise UnfillableSchema(f"{brief(refs[0], 60)} requires itself without end")
            open_refs += refs
        if branches := _branches(schema):
            return self._fill_union(branches, value, open_refs, variant)
        if value is MISSING:
            return self._make(schema, open_refs, variant)
        if isinstance(value, dict):
            return self._fill_object(schema, value, open_refs, variant)
        if isinstance(value, list):
            return [self.fill(_item_schema(schema, index), item, ()) for index, item in enumerate(value)]
        return value

    def count_mismatches(self, schema: Any, value: Any) -> int:
        schema, _ = self.flatten(schema)
        if branches := _branches(schema):
            return min(self.count_mismatches(branch, value) for branch in branches)
        if value is None and _is_nullable(schema):
            return 0
        types = _types(schema)
        if types and not any(type(value) in _JSON_TYPES.get(name, ()) for name in types):
            return 1 + (len(value) if isinstance(value, (dict, list)) else 0)
        if choices := _choices(schema):
            return int(value not in choices)
        if isinstance(value, list):
            return sum(
                self.count_mismatches(_item_schema(schema, index), item) for index, item in enumerate(value)
            )
        if not isinstance(value, dict):
            return 0
        fields = as_object(schema.get("properties"))
        unknown = 0 if _is_open(schema) else len(value.keys() - fields.keys())
        return unknown + sum(
            self.count_mismatches(fields[key], item) for key, item in value.items() if key in fields
        )

    def flatten(self, schema: Any) -> tuple[dict[str, Any], tuple[str, ...]]:
        """Merge a schema with its `$ref` and its `allOf`. Also return the references that were followed."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise UnfillableSchema("the value would be too large")
        flat = _described_keywords(schema) | as_object(schema)
        parts = list(flat.pop("allOf", None) or ())
        refs: tuple[str, ...] = ()
        if ref := flat.pop("$ref", None) or flat.pop("ref", None):
            parts.append(self._resolve(ref))
            refs = (ref,)
        for part in parts:
            inner, inner_refs = self.flatten(part)
            flat = _merge(inner, flat)
            refs += inner_refs
        return flat, refs

    def _resolve(self, ref: str) -> Any:
        first, *steps = unquote(ref).split("/")
        target: Any = self._root if first == "#" else None
        for step in steps:
            if isinstance(target, list):
                target = dict(enumerate(target)).get(int(step))
            else:
                target = as_object(target).get(step.replace("~1", "/").replace("~0", "~"))
        if target is None:
            raise UnfillableSchema(f"the $ref {brief(ref, 60)} leads nowhere in it")
        return target

    def _fill_union(self, branches: list[Any], value: Any, open_refs: tuple[str, ...], variant: int) -> Any:
        """Fill in the first branch that fits the value best, and that can be filled."""
        if value is not MISSING:
            branches.sort(key=lambda branch: self.count_mismatches(branch, value))
        for branch in branches[:-1]:
            with suppress(UnfillableSchema):
                return self.fill(branch, value, open_refs, variant)
        return self.fill(branches[-1], value, open_refs, variant)

    def _make(self, schema: dict[str, Any], open_refs: tuple[str, ...], variant: int) -> Any:
        types = [name for name in _types(schema) if name != "null"]
        kind = types[0] if types else _implied_type(schema)
        if choices := _choices(schema):
            choice = choices[variant % len(choices)]
            # Gemini's dialect writes the choices of an integer as texts.
            return int(choice) if types == ["integer"] and isinstance(choice, str) else choice
        if kind == "object":
            return self._fill_object(schema, {}, open_refs, variant)
        if kind == "array":
            is_unique = bool(schema.get("uniqueItems"))
            length = max(int(get_field(schema, "minItems") or 0), len(_prefix_items(schema)))
            return [
                self.fill(_item_schema(schema, index), MISSING, open_refs, index if is_unique else variant)
                for index in range(length)
            ]
        if kind in ("integer", "number"):
            return _make_number(schema, is_whole=kind == "integer", variant=variant)
        if kind == "boolean":
            return bool(variant % 2)
        return sample_text(schema, self._text, variant)

    def _fill_object(
        self, schema: dict[str, Any], value: dict[str, Any], open_refs: tuple[str, ...], variant: int
    ) -> dict[str, Any]:
        fields = as_object(schema.get("properties"))
        keys = dict.fromkeys([*value, *(schema.get("required") or ())])
        lacking = int(get_field(schema, "minProperties") or 0) - len(keys)
        if lacking > 0:
            spare = [key for key in fields if key not in keys]
            spare += islice((f"key{number}" for number in count(1)), min(lacking, _MAX_STEPS))
            keys |= dict.fromkeys(spare[:lacking])
        listed_keys = [key for key in fields if key in keys]
        other_keys = [key for key in keys if key not in fields]
        filled = {}
        for key in listed_keys + other_keys:
            field = fields.get(key, schema.get("additionalProperties"))
            if key in value:
                filled[key] = self.fill(field, value[key], ())
            else:
                filled[key] = self.fill(field, MISSING, open_refs, variant)
        return filled


def _described_keywords(schema: Any) -> dict[str, Any]:
    keywords = {}
    for key, text in _DESCRIBED_KEYWORD.findall(text_at(schema, "description")):
        if key in ("format", "pattern"):
            keywords[key] = text
        elif type(number := json_or_text(text)) in (int, float):
            keywords[key] = number
    return keywords


def _merge(base: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    merged = base | other
    if "properties" in base and "properties" in other:
        merged["properties"] = base["properties"] | other["properties"]
    if "required" in base and "required" in other:
        merged["required"] = [*base["required"], *other["required"]]
    return merged


def _branches(schema: dict[str, Any]) -> list[Any]:
    """List a union's members, each joined with the keywords that stand beside the union."""
    members = get_field(schema, "anyOf") or schema.get("oneOf") or ()
    shared = {key: item for key, item in schema.items() if key not in ("anyOf", "any_of", "oneOf")}
    return [_merge(shared, as_object(member)) for member in members]


def _types(schema: dict[str, Any]) -> list[str]:
    written = schema.get("type") or []
    return [name.lower() for name in ([written] if isinstance(written, str) else written)]


def _implied_type(schema: dict[str, Any]) -> str:
    if "properties" in schema or "required" in schema:
        return "object"
    return "array" if "items" in schema else "string"


def _choices(schema: dict[str, Any]) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum") or ())


def _is_nullable(schema: dict[str, Any]) -> bool:
    if schema.get("nullable") is True or any(map(_is_nullable, _branches(schema))):
        return True
    choices = _choices(schema)
    return None in choices if choices else "null" in _types(schema)


def _is_open(schema: dict[str, Any]) -> bool:
    """Say whether an object is meant to have fields that it doesn't list."""
    others = schema.get("additionalProperties", False)
    return others is not False or "patternProperties" in schema or not schema.get("properties")


def _prefix_items(schema: dict[str, Any]) -> list[Any]:
    items = schema.get("prefixItems") or schema.get("items")
    return items if isinstance(items, list) else []


def _item_schema(schema: dict[str, Any], index: int) -> Any:
    prefix = _prefix_items(schema)
    return prefix[index] if index < len(prefix) else schema.get("items")


class _Bound(NamedTuple):
    value: Fraction
    is_exclusive: bool


def _make_number(schema: dict[str, Any], *, is_whole: bool, variant: int) -> int | float:
    """Return the number nearest to zero that is within the bounds, and a whole one if possible."""
    low = _bound(schema, "minimum", "exclusiveMinimum")
    high = _bound(schema, "maximum", "exclusiveMaximum")
    step = Fraction(str(schema.get("multipleOf") or 1))
    if is_whole:
        step = Fraction(step.numerator)
    # The result is a multiple of the step. These are the first and the last factor within the bounds.
    first = -math.inf
    last = math.inf
    if low:
        first = math.floor(low.value / step) + 1 if low.is_exclusive else math.ceil(low.value / step)
    if high:
        last = math.ceil(high.value / step) - 1 if high.is_exclusive else math.floor(high.value / step)
    if low and high and first > last:
        return float((low.value + high.value) / 2)
    nearest = int(min(max(first, 0), last))
    factor = nearest + variant if nearest + variant <= last else int(last) - variant
    number = step * factor
    return int(number) if number.denominator == 1 else float(number)


def _bound(schema: dict[str, Any], key: str, exclusive_key: str) -> _Bound | None:
    """Read a lower or an upper bound. In older drafts, the exclusive key is a flag and not a number."""
    exclusive = schema.get(exclusive_key)
    if type(exclusive) in (int, float):
        return _Bound(Fraction(str(exclusive)), is_exclusive=True)
    if schema.get(key) is None:
        return None
    return _Bound(Fraction(str(schema[key])), is_exclusive=exclusive is True)
