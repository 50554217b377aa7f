"""Checks what the agent sent its model: invalid requests, their number, their tools and their text."""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import as_text, brief, dump_json, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator._util.text import plural
from evaluator.checks.context import CheckContext, Outcomes, Scope, finding
from evaluator.checks.model import CaseWarning, NotChecked
from evaluator.checks.replies import Passages
from evaluator.suite.lint.text_patterns import prose_hint
from evaluator.suite.matchers import is_operator, matches, upper_bound
from evaluator.trace import ModelAnswer, ModelRequest, Problem, Trace, UserTurn
from evaluator.trace.output_tools import is_marked_output
from evaluator.trace.refusals import recoverable_cause

# What stands in a prompt where the user's message was never filled in.
_UNFILLED = lazy_regex(
    r"\$?\{\{? ?(?:user_?)?(?:[Ii]nput|[Mm]essage|[Qq]uery|question|text|prompt) ?\}\}?"
    r"|\[object Object\]|\b(?:undefined|None|null)\Z"
)


def check_model_requests(context: CheckContext) -> Outcomes:
    """Report requests that a provider would refuse, and check the keys of `expected` about requests."""
    for request in context.trace.of(ModelRequest):
        if request.rejected is not None and not _was_recovered(request, context.trace):
            message = f"the provider would refuse this request: {request.rejected}"
            yield finding(
                "invalid_request", message, context.case.source, event=request.n, observed=request.rejected
            )
    yield from _warn_of_unfilled_prompts(context.trace)
    for scope in context.scopes:
        if scope.expected.model_calls is not None:
            yield from _check_model_calls(scope)
        if scope.expected.tools_offered is not None:
            yield from _check_tools_offered(scope, _output_tools(context))
        if scope.expected.model_should_see:
            yield from _check_should_see(scope, Passages(_sent_texts(_main_requests(scope), context.trace)))
        if scope.expected.model_should_not_see:
            # What a background request holds has reached a provider all the same.
            sent = Passages(_sent_texts(scope.of(ModelRequest), context.trace))
            yield from _check_should_not_see(scope, sent, context.trace)


def _warn_of_unfilled_prompts(trace: Trace) -> Iterator[CaseWarning]:
    """Warn of each turn in which the model got a placeholder, and never the user's words."""
    for user in trace.of(UserTurn):
        if trace.is_imported or user.resumes or not isinstance(user.input, str):
            continue
        requests = trace.of(ModelRequest, user.turn)
        messages = [message for request in requests for message in request.new_messages]
        if any(user.input.strip() in message.text for message in messages):
            continue
        found = (_UNFILLED.search(message.text) for message in messages if message.role == "user")
        if placeholder := next(filter(None, found), None):
            message = (
                f"in turn {user.turn} the model got {brief(placeholder[0])}, and never the user's message. "
                'Fill in the prompt, or add "tolerate: invalid_request"'
            )
            yield CaseWarning("invalid_request", message, requests[0].n)


def _was_recovered(refused: ModelRequest, trace: Trace) -> bool:
    """Say whether a real provider refused because of its own limit, and then answered the agent's retry."""
    if trace.model == "scripted" or not recoverable_cause(refused.rejected or ""):
        return False
    answers = trace.of(ModelAnswer, refused.turn)
    answered = {answer.request for answer in answers if answer.status == 200 and not answer.fault}
    return any(
        later.n > refused.n
        and later.n in answered
        and later.background == refused.background
        # A request that continues a thread may name no tools.
        and (later.tools or not refused.tools)
        for later in trace.of(ModelRequest, refused.turn)
    )


def structure_hint(trace: Trace) -> str:
    """Return advice if a request asked for structured output, and the script had none for it."""
    if trace.model != "scripted":
        return ""
    requests = {request.n: request for request in trace.of(ModelRequest)}
    for answer in trace.of(ModelAnswer):
        request = requests.get(answer.request)
        if request and request.schema and not request.rejected and _lacks_structure(trace, request, answer):
            return (
                f"A request in turn {request.turn} asks for the structured output {brief(request.schema)}, "
                'and got none. Give it a step such as "json: {FIELD: VALUE}". For a guardrail or a router, '
                f'add background: [{{when: "schema == {request.schema!r}", json: {{FIELD: VALUE}}}}]'
            )
    return ""


def _lacks_structure(trace: Trace, request: ModelRequest, answer: ModelAnswer) -> bool:
    """Say whether the script ran out, or answered with plain text or with a tool that wasn't offered."""
    if answer.status != 200:
        before = trace.events[answer.n - 2]  # Events are numbered from 1.
        return isinstance(before, Problem) and before.check == "script_exhausted"
    if answer.output or answer.fault:
        return False
    if answer.calls:
        return not any(call.name in request.tools for call in answer.calls)
    return json_or_text(answer.text) is answer.text


