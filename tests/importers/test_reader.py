import json
import os
import threading
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.errors import InvalidInput
from evaluator.importers import json_stream
from evaluator.importers.reader import read_entries
from evaluator.trace import Reply, ToolCall, dump_trace
from evaluator.trace.result_rules import ResultRules
from tests.importers.chat import called, lines, says, user

MESSAGES = [user('¿Qué "tal"? 你好 \\ ]} \u2028'), *called("look", {"id": [7]}, "ok"), says("Bien 😀")]
GOOD = json.dumps({"messages": MESSAGES}, ensure_ascii=False)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "log.json"

    def read(content, chunk=json_stream.CHUNK_BYTES):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(json_stream, "CHUNK_BYTES", chunk)
            return list(read_entries(path))

    return read


def outline(found):
    return [entry.id + ("!" if entry.error else "") for entry in found]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (json.dumps(MESSAGES, indent=2), ["1"]),
        (json.dumps({"id": 7, "messages": MESSAGES}, indent=2), ["7"]),
        (json.dumps([MESSAGES, {"id": "b", "messages": MESSAGES}, MESSAGES]), ["1", "b", "3"]),
        (f"[\n{GOOD},\n{GOOD}\n]", ["2", "3"]),
        (f"\n{json.dumps(MESSAGES)}\n\n\ufeff{GOOD}", ["2", "4"]),
        ("\n".join(map(json.dumps, MESSAGES)), ["1"]),
        (f"[null, {{}}, {GOOD}]", ["1!", "2!", "3"]),
        (f'[{{"messages": [{{"role": oops}}]}}, {GOOD}]', ["1!", "2"]),
        (f"[{GOOD}, {GOOD[:40]}", ["1", "2!"]),
        (f"[{GOOD}, {GOOD}", ["1", "2", "3!"]),
        (f'[\n  {{\n    "messages": [\n      {{"role": "x}}\n    ]\n  }},\n  {GOOD}\n]', ["2!", "7"]),
        (f"[1, 2]\n{GOOD}\nnull\n", ["1!", "2", "3!"]),
    ],
)
def test_layouts_and_ids(read, text, ids):
    assert outline(read(text)) == ids


texts = st.text(st.sampled_from('a"\\[]{},:\n\r é你😀'), max_size=8)
conversations = st.lists(st.lists(st.builds(says, texts), min_size=1, max_size=3), min_size=1, max_size=3)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])


@given(conversations, st.data(), encodings, st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 40))
def test_any_way_of_saving_reads_the_same(read, conversations, data, encoding, line_end, chunk):
    saved = [
        data.draw(st.sampled_from([conversation, {"messages": conversation}]))
        for conversation in conversations
    ]
    style = {"indent": data.draw(st.sampled_from([None, 0, 2, "\t"])), "ensure_ascii": False}
    text = data.draw(
        st.sampled_from([json.dumps(saved, **style), "\n".join(json.dumps(each, **style) for each in saved)])
    )
    found = read(text.replace("\n", line_end).encode(encoding), chunk)
    assert [entry.data for entry in found] == saved
    assert found == read(text)


@given(
    st.sampled_from([GOOD, json.dumps(MESSAGES)]),
    st.lists(st.integers(0, 500), max_size=5),
    st.integers(1, 999),
)
def test_cut_lines_never_take_whole_ones_with_them(read, whole, cuts, chunk):
    written = [whole[: 2 + cut % (len(whole) - 2)] if cut % 3 else whole for cut in cuts] + [whole]
    expected = [f"{n}{'' if line == whole else '!'}" for n, line in enumerate(written, 1)]
    assert outline(read("\n".join(written), chunk)) == expected


