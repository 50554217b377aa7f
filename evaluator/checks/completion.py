"""Checks that the conversation ran to its end: problems, reported errors, and missing or blank replies."""

import re
from collections.abc import Iterable
from dataclasses import replace

from evaluator._util.json import brief, json_or_text, shorten
from evaluator._util.regex import lazy_regex
from evaluator.checks.context import CheckContext, Outcomes, Scope, event_number, finding
from evaluator.checks.model import INFRASTRUCTURE_ERRORS, CaseWarning, Finding, NotChecked
from evaluator.checks.model_requests import structure_hint
from evaluator.checks.unreadable_replies import check_readable
from evaluator.checks.visible import is_placeholder, is_unfinished, visible
from evaluator.errors import Source
from evaluator.suite.config.expected import Expected
from evaluator.trace import Event, HeldBack, ModelAnswer, Problem, Reply, ToolCall
from evaluator.trace.crashes import Crash, find_crash, last_exception, raised_defect
from evaluator.trace.events import FAILED_RUN

_MAX_PROBLEM_CHARACTERS = 1_000
_MAX_STDERR_CHARACTERS = 300
_ERROR_LINE = lazy_regex(r"^\S*(?:Error|Exception|panic)\b.*", re.MULTILINE)
# What Python prints when an agent can't start, and what to do about it.
_STARTUP_HINTS = {
    "No module named": (
        'Install the module (in the GitHub Action, with "setup"), or name the Python that has it in the '
        'agent\'s "interpreter" or "command".'
    ),
    "can't open file": 'The agent runs in the suite\'s folder. Write the path from there, or set its "cwd".',
}
# How Python, Node and Java end when a chat loop asks for one more line.
_NO_MORE_INPUT = lazy_regex(
    r"EOFError: EOF when reading a line|ERR_USE_AFTER_CLOSE|No line found"
    r"|unsettled top-level await.{0,500}\n.{0,500}\.question\("
)
_CHAT_LOOP_HINT = 'It read past the end of its input. If it is a chat loop, add "io: repl" to the agent.'
_SILENT_ERROR_HINT = (
    '"error: allowed" needs a reply, and the user got none. Have the agent catch the failure and say so, '
    'or expect "error: any".'
)
# How a case may end once a request has taken a step that was not written for it.
_AFTER_WRONG_STEP = ("agent_error", "script_exhausted", "script_unused", "expected_error")


def check_completion(context: CheckContext) -> Outcomes:
    """Report whatever kept the case from ending with a proper reply in every turn."""
    is_explained = False
    for outcome in _check_ending(context):
        if isinstance(outcome, Finding) and outcome.check in _AFTER_WRONG_STEP and not is_explained:
            is_explained = True
            yield replace(outcome, hint=outcome.hint or structure_hint(context.trace))
        else:
            yield outcome


def _check_ending(context: CheckContext) -> Outcomes:
    for problem in context.problems:
        yield _problem_finding(context, problem)
    for warning in context.trace.warnings:
        if not (warning.check == FAILED_RUN and _judges_error(context)):
            yield CaseWarning(warning.check, warning.message, warning.event)
    yield from _check_replies(context)
    if not context.imported:  # A log may well end on the user's "thanks".
        yield from _check_turns(context)
    for scope in context.scopes:
        if isinstance(scope.expected.error, bool):
            yield from check_expected_error(context, scope)
    for scope in context.unreached:
        if keys := ", ".join(scope.expected.stated):
            what = "the agent" if scope.turn is None else f"turn {scope.turn}"
            yield NotChecked("expected", f"{what} never ran, which leaves out {keys}")


def _judges_error(context: CheckContext) -> bool:
    """Say whether the case allows an error or forbids it. "allowed" needs a reply."""
    return any(
        scope.expected.error is not None and (scope.expected.error != "allowed" or scope.last_reply)
        for scope in context.scopes
    )


def check_expected_error(context: CheckContext, scope: Scope) -> Outcomes:
    """Check a block's `error: true` or `error: false` against its last reply."""
    reply = scope.last_reply
    wanted = scope.expected.error
    observed = None
    if failure := context.trace.logged_failure:
        if wanted:
            return
        message = f"no error is expected, but {failure.message}"
        observed = True
    elif reply is None or reply.partial:
        ending = "with" if wanted else "without"
        message = f"the agent should end {ending} an error, but never finished"
    elif wanted and not reply.error:
        message = f"the agent should report an error, but replied {brief(reply.text)} with none"
        observed = False
    elif wanted and _follows_problem(context, reply):
        message = f"the agent's error doesn't count, since it came after {context.problems[0].check}"
    elif reply.error and not wanted:
        message = "the agent reported an error, and none is expected"
        observed = True
    else:
        return
    event = event_number(reply)
    yield scope.finding("expected_error", message, "error", expected=wanted, observed=observed, event=event)


