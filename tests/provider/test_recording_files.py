from evaluator.jsontext import MAX_DEPTH, parse_json
from evaluator.provider.recordings.storage import Recorded, Recording, dump_recording, read_recording


def test_a_body_nested_to_the_limit_reads_back(tmp_path):
    body = parse_json("[" * MAX_DEPTH + "]" * MAX_DEPTH)
    (file := tmp_path / "a.json").write_bytes(
        dump_recording(Recording("a", "passed", (Recorded(1, {"messages": []}, body=body),)))
    )
    assert read_recording(file, "record").exchanges[0].body == body
