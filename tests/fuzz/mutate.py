"""Makes small random changes to valid data, text and bytes."""

import json

from tests.suite.samples import paths, replaced

PIECES = [
    *"\n\r\t\0\x1b\x85\xa0\u2028\u200b\u202e\ufeff\u3000\u0301\ud800",
    *"İßǅﬁ²½①٣１：。，😀{}[]()<>\"'`\\*&!#%|?$:,.-_/@=+~ ",
    *("{{", "}}", "{{ state }}", "{{ args.a[0] }}", "\r\n", "---\n", "- ", ": "),
    *("&a ", "*a", "<<: ", "```", "**"),
    *("\\u0000", "\\ud800", "%00", "%ff", "&#x110000;", "&#55296;", "../"),
    *("NaN", "1e999", "-0", "0x1f", "1,000.5"),
    *("null", "true", "(?i)", "(?P<a>", "{99999999999}", "http://["),
    *("9" * 400, "9" * 5000, " not ", "没有", " no "),
]
VALUES = [
    *(None, True, False, 0, 1, -1, 0.5, -0.0, 1e308, 1e-320, 2**63, 10**400, 200, 999),
    *("", " ", "a", "0", "-1", "nan", "inf", "{}", "[]", "[1]", '{"a": 1e999}', "9999-12-31T23:59:59-23:59"),
    *([], {}, [[]], [{}], [None], [""], {"": ""}, {"type": []}, {"type": {}}, {"$ref": "#"}, {"$regex": "("}),
]
ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030")


def _value_at(value, path):
    for step in path:
        value = value[step]
    return value


def mutate_data(rng, value, donor=None):
    """Return a copy of a value with a few parts changed.

    Keys and values are also taken from `donor`: they are likelier than noise to get past the first check.
    """
    donor = donor or value
    donor_paths = list(paths(donor))
    for _ in range(rng.choice((1, 1, 1, 2, 2, 4))):
        path = rng.choice([(), *paths(value)])
        donor_path = rng.choice(donor_paths or [()])
        donor_key = next((step for step in reversed(donor_path) if isinstance(step, str)), "a")
        mutated = _mutate_value(rng, _value_at(value, path), donor_key, _value_at(donor, donor_path))
        value = replaced(value, path, mutated)
    return value


def _mutate_value(rng, old, donor_key, donor_value):
    roll = rng.random()
    if roll < 0.25:
        return rng.choice(VALUES)
    if roll < 0.35:
        return donor_value
    if roll < 0.4:
        for _ in range(rng.choice((1, 1, 1, 30, 90, 110))):
            old = [old] if roll < 0.375 else {donor_key: old}
        return old
    if isinstance(old, str):
        if old.startswith(("{", "[")) and roll < 0.8:
            return _mutate_json_text(rng, old)
        return mutate_text(rng, old)
    if isinstance(old, dict) and old:
        key = rng.choice(list(old))
        rest = {other: item for other, item in old.items() if other != key}
        renamed = {**rest, mutate_text(rng, key): old[key]}
        return rng.choice(
            (rest, renamed, {**old, donor_key: donor_value}, {**old, donor_key: rng.choice(VALUES)})
        )
    if isinstance(old, list) and old:
        cut = rng.randrange(len(old))
        shorter = old[:cut] + old[cut + 1 :]
        longer = [*old[:cut], donor_value, *old[cut:]]
        return rng.choice((shorter, longer, old + old[cut:], rng.sample(old, len(old))))
    return rng.choice(VALUES)


def _mutate_json_text(rng, text):
    try:
        return json.dumps(mutate_data(rng, json.loads(text)))
    except (ValueError, RecursionError):
        return mutate_text(rng, text)


def mutate_text(rng, text):
    """Return a text with one span replaced, removed or repeated."""
    start = rng.randint(0, len(text))
    end = start + rng.choice((0, 0, 1, 2, 5, 20))
    piece = rng.choice(PIECES)
    original = text[start:end]
    roll = rng.random()
    if roll < 0.08:
        # A long run shows up a pattern that backtracks.
        unit = rng.choice((piece, original, original + piece)) or " "
        return text[:start] + unit * (rng.choice((300, 3000, 30_000)) // len(unit)) + text[end:]
    if roll < 0.15:
        return rng.choice((piece, text[:start], text[start:], text.upper()))
    return text[:start] + rng.choice((piece, piece + original, "", original * 2)) + text[end:]


def mutate_bytes(rng, text):
    """Mutate a text and encode it, sometimes in another encoding or with broken bytes."""
    for _ in range(rng.choice((1, 1, 2, 4))):
        text = mutate_text(rng, text)
    data = text.encode(rng.choice(ENCODINGS) if rng.random() < 0.15 else "utf-8", "backslashreplace")
    if rng.random() < 0.15:
        cut = rng.randint(0, len(data))
        data = data[:cut] + rng.randbytes(rng.randint(0, 3)) + data[cut + 1 :]
    return data


def mutate_file(rng, value, dump=json.dumps, donor=None):
    """Return the bytes of a file in which either the structure or the text has changed."""
    if rng.random() < 0.3:
        return mutate_bytes(rng, dump(value))
    return dump(mutate_data(rng, value, donor)).encode("utf-8", "backslashreplace")
