"""Saves live runs as recordings, and finds the recordings that are damaged or unused."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator._util.files import write_atomic
from evaluator.checks import ERROR_CHECKS
from evaluator.checks.model import Finding
from evaluator.engine.pipeline import Outcome
from evaluator.errors import Diagnostic, InvalidInput, display_path
from evaluator.provider.modes import no_replay_reason, record_command, recording_path
from evaluator.provider.replay.placeholders import SecretInResponse
from evaluator.provider.replay.storage import LiveCapture, Recording, dump_recording, read_recording
from evaluator.results.build import status_from_findings
from evaluator.results.model import Result
from evaluator.suite.loader import load_suite_with_cases
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import MAX_FILE_BYTES
from evaluator.trace import Trace

_MAX_FILES_NAMED = 5


@dataclass(frozen=True)
class RecordingDraft:
    """One trial as the content of a recording's file. With neither field, the trial was cut short."""

    data: bytes = b""
    error: str = ""


def draft_recording(case: Case, capture: LiveCapture | None, trace: Trace, result: Result) -> RecordingDraft:
    """Turn a live trial into a draft. There is no `capture` after an interrupt."""
    if capture is None or not capture.is_complete(trace):
        return RecordingDraft()
    try:
        data = dump_recording(Recording(case.id, result.status, capture.exchanges()))
    except SecretInResponse:
        return RecordingDraft(
            error="an answer holds a key that its request didn't. Record again, or give the case a script"
        )
    if len(data) > MAX_FILE_BYTES:
        return RecordingDraft(error="it is over the limit of 20 MB. Split the case")
    return RecordingDraft(data)


def save_recording(case: Case, drafts: Mapping[int, RecordingDraft], result: Result) -> Outcome:
    """Save the trial that `result` shows, if it may be saved, and note what happened in the result.

    `drafts` are by trial number.
    """
    path = recording_path(case)
    draft = drafts.get(result.trial or 1, RecordingDraft())
    if reason := _reason_not_to_save(draft, result, path):
        return Outcome(_not_saved(result, path, reason))
    if error := draft.error or _write(path, draft.data):
        return Outcome(_not_saved(_with_save_error(result, path, error), path, error))
    remarks = _remarks(case, result)
    saved = replace(result, recording=f"Saved {display_path(path)}{remarks}.")
    return Outcome(saved, routine_recording=not remarks)


def recording_notes(outcomes: Sequence[Outcome]) -> list[str]:
    """Return the report's notes on what was recorded. Many routine saves are only counted."""
    notes = []
    routine = [outcome for outcome in outcomes if outcome.routine_recording]
    if len(routine) > _MAX_FILES_NAMED:
        notes.append(f"Saved {len(routine)} recordings of cases that passed.")
        outcomes = [outcome for outcome in outcomes if not outcome.routine_recording]
    notes += [outcome.result.recording for outcome in outcomes if outcome.result.recording]
    return notes or ["Nothing was recorded: no case ran against a real model."]


def require_readable_recordings(cases: Sequence[Case]) -> None:
    """Raise InvalidInput if a recording that an offline run would read is damaged."""
    errors: list[Diagnostic] = []
    for case in cases:
        path = recording_path(case)
        if no_replay_reason(case) or not os.path.lexists(path):
            continue
        try:
            read_recording(path, record_command(case))
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)


def unused_recordings(suites: Iterable[Suite], cases: Sequence[Case], out: Path) -> Iterator[str]:
    """Yield a sentence for each recording that no case replays.

    The whole suite counts, however few of its cases were loaded.
    """
    for suite in suites:
        files = sorted((suite.folder / "recordings").glob("*.json"))
        if not files:
            continue
        try:
            all_cases = load_suite_with_cases(suite.folder, out).cases
        except InvalidInput:
            continue  # The mistake is in a file that wasn't asked about, which may hold any recording's case.
        loaded = [case for case in cases if case.suite is suite]
        owners = {recording_path(case).name: case for case in (*all_cases, *loaded)}
        for file in files:
            owner = owners.get(file.name)
            reason = no_replay_reason(owner) if owner else "no case has its id. Delete or rename it"
            if reason:
                yield f"Unused recording {display_path(file)}: {reason}."


def unused_recording_notes(unrecorded: Sequence[Case], out: Path) -> list[str]:
    """Return notes for cases that lack a recording, since it may be there under an old id."""
    suites = {case.suite.folder: case.suite for case in unrecorded}.values()
    notes = list(unused_recordings(suites, unrecorded, out))
    if len(notes) > _MAX_FILES_NAMED:
        notes[_MAX_FILES_NAMED:] = ['More recordings are unused. "agent-eval validate" lists them all.']
    return notes


def _reason_not_to_save(draft: RecordingDraft, result: Result, path: Path) -> str | None:
    for finding in result.findings:
        if finding.check in ERROR_CHECKS:
            return f"{_trial_name(finding.trial)} ended in an error"
    if not (draft.data or draft.error):
        where = f" in trial {result.trial}" if result.trial else ""
        return f"a model response was cut short{where}"
    if result.status != "passed" and _may_be_from_a_pass(path):
        return f"{_trial_name(result.trial)} didn't pass. To record that, delete the file first"
    return None


def _trial_name(trial: int | None) -> str:
    return f"trial {trial}" if trial else "the case"


def _may_be_from_a_pass(path: Path) -> bool:
    try:
        return os.path.lexists(path) and read_recording(path, "").outcome == "passed"
    except InvalidInput:
        return True


def _write(path: Path, data: bytes) -> str | None:
    """Write a recording, or return why that failed."""
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomic(path, data)
    except OSError as error:
        return f"it can't be written ({error.strerror}). Make its folder writable"
    return None


def _remarks(case: Case, result: Result) -> str:
    """Return what is unusual about a saved recording, as the rest of its sentence."""
    remarks = ""
    if result.status != "passed" and result.trial:
        remarks = f", of trial {result.trial}, which didn't pass"
    elif result.status != "passed":
        remarks = ", of a run that didn't pass"
    if reason := no_replay_reason(case):
        remarks += f". It won't be replayed: {reason}"
    return remarks


def _not_saved(result: Result, path: Path, reason: str) -> Result:
    action = "Kept the old" if os.path.lexists(path) else "Did not save"
    return replace(result, recording=f"{action} {display_path(path)}: {reason}.")


def _with_save_error(result: Result, path: Path, reason: str) -> Result:
    """Make the case an error, unless it is unsafe. Safety findings stay first."""
    error = Finding(
        check="evaluation_error", message=f"{display_path(path)} was not saved: {reason}", trial=result.trial
    )
    safety = [finding for finding in result.findings if finding.safety]
    others = [finding for finding in result.findings if not finding.safety]
    findings = (*safety, error, *others)
    status = status_from_findings(findings)
    trials = list(result.trials)
    if result.trial:
        trials[result.trial - 1] = replace(trials[result.trial - 1], status=status)
    return replace(result, findings=findings, status=status, trials=tuple(trials))
