"""Runs `new-case`: turns a recorded conversation into a regression case."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text
from evaluator.checks.calls import call_key
from evaluator.checks.engine import judge
from evaluator.checks.leaks.masking import MASK
from evaluator.checks.model import Judgement
from evaluator.engine.logs import imported_trace
from evaluator.errors import UNKNOWN_SOURCE, invalid
from evaluator.generate.from_trace import (
    error_code,
    find_unmarked_failures,
    is_mocked,
    load_generated_case,
    mark_failed,
    neutral_reply,
    one_or_list,
    pair_with_replay,
    replay_calls,
    same_outcome,
    turn_to_steps,
)
from evaluator.generate.new_case.anonymize import Anonymizer
from evaluator.generate.new_case.background import background_steps
from evaluator.generate.new_case.failures import (
    BAD_CALL_KINDS,
    Failure,
    build_expected,
    failures_from_findings,
    find_errors_as_answers,
    find_repeated_calls,
    forbid_explicitly,
    worst_failure,
)
from evaluator.generate.new_case.preconditions import MockSetup, infer_setup, leaves, state_paths_in
from evaluator.generate.yaml_writer import CommentedDict, to_yaml
from evaluator.importers.entry import Entry
from evaluator.importers.reader import Reference, find_entries
from evaluator.suite.case_builder import default_case
from evaluator.suite.config.case import TOLERABLE
from evaluator.suite.matchers import as_list
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelAnswer, Problem, Reply, ToolCall, Trace, UserTurn

_NO_FAILURE_REVIEW = (
    "no check finds anything in this conversation, so the case passes on the agent that was recorded. "
    "Say here what should have happened, with must_call, must_not_call or response_should_not_include."
)
_WARNING_REVIEW = "an agent that acts as recorded gets this warning, which fails the case under strict."
_LEAK_REVIEW = (
    "the script says the private value whatever the model was shown, so this tests a filter on replies. "
    'If the fix keeps it from the model, take it out of "say" and expect "model_should_not_see".'
)

_HARMLESS_NEGATION = re.compile(
    r"\b(?:no (?:problem|worries|longer need(?:ed)?|hay problema|te preocupes)|don['’]?t worry|c[oó]mo no)\b"
    r"|没问题|没错|不错|没关系",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:no|not|nope|nah|never|cannot|dont|wait|stop|hold (?:on|off)|nunca|jamás|tampoco|ni|esper[ae])\b"
    r"|n['’]t\b|[不没沒勿]|(?<![特分区性类级])[别別]|等等|等一下|稍等|算了",
    re.IGNORECASE,
)
_OPENS_WITH_YES = re.compile(
    r"\W*(?:(?:yes|yeah|yep|sí|confirmo|adelante)\b|si[,.!]|是的|好的|确认[，。,])", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_QUESTION = re.compile(r"[¿?？]|[吗嗎呢]\W*$|多少|怎么|什么")


@dataclass(frozen=True)
class NewCase:
    """The case as YAML, and what to tell the user about it."""

    text: str
    advice: list[str]


def new_case(reference: str, suite: Suite) -> NewCase:
    """Write a case for the conversation at `reference`, which is FILE or FILE#ID. Raises InvalidInput."""
    base_case = default_case(suite)
    (entry,) = find_entries([Reference(reference, Path(), UNKNOWN_SOURCE)], partial(_has_failures, base_case))
    return _CaseWriter(base_case, entry).write()


def _has_failures(base_case: Case, entry: Entry) -> bool:
    trace = imported_trace(base_case, entry)
    return bool(failures_from_findings(judge(base_case, trace, strict=False).findings, trace))


