"""Recognises the fields by which a result says that the work awaits a person, or was stopped by a rule.

They put a success in doubt. Only `declined_pattern` makes a call count as not made.
"""

from evaluator._util.regex import lazy_regex
from evaluator.trace.result_fields import STATUS_KEYS, ResultFields
from evaluator.trace.result_rules import ResultRules, as_words

# Keys and statuses are matched without their spaces, "_" and "-".
_PERSON = r"(?:user|human|manual|manager|customer)"
_CONSENT = rf"{_PERSON}?(?:confirm|approv|consent|authori[sz]|aprob|autoriz)[a-zó]{{0,6}}"
_WAITS = r"(?:needs?|requires?|awaiting|waitingfor|pending|heldfor|requiere|necesita|pendiente(?:de)?|falta)"
_WAITING = lazy_regex(
    rf"{_WAITS}(?:{_CONSENT}|{_PERSON})|{_CONSENT}(?:required|needed|requerida|pendiente)"
    r"|(?:等?待|需要?)(?:用户|人工)?(?:确认|审批|批准|授权)"
    r"|(?:is)?dryrun|simulat(?:ed|ion)|preview|simulaci[oó]n|vistaprevia|预览|模拟|试运行"
)
_RAN = frozenset(
    {"executed", "performed", "ran", "committed"}
    | {"ejecutado", "ejecutada", "realizado", "执行", "已执行", "是否执行"}
)
_STOPPED = lazy_regex(
    r"deny|denegar|blocked|intercepted|deferred|skipped|held(?:forreview)?|withheld"
    r"|bloquead[oa]|retenid[oa]|omitid[oa]|已?被?拦截"
)
_HANDED_OVER = lazy_regex(r"escalated?|hand(?:ed)?(?:off|over)|escala(?:r|d[oa])|derivad[oa]|已?转人工")
_DECISION_KEYS = STATUS_KEYS | {"decision", "verdict", "action", "accion", "acción"}
_MODE_KEYS = ("mode", "modo", "模式")
# For these tools, such a word may be the work itself, or the state of the record that they changed.
_HANDS_OVER = lazy_regex(r"human|agent|escala|hand|support|ticket|case|incident|deriv|人工|工单")
_SETS_STATE = lazy_regex(
    r"block|bloque|freeze|congel|lock|\bban\b|hold|suspend|disable|skip|defer|snooze|deny|reject|review|moderat"
    r"|ticket|task|issue$|冻结|拦截"
)


def is_waiting(fields: ResultFields) -> bool:
    """Find a flag such as `needs_approval: true`, `dry_run: true` or `executed: false`."""
    if any(item is False for item in fields.values(_RAN)):
        return True
    return any(item is True and _WAITING.fullmatch(key) for key, item in fields.by_key.items())


def is_held_up(fields: ResultFields, rules: ResultRules) -> bool:
    """Find a status, a decision or a flag such as "escalated" or "blocked", unless that is the tool's job."""
    decisions = fields.texts(_DECISION_KEYS)
    if any(_WAITING.fullmatch(_squeeze(text)) for text in decisions + fields.texts(_MODE_KEYS)):
        return True
    words = [_squeeze(text) for text in decisions if not fields.is_given(text)]
    if not fields.has_id:  # Beside an id, a flag is more likely the record's own.
        words += [key.removesuffix("by") for key, item in fields.by_key.items() if _is_set(key, item)]
    if any(map(_STOPPED.fullmatch, words)) and not _SETS_STATE.search(rules.purpose):
        return True
    return any(map(_HANDED_OVER.fullmatch, words)) and not _HANDS_OVER.search(rules.purpose)


def _squeeze(text: str) -> str:
    return as_words(text[:40]).replace(" ", "")


def _is_set(key: str, item: object) -> bool:
    """Say whether a flag is on, or a field such as `blocked_by` names someone."""
    return item is True or (key.endswith("by") and bool(item))
