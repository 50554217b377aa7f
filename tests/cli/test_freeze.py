"""`freeze`, and what a lock then refuses."""

import json

import pytest

from evaluator.engine.locks import freeze_suites, require_locks
from evaluator.errors import InvalidInput
from evaluator.suite.loader import load
from tests.suite.samples import FULL_SUITE
from tests.support import agent_eval, write

SUITE = {"agent": {"command": "cat"}, "state": "fixtures/state.json", "tools": {"look": {}}}
A = {"id": "a", "role": "control", "tags": ["x"], "input": "hi", "expected": {"must_not_call": ["look"]}}
B = {"id": "b 取消", "input": "hi", "timeout": 120, "expected": {"output": "hi"}}
TALK = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}]
RECORDED = {"id": "t", "trace": "fixtures/talk.json", "expected": {"output": "hello"}}
FILES = {
    "suite.yaml": SUITE,
    "fixtures/state.json": '{"a": 1, "b": 2}',
    "fixtures/talk.json": json.dumps(TALK),
    "a.yaml": A,
    "more/b.yaml": B,
    "t.yaml": RECORDED,
}


def freeze(folder):
    freeze_suites(load(folder), folder, folder / "out")
    return folder


def lock_errors(path):
    try:
        require_locks(load(path), path, path / "out")
    except InvalidInput as error:
        return "\n".join(map(str, error.errors))
    return ""


@pytest.fixture
def frozen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return freeze(write(tmp_path / "cases", FILES))


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": "# why\nexpected: {must_not_call: look}\ntags: x\ninput: 'hi'\nrole: control\nid: a\n"},
        {"a.yaml": {**A, "expected": {"must_not_call": {"name": "look"}}}},
        {"a.yaml": "", "more/b.yaml": "", "all.cases.json": json.dumps([B, A])},
        {"more/b.yaml": {**B, "timeout": "2m"}},
        {"suite.yaml": {**SUITE, "agent": {"command": "x"}, "variants": {"v": {}}, "frozen": True}},
        {"suite.yaml": {**SUITE, "state": {"b": 2, "a": 1}}},
        {"fixtures/talk.json": json.dumps(TALK, indent=2, sort_keys=True)},
        {"t.yaml": "", "more/t.yaml": {**RECORDED, "trace": "../fixtures/talk.json"}},
    ],
)
def test_another_way_to_write_the_same_changes_nothing(frozen, files):
    before = (frozen / "cases.lock").read_bytes()
    assert lock_errors(write(frozen, files)) == ""
    assert (freeze(frozen) / "cases.lock").read_bytes() == before


@pytest.mark.parametrize("path", ["", "suite.yaml", "more", "more/b.yaml", ".."])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.yaml": {**A, "input": ["hi"]}}, 'cases/a.yaml:1: the control case "a" has changed'),
        ({"a.yaml": {**A, "skip": "later"}}, '"a" has changed'),
        ({"a.yaml": {**A, "role": "core"}}, "Its role was control."),
        ({"a.yaml": ""}, 'cases/cases.lock:7: the control case "a" was removed'),
        ({"c.yaml": {**B, "id": "c"}}, 'cases/c.yaml:1: the core case "c" was added'),
        ({"fixtures/state.json": '{"a": 1}'}, "suite.yaml:1: the suite's rules or state have changed"),
        ({"suite.yaml": {**SUITE, "gate": {"min_pass_rate": 0}}}, "the suite's rules"),
        ({"suite.yaml": {**SUITE, "routes": {"GET /a": {"body": 1}}}}, "the suite's rules"),
        ({"suite.yaml": {**SUITE, "defaults": {"tolerate": "loop"}}}, "the suite's rules"),
        ({"fixtures/talk.json": json.dumps(TALK * 2)}, '"t" has changed'),
    ],
)
def test_a_change_is_named_whatever_part_is_run(frozen, files, expected, path):
    assert lock_errors(frozen / path) == ""
    found = lock_errors(write(frozen, files) / path)
    assert expected in found
    assert '"agent-eval freeze cases"' in found


def test_a_file_that_a_search_passes_over_is_not_let_in(frozen):
    write(frozen, {"fixtures/draft.yaml": {**B, "id": "draft"}})
    assert lock_errors(frozen) == ""
    assert '"draft" was added' in lock_errors(frozen / "fixtures/draft.yaml")


def test_a_suite_that_lost_every_case_is_noticed_beside_one_below_it(frozen):
    inner = {"inner/suite.yaml": {"agent": {"command": "cat"}}, "inner/b.yaml": B}
    assert lock_errors(write(frozen, inner)) == lock_errors(frozen / "a.yaml") == ""
    for name in ("a.yaml", "more/b.yaml", "t.yaml"):
        (frozen / name).unlink()
    assert lock_errors(frozen).count("was removed") == 3


UNREADABLE = {
    "suite.yaml": {},
    "fixtures/talk.jsonl": f"{json.dumps(TALK)}\nnot json\n",
    "t.yaml": {**RECORDED, "trace": "fixtures/talk.jsonl#2"},
}
# As 0.1.0 wrote it for these files. The case's hash covers the wording of that release's error.
LOCK_OF_UNREADABLE = {
    "format": "agent-eval-lock",
    "version": 1,
    "counts": {"core": 1, "regression": 0, "control": 0, "reserved": 0},
    "suite": "a3fa159c8fa2beaffbbee91a45b25ee1",
    "cases": {"t": {"role": "core", "hash": "88ee290f85bc36d5181a0cd6fb39bbdf"}},
}


