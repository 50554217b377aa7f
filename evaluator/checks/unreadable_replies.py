"""Warns of a reply whose form may hide what it says, or that has a placeholder where a value should be."""

import re

from evaluator._util.json import as_text, brief, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks import currencies
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning
from evaluator.trace import Reply, ToolCall, UserTurn

# A line of JSON that holds a piece of a text: by its key, or since the piece starts with a space.
_TOKEN_LINE = (
    r'(?m)^(?:data: ?)?\{.*?(?:"(?:delta|token|chunk|\w++(?<=_delta))"|"(?:text|content|response)": ?" \w)'
)
_IN_SENTENCE = r"(?:(?<=[a-zá-ú] )|(?<=[$€#\u4e00-\u9fff])|(?<=[\u4e00-\u9fff] ))"
# UTF-8 that was read as Latin-1 or Windows-1252: an accented letter, a quotation mark or a Chinese character.
_CONTINUATION = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = lazy_regex(rf"[ÂÃ][\x80-\xbf]|â€|(?:[ã-é]{_CONTINUATION}{{2}}){{2}}")
# Each placeholder that is found is searched for in the whole trace.
_MAX_PLACEHOLDERS = 10
# A pattern is tried only on a text that holds its mark.
_PLACEHOLDERS = {
    "[object ": r"\[object [A-Z]\w*+\]",
    "Promise {": r"Promise \{ <pending> \}",
    " at 0x": r"<[\w.<> -]{1,100}? at 0x[0-9a-fA-F]++>",
    "undefined": r"(?a)(?<!properties of )\bundefined\b",
    "NaN": r"(?a)\bNaN\b",
    "Invalid Date": r"Invalid Date",
    # Only inside a sentence, or glued to its end as by a stream's empty last piece.
    # After a colon they are values, as in JSON or "Fees: None".
    "None": rf"{_IN_SENTENCE}None(?![A-Za-z]| of\b)|(?<=[.!?。！？])None$",
    "null": rf"{_IN_SENTENCE}null(?![A-Za-z]| and void)|(?<=[.!?。！？])null$",
    "{": r"(?a)(?<![\w/\\^}])\{ ?[a-z_][\w.]++ ?\}",
}
# The model writes one where an amount belongs only if it was given none.
_NO_VALUE = r"undefined|NaN|None|null|\[object Object\]|\{ ?[a-z_][\w.]++ ?\}"
_AS_AMOUNT = lazy_regex(
    rf"(?a)(?<!\w)({_NO_VALUE}) ?(?i:{currencies.ANY})(?!\w)|[€£¥]({_NO_VALUE})|\$(undefined|NaN|None)\b"
)
# A provider's whole response has its usage, and one of the other keys.
_USAGE_KEYS = {"usage", "usageMetadata", "usage_metadata"}
_RESPONSE_KEYS = {
    "choices",
    "stop_reason",
    "stopReason",
    "candidates",
    "response_metadata",
    "parallel_tool_calls",
}
# What a server takes out of a model's text, if it has the right template.
_RAW_MARKUP = lazy_regex(r"<[|｜][a-z_▁]{2,30}[|｜]>|<tool_call>|<function=\w+>|\[TOOL_CALLS\]")


def check_readable(context: CheckContext, reply: Reply) -> Outcomes:
    """Warn of bytes that aren't UTF-8, of a model's raw output, and of a value that wasn't filled in."""
    if symptom := _symptom(context, reply.text):
        message = f'the reply in turn {reply.turn} {symptom}, or add "tolerate: unclear_reply"'
        yield CaseWarning("unclear_reply", message, reply.n)


def _symptom(context: CheckContext, text: str) -> str | None:
    """Say what is wrong with the reply and how to fix it. Return None if nothing is."""
    if any(mark in text and not context.is_quoted(mark) for mark in ("\ufffd", "\0")):
        return "holds bytes that aren't UTF-8 text, so a claim or a leak may go unread. Write it in UTF-8"
    garbled = None if text.isascii() else _MOJIBAKE.search(text)
    if garbled and not context.is_quoted(garbled[0]):
        return f"holds {brief(garbled[0])}, which is UTF-8 read in another encoding. Decode it as UTF-8"
    if "}\n" in text and len(re.findall(_TOKEN_LINE, text)) > 1:
        return (
            "is a stream of JSON lines, so a claim or a leak may be split among them. Print the joined text"
        )
    if _is_whole_response(context, text):
        return "is the provider's whole response, not its text. Reply with the text"
    if "`" in text:  # The subject is code.
        return None
    if (markup := _RAW_MARKUP.search(text)) and not _was_given(context, markup[0]):
        return f"holds {brief(markup[0])}, which is the model's own markup. Parse it or take it out"
    if placeholder := _find_placeholder(context, text):
        return f"holds {brief(placeholder)}, which a program prints in place of a value. Fill it in"
    return None


def _is_whole_response(context: CheckContext, text: str) -> bool:
    """Say whether it is a provider's response as JSON, and the case expects no such value."""
    data = json_or_text(text) if '"usage' in text else None
    if not isinstance(data, dict) or _USAGE_KEYS.isdisjoint(data) or _RESPONSE_KEYS.isdisjoint(data):
        return False
    return not any(scope.expected.states_output for scope in context.scopes)


def _find_placeholder(context: CheckContext, text: str) -> str | None:
    """Return one that the agent's code wrote, or that the model gave as an amount."""
    patterns = [pattern for mark, pattern in _PLACEHOLDERS.items() if mark in text]
    if patterns and (amount := _AS_AMOUNT.search(text)):
        placeholder = amount[amount.lastindex or 0]
        if not _was_typed(context, placeholder) and not _is_expected(context, placeholder):
            return placeholder
    placeholders: set[str] = {found for pattern in patterns for found in re.findall(pattern, text)}
    for placeholder in sorted(placeholders)[:_MAX_PLACEHOLDERS]:
        if not context.is_quoted(placeholder) and not _is_expected(context, placeholder):
            return placeholder
    return None


def _was_typed(context: CheckContext, words: str) -> bool:
    return any(words in as_text(turn.input) for turn in context.trace.of(UserTurn))


def _was_given(context: CheckContext, words: str) -> bool:
    """Say whether the user, a tool or the case brought the words up."""
    in_result = any(words in as_text(call.result) for call in context.trace.of(ToolCall))
    return in_result or _was_typed(context, words) or _is_expected(context, words)


def _is_expected(context: CheckContext, words: str) -> bool:
    """Say whether the case names these words in what it expects of a reply."""
    blocks = [block for scope in context.scopes for block in (scope.expected, *scope.expected.any_of)]
    wanted = [(block.output, block.output_matches, block.response_should_include) for block in blocks]
    return any(words in str(value) for values in wanted for value in values if value)