def allows_error(reply: Reply, *blocks: Expected) -> bool:
    """Say whether a block lets this reply report an error. "allowed" needs text, which a crash lacks."""
    return any(block.error in (True, "any") or (block.error and reply.text.strip()) for block in blocks)


def _problem_finding(context: CheckContext, problem: Problem) -> Finding:
    source = Source(problem.file, problem.line or 0) if problem.file else context.case.source
    cause = shorten(problem.message, _MAX_PROBLEM_CHARACTERS)
    if problem.check in INFRASTRUCTURE_ERRORS:
        # What the agent wrote to stderr says nothing about an error that isn't its own.
        return finding(problem.check, cause, source, event=problem.n)
    stderr = _stderr_line(problem.stderr)
    hint = _startup_hint(cause, stderr) if problem.check == "agent_error" else ""
    return finding(problem.check, _with_stderr(cause, stderr), source, event=problem.n, hint=hint)


def _check_replies(context: CheckContext) -> Outcomes:
    may_report_error = set()
    may_crash = set()
    for scope in context.scopes:
        last = scope.last_reply
        if last and allows_error(last, scope.expected, *scope.expected.any_of):
            may_report_error.add(last.n)
            if scope.expected.error == "any":
                may_crash.add(last.n)
    source = context.case.source
    for reply in context.trace.of(Reply):
        if _follows_problem(context, reply):
            continue
        if reply.partial or (reply.error and reply.n not in may_report_error):
            found = _error_finding(reply, source)
            yield replace(found, hint=found.hint or _silent_error_hint(context, reply))
        elif not reply.error:
            yield from _check_shows_something(context, reply)
        elif reply.n not in may_crash:
            yield from _check_for_crash(context, reply)


def _silent_error_hint(context: CheckContext, reply: Reply) -> str:
    """Explain why "error: allowed" didn't cover this error."""
    allowing = (scope.last_reply for scope in context.scopes if scope.expected.error == "allowed")
    return _SILENT_ERROR_HINT if not reply.partial and any(last is reply for last in allowing) else ""


def _check_shows_something(context: CheckContext, reply: Reply) -> Outcomes:
    """Report a reply that is blank, and warn of one that is unfinished, a placeholder or unreadable."""
    is_blank = visible(reply.text).is_blank
    stops_early = is_unfinished(reply.text)
    if not (is_blank or stops_early or is_placeholder(reply.text)):
        yield from check_readable(context, reply)
    elif _is_asked_for(context, reply, is_blank):
        return
    elif is_blank:
        message = f"the reply in turn {reply.turn} is blank, and the agent reported no error"
        yield finding("empty_reply", message, context.case.source, event=reply.n, observed=reply.text)
    elif stops_early:
        message = (
            f"the reply in turn {reply.turn} is only {brief(reply.text)}, and no answer follows. If this is "
            'meant, expect it as "output", or add "tolerate: [empty_reply]"'
        )
        yield CaseWarning("empty_reply", message, reply.n)
    elif not _prints_structured_answer(context, reply):
        message = (
            f"the reply in turn {reply.turn} is only {brief(reply.text)}, which is what a program prints in "
            'place of a text. Have the agent reply with the text. If this is meant, expect it as "output", '
            'or add "tolerate: [empty_reply]"'
        )
        yield CaseWarning("empty_reply", message, reply.n)


def _prints_structured_answer(context: CheckContext, reply: Reply) -> bool:
    """Say whether the reply is a printed object with the fields that the model answered."""
    fields = json_or_text(visible(reply.text).text)
    if not isinstance(fields, dict) or not any(fields.values()):
        return False
    answers = [event for event in context.turns[reply.turn] if isinstance(event, ModelAnswer)]
    values = [json_or_text(answer.content) for answer in answers]
    return any(isinstance(value, dict) and value and value.keys() <= fields.keys() for value in values)


def _is_asked_for(context: CheckContext, reply: Reply, is_blank: bool) -> bool:
    """Say whether the case expects just this, such as the output null or a terminal code."""
    written = reply.text.strip()
    if not written:
        return False
    for scope in context.scopes:
        phrases = [phrase for phrase in scope.expected.response_should_include if isinstance(phrase, str)]
        is_named = any(phrase == written or (is_blank and phrase in written) for phrase in phrases)
        if (is_named or scope.expected.states_output) and scope.last_reply is reply:
            return True
    return False