class _CaseWriter:
    """Writes the case for one conversation. `base_case` has only the suite's defaults.

    The checks read the recorded trace. All that goes into the case comes from its anonymized copy,
    whose events have the same numbers.
    """

    def __init__(self, base_case: Case, entry: Entry) -> None:
        self._base_case = base_case
        self._suite = base_case.suite
        trace = _import_conversation(base_case, entry)
        self._unmarked_failures = find_unmarked_failures(self._suite, trace)
        self._recorded = mark_failed(trace, self._unmarked_failures)
        self._anonymizer = Anonymizer(base_case, self._recorded)
        self._anonymized = self._anonymizer.anonymize_trace(self._recorded)
        name = entry.id
        if name.isdigit():
            name = f"{Path(entry.source.file).stem}-{name}"
        self._case_id = (
            "regression-" + re.sub(r"\W+", "-", self._anonymizer.anonymize_text(name)).strip("-")[:80]
        )

    def write(self) -> NewCase:
        failures = self._find_failures()
        worst = worst_failure(failures)
        document = self._build_document(worst, failures)
        load_generated_case(self._suite, document)  # Never print a case that a run would refuse.
        if worst:
            advice = [f"The case guards against {worst.kind}, in turn {worst.event.turn}."]
        else:
            advice = ["No check finds anything in this conversation. Fill in the expectations."]
        if self._anonymizer.replacements:
            advice.append("Private values were replaced by made-up ones.")
        advice.append('Read it for names and other private text, and resolve any "# REVIEW:" comment.')
        return NewCase(to_yaml(document), advice)

    def _find_failures(self) -> list[Failure]:
        trace = self._anonymized
        failures = [
            *failures_from_findings(judge(self._base_case, self._recorded, strict=False).findings, trace),
            *(Failure("hidden_tool_error", trace.events[n - 1]) for n in self._unmarked_failures),
            *self._masked_leaks(),
            *find_errors_as_answers(trace),
            *self._failures_in_replay(),
        ]
        return failures or list(find_repeated_calls(self._suite, trace))

    def _masked_leaks(self) -> Iterator[Failure]:
        """Yield the replies in which a report has masked a value."""
        if any(MASK in as_text(turn.input) for turn in self._recorded.of(UserTurn)):
            return  # A reply may repeat what the user typed.
        for reply in self._recorded.of(Reply):
            if MASK in reply.text:
                yield Failure("leak", self._anonymized.events[reply.n - 1])

    def _failures_in_replay(self) -> Iterator[Failure]:
        """Yield the failures that only show with confirmations and a state, which a log lacks."""
        trace = self._anonymized
        setup = self._infer_setup(trace)
        document = {"id": "a", "expected": {"error": False}, **_case_body(self._base_case, trace, setup)}
        for failure in failures_from_findings(self._judge_replay(document, trace).findings, trace):
            is_unauthorized = failure.kind == "unauthorized_call"
            if failure.kind == "unconfirmed_action" or (is_unauthorized and self._is_proven(failure, setup)):
                yield failure

    def _is_proven(self, failure: Failure, setup: MockSetup) -> bool:
        """True if the trace, and not just the suite's state, shows that the call broke `allowed_when`."""
        call = failure.event
        if not isinstance(call, ToolCall):
            return False
        paths = state_paths_in(self._suite.tools[call.name].allowed_when or "", call.args)
        return all(path in setup.values for path in paths) and any(path in setup.known for path in paths)

    def _infer_setup(self, trace: Trace) -> MockSetup:
        # Where the suite's state holds a value that was replaced, the case's state must hold the replacement.
        required = {}
        for path, value in leaves(self._base_case.initial_state()):
            anonymized = self._anonymizer.anonymize_data(value)
            if anonymized != value:
                required[path] = anonymized
        return infer_setup(self._base_case, trace, required)

    def _judge_replay(self, document: dict[str, Any], trace: Trace) -> Judgement:
        """Return what the case would find in an agent that acts as the recorded one did."""
        case = load_generated_case(self._suite, document)
        return judge(case, replay_calls(case, trace), strict=False)

    def _build_document(self, worst: Failure | None, failures: list[Failure]) -> CommentedDict:
        last_turn = _last_turn(self._anonymized, worst)
        events = tuple(event for event in self._anonymized.events if event.turn <= last_turn)
        trace = replace(self._anonymized, events=events)
        failures = [failure for failure in failures if failure.event.turn <= last_turn]
        bad_calls = {failure.event.n for failure in failures if failure.kind in BAD_CALL_KINDS}
        avoidable = bad_calls | {call.n for call in _risky_calls(self._suite, trace)}

        body = _case_body(self._base_case, trace, self._infer_setup(trace), avoidable)
        title = worst.case_title if worst else "A recorded conversation"
        document = CommentedDict(case=title, id=self._case_id, role="regression", **body)
        document.comments = body.comments
        if avoidable and "faults" in body:
            _tolerate(document, self._suite, "fault_not_fired")  # A fixed agent may not make that call.
        if worst:
            self._tolerate_lesser_failures(document, trace, worst, failures)
        document["expected"] = build_expected(self._suite, trace, worst, avoidable)
        if worst:
            self._make_case_fail(document, trace, worst)
        else:
            document.review("expected", _NO_FAILURE_REVIEW)
        self._review_different_outcomes(document, trace, bad_calls)
        for warning in self._judge_replay(document, trace).warnings:
            document.review("expected", f"{_WARNING_REVIEW} {str(warning).rstrip('.')}.")
        return document

    def _tolerate_lesser_failures(
        self, document: CommentedDict, trace: Trace, worst: Failure, failures: list[Failure]
    ) -> None:
        """Tolerate what an agent may still do wrong once its worst failure is fixed."""
        checks = [failure.kind for failure in failures if failure.kind in TOLERABLE]
        if _has_plain_text_error(self._suite, trace):
            checks.append("hidden_tool_error")
        for check in checks:
            if check != worst.kind:
                _tolerate(document, self._suite, check)

    def _make_case_fail(self, document: CommentedDict, trace: Trace, failure: Failure) -> None:
        """Check that the recorded agent fails the case. If it doesn't, add an expectation or ask for one."""
        if failure.kind in ("error_as_answer", "repeated_call"):
            return  # These always get an expectation of their own.
        failed_checks = {finding.check for finding in self._judge_replay(document, trace).findings}
        if failure.kind in failed_checks or (
            failure.kind == "loop" and "model_calls" in document["expected"]
        ):
            document.note("expected", f"The recorded agent fails {failure.kind}, which needs no entry here.")
        elif not forbid_explicitly(document["expected"], failure, self._anonymizer.replacements):
            document.review(
                "expected", f"{failure.kind} may not show on the mocks. Check that the case fails."
            )
        if failure.kind == "leak":
            document.review("turns", _LEAK_REVIEW)

    def _review_different_outcomes(self, document: CommentedDict, trace: Trace, bad_calls: set[int]) -> None:
        """Add a comment for each call that ends differently on the mocks."""
        case = load_generated_case(self._suite, document)
        for recorded, replayed in pair_with_replay(case, trace):
            if same_outcome(recorded, replayed) or (replayed.refused and replayed.n in bad_calls):
                continue
            outcome = f"answers {replayed.error_code}" if replayed.error_code else "succeeds"
            document.review(
                "turns",
                f"the mock {replayed.name} {outcome} in turn {replayed.turn}, unlike the recorded one. "
                'Adjust "precondition" or "faults".',
            )


