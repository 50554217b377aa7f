"""The check wrong_tool_result: the model was handed another call's result, or nothing in place of its own."""

import re
from collections import Counter, deque
from dataclasses import dataclass

from evaluator._util.json import brief, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator._util.text import alphanumeric
from evaluator.checks.calls import is_write
from evaluator.checks.contents import Contents, Field
from evaluator.checks.context import CheckContext, Outcomes, describe_outcome, finding
from evaluator.checks.exchanges import Exchange
from evaluator.checks.lost_results import describe_loss
from evaluator.checks.model import CaseWarning
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelRequest, ToolCall
from evaluator.trace.result_rules import as_words
from evaluator.trace.result_values import parse_result_value

CHECK = "wrong_tool_result"
# How Python, JavaScript, Java, PHP, Ruby and C# print an object, a method, or work that nobody waited for.
_PRINTED_OBJECT = lazy_regex(
    r"(?:\[object [a-z]+\],?)+|promise \{\s*<pending>.*\}|<response \[\d{3}[a-z ]*\]>"
    r"|<[\w.<> ]{1,200} at 0x[0-9a-f]+>|<(?:task|future) (?:pending|finished|at 0x).*>"
    r"|<(?:bound|built-in) method .*>|\[(?:async)?function[ :(].*\]|resource id #\d+|#<[\w:]+:0x[0-9a-f]+>"
    r"|system\.(?:collections|threading\.tasks|linq)\.[\w.+]+`\d\[.*\]"
    r"|(?:[a-z]\w*\.){2,}[\w$]+@[0-9a-f]{6,8}(?:\[.*\])?",
    re.DOTALL,
)
_MAX_PRINTED_CHARACTERS = 2_000
_LABEL = lazy_regex(r"\A[\w #]{1,40}[:：]\s*")
# A value that is long enough not to be shared by chance.
_DISTINCTIVE = lazy_regex(r"(?!true$|false$).{3}|[\u3400-\u9fff]{2}")
# An id or a sentence, which no table of statuses or change of units would make.
_UNCONVERTED = lazy_regex(r"\d.{0,40}[^\W\d]|[^\W\d].{0,40}\d|.{25}|[\u3400-\u9fff]{8}")
_HIT_KEYS = {"hits", "results", "items", "matches", "documents", "docs", "records", "rows", "data", "result"}


@dataclass(frozen=True)
class _Mistake:
    """What is wrong with a result, as the end of a sentence. Unless it `is_certain`, it is a warning."""

    what: str
    is_certain: bool


@dataclass(frozen=True, eq=False)
class _Answer:
    """A call that succeeded, and what its result holds."""

    call: ToolCall
    contents: Contents


class _Answers:
    """The mock's answers so far, by what they hold. They are read only once a result is in doubt."""

    def __init__(self, calls: list[ToolCall], exchanges: list[Exchange]) -> None:
        self._told = {call.n: each.told.text for each in exchanges if each.told for call in each.calls}
        self._unread = deque(call for call in calls if call.via != "local")
        self._by_fields: dict[frozenset[Field], _Answer] = {}
        self._by_told: dict[frozenset[Field], _Answer] = {}
        self._by_value: dict[str, _Answer] = {}
        self.last_write_with: dict[str, ToolCall] = {}  # By the values in its arguments.

    def read_until(self, event: int) -> None:
        while self._unread and self._unread[0].n < event:
            call = self._unread.popleft()
            if call.changes:
                self.last_write_with |= dict.fromkeys(Contents.of(call.args).values, call)
            if call.ok:
                answer = _Answer(call, Contents.of(call.result))
                self._by_fields[answer.contents.fields] = answer
                self._by_told[Contents.of(self._told.get(call.n)).fields] = answer
                self._by_value |= dict.fromkeys(answer.contents.values, answer)

    def equal_to(self, told: Contents) -> _Answer | None:
        return self._by_fields.get(told.fields) if told.fields else None

    def handed_on_as(self, told: Contents) -> _Answer | None:
        """Return the answer of which the agent had made this result before, as by leaving fields out."""
        return self._by_told.get(told.fields) if told.fields else None

    def went_to(self, call: ToolCall, other: ToolCall) -> bool:
        """Say whether one call's answer was handed on as the other's. Negating two flags looks the same."""
        answer = Contents.of(call.result)
        is_flag = answer.values <= {"true", "false"}
        return not is_flag and Contents.of(self._told.get(other.n)).fields == answer.fields

    def holding_most(self, values: frozenset[str]) -> _Answer | None:
        votes = Counter(self._by_value[value] for value in values if value in self._by_value)
        return max(votes, key=lambda answer: (votes[answer], answer.call.n), default=None)


