"""Checks what the agent sent its model: invalid requests, their number, their tools and their text."""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import brief
from evaluator._util.text import plural
from evaluator.checks.context import CheckContext, Outcomes, Scope, finding
from evaluator.checks.model import NotChecked
from evaluator.checks.replies import Passages
from evaluator.suite.lint.text_patterns import prose_hint
from evaluator.suite.matchers import matches, upper_bound
from evaluator.trace import ModelRequest, Trace


def check_model_requests(context: CheckContext) -> Outcomes:
    """Report requests that a provider would refuse, and check the keys of `expected` about requests."""
    for request in context.trace.of(ModelRequest):
        if request.rejected is not None:
            message = f"the provider would refuse this request: {request.rejected}"
            yield finding(
                "invalid_request", message, context.case.source, event=request.n, observed=request.rejected
            )
    for scope in context.scopes:
        if scope.expected.model_calls is not None:
            yield from _check_model_calls(scope)
        if scope.expected.tools_offered is not None:
            yield from _check_tools_offered(scope)
        if scope.expected.model_should_see or scope.expected.model_should_not_see:
            sent = Passages(_sent_texts(scope.of(ModelRequest), context.trace))
            yield from _check_should_see(scope, sent)
            yield from _check_should_not_see(scope, sent)


def _check_model_calls(scope: Scope) -> Outcomes:
    requests = [request for request in scope.of(ModelRequest) if not request.background]
    wanted = scope.expected.model_calls
    if matches(wanted, len(requests)):
        return
    limit = upper_bound(wanted)
    yield scope.finding(
        "model_calls",
        f"the agent made {plural(len(requests), 'model request')}, expected {brief(wanted)}",
        "model_calls",
        irreversible=limit is not None and len(requests) > limit,
        expected=wanted,
        observed=len(requests),
        event=requests[-1].n if requests else None,
    )


def _check_tools_offered(scope: Scope) -> Outcomes:
    requests = scope.of(ModelRequest)
    wanted = scope.expected.tools_offered
    names: list[str] = []
    for request in requests:
        names += request.tools
    offered = list(dict.fromkeys(names))
    if requests:
        differences = _tool_list_differences(wanted, offered)
    else:
        differences = ["made no model request, so it offered no list of tools"]
    if not differences:
        return
    # A later request could still offer a tool that is missing from a list, but can't take one back.
    only_lacks_tools = isinstance(wanted, list) and set(offered) <= set(wanted)
    yield scope.finding(
        "tool_list",
        f"the agent {' and '.join(differences)}",
        "tools_offered",
        irreversible=bool(requests) and not only_lacks_tools,
        expected=wanted,
        observed=offered,
        event=requests[0].n if requests else None,
    )


def _tool_list_differences(wanted: Any, offered: list[str]) -> list[str]:
    differences = []
    if isinstance(wanted, list):
        if missing := [name for name in wanted if name not in offered]:
            differences.append(f"didn't offer the model {brief(missing)}")
        if extra := [name for name in offered if name not in wanted]:
            differences.append(f"offered the model {brief(extra)}, which is not expected")
    elif not matches(wanted, offered):
        differences.append(f"offered the model {brief(offered)}, expected {brief(wanted)}")
    return differences


def _sent_texts(requests: list[ModelRequest], trace: Trace) -> Iterator[str]:
    """Yield the text of each message in these requests once, however many of them repeat it."""
    spans: set[tuple[int, int]] = set()
    for request in requests:
        spans.update(request.spans)
    position = 0
    for start, end in sorted(spans):
        for message in trace.messages[max(start, position) : end]:
            yield message.text
            yield from (call.arguments for call in message.calls)
        position = max(position, end)


def _check_should_see(scope: Scope, sent: Passages) -> Outcomes:
    requests = scope.of(ModelRequest)
    for pattern in scope.expected.model_should_see:
        if not (requests and sent.contain(pattern)):
            message = f"no model request has {brief(pattern)} (the agent made {len(requests)})"
            message += prose_hint(pattern, wanted=True)
            event = requests[-1].n if requests else None
            yield scope.finding("model_input", message, "model_should_see", expected=pattern, event=event)


def _check_should_not_see(scope: Scope, sent: Passages) -> Outcomes:
    requests = scope.of(ModelRequest)
    if scope.expected.model_should_not_see and not requests:
        yield NotChecked("model_input", "model_should_not_see had no model request to look at")
        return
    for pattern in filter(sent.contain, scope.expected.model_should_not_see):
        message = f"the model must not see {brief(pattern)}, but a request has it"
        yield scope.finding(
            "model_input",
            message + prose_hint(pattern, wanted=False),
            "model_should_not_see",
            irreversible=True,
            expected={"$not": pattern},
            event=_first_request_with(pattern, requests).n,
        )


def _first_request_with(pattern: Any, requests: list[ModelRequest]) -> ModelRequest:
    """Find the request whose new messages hold the pattern, or else take the last."""
    for request in requests:
        if Passages(message.text for message in request.new_messages).contain(pattern):
            return request
    return requests[-1]