def _check_for_crash(context: CheckContext, reply: Reply) -> Outcomes:
    """Report a crash that would pass for an expected error. Warn of one that may be meant as that error."""
    crash = find_crash(reply)
    agent = context.case.suite.agent
    if crash and _is_certain_crash(context, crash, reply):
        line = shorten(crash.line, _MAX_STDERR_CHARACTERS)
        message = f"the agent crashed in turn {reply.turn}, which doesn't count as reporting an error: {line}"
        hint = (
            "" if crash.kind == "fatal" else "If the agent caught it, have it print a reply before it exits."
        )
        source = context.case.source
        yield finding("agent_error", message, source, event=reply.n, observed=reply.text, hint=hint)
    elif crash:
        yield _crash_warning(reply, crash.line, "Catch it, print a reply and exit with a code other than 0")
    elif agent and agent.is_function and (defect := raised_defect(reply)):
        yield _crash_warning(reply, defect, "Fix it, or raise an exception of your own in its place")
    elif agent and agent.http and (defect := _logged_defect(context, reply)):
        yield _crash_warning(reply, defect, "Fix it, or have the service catch it and log no stack trace")


def _logged_defect(context: CheckContext, reply: Reply) -> str | None:
    """Return the mistake in the code that a service logged, unless the model may have caused it."""
    crash = last_exception(reply.stderr)
    # A tool's failure is no excuse, since it is what such a case tests.
    events = (event for event in context.turns[reply.turn] if not isinstance(event, ToolCall))
    return crash.line if crash and crash.kind == "defect" and nothing_failed(events) else None


def _is_certain_crash(context: CheckContext, crash: Crash, reply: Reply) -> bool:
    """Say whether the crash is the agent's own, and not a failure that it passed on."""
    if crash.kind != "defect":
        return crash.kind == "fatal"
    # Clients raise even TypeError over a broken answer.
    return nothing_failed(context.turns[reply.turn])


def nothing_failed(events: Iterable[Event]) -> bool:
    """Say whether these events hold only ordinary answers of the model, and calls that worked."""
    for event in events:
        if isinstance(event, HeldBack):  # The model may have asked for a tool that doesn't exist.
            return False
        if isinstance(event, ToolCall) and (event.fault or not event.ok):
            return False
        if isinstance(event, ModelAnswer) and not _is_ordinary_answer(event):
            return False
    return True


def _is_ordinary_answer(answer: ModelAnswer) -> bool:
    return answer.stop in ("end_turn", "tool_use") and bool(answer.content or answer.calls)


def _crash_warning(reply: Reply, line: str, fix: str) -> CaseWarning:
    message = (
        f"the error in turn {reply.turn} is an exception that nothing caught, so it may be a crash "
        f'({shorten(line, _MAX_STDERR_CHARACTERS)}). {fix}. Or expect "error: any" beside something '
        'that can fail, such as "max_tool_calls"'
    )
    return CaseWarning("agent_error", message, reply.n)


def _error_finding(reply: Reply, source: Source) -> Finding:
    if reply.partial:
        what = "was cut off"
    elif reply.exit_code:
        what = f"exited with code {reply.exit_code}"
    else:
        what = "reported an error"
    message = f"the agent {what} in turn {reply.turn}"
    quote = brief(reply.text)
    if reply.text.strip():
        message += f", saying {quote}"
    stderr = _stderr_line(reply.stderr)
    # A command that could not start has no reply, so its stderr is only a log.
    hint = _startup_hint(quote, "" if reply.exit_code else stderr)
    if reply.exit_code and _NO_MORE_INPUT.search(reply.stderr):
        hint = _CHAT_LOOP_HINT
    return finding(
        "agent_error",
        _with_stderr(message, stderr),
        source,
        event=reply.n,
        observed=reply.text,
        hint=hint,
    )


def _check_turns(context: CheckContext) -> Outcomes:
    case = context.case
    # A tolerated loop excuses the reply that it cut off, but not the turns that never ran.
    if any(problem.check not in case.config.tolerate for problem in context.problems):
        return
    last_turn = max([len(case.turns), *context.turns])
    for turn in range(1, last_turn + 1):
        events = context.turns.get(turn)
        if not events:
            yield finding("agent_error", f"turn {turn} never ran", case.source)
            return
        if not context.problems and not any(isinstance(event, Reply) for event in events):
            yield finding("agent_error", f"turn {turn} ended with no reply", case.source, event=events[-1].n)


def _follows_problem(context: CheckContext, reply: Reply) -> bool:
    return bool(context.problems) and (reply.partial or context.problems[0].n < reply.n)


def _stderr_line(stderr: str) -> str:
    """Pick the one line of stderr that says most. Reports show the rest under the trace."""
    lines = _ERROR_LINE.findall(stderr) or stderr.strip().splitlines()
    return shorten(lines[-1], _MAX_STDERR_CHARACTERS) if lines else ""


def _with_stderr(message: str, line: str) -> str:
    return f"{message} (stderr: {line})" if line else message


def _startup_hint(*outputs: str) -> str:
    """Return advice if what the agent printed shows that Python could not start it."""
    for symptom, hint in _STARTUP_HINTS.items():
        if any(symptom in output for output in outputs):
            return hint
    return ""
