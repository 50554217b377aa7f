"""The check unreported_error: the agent's output shows an error, in a turn for which it reported none."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluator._util.json import brief, json_or_text, shorten
from evaluator._util.regex import lazy_regex
from evaluator.checks.completion import nothing_failed
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning
from evaluator.checks.visible import visible
from evaluator.suite.config.expected import Expected
from evaluator.trace import ModelAnswer, Reply
from evaluator.trace.crashes import fatal_defects, raised_defect
from evaluator.trace.result_fields import ERROR_KEYS, PAYLOAD_KEYS, ResultFields
from evaluator.trace.stock_results import is_printed_error, is_stock_exception
from evaluator.trace.stop_reasons import is_cut_off

CHECK = "unreported_error"
_MAX_QUOTE = 200
_BROKEN_STREAMS = ("cut_stream", "stream_error")
_PYTHON_TRACEBACK = r"Traceback \(most recent call last\):\n(?:[ \t].*\n)*+"
# What Python, Java, Ruby and Rust print when a thread or a worker process dies and the program goes on.
_DEAD_THREAD = lazy_regex(
    rf"^(?:Exception in thread .*|Process \S+):\n{_PYTHON_TRACEBACK}(.+)"
    r'|^Exception in thread "[^"\n]*" (.+)'
    r"|^#<Thread:.* terminated with exception.*\n(.+)"
    r"|^(thread '[^'\n]*' (?:\(\d+\) )?panicked at .*)",
    re.MULTILINE,
)
# What asyncio prints of a task or a callback, and a web server of a handler that went on after its answer.
_DEAD_TASK = lazy_regex(
    r"(?:(?:Task|Future) exception was never retrieved\nfuture: .*|Exception in callback .*\nhandle: .*"
    r"|Exception in ASGI application|Exception occurred during processing of request from .*"
    r"|Error (?:on|handling) request.*|exception calling callback for .*)\n"
    rf"({_PYTHON_TRACEBACK}.+)"
)
# What Python prints of other work that is lost. Sound libraries cause both as a program ends.
_LOST_WORK = {
    "atexit": rf"(?:Exception ignored|Error) in atexit.*\n{_PYTHON_TRACEBACK}.+",
    "never awaited": r"(?m)^.*RuntimeWarning: coroutine '[^'\n]*+(?<!close)' was never awaited",
}
_LIBRARY = r'(?:File "|\A)[^"\n]*?(?:-packages/|/lib/python3)'
# PHP writes this into its output, as text or HTML, and goes on.
_PHP_WARNING = lazy_regex(
    r"^(?:PHP |<b>)?(?:Warning|Notice|Deprecated)(?:</b>)?: "
    r".{1,1000}? in (?:.{1,500}?\.php|Command line code|Standard input code)(?:</b>)? on line (?:<b>)?\d+",
    re.MULTILINE,
)
# The messages of Python's and JavaScript's commonest mistakes, as a handler that catches all prints them.
_STOCK_EXCEPTION = lazy_regex(
    r"(?:\w*Error: )?('[\w.]+' object (?:has no attribute '\w+'|is not (?:subscriptable|iterable|callable))"
    r"|(?:list|tuple|string) index out of range|name '\w+' is not defined|(?:float )?division by zero"
    r"|(?:list|string) indices must be integers.*|unsupported operand type\(s\) for .+"
    r"|can only concatenate .+"
    r"|Expecting value: line \d+ column \d+ \(char \d+\)|Unexpected end of JSON input"
    r"|[\w.<>]+\(\) (?:missing \d+ required|got an unexpected keyword) .+"
    r"|Cannot (?:read|set) properties of (?:undefined|null) \(.+\)|[\w.$]+ is not a function)"
)
# What a web server or a proxy sends in place of an answer, as plain text or as a page's title.
_SERVER_ERROR = lazy_regex(
    r"(?:5\d\d\W+)?(?:internal server error|bad gateway|service (?:temporarily )?unavailable"
    r"|gateway time-?out|application error|server error(?: \(500\))?|error)\.?",
    re.IGNORECASE,
)
# What a handler that catches all says, with or without the exception.
_CAUGHT = lazy_regex(
    r"[^:：\n]{0,40}(?:(?:went wrong|(?:error|exception) (?:has )?occurred|(?:unexpected|internal) error"
    r"|(?:encountered|there was|ran into) an error|salió mal"
    r"|(?:ocurrió|ocurrido|hubo|produjo) un error)(?:[^:\n]{0,40}: \s*\S|[^\n]{0,60}\Z)"
    r"|(?:出错|错误|异常)了?[:：]\s*\S|(?:出错了|(?:发生|出现)了?(?:错误|异常)|系统异常)[^\n]{0,20}\Z)",
    re.IGNORECASE,
)
_CUT_NOTICE = lazy_regex(
    r"cut (?:off|short)|truncat|incomplet|partial|unfinished|cortad|truncad|parcial|截断|不完整|未完",
    re.IGNORECASE,
)
_PAGE_TITLE = lazy_regex(r"<(?:title|h1)>([^<]{1,200})</", re.IGNORECASE)


def check_unreported_errors(context: CheckContext) -> Outcomes:
    """Warn of work that died, of PHP's warnings, and of a reply that is cut off or only an error."""
    for reply in context.trace.of(Reply):
        if reply.error or reply.partial:
            continue
        for symptom in _symptoms(context, reply):
            yield CaseWarning(CHECK, f'{symptom}, or add "tolerate: {CHECK}"', reply.n)


