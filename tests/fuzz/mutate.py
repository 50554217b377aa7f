"""Small random changes to sound data, text and bytes."""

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


def at(value, path):
    for step in path:
        value = value[step]
    return value


def mutate_data(rng, value, donor=None):
    """`donor` lends keys and values, which are likelier than noise to get past the first check."""
    donor = donor or value
    lent = list(paths(donor))
    for _ in range(rng.choice((1, 1, 1, 2, 2, 4))):
        path, loan = rng.choice([(), *paths(value)]), rng.choice(lent or [()])
        name = next((step for step in reversed(loan) if isinstance(step, str)), "a")
        value = replaced(value, path, _changed(rng, at(value, path), name, at(donor, loan)))
    return value


def _changed(rng, old, name, loan):
    roll = rng.random()
    if roll < 0.25:
        return rng.choice(VALUES)
    if roll < 0.35:
        return loan
    if roll < 0.4:
        for _ in range(rng.choice((1, 1, 1, 30, 90, 110))):
            old = [old] if roll < 0.375 else {name: old}
        return old
    if isinstance(old, str):
        return _changed_json(rng, old) if old[:1] in ("{", "[") and roll < 0.8 else mutate_text(rng, old)
    if isinstance(old, dict) and old:
        key = rng.choice(list(old))
        rest = {each: item for each, item in old.items() if each != key}
        renamed = {**rest, mutate_text(rng, key): old[key]}
        return rng.choice((rest, renamed, {**old, name: loan}, {**old, name: rng.choice(VALUES)}))
    if isinstance(old, list) and old:
        cut = rng.randrange(len(old))
        shorter, longer = old[:cut] + old[cut + 1 :], [*old[:cut], loan, *old[cut:]]
        return rng.choice((shorter, longer, old + old[cut:], rng.sample(old, len(old))))
    return rng.choice(VALUES)


def _changed_json(rng, text):
    try:
        return json.dumps(mutate_data(rng, json.loads(text)))
    except (ValueError, RecursionError):
        return mutate_text(rng, text)


def mutate_text(rng, text):
    start = rng.randint(0, len(text))
    end = start + rng.choice((0, 0, 1, 2, 5, 20))
    piece, own, roll = rng.choice(PIECES), text[start:end], rng.random()
    if roll < 0.08:
        # A long run shows up a pattern that backtracks.
        unit = rng.choice((piece, own, own + piece)) or " "
        return text[:start] + unit * (rng.choice((300, 3000, 30_000)) // len(unit)) + text[end:]
    if roll < 0.15:
        return rng.choice((piece, text[:start], text[start:], text.upper()))
    return text[:start] + rng.choice((piece, piece + own, "", own * 2)) + text[end:]


def mutate_bytes(rng, text):
    for _ in range(rng.choice((1, 1, 2, 4))):
        text = mutate_text(rng, text)
    data = text.encode(rng.choice(ENCODINGS) if rng.random() < 0.15 else "utf-8", "backslashreplace")
    if rng.random() < 0.15:
        cut = rng.randint(0, len(data))
        data = data[:cut] + rng.randbytes(rng.randint(0, 3)) + data[cut + 1 :]
    return data


def mutate_file(rng, value, dump=json.dumps, donor=None):
    """The bytes of a file in which either the structure or the text has changed."""
    if rng.random() < 0.3:
        return mutate_bytes(rng, dump(value))
    return dump(mutate_data(rng, value, donor)).encode("utf-8", "backslashreplace")
