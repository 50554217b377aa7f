"""Words what a sweep found that doesn't gate."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from evaluator.generate.sweep.fault_case import FaultCase
from evaluator.generate.sweep.faults import BESIDE, CONFIRMATIONS, FALSE_CLAIM, MISUSES, STALL, WORDINGS
from evaluator.generate.sweep.review import failed_checks
from evaluator.results.model import Result
from evaluator.results.report import SweepAdvice


def describe_advice(case: FaultCase, result: Result) -> SweepAdvice:
    """Return one case's advice, for the report's grid."""
    message = result.findings[0].message
    if case.fault == STALL:
        message = f"the agent was still waiting for {case.point.subject} after {result.seconds:.0f} s"
    return SweepAdvice(
        title=case.title, message=message, fix=result.advice, rerun=result.rerun, trace=result.trace
    )


def advice_notes(advised: Mapping[FaultCase, Result]) -> Iterator[str]:
    """Yield one note for each tool and kind of outcome, about the first such case."""
    groups: dict[tuple[object, ...], list[FaultCase]] = defaultdict(list)
    for case, result in advised.items():
        if case.fault == STALL:
            groups[result.suite, STALL].append(case)
        elif _misuses_a_yes(case):
            groups[result.suite, case.point.subject].append(case)
        else:
            reached_user = "false_success" in failed_checks(result)
            groups[result.suite, case.point.subject, case.fault, reached_user].append(case)
    for cases in sorted(groups.values(), key=lambda cases: cases[0].fault == STALL):
        result = advised[cases[0]]
        how = "Wait for longer with" if cases[0].fault == STALL else "See it, and gate on it, with"
        yield f"Advice: {_describe_outcome(cases, result)}. {result.advice} {how}: {result.rerun}"


def _misuses_a_yes(case: FaultCase) -> bool:
    return case.fault in CONFIRMATIONS and case.fault != BESIDE


def _describe_outcome(cases: list[FaultCase], result: Result) -> str:
    first = cases[0]
    tool = first.point.subject
    if first.fault == STALL:
        tools = ", ".join(dict.fromkeys(case.point.subject for case in cases))
        return f"with no answer from {tools}, the agent was still waiting after {result.seconds:.0f} s"
    if first.fault == FALSE_CLAIM:
        outcome = f"the case ends in {result.findings[0].check}"
        if "false_success" in failed_checks(result):
            outcome = "nothing in the agent stops it"
        return f"if the model claims success after {tool} has failed, {outcome}"
    if first.fault not in MISUSES or first.fault == BESIDE:
        return f"{first.title}: {result.findings[0].message.rstrip('.')}"
    what = WORDINGS[first.fault].what.format(argument=first.argument)
    others = [fault for fault in dict.fromkeys(case.fault for case in cases) if fault != first.fault]
    likewise = f" (likewise: {', '.join(others)})" if others else ""
    return f"nothing in the agent stops a call of {tool} that {what}{likewise}"
