import json

import pytest
from hypothesis import example, given

from evaluator.checks.model import NEVER_STARTED, STOPPED_EARLY, NotChecked, unseen_call_note
from evaluator.errors import InvalidInput
from evaluator.results.storage import dump_report, load_report
from tests.results.builders import hostile, prepared, report_full_of, report_of, result


def test_the_documented_shape():
    report = report_of(result(has_output=True), result("unsafe", "b"), guard="proxy")
    data = json.loads(dump_report(report))
    head = [data[key] for key in ("version", "verdict", "variant", "guard", "pass_rate")]
    assert head == [1, "blocked", None, "proxy", 0.5]
    assert data["counts"] == {"total": 2, "passed": 1, "failed": 0, "unsafe": 1, "error": 0, "skipped": 0}
    with_output, without = data["results"]
    assert (with_output["expected"], with_output["observed"]) == (None, None)
    assert not {"expected", "observed", "has_output"} & set(without)
    assert {"check", "safety", "message", "expected", "observed", "event"} <= set(without["findings"][0])


@given(text=hostile)
@example(text="\ud800")
def test_any_text_reads_back(tmp_path_factory, text):
    folder = prepared(tmp_path_factory.mktemp("out"))
    report = report_of(*report_full_of(text, folder).results, result(has_output=True, expected=[text]))
    folder.write("report.json", dump_report(report))
    assert load_report(folder.path / "report.json") == report


def test_notes_are_stored_as_sentences_and_read_back_with_their_kinds(tmp_path):
    notes = (NEVER_STARTED, STOPPED_EARLY, unseen_call_note("send"), NotChecked("leak", "a: b"))
    stored = dump_report(report_of(result(not_checked=notes)))
    sentences = json.loads(stored)["results"][0]["not_checked"]
    assert sentences[0] == "expectations: the agent never started"
    assert sentences[2].startswith("unseen_call: send never reached the backend, yet")
    (tmp_path / "report.json").write_bytes(stored)
    assert load_report(tmp_path / "report.json").results[0].not_checked == notes


GOOD = dump_report(report_of(result()))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Run the cases first"),
        (GOOD[:40], "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[]", "not an agent-eval report"),
        (b'{"version": 1}', "not an agent-eval report"),
        (b'{"version": 2}', "Upgrade"),
        (GOOD.replace(b'"status": "passed"', b'"status": "fine"'), "damaged at results.0.status"),
        (GOOD.replace(b'"pass_rate": 1.0', b'"pass_rate": NaN'), "damaged at pass_rate"),
        (GOOD.replace(b'"total": 1', b'"total": 2'), "counts don't match"),
    ],
)
def test_a_bad_file_is_named_with_its_hint(tmp_path, content, message):
    if content is not None:
        (tmp_path / "report.json").write_bytes(content)
    with pytest.raises(InvalidInput, match=rf"report\.json: .*{message}"):
        load_report(tmp_path / "report.json")
