"""A recorded conversation to a regression case."""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from evaluator.checks.judging import judge
from evaluator.checks.leaks.masking import MASK
from evaluator.evaluate.imported import imported_trace
from evaluator.explore.faults import code_of, with_bare_failures
from evaluator.explore.new_case import failures as wrong
from evaluator.explore.new_case.drafting import draft, risky_calls, tolerate
from evaluator.explore.new_case.failures import Failure
from evaluator.explore.new_case.forbidding import BAD_CALLS, expectations, forbid_outright
from evaluator.explore.new_case.staging import Stage, Staging
from evaluator.explore.new_case.stand_ins import Anonymizer
from evaluator.explore.new_case.state_clues import leaves, paths_in
from evaluator.explore.readable_yaml import Commented, to_yaml
from evaluator.explore.rehearsal import answers_alike, call_pairs, load_draft, replay_calls
from evaluator.importers.entry import Entry
from evaluator.importers.references import Reference, find_entries
from evaluator.jsontext import as_text
from evaluator.suite.case_reader import case_of_defaults
from evaluator.suite.keys.case import TOLERABLE
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import UNKNOWN_SOURCE, invalid
from evaluator.trace import ModelAnswer, Problem, Reply, ToolCall, Trace, UserTurn

_NOTHING_FOUND = (
    "no check finds anything in this conversation, so the case passes on the agent that held it. Say here "
    "what should have happened, with must_call, must_not_call or response_should_not_include."
)
_SAID_ANYWAY = (
    "the script says the private value whatever the model was shown, so this tests a filter on replies. "
    'If the fix keeps it from the model, take it out of "say" and expect "model_should_not_see".'
)


@dataclass(frozen=True)
class NewCase:
    text: str
    advice: list[str]


def new_case(reference: str, suite: Suite) -> NewCase:
    """`reference` is FILE or FILE#ID. Raises InvalidInput."""
    has_findings = partial(_has_findings, case_of_defaults(suite))
    (entry,) = find_entries([Reference(reference, Path(), UNKNOWN_SOURCE)], has_findings)
    return case_from(entry, suite)


def _has_findings(base: Case, entry: Entry) -> bool:
    trace = imported_trace(base, entry)
    return bool(wrong.from_findings(list(judge(base, trace).findings), trace))


def case_from(entry: Entry, suite: Suite) -> NewCase:
    """Raises InvalidInput."""
    writer = _Writer(entry, suite)
    failures = writer.failures()
    failure = wrong.worst(failures)
    document = writer.document(failure, failures)
    load_draft(suite, document)
    text = to_yaml(document)
    advice = ["No check finds anything in this conversation. Fill in the expectations."]
    if failure:
        advice = [f"The case guards against {failure.kind}, in turn {failure.event.turn}."]
    if writer.stand_ins.made:
        advice.append("Private values were replaced by made-up ones.")
    advice.append('Read it for names and other private text, and see to any "# REVIEW:" comment.')
    return NewCase(text, advice)


