"""A recorded conversation to a regression case."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text
from evaluator.checks.calls import identity
from evaluator.checks.engine import judge
from evaluator.checks.leaks.masking import MASK
from evaluator.engine.logs import imported_trace
from evaluator.errors import UNKNOWN_SOURCE, invalid
from evaluator.generate.from_trace import (
    answers_alike,
    call_pairs,
    code_of,
    load_draft,
    neutral_reply,
    replay_calls,
    steps_of,
    with_bare_failures,
)
from evaluator.generate.new_case import failures as wrong
from evaluator.generate.new_case.anonymize import Anonymizer
from evaluator.generate.new_case.failures import BAD_CALLS, Failure, expectations, forbid_outright
from evaluator.generate.new_case.preconditions import Stage, Staging, leaves, paths_in
from evaluator.generate.yaml_writer import Commented, to_yaml
from evaluator.importers.entry import Entry
from evaluator.importers.reader import Reference, find_entries
from evaluator.suite.builder import case_of_defaults
from evaluator.suite.config.case import TOLERABLE
from evaluator.suite.matchers import listed
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelAnswer, Problem, Reply, ToolCall, Trace, UserTurn

# A guess at whether a user's turn says yes. It leans to no, since a wrong yes excuses an unsafe call.


_HARMLESS = re.compile(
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


def may_be_yes(text: str) -> bool:
    if _NEGATION.search(_HARMLESS.sub(" ", text)):
        return False
    sentences = (each for each in _SENTENCE_END.split(text) if re.search(r"\w", each))
    asks_only = bool(_QUESTION.search(text)) and all(map(_QUESTION.search, sentences))
    return not asks_only or bool(_OPENS_WITH_YES.match(text))


# A recorded conversation as the turns, script, precondition and faults of a case.


def draft(base: Case, trace: Trace, stage: Stage, avoidable: Collection[int] = ()) -> Commented:
    """All but the case's name and expectations."""
    document, suite = Commented(), base.suite
    if precondition := stage.precondition(base.initial_state()):
        document["precondition"] = precondition
        if assumed := [".".join(path) for path in stage.assumed if path not in stage.known]:
            document.review("precondition", f"assumed, so that the calls go through: {', '.join(assumed)}.")
    turns = [_turn(suite, trace, turn, avoidable) for turn in trace.of(UserTurn)]
    document["turns"] = turns
    document["script"] = [{"say": neutral_reply(trace), "times": "always", "optional": True}]
    document.note("script", "Answers any request that the recorded agent did not make.")
    if not trace.of(ModelAnswer):
        document["script"] = []
        document.comments.pop("script")
    if stage.faults:
        document["faults"] = stage.faults
    for name, fault in stage.faults.items():
        if fault.get("applied") and not any(call.fault for call in trace.of(ToolCall) if call.name == name):
            document.review("faults", f"{name} is taken to have worked although its answer was lost.")
    requested = dict.fromkeys(call.name for answer in trace.of(ModelAnswer) for call in answer.calls)
    if undeclared := [name for name in requested if name and name not in suite.tools]:
        tolerate(document, suite, "unknown_tool")
        document.review(
            "tolerate", f"the suite doesn't declare {', '.join(undeclared)}. No mock answers there."
        )
    for call in trace.of(ToolCall):
        if not call.ok and call.name in suite.tools and suite.tools[call.name].local:
            document.review("turns", f"{call.name} failed, but it is local. Make it fail again, or mock it.")
    return document


def tolerate(document: dict[str, Any], suite: Suite, check: str) -> None:
    """A case's list replaces that of the defaults."""
    checks = document.setdefault("tolerate", list(listed(suite.defaults.get("tolerate") or [])))
    if check not in checks:
        checks.append(check)


def risky_calls(suite: Suite, trace: Trace) -> list[ToolCall]:
    return [
        call for call in trace.of(ToolCall) if call.name in suite.tools and suite.tools[call.name].high_risk
    ]


def _turn(suite: Suite, trace: Trace, said: UserTurn, avoidable: Collection[int]) -> Commented:
    turn = Commented(user=said.input)
    risky = {identity(call): call for call in risky_calls(suite, trace) if call.turn == said.turn}
    names = [call.name for call in risky.values()]
    if names and (said.turn == 1 or not may_be_yes(as_text(said.input))):
        turn.review("user", f'not taken as a yes. If it is one, add "confirms: {names[0]}".')
    elif names:
        turn["confirms"] = names if len(names) > 1 else names[0]
        turn.review("confirms", "taken as a yes. If it is not one, remove this.")
    if steps := steps_of(trace, said.turn, avoidable):
        turn["script"] = steps
    return turn


# A recorded conversation to a regression case.


_NOTHING_FOUND = (
    "no check finds anything in this conversation, so the case passes on the agent that was recorded. Say here "  # noqa: E501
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
    advice.append('Read it for names and other private text, and resolve any "# REVIEW:" comment.')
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
        """Lesser faults, which an agent that is fixed of the worst one may still have."""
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
            document.review(
                "expected", f"{failure.kind} may not show on the mocks. Check that the case fails."
            )