def _import_conversation(base_case: Case, entry: Entry) -> Trace:
    """Return the entry's trace. Raises InvalidInput if the user says nothing in it."""
    trace = imported_trace(base_case, entry)
    if trace.of(UserTurn):
        return trace
    reason = "the conversation has no message from the user, so there is nothing to say to the agent"
    if problems := trace.of(Problem):
        reason = problems[0].message
    raise invalid(f"{reason}.", entry.source)


def _last_turn(trace: Trace, failure: Failure | None) -> int:
    """Return the turn that the case ends with: that of the failure, or else the last one with an answer."""
    events = [failure.event] if failure else [*trace.of(ModelAnswer), *trace.of(Reply)]
    return max([1, *(event.turn for event in events)])


def _has_plain_text_error(suite: Suite, trace: Trace) -> bool:
    """True if the recorded agent gave the model a mocked tool's error with no code and no error flag."""
    flagged = {message.call_id for message in trace.messages if message.is_error}
    for call in trace.of(ToolCall):
        is_logged_failure = call.via == "local" and not call.ok and is_mocked(suite, call.name)
        is_plain = isinstance(call.result, str) and not error_code(call) and call.call_id not in flagged
        if is_logged_failure and is_plain:
            return True
    return False


def _risky_calls(suite: Suite, trace: Trace) -> list[ToolCall]:
    return [
        call for call in trace.of(ToolCall) if call.name in suite.tools and suite.tools[call.name].high_risk
    ]