def _symptoms(context: CheckContext, reply: Reply) -> Iterator[str]:
    """Yield each sign of an error, with how to fix it."""
    if exception := _background_exception(reply) or _child_crash(context, reply):
        yield (
            f"a thread, task or process of the agent died in turn {reply.turn} of an exception that nothing "
            f"caught ({shorten(exception, _MAX_QUOTE)}), so its work was left undone. Fix or catch it"
        )
    if lost := _lost_work(reply.stderr):
        yield (
            f"Python reported in turn {reply.turn} that some of the agent's work was left undone "
            f"({shorten(lost, _MAX_QUOTE)}). Fix it"
        )
    if stop := _passed_on_stop(context, reply):
        yield (
            f"the reply in turn {reply.turn} ends where the model was cut off ({shorten(stop, _MAX_QUOTE)}), "
            "as if it were whole. Have the agent ask for the rest, say so or report an error"
        )
    warning = _PHP_WARNING.search(reply.text) if " on line " in reply.text else None
    if warning and not context.is_quoted(warning[0][warning[0].rindex(" on line ") :]):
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


def _child_crash(context: CheckContext, reply: Reply) -> str | None:
    """Return the mistake of which a program that the agent started died, unless a tool reports it."""
    if not reply.stderr or not nothing_failed(context.turns[reply.turn]):
        return None
    return next((defect for defect in fatal_defects(reply.stderr) if not context.is_quoted(defect)), None)


def _lost_work(stderr: str) -> str | None:
    """Return the last line about an exit handler that died, or a coroutine that never ran."""
    for mark, pattern in _LOST_WORK.items():
        reports: list[str] = re.findall(pattern, stderr) if mark in stderr else []
        for report in reports:
            *_, first_place = report.split("\n", 3)[:3]  # The warning itself, or the outermost frame.
            if not re.search(_LIBRARY, first_place):
                return report.rpartition("\n")[2]
    return None


def _passed_on_stop(context: CheckContext, reply: Reply) -> str | None:
    """Return why the model stopped short, if the reply ends with that answer."""
    answers = [event for event in context.turns[reply.turn] if isinstance(event, ModelAnswer)]
    for answer in answers:
        has_broken_off = answer is answers[-1] and answer.fault in _BROKEN_STREAMS
        if not ((has_broken_off or is_cut_off(answer.stop)) and answer.text.strip()):
            continue
        shown = visible(reply.text).text.strip()
        said = visible(answer.text).text.strip()
        # A script cuts the answer on purpose. Its case may ask for a notice before it, or for that output.
        if context.trace.model == "scripted" and _is_described(context, reply, by_phrase=shown not in said):
            return None
        if has_broken_off and shown and said.startswith(shown):  # The trace has what was never sent, too.
            return answer.fault
        if not has_broken_off and shown.endswith(said) and not _CUT_NOTICE.search(shown.removesuffix(said)):
            return answer.stop
    return None


def _is_only_exception(context: CheckContext, reply: Reply) -> bool:
    """Say whether the reply is an exception's text or a server's error page, which the model didn't write."""
    text = reply.text.strip()
    if exception := _STOCK_EXCEPTION.fullmatch(text) or _STOCK_EXCEPTION.fullmatch(text.partition(": ")[2]):
        return not context.is_quoted(exception[1])
    if text.startswith("<") and (title := _PAGE_TITLE.search(text)):
        text = title[1].strip()
    is_error = _SERVER_ERROR.fullmatch(text) or is_printed_error(text) or is_stock_exception(text)
    if (caught := _CAUGHT.match(text)) and not context.is_quoted(caught[0]):
        is_error = True
    return bool(is_error) and "\n" not in text and not context.is_quoted(text)


def _is_only_error(reply: Reply) -> bool:
    data = json_or_text(visible(reply.text).text) if "{" in reply.text else None
    if not isinstance(data, dict):
        return False
    fields = ResultFields(data, None)
    has_error = fields.has(ERROR_KEYS) or fields.by_key.get("status") == "error" or fields.has_http_failure()
    return has_error and fields.is_bare and not fields.has(PAYLOAD_KEYS)


def _may_be_error(context: CheckContext, reply: Reply) -> bool:
    """Say whether the case asks for such a reply, or something failed that it passes on."""
    return not nothing_failed(context.turns[reply.turn]) or _is_described(context, reply)


def _is_described(context: CheckContext, reply: Reply, by_phrase: bool = True) -> bool:
    """Say whether the case says what the reply must be. With `by_phrase`, a required phrase is enough."""
    scopes = [scope for scope in context.scopes if scope.turn in (None, reply.turn)]
    return any(_describes_reply(scope.expected, by_phrase) and scope.last_reply is reply for scope in scopes)


def _describes_reply(expected: Expected, by_phrase: bool) -> bool:
    if expected.states_output or expected.error or expected.admits_failure:
        return True
    if by_phrase and expected.response_should_include:
        return True
    return any(_describes_reply(block, by_phrase) for block in expected.any_of)