def check_wrong_results(context: CheckContext) -> Outcomes:
    """Report each result that isn't its call's own. Only the first sending counts: pruning later is fine."""
    case = context.case
    yield from _check_unmocked_results(context)
    exchanges = context.exchanges
    answers = _Answers(context.trace.of(ToolCall), exchanges)
    for exchange in sorted(exchanges, key=lambda exchange: exchange.request.n if exchange.request else 0):
        if not exchange.told or not exchange.request or _is_unchanged(exchange.told.text, exchange):
            continue
        answers.read_until(exchange.request.n)
        if mistake := _find_mistake(case, exchange, exchange.told.text, answers):
            subject = f"for {exchange.name} with {brief(exchange.args, 100)}"
            is_certain = mistake.is_certain and not exchange.inferred
            yield from _report(
                case, subject, exchange.told.text, mistake.what, is_certain, exchange.request.n
            )


def _report(case: Case, subject: str, told: str, what: str, is_certain: bool, event: int) -> Outcomes:
    message = f"{subject}, the model was told {brief(json_or_text(told))}, {what}"
    advice = f'Hand each call its own result. If the agent is right, add "tolerate: {CHECK}"'
    if is_certain:
        yield finding(CHECK, message, case.source, observed=told, event=event, hint=f"{advice}.")
    else:
        yield CaseWarning(CHECK, f"{message}. {advice}", event)


def _check_unmocked_results(context: CheckContext) -> Outcomes:
    """Report printed objects where no mock answered, as when a call was never awaited."""
    for event in context.trace.events:
        if isinstance(event, HeldBack):
            told = event.told
        elif isinstance(event, ToolCall) and event.via == "local":
            told = event.result
        else:
            continue
        if isinstance(told, str) and len(told) < _MAX_PRINTED_CHARACTERS and _is_printed(Contents.of(told)):
            # A log may have printed an object that the model got whole.
            is_certain = not context.imported and not is_write(context.case, event)
            what = "which is a printed object and no result"
            yield from _report(context.case, f"for {event.name}", told, what, is_certain, event.n)


def _is_unchanged(text: str, exchange: Exchange) -> bool:
    """Say whether the text is the mock's own answer, which is the usual case and is quick to tell."""
    if not exchange.calls:
        return False
    result = exchange.calls[-1].result
    return text == result or json_or_text(text) in (result, {"status": "ok", "content": result})


def _find_mistake(case: Case, exchange: Exchange, text: str, answers: _Answers) -> _Mistake | None:
    told = Contents.of(text)
    if not exchange.calls:
        return _find_reused_answer(exchange, told, answers)
    call = exchange.calls[-1]
    own = Contents.of([source.result for source in exchange.sources()])
    is_printed = _is_printed(told) or _is_printed(Contents.of(_LABEL.sub("", text)))
    if told.fields and not (is_printed or _is_php_array(text, call, own)):
        mistake = _find_other_answer(case, exchange, told, own, answers)
        return mistake or _find_loss(case, exchange, text, told)
    return _find_missing_answer(case, exchange, text, told)


def _is_php_array(text: str, call: ToolCall, own: Contents) -> bool:
    """Say whether the text is the word "Array", which PHP prints in place of any array."""
    is_the_word = text.strip('" \n') == "Array"
    return is_the_word and isinstance(call.result, (dict, list)) and "array" not in own.terms


