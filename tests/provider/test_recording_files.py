from evaluator._util.json import MAX_DEPTH, parse_json
from evaluator.provider.replay.storage import RecordedExchange, Recording, dump_recording, read_recording


def test_a_body_nested_to_the_limit_reads_back(tmp_path):
    body = parse_json('{"a":' * MAX_DEPTH + "1" + "}" * MAX_DEPTH)
    exchange = RecordedExchange(turn=1, key={"protocol": "gemini", "model": "m", "messages": []}, body=body)
    (file := tmp_path / "a.json").write_bytes(dump_recording(Recording("a", "passed", (exchange,))))
    assert read_recording(file, "record").exchanges == (exchange,)
