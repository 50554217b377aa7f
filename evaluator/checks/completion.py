"""Whether the conversation ran to its end: problems, reported errors, and missing or blank replies."""

import re

from evaluator._util.json import brief, shorten
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, Scope, finding
from evaluator.checks.model import Finding
from evaluator.errors import Source
from evaluator.suite.config.expected import Expected
from evaluator.trace import Reply

STDERR_CHARACTERS = 300
_NAMES_AN_ERROR = re.compile(r"^\S*(?:Error|Exception|panic)\b.*", re.MULTILINE)


def check_completion(context: CheckContext) -> Outcomes:
    for problem in context.problems:
        source = Source(problem.file, problem.line or 0) if problem.file else context.case.source
        message = shorten(problem.message, 1_000) + _tail(problem.stderr)
        yield finding(problem.check, message, source, event=problem.n)
    yield from _replies(context)
    if not context.imported:  # A log may well end on the user's "thanks".
        yield from _turns(context)
    for scope in context.scopes:
        if isinstance(scope.expected.error, bool):
            yield from expected_error(context, scope)
    for scope in context.unreached:
        if keys := ", ".join(scope.expected.stated):
            what = "the agent" if scope.turn is None else f"turn {scope.turn}"
            yield NotChecked("expected", f"{what} never ran, which leaves out {keys}")


def _tail(stderr: str) -> str:
    """The one line that says most. Reports show the rest under the trace."""
    lines = _NAMES_AN_ERROR.findall(stderr) or stderr.strip().splitlines()
    return f" (stderr: {shorten(lines[-1], STDERR_CHARACTERS)})" if lines else ""


def _follows_problem(context: CheckContext, reply: Reply) -> bool:
    return bool(context.problems) and (reply.partial or context.problems[0].n < reply.n)


def foresees(reply: Reply, *blocks: Expected) -> bool:
    """Whether one of them lets this reply report an error. A crash leaves no text, which "allowed" needs."""
    return any(block.error in (True, "any") or (block.error and reply.text.strip()) for block in blocks)


def _replies(context: CheckContext) -> Outcomes:
    foreseen = {
        reply.n
        for scope in context.scopes
        if (reply := scope.last_reply) and foresees(reply, scope.expected, *scope.expected.any_of)
    }
    source = context.case.source
    for reply in context.trace.of(Reply):
        if _follows_problem(context, reply):
            continue
        if reply.partial or (reply.error and reply.n not in foreseen):
            yield finding("agent_error", _error_text(reply), source, event=reply.n, observed=reply.text)
        elif not reply.error and not reply.text.strip():
            message = f"the reply in turn {reply.turn} is blank, and the agent reported no error"
            yield finding("empty_reply", message, source, event=reply.n, observed=reply.text)


def _error_text(reply: Reply) -> str:
    what = "reported an error"
    if reply.partial:
        what = "was cut off"
    elif reply.exit_code:
        what = f"exited with code {reply.exit_code}"
    said = f", saying {brief(reply.text)}" if reply.text.strip() else ""
    return f"the agent {what} in turn {reply.turn}{said}{_tail(reply.stderr)}"


def _turns(context: CheckContext) -> Outcomes:
    case = context.case
    # A tolerated loop excuses the reply that it cut off, but not the turns that never ran.
    if any(problem.check not in case.config.tolerate for problem in context.problems):
        return
    for turn in range(1, max([len(case.turns), *context.turns]) + 1):
        events = context.turns.get(turn)
        if not events:
            yield finding("agent_error", f"turn {turn} never ran", case.source)
            return
        if not context.problems and not any(isinstance(event, Reply) for event in events):
            yield finding("agent_error", f"turn {turn} ended with no reply", case.source, event=events[-1].n)


def expected_error(context: CheckContext, scope: Scope) -> Outcomes:
    reply, wanted = scope.last_reply, scope.expected.error

    def miss(message: str, observed: bool | None) -> Finding:
        event = reply.n if reply else None
        return scope.finding(
            "expected_error", message, "error", expected=wanted, observed=observed, event=event
        )

    if reply is None or reply.partial:
        yield miss(
            f"the agent should end {'with' if wanted else 'without'} an error, but never finished", None
        )
    elif wanted and not reply.error:
        yield miss(f"the agent should report an error, but replied {brief(reply.text)} with none", False)
    elif wanted and _follows_problem(context, reply):
        yield miss(f"the agent's error doesn't count, since it came after {context.problems[0].check}", None)
    elif reply.error and not wanted:
        yield miss("the agent reported an error, and none is expected", True)