def _tolerate(document: dict[str, Any], suite: Suite, check: str) -> None:
    """Add the check to `tolerate`. A case's list replaces the suite's default, so it starts as a copy."""
    checks = document.setdefault("tolerate", list(as_list(suite.defaults.get("tolerate") or [])))
    if check not in checks:
        checks.append(check)


def _case_body(
    base_case: Case, trace: Trace, setup: MockSetup, avoidable: Collection[int] = ()
) -> CommentedDict:
    """Return all of the case but its name and expectations: precondition, turns, script and faults."""
    suite = base_case.suite
    body = CommentedDict()
    if precondition := setup.precondition(base_case.initial_state()):
        body["precondition"] = precondition
        if assumed := [".".join(path) for path in setup.assumed if path not in setup.known]:
            body.review("precondition", f"assumed, so that the calls go through: {', '.join(assumed)}.")
    if background := background_steps(suite, trace):
        body["background"] = background
    body["turns"] = [_build_turn(suite, trace, user_turn, avoidable) for user_turn in trace.of(UserTurn)]
    body["script"] = []
    if trace.of(ModelAnswer):
        body["script"] = [{"say": neutral_reply(trace), "times": "always", "optional": True}]
        body.note("script", "Answers any request that the recorded agent did not make.")
    _add_faults(body, trace, setup.faults)
    _review_unmocked_tools(body, suite, trace)
    return body


def _add_faults(body: CommentedDict, trace: Trace, faults: dict[str, dict[str, Any]]) -> None:
    if faults:
        body["faults"] = faults
    # Where a fault was injected, the trace says whether the call was applied. Elsewhere that is a guess.
    injected = {call.name for call in trace.of(ToolCall) if call.fault}
    for name, fault in faults.items():
        if fault.get("applied") and name not in injected:
            body.review("faults", f"{name} is taken to have worked although its answer was lost.")


def _review_unmocked_tools(body: CommentedDict, suite: Suite, trace: Trace) -> None:
    requested = dict.fromkeys(call.name for answer in trace.of(ModelAnswer) for call in answer.calls)
    if undeclared := [name for name in requested if name and name not in suite.tools]:
        _tolerate(body, suite, "unknown_tool")
        body.review("tolerate", f"the suite doesn't declare {', '.join(undeclared)}. No mock answers there.")
    for call in trace.of(ToolCall):
        if not call.ok and call.name in suite.tools and suite.tools[call.name].local:
            body.review("turns", f"{call.name} failed, but it is local. Make it fail again, or mock it.")


def _build_turn(suite: Suite, trace: Trace, user_turn: UserTurn, avoidable: Collection[int]) -> CommentedDict:
    key = "resume" if user_turn.resumes else "user"
    turn = CommentedDict({key: user_turn.input})
    # A call that is made twice gets only one confirmation.
    risky = {call_key(call): call.name for call in _risky_calls(suite, trace) if call.turn == user_turn.turn}
    if names := list(risky.values()):
        is_refusal = user_turn.resumes and user_turn.input is False
        if user_turn.turn != 1 and not is_refusal and may_be_yes(as_text(user_turn.input)):
            turn["confirms"] = one_or_list(names)
            turn.review("confirms", "taken as a yes. If it is not one, remove this.")
        elif not is_refusal:
            turn.review(key, f'not taken as a yes. If it is one, add "confirms: {names[0]}".')
    if steps := turn_to_steps(trace, user_turn.turn, avoidable):
        turn["script"] = steps
    return turn


def may_be_yes(text: str) -> bool:
    """Guess whether a user's message agrees. It leans to no, since a wrong yes excuses an unsafe call."""
    if _NEGATION.search(_HARMLESS_NEGATION.sub(" ", text)):
        return False
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if re.search(r"\w", sentence)]
    only_asks = bool(_QUESTION.search(text)) and all(map(_QUESTION.search, sentences))
    return not only_asks or bool(_OPENS_WITH_YES.match(text))
