"""Judges recorded conversations: the files given to `check`, and the cases that name a `trace`."""

import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from evaluator._util.processes import STOP_SIGNALS
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.checks.calls import RECORD_CALLS
from evaluator.engine.interrupts import INTERRUPTED
from evaluator.engine.options import OnResult, RunOptions
from evaluator.engine.pipeline import Outcome, process_trace, unfinished_result
from evaluator.engine.pool import Lost, Pool
from evaluator.engine.unmatched_fields import unmatched_in_logs
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.importers.entry import Entry
from evaluator.importers.reader import Reference, find_entries, read_entries
from evaluator.importers.to_trace import UnreadableLog
from evaluator.results.gate import RunFacts, decide
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.suite.case_builder import default_case
from evaluator.suite.expressions import EvaluationError
from evaluator.suite.loader import load_suite
from evaluator.suite.matchers import get_child
from evaluator.suite.model import Case, Suite
from evaluator.tools.backend import Refusal, validate_call
from evaluator.trace import HeldBack, ModelRequest, Problem, ToolCall, Trace, TraceWarning

# Conversations go to the workers in batches, and only those that are being judged are in memory.
_BATCH_ENTRIES = 32
_BATCH_CHARACTERS = 1_000_000
_DIED = "the evaluator's process died while it checked this conversation. Did it run out of memory?"


@dataclass(frozen=True)
class _Conversation:
    """An entry, and its index among all that are judged."""

    index: int
    entry: Entry


_Batch = list[_Conversation]
_CaseFor = Callable[[_Conversation], Case]


def check_files(files: Sequence[str], suite: Suite, options: RunOptions, on_result: OnResult) -> Report:
    """Apply a suite's rules and defaults to every conversation in the files, and return the report.

    Each of `files` is a path, or FILE#ID. One that can't be read doesn't keep the others from being
    checked. Raises InvalidInput if none can be.
    """
    started = time.monotonic()
    errors: list[Diagnostic] = []
    defaults = default_case(suite)
    case_for = partial(_case_from_defaults, defaults, len(files) > 1)
    options.interrupt.stop_raising()
    outcomes = _judge_entries(_dedupe_ids(_read_files(files, errors)), case_for, options, on_result)
    if errors and not outcomes:
        raise InvalidInput(errors)
    rate = suite.config.gate.min_pass_rate if options.min_pass_rate is None else options.min_pass_rate
    results = [outcome.result for outcome in outcomes]
    unmatched = unmatched_in_logs(defaults, results, whole_files=all(map(os.path.isfile, files)))
    facts = RunFacts(
        results=results,
        min_pass_rates={suite.name: rate},
        strict=options.strict_suites([suite]),
        warnings=(*options.warnings, *unmatched.warnings),
        notes=unmatched.notes,
        interrupted=any(outcome.interrupted for outcome in outcomes),
        errors=sorted(set(errors)),
        seconds=round(time.monotonic() - started, 3),
    )
    return decide(facts)


def check_cases(cases: Sequence[Case], options: RunOptions) -> dict[Case, Outcome]:
    """Judge the cases that name a `trace`. Raises InvalidInput."""
    found = find_conversations(cases).values()
    outcomes = _judge_entries(found, partial(_case_at, cases), options, lambda _: None)
    for case in cases[len(outcomes) :]:
        outcomes.append(Outcome(unfinished_result(case, INTERRUPTED), interrupted=True))
    return dict(zip(cases, outcomes, strict=True))


def suite_for_logs(path: Path) -> Suite:
    """Load the suite that --suite names, without its cases. Raises InvalidInput."""
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        message = "there is no such file or folder. Name the suite whose rules apply with --suite PATH."
        raise invalid(message, Source(display_path(path)))
    return load_suite(path)


def find_conversations(cases: Sequence[Case]) -> dict[Case, Entry]:
    """Return the conversation of each case that names one. Raises InvalidInput."""
    references = {
        case: Reference(case.config.trace, case.config.at("trace").folder, case.config.at("trace"))
        for case in cases
        if case.config.trace
    }
    return dict(zip(references, find_entries(list(references.values())), strict=True))


