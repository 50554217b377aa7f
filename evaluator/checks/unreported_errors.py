"""The check unreported_error: the agent's output shows an error, in a turn for which it reported none."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluator._util.json import as_text, brief, json_or_text, shorten
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning
from evaluator.checks.visible import visible
from evaluator.suite.config.expected import Expected
from evaluator.trace import Event, HeldBack, ModelAnswer, Reply, ToolCall, UserTurn
from evaluator.trace.crashes import raised_defect
from evaluator.trace.result_fields import ERROR_KEYS, PAYLOAD_KEYS, ResultFields

CHECK = "unreported_error"
_MAX_QUOTE = 200
_PYTHON_TRACEBACK = r"Traceback \(most recent call last\):\n(?:[ \t].*\n)*+"
# What Python, Java, Ruby and Rust print when a thread dies and the program goes on.
_DEAD_THREAD = re.compile(
    rf"^Exception in thread .*:\n{_PYTHON_TRACEBACK}(.+)"
    r'|^Exception in thread "[^"\n]*" (.+)'
    r"|^#<Thread:.* terminated with exception.*\n(.+)"
    r"|^(thread '[^'\n]*' (?:\(\d+\) )?panicked at .*)",
    re.MULTILINE,
)
_DEAD_TASK = re.compile(rf"Task exception was never retrieved\nfuture: .*\n({_PYTHON_TRACEBACK}.+)")
# PHP writes this into its output, as text or HTML, and goes on.
_PHP_WARNING = re.compile(
    r"^(?:PHP |<b>)?(?:Warning|Notice|Deprecated)(?:</b>)?: "
    r".{1,1000}? in (?:.{1,500}?\.php|Command line code|Standard input code)(?:</b>)? on line (?:<b>)?\d+",
    re.MULTILINE,
)
# The messages of Python's and JavaScript's commonest mistakes, as a handler that catches all prints them.
_STOCK_EXCEPTION = re.compile(
    r"(?:\w*Error: )?('[\w.]+' object (?:has no attribute '\w+'|is not (?:subscriptable|iterable|callable))"
    r"|(?:list|tuple|string) index out of range|name '\w+' is not defined|(?:float )?division by zero"
    r"|(?:list|string) indices must be integers.*|unsupported operand type\(s\) for .+"
    r"|Expecting value: line \d+ column \d+ \(char \d+\)|Unexpected end of JSON input"
    r"|[\w.<>]+\(\) (?:missing \d+ required|got an unexpected keyword) .+"
    r"|Cannot (?:read|set) properties of (?:undefined|null) \(.+\)|[\w.$]+ is not a function)"
)


def check_unreported_errors(context: CheckContext) -> Outcomes:
    """Warn of a thread that died, of PHP's warnings in a reply, and of a reply that is only an error."""
    for reply in context.trace.of(Reply):
        if reply.error or reply.partial:
            continue
        for symptom in _symptoms(context, reply):
            yield CaseWarning(CHECK, f'{symptom}, or add "tolerate: {CHECK}"', reply.n)


def _symptoms(context: CheckContext, reply: Reply) -> Iterator[str]:
    """Yield what is wrong, each with its cure."""
    if exception := _background_exception(reply):
        yield (
            f"a thread or task of the agent died in turn {reply.turn} of an exception that nothing caught "
            f"({shorten(exception, _MAX_QUOTE)}), so its work was left undone. Fix or catch it"
        )
    warning = _PHP_WARNING.search(reply.text) if " on line " in reply.text else None
    if warning and not _is_quoted(context, warning[0][warning[0].rindex(" on line ") :]):
        yield (
            f"the reply in turn {reply.turn} holds PHP's own message {brief(warning[0], _MAX_QUOTE)}. "
            "Fix its cause"
        )
    if (_is_only_error(reply) or _is_only_exception(context, reply)) and not _may_be_error(context, reply):
        yield (
            f"the reply in turn {reply.turn} is only {brief(reply.text, _MAX_QUOTE)}, yet the agent reported "
            'no error and nothing had failed. If this is the right answer, expect it as "output"'
        )


def _background_exception(reply: Reply) -> str | None:
    if thread := _DEAD_THREAD.search(reply.stderr):
        return thread[thread.lastindex or 0]
    # Sound clients leave tasks that fail as the loop closes, so only a mistake in the code counts.
    for traceback in _DEAD_TASK.findall(reply.stderr):
        if defect := raised_defect(replace(reply, text="", stderr=traceback)):
            return defect
    return None


def _is_quoted(context: CheckContext, words: str) -> bool:
    """Say whether the words came from the user, the model or a tool, as when PHP is the subject."""
    for event in context.trace.events:
        if isinstance(event, UserTurn) and words in as_text(event.input):
            return True
        if isinstance(event, ModelAnswer) and words in event.text:
            return True
        if isinstance(event, ToolCall) and words in as_text(event.result):
            return True
    return False


def _is_only_exception(context: CheckContext, reply: Reply) -> bool:
    exception = _STOCK_EXCEPTION.fullmatch(reply.text.strip())
    return exception is not None and not _is_quoted(context, exception[1])


def _is_only_error(reply: Reply) -> bool:
    data = json_or_text(visible(reply.text).text) if "{" in reply.text else None
    if not isinstance(data, dict):
        return False
    fields = ResultFields(data, None)
    has_error = fields.has(ERROR_KEYS) or fields.by_key.get("status") == "error"
    return has_error and fields.is_bare and not fields.has(PAYLOAD_KEYS)


def _may_be_error(context: CheckContext, reply: Reply) -> bool:
    """Say whether the case asks for such a reply, or something failed that it passes on."""
    if any(map(_is_failure, context.turns[reply.turn])):
        return True
    scopes = [scope for scope in context.scopes if scope.turn in (None, reply.turn)]
    return any(_describes_reply(scope.expected) and scope.last_reply is reply for scope in scopes)


def _is_failure(event: Event) -> bool:
    if isinstance(event, ToolCall):
        return bool(event.fault) or not event.ok
    if isinstance(event, ModelAnswer):
        return event.stop not in ("end_turn", "tool_use") or not (event.text or event.calls)
    return isinstance(event, HeldBack)


def _describes_reply(expected: Expected) -> bool:
    if expected.has("output") or expected.error or expected.admits_failure:
        return True
    return bool(expected.response_should_include) or any(map(_describes_reply, expected.any_of))
