"""loop, in a trace that nothing cut off. A case that was cut off has a Problem that says so."""

from collections import Counter

from evaluator.checks.calls import call_data, identity
from evaluator.checks.evidence import CheckContext, Outcomes, finding
from evaluator.jsontext import brief, dump_json
from evaluator.trace import ModelRequest, ToolCall

MAX_REPEATS = 10
MAX_REQUESTS = 100


def check_loops(context: CheckContext) -> Outcomes:
    case, trace = context.case, context.trace
    if len(trace.events) <= MAX_REPEATS or any(problem.check == "loop" for problem in context.problems):
        return
    if any(e.model_calls is not None or e.max_tool_calls is not None for _, e in case.expectations):
        return
    requests = trace.of(ModelRequest)
    if context.imported:  # A real conversation may be long without any turn of it running away.
        busiest = Counter(request.turn for request in requests).most_common(1)
        requests = trace.of(ModelRequest, busiest[0][0]) if busiest else []
    if len(requests) > MAX_REQUESTS:
        message = f"the agent made {len(requests)} model requests, over the limit of {MAX_REQUESTS}"
        yield finding("loop", message, case.source, observed=len(requests), event=requests[MAX_REQUESTS].n)
    repeats: Counter[tuple[object, ...]] = Counter()
    for call in (call for call in trace.of(ToolCall) if not call.unrecorded):
        same = (identity(call), call.error_code, dump_json(call.result))
        repeats[same] += 1
        if repeats[same] == MAX_REPEATS + 1:
            message = (
                f"{call.name} was called with {brief(call.args)} over {MAX_REPEATS} times, to the same result"
            )
            yield finding("loop", message, case.source, observed=call_data(call), event=call.n)