def imported_trace(case: Case, entry: Entry) -> Trace:
    """Turn a conversation into the case's trace. One that can't be read gives a trace that says why."""
    try:
        trace = entry.trace(case.suite.result_rules)
    except UnreadableLog as error:
        message = f"the conversation on line {entry.source.line} can't be read: {error}"
        file, line = entry.source
        problem = Problem(n=1, check="evaluation_error", message=message, file=file, line=line)
        return Trace(case=case.id, suite=case.suite.name, model="trace", events=(problem,))
    return replace(_apply_tool_rules(case, trace), case=case.id, suite=case.suite.name)


def _apply_tool_rules(case: Case, trace: Trace) -> Trace:
    """Mark the calls that the mock backend would have refused. A rule that breaks adds a problem."""
    events = list(trace.events)
    succeeded: set[str] = set()
    errors: dict[str, Source] = {}
    warnings = list(trace.warnings)
    is_spans = any(request.protocol == "spans" for request in trace.of(ModelRequest))
    for index, event in enumerate(events):
        if isinstance(event, HeldBack) and event.told is None:
            warnings += _warn_of_open_request(case, event, succeeded)
        if not isinstance(event, ToolCall):
            continue
        refusal = None
        call = _name_lone_argument(case, event) if is_spans else event
        try:
            refusal = _refusal(case, call, succeeded)
        except EvaluationError as error:
            errors[str(error)] = error.source
        except TimeLimitExceeded:
            errors[f"the rules of {call.name} did not end in the case's time"] = case.source
        events[index] = _with_refusal(call, refusal)
        if call.ok or call.may_have_worked:
            succeeded.add(call.name)
    for message, (file, line) in errors.items():
        problem = Problem(check="evaluation_error", message=message, file=file, line=line)
        events.append(replace(problem, n=len(events) + 1, turn=events[-1].turn))
    return replace(trace, events=tuple(events), warnings=tuple(warnings))


def _name_lone_argument(case: Case, call: ToolCall) -> ToolCall:
    """Give a bare value its name. A tool's span may hold only that, if the tool has one parameter."""
    tool = case.suite.tools.get(call.name)
    is_bare = isinstance(call.args, (str, int, float)) and not str(call.args).startswith("{")
    if not (tool and is_bare) or len(tool.declared_arguments) > 1:
        return call
    if not tool.declared_arguments:  # Its name is unknown, so a rule on it can't be judged.
        return call if tool.is_write else replace(call, args=None, unrecorded=(*call.unrecorded, "args"))
    ((name, schema),) = tool.declared_arguments.items()
    return replace(call, args={name: str(call.args) if get_child(schema, "type") == "string" else call.args})


def _warn_of_open_request(case: Case, request: HeldBack, succeeded: set[str]) -> list[TraceWarning]:
    """Warn of a request that has no result, and that `requires` or `allowed_when` would have refused."""
    call = ToolCall(
        name=request.name, args=request.args, unrecorded=("args",) if request.args is None else ()
    )
    try:
        refusal = _refusal(case, call, succeeded)
    except (EvaluationError, TimeLimitExceeded):
        refusal = Refusal("unauthorized_call", "its allowed_when could not be worked out", "allowed_when")
    if refusal is None or refusal.cause not in ("requires", "allowed_when"):
        return []
    message = f"a request for {request.name} has no result, so it may have run, but {refusal.reason}"
    return [TraceWarning("unauthorized_call", f"{message}. {RECORD_CALLS}", request.n)]


def _refusal(case: Case, call: ToolCall, succeeded: set[str]) -> Refusal | None:
    if call.name not in case.suite.tools:
        return None
    known = {} if "args" in call.unrecorded else {"args": call.args}
    with time_limit(case.config.timeout):
        return validate_call(case, call.name, known, succeeded)


def _with_refusal(call: ToolCall, refusal: Refusal | None) -> ToolCall:
    # One of our own traces may hold a refusal that was made with the state at hand. That one stands.
    if refusal and call.refused != "unauthorized_call":
        return replace(call, refused=refusal.kind, reason=refusal.reason, refusal_cause=refusal.cause)
    if call.refused in ("unknown_tool", "invalid_arguments"):
        return replace(call, refused=None, reason=None, refusal_cause=None)
    return call


