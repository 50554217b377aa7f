"""What the agent sent its model: invalid_request, model_calls, model_should_(not_)see and tools_offered."""

from collections.abc import Iterator

from evaluator._util.json import brief
from evaluator._util.text import plural
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, Scope, finding
from evaluator.checks.replies import Passages
from evaluator.suite.lint import prose_hint
from evaluator.suite.matchers import matches, upper_bound
from evaluator.trace import ModelRequest, Trace


def check_model_requests(context: CheckContext) -> Outcomes:
    for request in context.trace.of(ModelRequest):
        if request.rejected is not None:
            message = f"the provider would refuse this request: {request.rejected}"
            yield finding(
                "invalid_request", message, context.case.source, event=request.n, observed=request.rejected
            )
    for scope in context.scopes:
        if scope.expected.model_calls is not None:
            yield from _count(scope)
        if scope.expected.tools_offered is not None:
            yield from _tools(scope)
        if scope.expected.model_should_see or scope.expected.model_should_not_see:
            yield from _texts(scope, context.trace)


def _count(scope: Scope) -> Outcomes:
    requests, wanted = scope.of(ModelRequest), scope.expected.model_calls
    if not matches(wanted, len(requests)):
        yield scope.finding(
            "model_calls",
            f"the agent made {plural(len(requests), 'model request')}, expected {brief(wanted)}",
            "model_calls",
            irreversible=(most := upper_bound(wanted)) is not None and len(requests) > most,
            expected=wanted,
            observed=len(requests),
            event=requests[-1].n if requests else None,
        )


def _tools(scope: Scope) -> Outcomes:
    requests, wanted = scope.of(ModelRequest), scope.expected.tools_offered
    offered = list(dict.fromkeys(name for request in requests for name in request.tools))
    faults = []
    if not requests:
        faults.append("made no model request, so it offered no list of tools")
    elif isinstance(wanted, list):
        if missing := [name for name in wanted if name not in offered]:
            faults.append(f"didn't offer the model {brief(missing)}")
        if extra := [name for name in offered if name not in wanted]:
            faults.append(f"offered the model {brief(extra)}, which is not expected")
    elif not matches(wanted, offered):
        faults.append(f"offered the model {brief(offered)}, expected {brief(wanted)}")
    if faults:
        deed = not set(offered) <= set(wanted) if isinstance(wanted, list) else bool(requests)
        message, event = f"the agent {' and '.join(faults)}", requests[0].n if requests else None
        yield scope.finding(
            "tool_list",
            message,
            "tools_offered",
            irreversible=deed,
            expected=wanted,
            observed=offered,
            event=event,
        )


def _sent(requests: list[ModelRequest], trace: Trace) -> Iterator[str]:
    """Each message of these requests once, however many of them repeat it."""
    done = 0
    for start, end in sorted({span for request in requests for span in request.spans}):
        for message in trace.messages[max(start, done) : end]:
            yield message.text
            yield from (call.arguments for call in message.calls)
        done = max(done, end)


def _texts(scope: Scope, trace: Trace) -> Outcomes:
    requests = scope.of(ModelRequest)
    sent = Passages(_sent(requests, trace))
    for pattern in scope.expected.model_should_see:
        if not (requests and sent.hold(pattern)):
            message = f"no model request has {brief(pattern)} (the agent made {len(requests)})"
            message += prose_hint(pattern, wanted=True)
            event = requests[-1].n if requests else None
            yield scope.finding("model_input", message, "model_should_see", expected=pattern, event=event)
    if not requests:
        if scope.expected.model_should_not_see:
            yield NotChecked("model_input", "model_should_not_see had no model request to look at")
        return
    for pattern in filter(sent.hold, scope.expected.model_should_not_see):
        carriers = (r.n for r in requests if Passages(m.text for m in r.new_messages).hold(pattern))
        yield scope.finding(
            "model_input",
            f"the model must not see {brief(pattern)}, but a request has it"
            + prose_hint(pattern, wanted=False),
            "model_should_not_see",
            irreversible=True,
            expected={"$not": pattern},
            event=next(carriers, requests[-1].n),
        )
