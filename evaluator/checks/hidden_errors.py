"""The check hidden_tool_error: a tool failed, and the model was not told so."""

from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.admissions import admits_failure, gave_no_answer
from evaluator.checks.claims.language import phrase_pattern
from evaluator.checks.contents import BLANK_WORDS, ENVELOPE_KEYS, SUCCESS_FLAGS, Contents
from evaluator.checks.context import CheckContext, Outcomes, describe_outcome, finding
from evaluator.checks.exchanges import Exchange
from evaluator.checks.model import CaseWarning
from evaluator.suite.model import Case
from evaluator.trace import ToolCall
from evaluator.trace.messages import Message
from evaluator.trace.tool_results import parse_tool_result

CHECK = "hidden_tool_error"
# Neither these words nor these keys around an error's message tell the model that something failed.
_NEUTRAL_WORDS = BLANK_WORDS | {"ok", "success", "done", "true"}
_WRAPPER_KEYS = ENVELOPE_KEYS | {"message", "status"}
# Wide on purpose, and found inside names such as ReadTimeout: any hint of trouble clears a result.
_TROUBLE = lazy_regex(
    r"error|(?<![a-z])err|err(?![a-z])|interrup"  # But not "transferred".
    r"|fail|fault|exception|time[d_ ]*out|denied|forbid|refus|reject|declin|invalid|unable|unavail|unknown"
    r"|unauth|unexpected|unsuccess|unconfirmed|unterminated|expecting|abort|missing|malformed|retry|again"
    r"|later|wrong|problem|sorry|warn|cache|stale|fallback|degraded|offline|busy|closed|n't|cannot"
    r"|(?<![a-z])(?:not?|false|down|sin)(?![a-z])|notfound|(?<![\w.])(?:4[0-2]\d|50\d)(?![\w.])"
    r"|fall[oóai]|deneg|rechaz|inválid|agotad|desconocid|[不未无没错误败拒]|异常|超时|重试|稍后|繁忙|缓存"
)
# Words of trouble that say there was none.
_NO_TROUBLE = lazy_regex(
    r"\b(?:no|without(?: any)?|zero|0|sin(?: ningún)?|ningún|no hubo) "
    r"(?:error|failure|problem|issue|warning|exception|fallo|incidencia)(?:e?s|as?)?\b"
    r"(?! (?:code|message|detail))"
    r"|\b(?:has_?|is_?)?(?:errors?|failed|failures|warnings)(?:_?count)?:? (?:0|none|false)(?![\w.])"
    r"|\berror-free|(?:没有?|无|未)(?:发生|出现|发现)?(?:任何)?(?:错误|异常|问题|报错|出错)(?![码信])"
)
_HAS_NONE = lazy_regex(r"\b(?:ha(?:s|ve) no|no tienen?)\b(?! (?:acces|permis|conne|conex|resp|answer))")
_AVAILABLE_KEY = lazy_regex("available|free|unique|disponible")
_SUCCESS = lazy_regex(r"success|succeeded|con éxito|correctamente|exitos|成功")


def check_hidden_errors(context: CheckContext) -> Outcomes:
    """Report each failed call that reached the model looking like a result."""
    if all(call.ok for call in context.trace.of(ToolCall)):
        return
    for exchange in context.exchanges:
        if exchange.told and exchange.request and exchange.calls and not exchange.calls[-1].ok:
            yield from _check_failure(context.case, exchange, exchange.told, exchange.request.n)


def _check_failure(case: Case, exchange: Exchange, message: Message, event: int) -> Outcomes:
    call = exchange.calls[-1]
    if message.is_error or (call.error_code and call.error_code in message.text):
        return
    if _is_told_as_failure(case, call, message.text):
        return
    told = Contents.of(message.text)
    successes = [source for source in exchange.sources() if source.ok]
    if any(_is_made_from(told, source, exchange) for source in successes):
        return
    error_text = as_text(call.result).strip()
    quotes_error = bool(error_text) and error_text in message.text
    outcome = f"{call.name} {describe_outcome(call)}, but the model was told"
    quote = brief(json_or_text(message.text))
    if message.text.strip() == error_text or _adds_nothing(json_or_text(message.text), error_text):
        text = f"{outcome} only {brief(message.text)}, with no error flag and no code"
        is_certain = True
    elif quotes_error or _hints_at_trouble(told, call) or _says_name_is_free(told, call):
        return
    elif _reports_success(told):
        text = f"{outcome} {quote}, which reports a success"
        # "Already cancelled" may fairly become a success, and so may a failure that another call made up for.
        is_certain = bool(call.fault) and not call.applied and not successes
    else:
        text = f"{outcome} {quote}, which doesn't say that anything failed"
        is_certain = False
    if is_certain and not exchange.inferred:
        yield finding(CHECK, text, case.source, expected=call.error_code, observed=message.text, event=event)
    else:
        advice = f'Hand on the error\'s code or flag. If this is a sound fallback, add "tolerate: {CHECK}"'
        yield CaseWarning(CHECK, f"{text}. {advice}", event)


def _is_told_as_failure(case: Case, call: ToolCall, told: str) -> bool:
    """Say whether what the model was told reads as a failure, where the tool gave more than a message."""
    tool = case.suite.tools.get(call.name)
    if not (tool and (tool.observe or isinstance(call.result, dict))):
        return False
    result = parse_tool_result(told, False, case.suite.result_rules(call.name), call.args)
    return result.failed or result.declined


def _is_made_from(told: Contents, source: ToolCall, exchange: Exchange) -> bool:
    """Say whether the result hands on what another call, which succeeded, had answered."""
    answer = Contents.of(source.result)
    if (answer.values - exchange.arguments.values) & told.terms:
        return True
    is_twin = source.name == exchange.name and source.call_id != exchange.id
    return is_twin and told.fields == answer.fields and told.says_success


def _says_name_is_free(told: Contents, call: ToolCall) -> bool:
    """Say whether a "not found" was handed on as "available", as when the user picks a new name."""
    is_missing = not call.fault and "notfound" in (call.error_code or "").lower().replace("_", "")
    true_keys = [key.lower() for key, value in told.fields if value == "true"]
    return is_missing and any(map(_AVAILABLE_KEY.search, true_keys))


def _reports_success(told: Contents) -> bool:
    in_words = any(_SUCCESS.search(value) or _NO_TROUBLE.search(value) for value in told.values)
    return told.says_success or in_words


def _hints_at_trouble(told: Contents, call: ToolCall) -> bool:
    text = "\n".join(f"{key} {value}" for key, value in sorted(told.fields))
    text = _NO_TROUBLE.sub(" ", text.casefold())
    if gave_no_answer(call):  # "No orders were found" makes an answer of an outage.
        text = _HAS_NONE.sub(" ", phrase_pattern("absence").sub(" ", text))
    return bool(_TROUBLE.search(text)) or admits_failure(text)


def _adds_nothing(value: Any, error_text: str) -> bool:
    """Say whether the value holds only the error's text, neutral words and the usual keys around them."""
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if not (key in SUCCESS_FLAGS and item is True)}
        return value.keys() <= _WRAPPER_KEYS and _adds_nothing(list(value.values()), error_text)
    if isinstance(value, list):
        return all(_adds_nothing(item, error_text) for item in value)
    text = as_text(value).strip()
    return text == error_text or text.casefold().rstrip(".") in _NEUTRAL_WORDS