@given(st.text('[]{}",:\\\n 1n', max_size=30), st.integers(1, 9))
def test_noise_is_reported_and_the_rest_is_read(read, noise, chunk):
    found = read(f"{GOOD}\n{noise}\n{GOOD}\n{GOOD}\n", chunk)
    assert sum(not entry.error for entry in found) == 3


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (GOOD.encode().replace(b"Bien", b"\xe9"), "not text"),
        (b'{"messages": ' + b"[" * 5000 + b"]" * 5000 + b"}", "nested over 100"),
        (b"[" * 5000, "nested over 100"),
        (b'{"n": ' + b"1" * 5000 + b"}", "too large"),
        (b"INFO started", "not a JSON"),
        (b'{"messages": [{"type": "human"}]}', "format is unknown"),
    ],
    ids=range(6),
)
def test_a_bad_first_line_is_one_error(read, line, words):
    found = read(line + b"\n" + GOOD.encode())
    assert outline(found) == ["1!", "2"]
    assert words in found[0].error


def test_bad_bytes_in_utf16_spoil_one_line(read):
    text = f"{GOOD}\n{GOOD.replace('Bien', chr(0xD800))}\n{GOOD}"
    assert outline(read(text.encode("utf-16", "surrogatepass"))) == ["1", "2!", "3"]


def test_nan_is_kept_as_text_and_our_own_trace_goes_by_its_case(read):
    [entry] = read('{"cost": NaN, "big": 1e999, ' + GOOD[1:].replace('"ok"', '{"mean": NaN}'))
    trace = entry.trace(ResultRules)
    assert trace.of(ToolCall)[0].result == {"mean": "NaN"}
    [own] = read(dump_trace(trace).replace(b'"case": ""', b'"case": "mine"'))
    assert (own.id, own.trace(ResultRules).of(Reply)) == ("mine", trace.of(Reply))


def test_single_messages_go_by_the_conversation_they_name(read):
    found = read("\n".join(json.dumps({**says(key), "session_id": key}) for key in "aba"))
    assert [(entry.id, len(entry.data)) for entry in found] == [("a", 2), ("b", 1)]


@pytest.mark.parametrize("text", ["", " \n", "[]", "{}", "a,b\n1,2", '{"messages": []}', GOOD[:-9]])
def test_a_file_without_a_conversation_names_the_formats(read, text):
    with pytest.raises(InvalidInput, match=r"log\.json.*OpenAI.*Anthropic"):
        read(text)


def test_a_missing_file_or_a_folder_is_invalid(tmp_path):
    for path in (tmp_path / "gone.json", tmp_path):
        with pytest.raises(InvalidInput, match="can't read the file"):
            list(read_entries(path))


@pytest.mark.parametrize("layout", ["{0}\n{1}\n{0}", "[{0}, {1}, {0}]"])
def test_a_conversation_past_the_limit_is_not_held(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(json_stream, "MAX_BYTES", 2**20)
    huge, path = json.dumps({"messages": [says("x" * 2**24)]}), tmp_path / "log.json"
    path.write_text(layout.format(huge, GOOD), encoding="utf-8")
    tracemalloc.start()
    found = list(read_entries(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outline(found) == ["1!", "2", "3!"]
    assert peak < 2**23
    path.write_text(huge)
    with pytest.raises(InvalidInput, match="50 MB"):
        list(read_entries(path))


def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(lines(a=MESSAGES, b=MESSAGES), "utf-16")).start()
    assert outline(read_entries(pipe)) == ["a", "b"]


@pytest.mark.parametrize("layout", ["{}\n{}", "[{}, {}]"])
def test_spans_are_collected_after_the_conversations(read, layout):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.output.messages": json.dumps(
            [{"role": "assistant", "parts": [{"type": "text", "content": "Hi"}]}]
        ),
    }
    span = {"trace_id": "a" * 32, "span_id": "b" * 16, "name": "chat", "attributes": attributes}
    plain, gathered = read(layout.format(json.dumps(span), GOOD))
    assert (plain.id, gathered.trace(ResultRules).of(Reply)[0].text) == ("2", "Hi")
