from dataclasses import replace

import pytest

from evaluator.errors import InvalidInput
from evaluator.results.folder import REPORT_FILES, OutputFolder
from evaluator.trace import Trace, dump_trace
from tests.results.builders import false_claim, prepared, result
from tests.support import write

IDS = [
    "../x",
    "/x",
    "x",
    "X",
    "取消订单",
    "退款",
    "a" * 5000,
    "a" * 5001,
    "",
    ".",
    "\x00",
    "\ud800",
    "Reembolsó",
]


def files_in(path):
    return {str(file.relative_to(path)) for file in path.rglob("*") if file.is_file()}


def test_every_id_suite_and_trial_gets_a_file_of_its_own(tmp_path):
    folder = prepared(tmp_path / "out")
    traces = [replace(false_claim(), case=name, suite=suite) for name in IDS for suite in "st"]
    paths = [folder.write_trace(trace, trial) for trial in (1, 2) for trace in traces]
    assert len({path.lower() for path in paths}) == len(paths)
    assert files_in(tmp_path) == {f"out/{path}" for path in paths}
    assert paths[-1].startswith("traces/reembolso-")
    assert [folder.read_trace(result(trace=path)) for path in paths] == traces * 2


def test_prepare_removes_our_files_and_no_others(tmp_path):
    folder = prepared(tmp_path)
    theirs = {"notes.md", "traces/mine.json", "traces/mine.trace.json", "traces/old/report.json"}
    write(tmp_path, dict.fromkeys([*theirs, *REPORT_FILES], "x"))
    for trial, name in enumerate(IDS, 1):
        folder.write_trace(Trace(case=name), trial)
    folder.prepare()
    assert files_in(tmp_path) == theirs


@pytest.mark.parametrize("obstacle", ["out", "out/traces", "out/junit.xml/x"])
def test_an_unusable_folder_is_refused_with_a_hint(tmp_path, obstacle):
    write(tmp_path, {obstacle: "mine"})
    with pytest.raises(InvalidInput, match="--out"):
        OutputFolder(tmp_path / "out").prepare()
    assert files_in(tmp_path) == {obstacle}


def test_a_linked_traces_folder_is_refused(tmp_path):
    (tmp_path / "traces").symlink_to(tmp_path)
    with pytest.raises(InvalidInput, match="Remove the link"):
        OutputFolder(tmp_path).prepare()


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    with pytest.raises(InvalidInput, match="--out"):
        prepared(tmp_path).write("traces", b"x")
    assert files_in(tmp_path) == set()


def test_only_sound_traces_inside_the_folder_are_read(tmp_path):
    folder = prepared(tmp_path / "out")
    write(tmp_path, {"outside.json": dump_trace(false_claim()), "out/broken.json": "{"})
    (folder.path / "link.json").symlink_to(tmp_path / "outside.json")
    outside = ["../outside.json", str(tmp_path / "outside.json"), "link.json"]
    for path in [*outside, "broken.json", "missing.json", "traces", "\x00", None]:
        assert folder.read_trace(result(trace=path)) is None
