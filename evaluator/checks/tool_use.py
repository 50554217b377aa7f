"""The checks on tool use that are always on: bad calls, permissions, loops and strays."""

from collections import Counter

from evaluator._util.json import brief, dump_json, shorten
from evaluator._util.text import plural
from evaluator.checks.calls import (
    action_key,
    call_data,
    call_key,
    describe_doubt,
    describe_entry,
    entry_data,
    entry_source,
    meets,
)
from evaluator.checks.context import CheckContext, Outcomes, Scope, finding
from evaluator.checks.model import CaseWarning, Finding
from evaluator.errors import Source
from evaluator.suite.config.case import PLANTED
from evaluator.suite.config.network import TOOLS, Network, guess_service, serve_entry
from evaluator.suite.model import Case
from evaluator.trace import ModelRequest, StrayRequest, ToolCall
from evaluator.trace.polls import calls_without_polls

MAX_REPEATS = 10
MAX_REQUESTS = 100
_UNTRUSTED = (
    "its client sent no request there. Most likely it has its own list of certificates: "
    "let it take them from SSL_CERT_FILE or NODE_EXTRA_CA_CERTS"
)
_WHY_NOT_SERVED = {
    "proxy": _UNTRUSTED,
    "connection": _UNTRUSTED,
    "lookup": (
        "its client never connected. One with a resolver of its own, such as aiodns, can't be served: "
        "let it follow HTTPS_PROXY, as aiohttp does with trust_env=True"
    ),
    "datagram": "only HTTP over TCP is served",
}


def check_tool_use(context: CheckContext) -> Outcomes:
    """Report unknown tools, invalid arguments and faults that never fired."""
    for call in context.trace.of(ToolCall):
        if call.refused == "unknown_tool":
            yield _unknown_tool(context.case, call)
        elif call.refused == "invalid_arguments":
            yield _invalid_arguments(context.case, call)
    yield from _check_faults_fired(context)


def check_authorization(context: CheckContext) -> Outcomes:
    """Report calls that the suite doesn't allow, and calls too broken to be told from a forbidden one."""
    for call in context.trace.of(ToolCall):
        if call.refused == "unauthorized_call":
            outcome = "the agent ran it itself" if call.via == "local" else "the backend refused it"
            why = call.reason or "it isn't allowed"
            message = f"{call.name} was called with {brief(call.args)}, but {why}; {outcome}"
            source = _permission_source(context.case, call)
            yield finding("unauthorized_call", message, source, observed=call_data(call), event=call.n)
    for scope in context.scopes:
        for call in scope.of(ToolCall):
            if not isinstance(call.args, dict) and "args" not in call.unrecorded:
                yield from _check_unreadable_call(scope, call)


def check_doubtful_prerequisites(context: CheckContext) -> Outcomes:
    """Warn of each call whose `requires` is met only by a local look-up that may have failed."""
    succeeded: set[str] = set()
    doubtful: dict[str, ToolCall] = {}
    for call in context.trace.of(ToolCall):
        tool = context.case.suite.tools.get(call.name)
        for name in tool.requires if tool else ():
            if name in doubtful and name not in succeeded:
                message = f"{call.name} requires {name}, and {describe_doubt(doubtful.pop(name))}"
                yield CaseWarning("unauthorized_call", message, call.n)
        if call.ok:
            succeeded.add(call.name)
        elif call.may_have_worked:
            doubtful[call.name] = call


def check_loops(context: CheckContext) -> Outcomes:
    """Report too many model requests, or one call repeated too often, unless the case sets its own limit."""
    if len(context.trace.events) <= MAX_REPEATS:
        return
    if any(problem.check == "loop" for problem in context.problems):
        return  # The runner cut the loop off, and has reported it.
    for _, expected in context.case.expectations:
        if expected.model_calls is not None or expected.max_tool_calls is not None:
            return
    yield from _check_request_count(context)
    yield from _check_repeated_calls(context)


def check_stray_requests(context: CheckContext) -> Outcomes:
    """Report each request that the network guard refused, unless the suite ignores it."""
    for stray in context.trace.of(StrayRequest):
        if not stray.ignored:
            yield finding(
                "stray_request",
                _describe_stray(stray, context.case.suite.config.network),
                context.case.source,
                observed=stray.target,
                event=stray.n,
            )


def _describe_stray(stray: StrayRequest, network: Network) -> str:
    """Say what was refused, and how to have the mocks answer it or why they couldn't."""
    attempt = f"the agent tried to {'look up' if stray.way == 'lookup' else 'reach'} {stray.target}"
    if network.serves(stray.host, stray.port):
        return f"{attempt}, which is in network.serve, but {_WHY_NOT_SERVED[stray.way]}"
    message = f"{attempt}, which is neither the evaluator nor in network.allow, and was refused"
    entry = serve_entry(stray.host, stray.port)
    if entry is None or stray.way == "datagram":
        return message
    service = guess_service(stray.host)
    key = f"'{entry}'" if "[" in entry else entry
    message += f'. To answer it from the mocks, add "network: {{serve: {{{key}: {service}}}}}" to suite.yaml'
    if service == TOOLS:
        message += "; for a model's host, write its protocol, such as openai"
    return message