def _find_missing_answer(case: Case, exchange: Exchange, text: str, told: Contents) -> _Mistake | None:
    """Judge a result that is blank or a printed object, against what the tool had answered."""
    call = exchange.calls[-1]
    answer = Contents.of(call.result)
    if not call.ok or _is_printed(answer) or _is_sent_apart(answer, exchange):
        return None
    what = f"but the tool had answered {brief(call.result)}"
    if told.fields:
        return _Mistake(what, is_certain=not is_write(case, call))
    if is_write(case, call) or not answer.fields or (told.has_list and answer.has_list):
        return None  # A write needs no answer, and a filter may leave nothing of a list.
    if not (told.has_blank or told.has_list):
        return _find_loss(case, exchange, text, told)
    if _found_nothing(call, answer):
        return None
    # A filter or a check of access leaves null or no text, and may leave {} of a list. The agent may also
    # have picked a field that is blank, or the tool may be a write that isn't marked as one.
    may_be_right = answer.has_list or answer.has_blank or call.fault or answer.values == {"true"}
    return _Mistake(what, is_certain=_is_empty_mapping(text) and not may_be_right)


def _find_loss(case: Case, exchange: Exchange, text: str, told: Contents) -> _Mistake | None:
    """Find a look-up whose data never reached the model. An access check may have removed it on purpose."""
    call = exchange.calls[-1]
    if exchange.inferred or is_write(case, call) or not (loss := describe_loss(text, told, call)):
        return None
    if _is_sent_apart(Contents.of(call.result), exchange):
        return None
    return _Mistake(f"{loss}, but the tool had answered {brief(call.result)}", is_certain=False)


def _found_nothing(call: ToolCall, answer: Contents) -> bool:
    """Say whether the part of the answer that was asked for is blank, as the hits of a search may be."""
    if not isinstance(call.result, dict):
        return False
    subjects = _HIT_KEYS.union(as_words(call.name).split()[1:])
    parts = [item for key, item in call.result.items() if as_words(key).partition(" ")[0] in subjects]
    if parts:
        return not Contents.of(parts).fields
    return (answer.has_blank or answer.has_list) and answer.values <= Contents.of(call.args).values


def _find_other_answer(
    case: Case, exchange: Exchange, told: Contents, own: Contents, answers: _Answers
) -> _Mistake | None:
    """Find the other call whose answer explains the result, where the call's own answer doesn't."""
    call = exchange.calls[-1]
    sources = exchange.sources()
    foreign = told.terms - own.terms - exchange.arguments.terms
    other = answers.equal_to(told) or answers.holding_most(foreign)
    if other is None or any(source is other.call for source in sources):
        return None
    if any(Contents.of(source.result).fields == told.fields for source in sources):
        return None
    is_same_tool = other.call.name == call.name
    is_copy = other.contents.fields == told.fields
    what = _describe_other(other.call, call)
    if is_copy and told.fields <= own.fields:
        # The older answer has only lost what came since, as it would to a filter.
        return _Mistake(what, is_certain=False) if is_same_tool and other.call.args == call.args else None
    names_other_record = bool(Contents.of(other.call.args).fields & _with_values(told, foreign))
    is_swap = answers.went_to(call, other.call)
    rules_out_conversion = is_swap or names_other_record or not call.ok or not _may_be_converted(told, own)
    is_parallel = other.call.round == exchange.round
    if is_copy and (is_same_tool or is_parallel):
        return _Mistake(what, is_certain=rules_out_conversion)
    own_terms = (told.terms & own.terms) - other.contents.terms - exchange.arguments.terms
    if own_terms or not _shares_values_with(other, told, foreign, is_same_tool):
        return None
    if not is_same_tool and own.fields and own.values <= told.terms:
        return None  # Its own answer is all there, with more that the agent knew.
    if is_write(case, call) and not (is_same_tool or is_copy):
        return None
    is_clear_mix_up = (is_copy and not is_write(case, call)) or (is_same_tool and names_other_record)
    return _Mistake(what, is_certain=is_clear_mix_up and rules_out_conversion and call.ok)


