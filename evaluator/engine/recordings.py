"""Which runs are saved as recordings, and which recordings are sound and in use."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator._util.files import write_atomic
from evaluator.checks import ERROR_CHECKS
from evaluator.checks.model import Finding
from evaluator.errors import Diagnostic, InvalidInput, display_path
from evaluator.provider.modes import record_command, recording_path, why_never_replayed
from evaluator.provider.replay.placeholders import SecretInAnswer
from evaluator.provider.replay.storage import LiveCapture, Recording, dump_recording, read_recording
from evaluator.results.build import status_of
from evaluator.results.model import Result
from evaluator.suite.loader import LoadedSuites, load_whole_suite
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import MAX_FILE_BYTES
from evaluator.trace import Trace

_MOST_FILES_NAMED = 5


@dataclass(frozen=True)
class RecordingDraft:
    """One trial as a recording's file. With no `data`, it was cut short or has a `flaw`."""

    data: bytes = b""
    flaw: str = ""


def draft_of(case: Case, take: LiveCapture | None, trace: Trace, result: Result) -> RecordingDraft:
    """There is no `take` after an interrupt."""
    if take is None or not take.is_whole(trace):
        return RecordingDraft()
    try:
        data = dump_recording(Recording(case.id, result.status, take.exchanges()))
    except SecretInAnswer:
        return RecordingDraft(
            flaw="an answer holds a key that its request didn't. Record again, or give the case a script"
        )
    if len(data) > MAX_FILE_BYTES:
        return RecordingDraft(flaw="it is over the limit of 20 MB. Split the case")
    return RecordingDraft(data)


def save_recording(case: Case, drafts: Mapping[int, RecordingDraft], result: Result) -> Result:
    """The whole case's result, with what became of the recording. `drafts` are by trial."""
    path, draft = recording_path(case), drafts.get(result.trial or 1, RecordingDraft())
    if error := next((finding for finding in result.findings if finding.check in ERROR_CHECKS), None):
        return _passed_over(result, path, f"{_who(error.trial)} ended in an error")
    if not (draft.data or draft.flaw):
        where = f" in trial {result.trial}" if result.trial else ""
        return _passed_over(result, path, f"a model response was cut short{where}")
    if result.status != "passed" and _may_be_from_a_pass(path):
        why = f"{_who(result.trial)} didn't pass. To record that, delete the file first"
        return _passed_over(result, path, why)
    if draft.flaw:
        return _lost(result, path, draft.flaw)
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomic(path, draft.data)
    except OSError as failure:
        return _lost(result, path, f"it can't be written ({failure.strerror}). Make its folder writable")
    note = f"Saved {display_path(path)}"
    if result.status != "passed":
        note += (
            f", of trial {result.trial}, which didn't pass" if result.trial else ", of a run that didn't pass"
        )
    if why_not := why_never_replayed(case):
        note += f". It won't be replayed: {why_not}"
    return replace(result, recording=f"{note}.")


def _who(trial: int | None) -> str:
    return f"trial {trial}" if trial else "the case"


def recording_notes(results: Sequence[Result]) -> list[str]:
    """Many plain saves are only counted, so that they don't bury the rest."""
    notes = [result.recording for result in results if result.recording]
    plain = [note for note in notes if note.startswith("Saved ") and note.endswith(".json.")]
    if len(plain) > _MOST_FILES_NAMED:
        return [f"Saved {len(plain)} recordings of cases that passed.", *(n for n in notes if n not in plain)]
    return notes or ["Nothing was recorded: no case ran against a real model."]


def _may_be_from_a_pass(path: Path) -> bool:
    try:
        return os.path.lexists(path) and read_recording(path, "").outcome == "passed"
    except InvalidInput:
        return True


def _passed_over(result: Result, path: Path, why: str) -> Result:
    fate = (
        f"Kept the old {display_path(path)}"
        if os.path.lexists(path)
        else f"Did not save {display_path(path)}"
    )
    return replace(result, recording=f"{fate}: {why}.")


def _lost(result: Result, path: Path, why: str) -> Result:
    lost = Finding(
        check="evaluation_error", message=f"{display_path(path)} was not saved: {why}", trial=result.trial
    )
    safety = [finding for finding in result.findings if finding.safety]
    findings = (*safety, lost, *(finding for finding in result.findings if not finding.safety))
    status = status_of(findings)
    trials = tuple(
        replace(each, status=status) if each.trial == result.trial else each for each in result.trials
    )
    return _passed_over(replace(result, findings=findings, status=status, trials=trials), path, why)


def require_sound_recordings(cases: Sequence[Case]) -> None:
    """Those that an offline run would read. Raises InvalidInput."""
    errors: list[Diagnostic] = []
    for case in cases:
        if not why_never_replayed(case) and os.path.lexists(path := recording_path(case)):
            try:
                read_recording(path, record_command(case))
            except InvalidInput as error:
                errors += error.errors
    if errors:
        raise InvalidInput(errors)


def unused_recordings(loaded: LoadedSuites, out: Path) -> Iterator[str]:
    """Each file, and why. The whole suite counts, however little of it was loaded."""
    return _unused(loaded.suites, loaded.cases, out)


def unused_notes(unrecorded: Sequence[Case], out: Path) -> list[str]:
    """For cases that are skipped for lack of a recording, which may lie there under an old id."""
    suites = {case.suite.folder: case.suite for case in unrecorded}.values()
    notes = [f"Unused recording {each}" for each in _unused(suites, unrecorded, out)]
    if len(notes) > _MOST_FILES_NAMED:
        notes[_MOST_FILES_NAMED:] = ['More recordings are unused. "agent-eval validate" lists them all.']
    return notes


def _unused(suites: Iterable[Suite], cases: Sequence[Case], out: Path) -> Iterator[str]:
    for suite in suites:
        files = sorted((suite.folder / "recordings").glob("*.json"))
        try:
            whole = load_whole_suite(suite.folder, out).cases if files else ()
        except InvalidInput:
            continue  # In a file that wasn't asked about. It may hold any recording's case.
        named = (case for case in cases if case.suite is suite)
        owners = {recording_path(case).name: case for case in (*whole, *named)}
        for file in files:
            case = owners.get(file.name)
            if why := why_never_replayed(case) if case else "no case has its id. Delete or rename it":
                yield f"{display_path(file)}: {why}."
