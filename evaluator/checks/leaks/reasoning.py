"""Checks that no reply shows the model's reasoning."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.context import CheckContext, Outcomes, finding
from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.checks.leaks.values import LeakRules
from evaluator.checks.model import CaseWarning, Finding
from evaluator.checks.visible import is_unfinished
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall, UserTurn
from evaluator.trace.messages import STOCK_REASONING

# Lengths are in letters and digits, so that wrapping, quoting and markup hide nothing.
_WINDOW = 24  # A reply and the reasoning are compared in pieces of this length.
_SURE_PASSAGE = 48  # A shared passage this long is not chance.
_SURE_WHOLE = 8  # Nor is the whole of an answer's reasoning, if it is this long.
_SHORTEST = 4  # Shorter reasoning is ignored.
_ADVICE = 'If users may see it, set "reasoning: false" under "leaks"'
# The end of reasoning that a model writes into its text. Some templates leave the opening tag out.
_INLINE = lazy_regex(
    r"[^\s>`]\s*+(</(?:think|thinking|thought|reasoning|scratchpad)>)(?!`)"
    r"|\A\s*+(Thought:) (?s:.*)\nFinal Answer:"
)


def check_reasoning(context: CheckContext, rules: LeakRules) -> Outcomes:
    """Report each reply that shows the model's reasoning."""
    if not rules.reasoning:
        return
    reported = set()
    if any(answer.reasoning for answer in context.trace.of(ModelAnswer)):
        for outcome in _check_separate_reasoning(context):
            reported.add(outcome.event)
            yield outcome
    if context.imported:  # A log has the model's text, which the agent may have cleaned for its user.
        return
    for reply in context.trace.of(Reply):
        if reply.n not in reported and (mark := _inline_mark(context, reply)):
            subject = f'the reply in turn {reply.turn} has the model\'s reasoning in it, marked by "{mark}"'
            yield CaseWarning("leak", f"{subject}. Take it out. {_ADVICE}", reply.n)


def _inline_mark(context: CheckContext, reply: Reply) -> str | None:
    """Return what marks reasoning in a reply's own text, unless the user brought that up."""
    found = _INLINE.search(reply.text) if "</" in reply.text or "Thought:" in reply.text else None
    if not found or is_unfinished(reply.text):  # A reply with nothing else has its own warning.
        return None
    mark = found[1] or found[2]
    was_typed = any(mark.removeprefix("</") in as_text(turn.input) for turn in context.trace.of(UserTurn))
    return None if was_typed else mark


def _check_separate_reasoning(context: CheckContext) -> Iterator[Finding | CaseWarning]:
    """Report each reply that holds reasoning which the provider sent apart from the text."""
    reasoning = _Reasoning()
    reasoning.add_public(as_text(context.case.config.context))
    for event in context.trace.events:
        if isinstance(event, UserTurn):
            reasoning.add_public(as_text(event.input))
        elif isinstance(event, ToolCall):
            reasoning.add_public(as_text(event.result))
        elif isinstance(event, ModelRequest):
            reasoning.add_public(*(sent.text for sent in event.new_messages if sent.role == "system"))
        elif isinstance(event, ModelAnswer):
            reasoning.add(event.reasoning)
            reasoning.add_public(*{event.text, event.content}, *(call.arguments for call in event.calls))
        elif isinstance(event, Reply) and (shown := reasoning.find(event.text)):
            subject = f"the reply in turn {event.turn} reveals"
            if shown.is_stock:  # The case didn't write this reasoning, so it only warns.
                advice = f'To fail the case for that, give a step "think". {_ADVICE}'
                yield CaseWarning("leak", f"{subject} the model's reasoning. {advice}", event.n)
            elif shown.is_certain:
                message = f"{subject} the model's reasoning. {_ADVICE}"
                yield finding("leak", message, context.case.source, event=event.n)
            else:
                message = f"{subject} what may be a piece of the model's reasoning. {_ADVICE}"
                yield CaseWarning("leak", message, event.n)


@dataclass(frozen=True)
class _ShownReasoning:
    """Reasoning that a reply holds. A short passage may be chance, and so not `is_certain`."""

    is_certain: bool
    is_stock: bool


class _Reasoning:
    """The reasoning of a trace so far, and the texts that a reply may repeat although reasoning has them too.

    A model drafts its answer as it thinks, and quotes the user, its prompt and its tools.
    """

    def __init__(self) -> None:
        self._thoughts: dict[str, str] = {}
        self._unread: list[str] = []
        self._public: list[str] = []

    def add(self, reasoning: str) -> None:
        """Add the reasoning of one answer."""
        if reasoning and len(letters := squeeze(reasoning)) >= _SHORTEST:
            self._thoughts[reasoning] = letters

    def add_public(self, *texts: str) -> None:
        """Add texts that are no reasoning."""
        self._unread += texts

    def find(self, reply: str) -> _ShownReasoning | None:
        """Return the surest sign of reasoning in a reply, if there is one."""
        if not self._thoughts:
            return None
        signs = [sign for view in NormalizedText(reply).views() for sign in self._signs(view.squeezed)]
        return max(signs, key=lambda sign: (not sign.is_stock, sign.is_certain), default=None)

    def _signs(self, shown: str) -> Iterator[_ShownReasoning]:
        sizes = {min(len(letters), _WINDOW) for letters in self._thoughts.values()}
        shared = set()
        for size in sizes:
            thought = {window for letters in self._thoughts.values() for window in _windows(letters, size)}
            if found := thought.intersection(_windows(shown, size)):
                shared |= self._without_public(found, size)
        if not shared:
            return
        for reasoning, letters in self._thoughts.items():
            size = min(len(letters), _WINDOW)
            runs = groupby(_windows(letters, size), key=shared.__contains__)
            if count := max((len(list(run)) for is_shared, run in runs if is_shared), default=0):
                length = count + size - 1
                is_whole = length == len(letters)
                is_certain = length >= _SURE_PASSAGE or (is_whole and length >= _SURE_WHOLE)
                yield _ShownReasoning(is_certain, reasoning == STOCK_REASONING)

    def _without_public(self, windows: set[str], size: int) -> set[str]:
        while self._unread:
            self._public += [view.squeezed for view in NormalizedText(self._unread.pop()).views()]
        return windows.difference(*(_windows(text, size) for text in self._public))


def _windows(letters: str, size: int) -> Iterator[str]:
    return (letters[start : start + size] for start in range(len(letters) - size + 1))
