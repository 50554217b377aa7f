"""Parsing of YAML and JSON: scalars, encodings, lines and limits."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.errors import InvalidInput
from evaluator.suite.loader import load
from evaluator.suite.parser import parse_documents
from tests.suite.samples import CASE, SUITE, json_values
from tests.support import write


def parse(text, file="a.yaml"):
    errors = []
    values = [value for value, _ in parse_documents(text, file, errors)]
    assert errors == []
    return values


@pytest.mark.parametrize(
    "text", ["yes", "NO", "on", "0123", "12:30", "2026-01-05", "1e3", "0x1f", "+34", "1_0", ".inf"]
)
def test_scalars_that_stay_text(text):
    assert parse(f"a: {text}") == [{"a": text}]


def test_scalars_that_are_not_text():
    values = parse("[TRUE, False, nUll, ~, 0, -7, 1.5, 79.00, '1', !!str 2]")
    assert json.dumps(values) == '[[true, false, null, null, 0, -7, 1.5, 79.0, "1", "2"]]'
    assert parse("{1001: a, true: b}") == [{"1001": "a", "true": "b"}]


def test_ordinary_comments_stay_comments():
    text = "a: b # 1 c\nc: d #note\ne: 'f' #1\ng: 2 #3\nh: |\n  order #4\n"
    assert parse(text) == [{"a": "b", "c": "d", "e": "f", "g": 2, "h": "order #4\n"}]


def test_merge_keys_give_way_to_explicit_and_earlier_keys():
    (value,) = parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 3\n  <<: [*a, *b]")
    assert value["c"] == {"x": 3, "y": 1, "z": 2}
    assert value["c"].sources["z"].line == 2


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_files_read_the_same_however_they_are_saved(tmp_path, encoding, end):
    text = {
        "suite.yaml": SUITE + "state: state.json",
        "state.json": '{"名": "ñ"}\n',
        "c.yaml": "---\n# none\n---\n" + CASE.replace("hi", "|\n  取消\n  ¿sí?") + "---\n",
    }
    (case,) = load(write(tmp_path, {k: v.replace("\n", end).encode(encoding) for k, v in text.items()})).cases
    assert (case.config.input, case.source.line, case.suite.state) == ("取消\n¿sí?\n", 4, {"名": "ñ"})


@pytest.mark.parametrize(
    ("name", "content", "start"),
    [
        ("c.yaml", "case: a\ninput: 取消".encode("gbk") + b"\xff", "c.yaml:2: this is not UTF-8"),
        ("cases.json", '[\n{"id": 1,,}]', "cases.json:2: this is not valid JSON"),
        ("cases.json", '{"id":\nNaN}', "cases.json:2: NaN is not"),
        ("s.json", '{"a": 1,\n"a": 2}', 's.json:2: the key "a" is repeated'),
        ("s.json", '{"a":\n1e999}', "s.json:2: 1e999 is not"),
        ("s.json", "[]", "s.json:1: a state file holds one mapping"),
        ("c.yaml", "a: &a [*a]", 'c.yaml:1: "*a" refers to no finished'),
        ("c.yaml", "a: {<<: 1}", 'c.yaml:1: "<<" merges mappings only'),
    ],
)
def test_a_file_that_cannot_be_read(errors, name, content, start):
    valid = {"suite.yaml": SUITE + "state: s.json", "s.json": "{}", "valid.yaml": CASE}
    (diagnostic,) = errors({**valid, name: content})
    assert diagnostic.startswith(start)


@pytest.mark.parametrize("file", ["a.yaml", "a.json"])
def test_nesting_is_limited_to_100(file):
    assert parse("[" * 100 + "]" * 100, file)
    for depth in (101, 100_000):
        with pytest.raises(InvalidInput, match="over 100 levels"):
            parse("[" * depth + "]" * depth, file)


def test_aliases_cannot_nest_past_the_limit():
    with pytest.raises(InvalidInput, match="over 100 levels"):
        parse("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100)))


HUGE = {
    "size": lambda: ("c.yaml", "#" * (20 * 2**20 + 1), "20 MB"),
    "aliases": lambda: (
        "c.yaml",
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)),
        "over a million",
    ),
    "aliases of long text": lambda: ("c.yaml", f"a: &a {'x' * 10**6}\nb: [{'*a,' * 1000}]", "over a million"),
    "dense cases": lambda: ("cases.json", "[" + "[]," * 6_000_000 + "1]", "over a million"),
    "dense state": lambda: ("s.json", '{"a": [' + "{}," * 6_000_000 + "1]}", "over a million"),
    "a list on each line": lambda: (
        "c.yaml",
        ("- " + "[\n " * 50 + "]" * 50 + "\n") * 30_000,
        "over a million",
    ),
    "many lines": lambda: ("c.yaml", "#a\n" * 6_000_000 + "x: [", "not valid YAML"),
}
LOAD_IN_500_MB = """
import pathlib, resource
resource.setrlimit(resource.RLIMIT_DATA, (500 * 10**6,) * 2)
from evaluator.suite.loader import load
load(pathlib.Path())
"""


@pytest.mark.subprocess
@pytest.mark.parametrize("kind", HUGE)
def test_huge_input_is_refused_in_bounded_memory(tmp_path, kind):
    name, text, message = HUGE[kind]()
    write(tmp_path, {"suite.yaml": "state: s.json", "s.json": "{}", name: text.encode()})
    done = subprocess.run([sys.executable, "-c", LOAD_IN_500_MB], capture_output=True, text=True, timeout=120)
    (tmp_path / name).unlink()
    assert message in done.stderr.splitlines()[-1]


def test_commas_in_json_text_are_not_values():
    assert parse(json.dumps(["," * 2_000_000]), "a.json") == [["," * 2_000_000]]


@given(json_values(), st.sampled_from([None, 1]), st.booleans())
def test_json_reads_as_the_standard_library_reads_it(value, indent, escaped):
    text = json.dumps([value], indent=indent, ensure_ascii=escaped)
    assert json.dumps(parse(text, "a.json")) == json.dumps([[value]])


PIECES = [
    *"[]{}:,-#\"'\\|?\t\n 1",
    ": ",
    "- ",
    "\n  ",
    "&a ",
    "*a",
    "<<: ",
    "---\n",
    "a",
    "\x85",
    "中",
    "%",
    " #1",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["a.yaml", "a.json"]))
def test_any_text_parses_or_is_refused_with_a_line(text, file):
    try:
        documents = parse_documents(text, file, [])
    except InvalidInput as error:
        assert error.errors[0].source.line >= 1
    else:
        assert all(source.line >= 1 for _, source in documents)
