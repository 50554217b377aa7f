import pytest

from evaluator._util.json import MAX_DEPTH, parse_json
from evaluator.provider.modes import recording_path
from evaluator.provider.replay.storage import RecordedExchange, Recording, dump_recording, read_recording
from tests.support import load_case, write


def test_a_body_nested_to_the_limit_reads_back(tmp_path):
    body = parse_json('{"a":' * MAX_DEPTH + "1" + "}" * MAX_DEPTH)
    exchange = RecordedExchange(turn=1, key={"protocol": "gemini", "model": "m", "messages": []}, body=body)
    (file := tmp_path / "a.json").write_bytes(dump_recording(Recording("a", "passed", (exchange,))))
    assert read_recording(file, "record").exchanges == (exchange,)


@pytest.mark.parametrize(
    ("case_id", "name"),
    [
        ("取消订单：已发货 1001", "取消订单-已发货-1001"),
        ("Devolución año", "devolucion-ano"),
        ("../..\\\u202e?", "case"),
        ("退" * 150, "退" * 60),
    ],
)
def test_a_recordings_name_can_be_read(tmp_path, case_id, name):
    path = recording_path(load_case(tmp_path, {"id": case_id, "expected": {"output": "hi"}}))
    assert (path.parent, path.name.split(".")[0]) == (tmp_path / "recordings", name)
    assert len(path.name.encode()) < 255


def test_a_recording_that_was_stored_under_an_ascii_name_is_still_found(tmp_path):
    case = load_case(tmp_path, {"id": "取消订单", "expected": {"output": "hi"}})
    write(tmp_path, {"recordings/case.921172a24c48.json": "{}"})
    assert recording_path(case).name == "case.921172a24c48.json"