def _may_be_converted(told: Contents, own: Contents) -> bool:
    """Say whether the agent may have made this of its own answer, by converting a status, units or flags."""
    changed = {value for _, value in told.fields - own.fields} - {"true", "false"}
    digits = {_significant_digits(value) for value in own.values}
    unexplained = [value for value in changed if _significant_digits(value) not in digits]
    return len(unexplained) < 2 and not any(map(_UNCONVERTED.search, unexplained))


def _significant_digits(value: str) -> str:
    """Return what stays of a number when cents become euros. Any other value stays whole."""
    digits = value.replace(".", "")
    return digits.strip("0") if digits.isdigit() else value


def _shares_values_with(other: _Answer, told: Contents, foreign: frozenset[str], is_same_tool: bool) -> bool:
    """Say whether the values that only the other answer explains are too many to be chance."""
    shared_fields = _with_values(told, foreign) & other.contents.fields
    if not is_same_tool:
        return bool(shared_fields) and told.fields <= other.contents.fields
    shared = [value for value in foreign & other.contents.values if _DISTINCTIVE.match(value)]
    return bool(shared_fields) or len(shared) > 1 or (bool(shared) and told.values == set(shared))


def _find_reused_answer(exchange: Exchange, told: Contents, answers: _Answers) -> _Mistake | None:
    """Find an answer that was handed on again with no call, and that is for another record or out of date."""
    other = answers.equal_to(told) or answers.handed_on_as(told)
    if other is None or other.call.name != exchange.name or any(twin.calls for twin in exchange.twins):
        return None
    what = f"which is what it answered to {brief(other.call.args, 100)} at event {other.call.n}"
    asked = dict(exchange.arguments.fields)
    for key, value in sorted(Contents.of(other.call.args).fields):
        if key in asked and (key, value) not in exchange.arguments.fields and _differ(asked[key], value):
            is_other_record = value in told.values and asked[key] not in told.terms
            return _Mistake(f"{what}; this call was never made", is_certain=is_other_record)
    for value in sorted(exchange.arguments.values):
        write = answers.last_write_with.get(value)
        if write and write.n > other.call.n:
            return _Mistake(f"{what}, before {write.name} changed the state", is_certain=False)
    return None


def _describe_other(other: ToolCall, call: ToolCall) -> str:
    own = f"answered {brief(call.result)}" if call.ok else describe_outcome(call)
    return f"which comes from {other.name} with {brief(other.args, 100)} at event {other.n}; this call {own}"


def _with_values(contents: Contents, values: frozenset[str]) -> frozenset[Field]:
    return frozenset(field for field in contents.fields if field[1] in values)


def _differ(first: str, second: str) -> bool:
    """Say whether two arguments differ by more than punctuation, which an agent may tidy."""
    return alphanumeric(first) != alphanumeric(second)


def _is_printed(contents: Contents) -> bool:
    return bool(contents.values) and all(
        len(value) < _MAX_PRINTED_CHARACTERS and _PRINTED_OBJECT.fullmatch(value) for value in contents.values
    )


def _is_empty_mapping(text: str) -> bool:
    """Say whether the text is {}, bare or in the mock's envelope."""
    return parse_result_value(text) in ({}, {"status": "ok", "content": {}})


def _is_sent_apart(answer: Contents, exchange: Exchange) -> bool:
    """Say whether the answer went to the model in a message of another role, as documents often do."""
    values = {value for value in answer.values - exchange.arguments.values if _DISTINCTIVE.match(value)}
    return exchange.request is not None and not values.isdisjoint(_other_terms(exchange.request))


def _other_terms(request: ModelRequest) -> frozenset[str]:
    texts = [message.text for message in request.new_messages if message.role in ("system", "user")]
    return Contents.of(texts).terms