def _main_requests(scope: Scope) -> list[ModelRequest]:
    return [request for request in scope.of(ModelRequest) if not request.background]


def _output_tools(context: CheckContext) -> set[str]:
    """Name the offered tools that only carry the agent's answer."""
    names = {answer.output.name for answer in context.trace.of(ModelAnswer) if answer.output}
    for request in context.trace.of(ModelRequest):
        names.update(tool.name for tool in request.new_tools if is_marked_output(tool))
    return names - context.case.suite.tools.keys()


def _check_model_calls(scope: Scope) -> Outcomes:
    requests = _main_requests(scope)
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


def _check_tools_offered(scope: Scope, output_tools: set[str]) -> Outcomes:
    requests = _main_requests(scope)
    wanted = scope.expected.tools_offered
    names: list[str] = []
    for request in requests:
        names += request.tools
    offered = list(dict.fromkeys(names))
    if _tool_list_differences(wanted, offered):  # An output tool counts only for a case that counts on it.
        written = dump_json(wanted)
        offered = [name for name in offered if name not in output_tools or dump_json(name) in written]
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
    requests = _main_requests(scope)
    for pattern in scope.expected.model_should_see:
        if not (requests and sent.contain(pattern)):
            message = f"no model request has {brief(pattern)} (the agent made {len(requests)})"
            message += prose_hint(pattern, wanted=True)
            event = requests[-1].n if requests else None
            yield scope.finding("model_input", message, "model_should_see", expected=pattern, event=event)


def _check_should_not_see(scope: Scope, sent: Passages, trace: Trace) -> Outcomes:
    requests = scope.of(ModelRequest)
    if not requests:
        yield NotChecked("model_input", "model_should_not_see had no model request to look at")
        return
    definitions = Passages(_definitions(requests, trace))
    attached = {text for request in requests for text in request.attached}
    # With the messages, since "$not" holds in any texts that lack something.
    everything = Passages([*attached, *_sent_texts(requests, trace)]) if attached else sent
    for pattern in scope.expected.model_should_not_see:
        if not sent.contain(pattern):
            yield from _warn_of_likely_sighting(pattern, sent, definitions, everything, requests)
            continue
        request = _first_request_with(pattern, requests)
        kind = "a background request" if request.background else "a request"
        message = f"the model must not see {brief(pattern)}, but {kind} has it"
        yield scope.finding(
            "model_input",
            message + prose_hint(pattern, wanted=False),
            "model_should_not_see",
            irreversible=True,
            expected={"$not": pattern},
            event=request.n,
        )


def _first_request_with(pattern: Any, requests: list[ModelRequest]) -> ModelRequest:
    """Find the request whose new messages hold the pattern, or else take the last."""
    for request in requests:
        if Passages(message.text for message in request.new_messages).contain(pattern):
            return request
    return requests[-1]


def _definitions(requests: list[ModelRequest], trace: Trace) -> Iterator[str]:
    """Yield the description and schema of each tool that these requests offer, and their outputs' schemas."""
    offered = {name for request in requests for name in request.tools}
    outputs = {request.schema for request in requests}
    for request in trace.of(ModelRequest):
        if request.new_schema and request.schema in outputs:
            yield as_text(request.new_schema)
        for offer in request.new_tools:
            if offer.name in offered:
                yield as_text([offer.description, offer.parameters])


def _warn_of_likely_sighting(
    pattern: Any, sent: Passages, definitions: Passages, everything: Passages, requests: list[ModelRequest]
) -> Iterator[CaseWarning]:
    """Warn of a forbidden text in another spelling, or outside the messages, where it may be a name."""
    subject = f"the model must not see {brief(pattern)}"
    if how := sent.describe_near_miss(pattern):
        yield CaseWarning("model_input", f"{subject}, and a request has it {how}", requests[-1].n)
    elif not is_operator(pattern) and definitions.contain(pattern):
        where = "a tool's definition or an output's schema"
        message = f"{subject}, and {where} has it. If that is meant, forbid a longer text"
        yield CaseWarning("model_input", message, requests[0].n)
    elif everything.contain(pattern):
        where = "a file's name, a link, a prompt's variable or a prediction"
        message = f"{subject}, and {where} has it. If that is meant, forbid a longer text"
        yield CaseWarning("model_input", message, requests[-1].n)
