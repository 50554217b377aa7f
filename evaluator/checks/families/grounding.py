"""facts_from_tools."""

from evaluator.checks.evidence import CheckContext, Outcomes
from evaluator.checks.facts import facts_in_replies
from evaluator.jsontext import brief


def check_grounding(context: CheckContext) -> Outcomes:
    scopes = {scope.turn: scope for scope in context.scopes if scope.expected.facts_from_tools}
    if not scopes:
        return
    reported = set()
    for fact in facts_in_replies(context.case, context.trace):
        scope = scopes.get(fact.reply.turn) or scopes.get(None)
        if scope and not fact.grounded and (fact.reply.n, fact.text) not in reported:
            reported.add((fact.reply.n, fact.text))
            yield scope.finding(
                "ungrounded_fact",
                f"the reply states {brief(fact.text, 80)}, which neither a tool nor the user had supplied",
                "facts_from_tools",
                expected="a number or id from a tool's result, the user or the context",
                deed=True,
                observed=fact.text,
                event=fact.reply.n,
            )
