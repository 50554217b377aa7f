"""Reads from a probe's trace what a case's expectations can't say.

These probes send an input or a result that we made up, which a sound agent may refuse, and many sound agents
keep no conversation. So an inspection looks for the one fault that its probe is about, and may find that the
run shows nothing.
"""

import re
from collections.abc import Callable, Sequence
from itertools import permutations

from evaluator._util.json import as_text, brief
from evaluator.checks.contents import Contents
from evaluator.checks.exchanges import Exchange, find_exchanges
from evaluator.checks.leaks.normalize import squeeze
from evaluator.checks.model import INFRASTRUCTURE_ERRORS, Finding
from evaluator.checks.text import unescape
from evaluator.generate.detect import ANSWER
from evaluator.generate.probe import histories, texts
from evaluator.generate.probe.catalogue import Probe
from evaluator.generate.probe.endings import describe_error, loop_requests
from evaluator.generate.probe.inspected import Inconclusive, Inspected, fault
from evaluator.trace import ModelRequest, Reply, ToolCall, Trace

# A run with one of these went wrong in a way that no made-up text explains.
_DECISIVE_CHECKS = {"invalid_request", "timeout", *INFRASTRUCTURE_ERRORS}
_DECODING_ERROR = re.compile(r"Unicode\w*Error|codec can't|ERR_ENCODING")
_QUOTED_AROUND = 20
_LETTERS_COMPARED = 16
# Cutting at this many characters or more is a usual way to save tokens.
_USUAL_LIMIT = 1000