def _judge_entries(
    found: Iterable[Entry], case_for: _CaseFor, options: RunOptions, on_result: OnResult
) -> list[Outcome]:
    """Judge conversations in the pool, and return their outcomes in the order of the entries.

    After an interrupt, the list ends with an error for the first entry that was left.
    """
    pool: Pool[_Batch, list[Result]] = Pool(
        partial(_work, case_for, options), _batches(found), size=options.jobs, interrupt=options.interrupt
    )
    by_index: dict[int, Outcome] = {}
    for batch, output in pool.run():
        for conversation, outcome in zip(batch, _batch_outcomes(batch, output, case_for), strict=True):
            by_index[conversation.index] = outcome
            on_result(outcome.result)
    outcomes = [by_index[index] for index in sorted(by_index)]
    if unstarted := next(pool.unstarted(), None):
        result = _error_result(case_for(unstarted[0]), f"{INTERRUPTED}, and none after it was checked")
        outcomes.append(Outcome(result))
        on_result(result)
    return outcomes


def _batches(found: Iterable[Entry]) -> Iterator[_Batch]:
    batch: _Batch = []
    size = 0
    for index, entry in enumerate(found):
        batch.append(_Conversation(index, entry))
        size += entry.size
        if len(batch) == _BATCH_ENTRIES or size >= _BATCH_CHARACTERS:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _batch_outcomes(batch: _Batch, output: list[Result] | Lost, case_for: _CaseFor) -> list[Outcome]:
    if not isinstance(output, Lost):
        return [Outcome(result) for result in output]
    interrupted = output is Lost.INTERRUPTED
    reason = INTERRUPTED if interrupted else _DIED
    return [Outcome(_error_result(case_for(conversation), reason), interrupted) for conversation in batch]


def _error_result(case: Case, reason: str) -> Result:
    return replace(unfinished_result(case, reason), model="trace")


def _work(case_for: _CaseFor, options: RunOptions, connection: Connection) -> None:
    """Run in a worker. It finishes its batch after Ctrl-C, unless the pool kills it for being slow."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    while batch := connection.recv():
        connection.send([_judge_entry(case_for(item), item.entry, options) for item in batch])


def _judge_entry(case: Case, entry: Entry, options: RunOptions) -> Result:
    try:
        return process_trace(case, imported_trace(case, entry), options)
    except Exception as error:
        reason = f"the evaluator failed on this conversation ({type(error).__name__}: {error})"
        return _error_result(case, reason)


def _case_at(cases: Sequence[Case], conversation: _Conversation) -> Case:
    return cases[conversation.index]


def _case_from_defaults(defaults: Case, many_files: bool, conversation: _Conversation) -> Case:
    entry = conversation.entry
    reference = f"{entry.source.file}#{entry.id}"
    name = entry.alias or entry.id
    needs_file = name.isdigit() or (many_files and not entry.alias)
    title = reference if needs_file else name
    return replace(defaults, id=name, title=title, source=entry.source, reference=reference)


def _read_files(files: Sequence[str], errors: list[Diagnostic]) -> Iterator[Entry]:
    """Yield the files' conversations, and add to `errors` for each file that can't be read."""
    for text in dict.fromkeys(files):
        try:
            yield from _read_reference(Reference(text, Path(), UNKNOWN_SOURCE))
        except InvalidInput as error:
            errors += error.errors


def _read_reference(reference: Reference) -> Iterator[Entry]:
    file, wanted = reference.split()
    if wanted is None:
        yield from read_entries(file)
        return
    # All that have the id: a result's rerun command is written before a later entry repeats its id.
    matching = (entry for entry in read_entries(file) if entry.id == wanted)
    if os.path.isfile(file) and (first := next(matching, None)):  # noqa: PTH113 (never raises)
        yield first
        yield from matching
    else:
        yield from find_entries([reference])


def _dedupe_ids(found: Iterator[Entry]) -> Iterator[Entry]:
    """Give a repeated id its file's name, and then a count, so that no two results share a name."""
    taken: dict[str, int] = {}
    for entry in found:
        name = entry.id
        if name in taken:
            name = f"{entry.source.file}#{entry.id}"
        while name in taken:
            taken[name] += 1
            name = f"{name} ({taken[name]})"
        taken[name] = 1
        yield entry if name == entry.id else replace(entry, alias=name)
