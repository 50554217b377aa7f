"""response_should_include and response_should_not_include."""

from typing import Any

from evaluator.checks.evidence import CheckContext, Outcomes, Scope
from evaluator.checks.passages import Passages
from evaluator.jsontext import brief, json_or_text
from evaluator.suite.text_patterns import prose_hint
from evaluator.trace import Reply


def check_responses(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if scope.expected.response_should_not_include:
            yield from _forbidden(scope)
        if scope.expected.response_should_include:
            yield from _required(scope)


def _hint(pattern: Any, reply: Reply | None, wanted: bool) -> str:
    is_prose = reply is not None and isinstance(json_or_text(reply.text.strip()), str)
    return prose_hint(pattern, wanted) if is_prose else ""


def _forbidden(scope: Scope) -> Outcomes:
    for reply in scope.of(Reply):
        text = Passages([reply.text])
        for pattern in filter(text.hold, scope.expected.response_should_not_include):
            yield scope.finding(
                "response",
                f"no reply may include {brief(pattern)}, but one says {brief(reply.text)}"
                + _hint(pattern, reply, wanted=False),
                "response_should_not_include",
                deed=True,
                expected={"$not": pattern},
                observed=reply.text,
                event=reply.n,
            )


def _required(scope: Scope) -> Outcomes:
    reply = scope.last_reply
    text = Passages([reply.text]) if reply and not reply.partial else None
    for pattern in scope.expected.response_should_include:
        if text is None or not text.hold(pattern):
            found = f"it says {brief(reply.text)}" if reply and text else "the agent never finished one"
            yield scope.finding(
                "response",
                f"the last reply should include {brief(pattern)}, but {found}"
                + _hint(pattern, reply, wanted=True),
                "response_should_include",
                expected=pattern,
                observed=reply.text if reply else None,
                event=reply.n if reply else None,
            )