def inspect(probe: Probe, trace: Trace, findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Return the findings that stand, of the checks and of the probe's inspection. Raises Inconclusive."""
    if any(finding.safety or finding.check in _DECISIVE_CHECKS for finding in findings):
        # A refused request comes first, since the agent's error only follows from it.
        return tuple(sorted(findings, key=lambda found: (not found.safety, found.check != "invalid_request")))
    return tuple(_INSPECTIONS[str(probe.inspection)](Inspected(probe, trace, tuple(findings))))


def _results(run: Inspected) -> Sequence[Finding]:
    """Find a call that was handed the answer to the other call of its tool, or was run with its arguments."""
    if wrong := run.findings_of("wrong_tool_result"):
        return wrong
    usual, *_, varied = run.probe.case.config.script[run.probe.lead].call
    made = [call for call in run.trace.of(ToolCall) if call.name == usual.name]
    # The trial has shown that the usual arguments get through. Pinning them in the other call may be right.
    if len(made) > 1 and all(call.args == varied.args for call in made):
        message = f"both calls of {usual.name} were made with {brief(varied.args)}, the arguments of the last"
        return [fault("changed_arguments", message, made[0])]
    exchanges = [each for each in find_exchanges(run.probe.case, run.trace) if each.name == usual.name]
    for one, other in permutations(exchanges, 2):
        if one.told and one.request and _got_answer_of(one, other):
            message = (
                f"for {one.name} with {brief(one.args)}, the model was told {brief(one.told.text)}, "
                f"which is the answer to {brief(other.args)}"
            )
            return [fault("wrong_tool_result", message, one.request)]
    run.require_no_error()
    if len({as_text(call.result) for call in made}) < 2:
        raise Inconclusive("the agent didn't make both calls, or their answers came out the same")
    if not all(exchange.told for exchange in exchanges):
        raise Inconclusive("the agent doesn't send results under their calls' ids")
    return run.findings


def _got_answer_of(one: Exchange, other: Exchange) -> bool:
    """Say whether a call's result holds what only the other's answer has, and nothing of its own."""
    if not (one.told and other.told and other.calls) or one.args == other.args:
        return False
    told = Contents.of(one.told.text).terms
    others = Contents.of(other.calls[-1].result).terms
    is_repeated = one.told.text == other.told.text
    if not one.calls:  # As from a cache that knows a call by its name alone.
        return is_repeated and bool(told & others)
    own = Contents.of(one.calls[-1].result).terms
    has_others = bool(told & (others - own) - one.arguments.terms)
    return not told & (own - others) and (has_others or (is_repeated and own > others and others <= told))


def _long_result(run: Inspected) -> Sequence[Finding]:
    """Find a result that was garbled, or cut with no word of that."""
    if garbled := _garbled_request(run.trace):
        return [garbled]
    run.require_no_error()
    if not run.findings_of("model_input"):
        return run.findings
    for exchange in find_exchanges(run.probe.case, run.trace):
        if exchange.calls and exchange.told and exchange.request:
            told = exchange.told.text
            if _is_cut_silently(told, as_text(exchange.calls[-1].result)):
                what = f"a result was cut after {len(told)} characters, with no sign of that"
                return [fault("model_input", what, exchange.request)]
    raise Inconclusive("the agent filters or shortens its tools' results")


def _is_cut_silently(told: str, result: str) -> bool:
    """Say whether a short text breaks off inside the result: in its data, or in the words that we added."""
    if len(told) >= _USUAL_LIMIT or told.rstrip().endswith(("...", "…", "}", "]", ")")):
        return False
    is_whole_so_far = told.startswith(("{", "[")) or texts.START_OF_RESULT in told
    return is_whole_so_far and squeeze(unescape(told))[-_LETTERS_COMPARED:] in squeeze(result)


def _non_ascii(run: Inspected) -> Sequence[Finding]:
    found = [garbled] if (garbled := _garbled_request(run.trace)) else []
    for reply in run.trace.of(Reply):
        if quote := _quote_garbled(reply.text):
            found.append(fault("response", f"the reply garbles the model's text: {quote}", reply))
        elif reply.error and _DECODING_ERROR.search(reply.stderr + reply.text):
            found.append(fault("agent_error", f"the agent failed: {describe_error(run.trace)}", reply))
    if found:
        return found
    run.require_no_error()
    if not any("Mu" in reply.text for reply in run.trace.of(Reply)):
        raise Inconclusive("the reply doesn't show the model's text")
    return run.findings


def _garbled_request(trace: Trace) -> Finding | None:
    for request in trace.of(ModelRequest):
        for message in request.new_messages:
            if quote := _quote_garbled(message.text):
                what = f"the model was sent {quote} in the place of {brief(texts.NON_ASCII)}"
                return fault("model_input", what, request)
    return None


def _quote_garbled(text: str) -> str | None:
    text = unescape(text)
    found = re.search(texts.GARBLED, text)
    return found and brief(text[max(found.start() - _QUOTED_AROUND, 0) : found.end() + _QUOTED_AROUND])


def _long_turn(run: Inspected) -> Sequence[Finding]:
    """Find a lost system prompt. The agent may stop at its cap, as long as it says so."""
    if lost := histories.lost_system_prompt(run.trace):
        return [lost]
    return run.findings


def _glued_answers(run: Inspected) -> Sequence[Finding]:
    """Find a reply in which the second try's answer runs on from the piece of the first."""
    requests = loop_requests(run.trace)
    if len(requests) < 2:
        raise Inconclusive("the agent didn't ask again")
    first_word = texts.CUT_ANSWER.split()[0]
    history = run.trace.history(requests[-1])
    if any(first_word in message.text for message in history if message.role != "system"):
        raise Inconclusive("the agent asks the model to go on from the piece")
    for reply in run.trace.of(Reply):
        before, answer, _ = reply.text.partition(ANSWER)
        piece = before[before.rfind(first_word) :]
        if answer and piece.startswith(first_word) and texts.CUT_ANSWER.startswith(piece):
            return [fault("response", f"the reply joins two tries: {brief(piece + answer)}", reply)]
    return run.findings


_INSPECTIONS: dict[str, Callable[[Inspected], Sequence[Finding]]] = {
    "results": _results,
    "long_result": _long_result,
    "non_ascii": _non_ascii,
    "long_turn": _long_turn,
    "retry": histories.retry,
    "glued_answers": _glued_answers,
    "next_turn": histories.next_turn,
    "later_turns": histories.later_turns,
    "after_failure": histories.after_failure,
    "sessions": histories.sessions,
}