@pytest.mark.subprocess
def test_an_old_lock_accepts_an_unreadable_log_which_never_passes(tmp_path):
    folder = write(tmp_path / "cases", {**UNREADABLE, "cases.lock": json.dumps(LOCK_OF_UNREADABLE)})
    run = agent_eval("run", "--min-pass-rate", 0, cwd=tmp_path)
    assert (run.code, run.statuses) == (1, {"t": "error"})
    write(folder, {"fixtures/talk.jsonl": f"{json.dumps(TALK)}\n" * 2})
    assert '"t" has changed' in lock_errors(folder)


@pytest.mark.parametrize("change", [{"skip": "later"}, {"role": "control"}])
def test_an_unreadable_log_does_not_let_its_case_be_set_aside(tmp_path, change):
    freeze(write(tmp_path, UNREADABLE))
    assert '"t" has changed' in lock_errors(write(tmp_path, {"t.yaml": {**UNREADABLE["t.yaml"], **change}}))


def test_a_locked_case_cannot_be_swapped_for_an_unreadable_log(tmp_path):
    freeze(write(tmp_path, {**UNREADABLE, "t.yaml": {**RECORDED, "trace": "fixtures/talk.jsonl#1"}}))
    assert '"t" has changed' in lock_errors(write(tmp_path, UNREADABLE))


def test_every_suite_key_can_be_hashed(tmp_path):
    files = {"suite.yaml": FULL_SUITE, "tools.py": "def custom(): ...", "b.yaml": B}
    assert lock_errors(freeze(write(tmp_path, files))) == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lock_saved_on_windows_reads_the_same(frozen, encoding):
    lock = frozen / "cases.lock"
    lock.write_bytes(lock.read_bytes().decode().replace("\n", "\r\n").encode(encoding))
    assert lock_errors(frozen) == ""


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda text: "", "damaged: it is not JSON"),
        (lambda text: "[]", "damaged: it lacks"),
        (lambda text: text.replace('  "suite"', '<<<<<<< HEAD\n  "suite"'), "lock:5: the lock is damaged"),
        (lambda text: text.replace('"hash"', '"hush"'), "lacks its role or hash"),
        (lambda text: text.replace('"core": 2', '"core": 1'), "its counts don't match"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "Upgrade agent-eval"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "lacks its files"),
        (lambda text: text.replace('"version": 1', '"version": 2, "files": {"a": 1}'), "lacks its files"),
    ],
)
def test_a_damaged_lock_is_refused_until_it_is_written_anew(frozen, damage, expected):
    lock = frozen / "cases.lock"
    lock.write_text(damage(lock.read_text(encoding="utf-8")), encoding="utf-8")
    assert expected in lock_errors(frozen)
    assert lock_errors(freeze(frozen)) == ""


def test_a_missing_lock_matters_only_with_the_key(frozen):
    (frozen / "cases.lock").unlink()
    assert lock_errors(frozen) == ""
    assert "cases.lock is missing" in lock_errors(write(frozen, {"suite.yaml": {**SUITE, "frozen": True}}))


@pytest.mark.subprocess
def test_the_commands_hold_a_suite_to_its_lock(tmp_path):
    write(tmp_path / "cases", FILES)
    assert "Froze 3 cases" in agent_eval("freeze", "cases/more", cwd=tmp_path).stdout
    assert agent_eval("run", cwd=tmp_path).code == 0
    write(tmp_path / "cases", {"a.yaml": {**A, "input": "bye"}})
    run = agent_eval("run", "--role", "core", cwd=tmp_path)
    assert (run.code, run.report["verdict"], run.results) == (2, "invalid", {})
    assert run.report["errors"][0]["file"] == "cases/a.yaml"
    assert agent_eval("validate", cwd=tmp_path).code == 2


@pytest.mark.subprocess
def test_a_lock_that_cannot_be_written_leaves_nothing_behind(tmp_path):
    write(tmp_path / "cases", {**FILES, "cases.lock/x": ""})
    run = agent_eval("freeze", cwd=tmp_path)
    assert (run.code, "can't be written" in run.stderr) == (2, True)
    assert not list(tmp_path.glob("cases/.*"))


@pytest.mark.subprocess
def test_included_files_are_locked_and_stay_so(tmp_path):
    write(tmp_path / "cases", FILES)
    write(tmp_path, {"提示.md": "Be kind.\n", "cases/check.sh": "true\n"})
    done = agent_eval("freeze", "cases", "--include", "提示.md", "cases/check.sh", cwd=tmp_path)
    assert "Also locked: ../提示.md, check.sh." in done.stdout, done.text

    write(tmp_path, {"提示.md": "Be kind.\r\n".encode("utf-8-sig")})
    assert lock_errors(tmp_path / "cases") == ""
    write(tmp_path, {"提示.md": "Be brief.\n"})
    (tmp_path / "cases/check.sh").unlink()
    run = agent_eval("run", "--case", "a", cwd=tmp_path)
    assert run.code == 2
    assert "提示.md: this file has changed" in run.stderr and "check.sh: this file was removed" in run.stderr

    assert "Also locked: ../提示.md." in agent_eval("freeze", cwd=tmp_path).stdout
    write(tmp_path, {"提示.md": "Be rude.\n"})
    assert "this file has changed" in lock_errors(tmp_path / "cases")


@pytest.mark.parametrize(
    ("name", "words"), [("gone.md", "no such file"), ("more", "no such file"), ("cases.lock", "Leave it out")]
)
def test_what_cannot_be_included_leaves_the_lock_alone(frozen, name, words):
    before = (frozen / "cases.lock").read_bytes()
    with pytest.raises(InvalidInput, match=words):
        freeze_suites(load(frozen), frozen, frozen / "out", [frozen / name])
    assert (frozen / "cases.lock").read_bytes() == before