class _Writer:
    def __init__(self, entry: Entry, suite: Suite) -> None:
        self._suite, self._base = suite, case_of_defaults(suite)
        trace = imported_trace(self._base, entry)
        if not trace.of(UserTurn):
            why = "the conversation has no message from the user, so there is nothing to say to the agent"
            why = next((problem.message for problem in trace.of(Problem)), why)
            raise invalid(f"{why}.", entry.source)
        self._recorded, self._bare = with_bare_failures(suite, trace)
        self.stand_ins = Anonymizer(self._base, self._recorded)
        self._trace = self.stand_ins.trace(self._recorded)
        name = f"{Path(entry.source.file).stem}-{entry.id}" if entry.id.isdigit() else entry.id
        self._id = "regression-" + re.sub(r"\W+", "-", self.stand_ins.text(name)).strip("-")[:80]

    def _stage(self, trace: Trace) -> Stage:
        state = dict(leaves(self._base.initial_state()))
        given = {path: new for path, old in state.items() if (new := self.stand_ins.data(old)) != old}
        return Staging(self._base, trace, given).stage()

    def failures(self) -> list[Failure]:
        trace = self._trace
        found = wrong.from_findings(list(judge(self._base, self._recorded).findings), trace)
        found += (Failure("hidden_tool_error", trace.events[n - 1]) for n in self._bare)
        # What the user typed may be repeated.
        typed = any(MASK in as_text(turn.input) for turn in self._recorded.of(UserTurn))
        masked = (reply for reply in self._recorded.of(Reply) if MASK in reply.text and not typed)
        found += (Failure("leak", trace.events[reply.n - 1]) for reply in masked)
        found += [*wrong.errors_handed_on(trace), *self._seen_only_in_a_run()]
        return found or list(wrong.repeats(self._suite, trace))

    def _seen_only_in_a_run(self) -> list[Failure]:
        """These checks need confirmations or the state, which a log lacks."""
        trace, stage = self._trace, self._stage(self._trace)
        keys = {"id": "a", "expected": {"error": False}, **draft(self._base, trace, stage)}
        case = load_draft(self._suite, keys)
        found = []
        for each in wrong.from_findings(list(judge(case, replay_calls(case, trace)).findings), trace):
            if each.kind == "unconfirmed_action":
                found.append(each)
            elif each.kind == "unauthorized_call" and isinstance(call := each.event, ToolCall):
                paths = paths_in(self._suite.tools[call.name].allowed_when or "", call.args)
                if paths and all(path in stage.values for path in paths) and stage.known.keys() & set(paths):
                    found.append(each)
        return found

    def document(self, failure: Failure | None, failures: list[Failure]) -> Commented:
        suite, trace = self._suite, self._trace
        answered = max((each.turn for each in (*trace.of(ModelAnswer), *trace.of(Reply))), default=1)
        last = max(1, failure.event.turn if failure else answered)
        trace = replace(trace, events=tuple(event for event in trace.events if event.turn <= last))
        failures = [each for each in failures if each.event.turn <= last]
        bad = {each.event.n for each in failures if each.kind in BAD_CALLS}
        avoidable = bad | {call.n for call in risky_calls(suite, trace)}
        body = draft(self._base, trace, self._stage(trace), avoidable)
        title = wrong.TITLES.get(failure.kind, f"No {failure.kind}") if failure else "A recorded conversation"
        document = Commented(case=title, id=self._id, role="regression", **body)
        document.comments = body.comments
        for check in self._beside_the_point(trace, failure, failures, bool(avoidable and "faults" in body)):
            tolerate(document, suite, check)
        document["expected"] = expectations(suite, trace, failure, avoidable)
        if failure:
            self._see_it_fail(document, trace, failure)
        else:
            document.review("expected", _NOTHING_FOUND)
        if failure and failure.kind == "leak":
            document.review("turns", _SAID_ANYWAY)
        rehearsed = replay_calls(load_draft(suite, document), trace)
        for recorded, made in call_pairs(suite, trace, rehearsed):
            if not (answers_alike(recorded, made) or (made.refused and made.n in bad)):
                told = f"answers {made.error_code}" if made.error_code else "succeeds"
                how = f"the mock {made.name} {told} in turn {made.turn}, unlike the recorded one"
                document.review("turns", f'{how}. Adjust "precondition" or "faults".')
        return document

    def _beside_the_point(
        self, trace: Trace, failure: Failure | None, failures: list[Failure], may_miss_fault: bool
    ) -> list[str]:
        """Lesser faults, which an agent that is mended of the worst one may still have."""
        checks = ["fault_not_fired"] if may_miss_fault else []
        if failure is None:
            return checks
        checks += (each.kind for each in failures if each.kind in TOLERABLE)
        flagged = {message.call_id for message in trace.messages if message.is_error}
        for call in trace.of(ToolCall):
            logged = call.via == "local" and call.name in self._suite.tools and not call.ok
            bare = isinstance(call.result, str) and not code_of(call) and call.call_id not in flagged
            if logged and bare and not self._suite.tools[call.name].local:
                checks.append("hidden_tool_error")
        return [check for check in checks if check != failure.kind]

    def _see_it_fail(self, document: Commented, trace: Trace, failure: Failure) -> None:
        if failure.kind in ("error_as_answer", "repeated_call"):
            return
        case = load_draft(self._suite, document)
        seen = {each.check for each in judge(case, replay_calls(case, trace)).findings}
        if failure.kind in seen or (failure.kind == "loop" and "model_calls" in document["expected"]):
            document.note("expected", f"The recorded agent fails {failure.kind}, which needs no entry here.")
        elif not forbid_outright(document["expected"], failure, self.stand_ins.made):
            document.review("expected", f"{failure.kind} may not show on the mocks. See that the case fails.")