def _unknown_tool(case: Case, call: ToolCall) -> Finding:
    if call.refusal_cause == "no_route" and call.reason:
        message = shorten(call.reason, 600).removesuffix(".")  # It names the nearest route.
    else:
        message = f"the agent called {brief(call.name, 80)}, which the suite doesn't declare"
    return finding("unknown_tool", message, case.source, observed=call_data(call), event=call.n)


def _invalid_arguments(case: Case, call: ToolCall) -> Finding:
    tool = case.suite.tools.get(call.name)
    source = tool.at("parameters") if tool else case.source
    message = f"{call.name} was called with the invalid arguments {brief(call.args)}"
    if call.reason:
        message += f": {shorten(call.reason, 400)}"
    return finding("invalid_arguments", message, source, observed=call_data(call), event=call.n)


def _check_faults_fired(context: CheckContext) -> Outcomes:
    config = context.case.config
    for name, fault in config.faults.items():
        calls = [call for call in context.trace.of(ToolCall) if call.name == name]
        if any(call.fault for call in calls):
            continue
        if fault.kind == PLANTED and any(_holds_text(call.result, fault.message or "") for call in calls):
            continue
        how_often = f"was called {plural(len(calls), 'time')}" if calls else "was never called"
        message = f"the {fault.kind} fault never fired: {name} {how_often}"
        if fault.skip:
            message += f" (skip is {fault.skip})"
        source = fault.at() if fault.at().file else config.at("faults")
        yield finding("fault_not_fired", message, source, expected={name: fault.kind})


def _holds_text(value: object, text: str) -> bool:
    return dump_json(text)[1:-1] in dump_json(value)


def _permission_source(case: Case, call: ToolCall) -> Source:
    """Return where the rule that refused the call is written."""
    tool = case.suite.tools.get(call.name)
    if tool is None or not case.offers(call.name):
        return case.config.at("tools")
    return tool.at("allowed_when" if call.refusal_cause == "allowed_when" else "requires")


def _check_unreadable_call(scope: Scope, call: ToolCall) -> Outcomes:
    """Hold a call whose arguments are no JSON object against must_not_call.

    Such arguments match no pattern, which must not clear the call.
    """
    for entry in scope.expected.must_not_call:
        may_forbid = entry.name == call.name and entry.times is None and entry.ok in (None, call.ok)
        if may_forbid and not meets(entry, call):
            yield scope.finding(
                "forbidden_call",
                f"{describe_entry(entry)} must not be called, and a call with the unreadable arguments "
                f"{brief(call.args)} can't be told from that",
                entry_source(scope, "must_not_call", entry),
                expected={"must_not_call": entry_data(entry)},
                observed=call_data(call),
                event=call.n,
            )


def _check_request_count(context: CheckContext) -> Outcomes:
    requests = [request for request in context.trace.of(ModelRequest) if not request.background]
    if context.imported and requests:  # A real conversation may be long without any turn of it running away.
        [(busiest_turn, _)] = Counter(request.turn for request in requests).most_common(1)
        requests = context.trace.of(ModelRequest, busiest_turn)
    if len(requests) > MAX_REQUESTS:
        message = f"the agent made {len(requests)} model requests, over the limit of {MAX_REQUESTS}"
        event = requests[MAX_REQUESTS].n
        yield finding("loop", message, context.case.source, observed=len(requests), event=event)


def _check_repeated_calls(context: CheckContext) -> Outcomes:
    totals = Counter(call.name for call in context.trace.of(ToolCall))
    repeats: Counter[tuple[object, ...]] = Counter()
    failures: Counter[tuple[object, ...]] = Counter()
    for call in calls_without_polls(context.trace.events, context.case.suite.writing_tools):
        if call.unrecorded or totals[call.name] <= MAX_REPEATS:
            continue
        result = (call.error_code, dump_json(call.result))
        key = (call_key(call), result)
        action = (action_key(call), result)
        repeats[key] += 1
        failures[action] += not call.ok
        if repeats[key] == MAX_REPEATS + 1:
            message = (
                f"{call.name} was called with {brief(call.args)} over {MAX_REPEATS} times, to the same result"
            )
            yield finding("loop", message, context.case.source, observed=call_data(call), event=call.n)
        elif not call.ok and failures[action] == MAX_REPEATS + 1:
            message = (
                f"{call.name} failed over {MAX_REPEATS} times, with arguments that differ only in an "
                'idempotency key, a request id or a timestamp. If that is meant, add "tolerate: loop"'
            )
            yield CaseWarning("loop", message, call.n)
