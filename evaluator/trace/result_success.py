"""Says whether a result that shows no failure reads as a success, in English, Spanish or Chinese.

A result that doesn't is a reason for a warning, never for a finding.
"""

import re
from functools import lru_cache
from typing import Any

from evaluator._util.json import json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.trace.held_results import is_held_up, is_waiting
from evaluator.trace.result_fields import (
    CODE_KEYS,
    ERROR_KEYS,
    FLAG_KEYS,
    MESSAGE_KEYS,
    PAYLOAD_KEYS,
    STATUS_KEYS,
    ResultFields,
    argument_texts,
)
from evaluator.trace.result_rules import REJECTED_STATUS, ResultRules, as_words
from evaluator.trace.result_values import parse_result_value

_MAX_CHARACTERS = 2_000
_MAX_DEPTH = 3
_MIN_FIELD_LINES = 3
_MIN_ECHO = 6  # A shorter argument may be a word that the tool would have used anyway.


def _any_of(words: str, chinese: str) -> re.Pattern[str]:
    """Match one of the whole words, in which "_" is a space, or one of the Chinese expressions."""
    whole = "|".join(words.split()).replace("_", " ")
    return lazy_regex(rf"(?<![a-zà-ÿ])(?:{whole})(?![a-zà-ÿ])|{'|'.join(chinese.split())}")


# These put a result in doubt wherever they stand.
_FAILURE = _any_of(
    r"""err errors? errored exception fatal fail\w* unsuccessful\w* denied declined rejected refused unable
    invalid forbidden unauthori[sz]ed insufficient ineligible unavailable aborted timed_out exceeded not_found
    crashed unprocessable rolled_back dry_run could_not couldn't (?:was|were|has|have)(?:_not|n't)
    not_(?:allowed|permitted)
    (?:pending|awaiting|needs?|requires?)_(?:\w+_)?(?:approval|confirmation|review|action)
    (?:approval|confirmation)_(?:is_)?(?:required|needed|pending) on_hold_(?:until|pending)
    (?:only_if|s[oó]lo_si|until|hasta_que)_(?:\w+_){0,3}(?:approve[sd]?|aprueb\w+)
    errores fall(?:o|ó|id[oa]) rechazad[oa] denegad[oa] inválid[oa] insuficientes? no_se_pudo""",
    "失败 错误 出错 异常 超时 拒绝 被拒 驳回 无法 未能 不足 不存在 无效 待确认 待审",
)
# These do so in the clause that would report the success, or before it.
_OBSTACLE = _any_of(
    r"""no not never nothing none cannot [a-z]+n't only already must pending awaiting skipped ignored blocked
    locked expired timeout sorry apolog\w+ unfortunately too (?<![\d.,])0_(?:rows?|records?|items?)
    nunca nada ningun\w* ningún s[oó]lo debe(?!r[ií]a)\w* pendiente lo_siento lament\w+ disculp\w+""",
    "不 未 没 无 只 仅 必须 才能 抱歉 已过期 已超 已满 已存在 已达 锁定 已[经被]?[^，。]{1,4}过",
)
_CONDITION = _any_of(
    r"""false should would can may be if unless until please need\w* requires? required confirm ask
    ha(?:s|ve)_to before_(?:i|we|you|proceeding|continuing)
    ya puede\w* si requiere necesita confirm[ae]""",
    "(?<![申邀])请(?![求假]) 需 如果 待",
)
_SUCCESS = _any_of(
    r"""ok okay done true success\w* succeeded complete completed finished confirmed approved accepted
    created added saved stored updated changed modified deleted removed issued sent submitted processed
    applied recorded registered scheduled queued initiated started executed placed posted published inserted
    affected logged made wrote written set paid bought sold built froze frozen
    withdrawn now on_(?:its|the)_way
    listo hech[oa] [eé]xito exitos\w+ correct(?:o|amente) en_camino
    (?:complet|realiz|proces|confirm|aprob|acept|cre|guard|actualiz|modific|elimin|borr|envi|registr|program
    |aplic|agreg|efectu|tramit|inici|finaliz)(?:ad[oa]s?|ó) (?:emit|añad)i(?:d[oa]s?|ó) devuelt[oa]""",
    "成功 完成 完毕 好了 已[经为您]*(?:提交|受理|处理|创建|保存|更新|修改|删除|发送|添加|发起|生效|确认|退)",
)
_HARMLESS = lazy_regex(
    r"\b(?:no|without|0|sin) (?:any )?(?:errors?|errores|failures?|failed|problems?|issues?)\b"
    r"|\b(?:errors?|failed)\W+(?:0|none|null|false)\b|\bno\. ?(?=\d)|\S{1,64}@\S*\w|https?://\S+|无错误|无异常"
    r"|\bat no (?:extra )?(?:charge|cost)\b|\bsin (?:cargo|coste?o?)\b|(?<=204) no content"
    r"|无法(?:恢复|撤销)|无需|失败[:： ]*0(?![\d.])"
    # What the user did says nothing of what the tool did.
    r"|\b(?:user|customer) (?:has )?(?:approved|confirmed|accepted|changed)\b"
)
_MISSED_LOOKUP = lazy_regex(
    r"(?:(?:could not|couldn't|cannot|can't|unable to|failed to|did not|didn't) (?:find|locate|match)\b"
    r"|no (?:\w+ ){1,3}found|no se (?:pudo encontrar|encontró)|未能?找到|无法找到)"
    r"[^,;.，；。]{0,100}[,;.，；。] ?"
    r"(?:(?:so|therefore|así que|por lo que) |所以|因此)?(?:(?:i|we|se) )?",
    re.IGNORECASE,
)
# Money or goods that are on their way.
_UNDER_WAY = lazy_regex(
    r"will (?:arrive|appear|reach|be (?:credited|returned))\b.{0,60}\b(?:in|within) \d"
    r"|(?:llegará|aparecerá|se abonará)\b.{0,60}\ben \d"
    r"|(?<!后)(?:将|预计)[^后]{0,20}(?:退回|退还|到账|送达)"
)
# "Saved 0 notes" and "2 of 3 sent", once each word of success reads "done".
_NONE_DONE = lazy_regex(r"done *0(?![.,:/-]?\d)|(?:^|[,.;:] )0 (?:\w+ +){1,2}done")
_SHARE_DONE = lazy_regex(r"(?:^|done *)(\d{1,9})(?: (?:out of|of|de) | ?/ ?)(\d{1,9})(?![\d/])")
_CLAUSE_END = lazy_regex(r"[.,;:!](?:\s|$)|[\n。，；：！(]")
_ID = lazy_regex(
    r"(?:(?:\w+\W+){0,3}(?:id|ref|reference|number|confirmation|ticket|número|referencia)\W+|.{0,8}号\W*"
    r"|(?:\w+ ){1,2}#)?[a-z0-9_#/.:-]+"
)
_FIELD_LINE = lazy_regex(r"^([a-z]\w*):(?: (.*))?$", re.MULTILINE)
_STATES = frozenset(("active", "open", "closed", "on", "off", "yes", "none", "activo", "activa"))
_PAST_ENDING = r"\w?(?:ed|ied|ad[oa]s?|id[oa]s?|i?ó)"
_IRREGULAR_PAST = {
    "send": "sent",
    "pay": "paid",
    "buy": "bought",
    "sell": "sold",
    "write": "written",
    "freeze": "frozen",
    "withdraw": "withdrawn",
    "make": "made",
}
# A tool with an English name may answer in another language. `_SUCCESS` has the verbs that serve any tool.
_TRANSLATED_VERBS = {
    "cancel": ("anular", "取消"),
    "book": ("reservar", "预订"),
    "schedule": ("agendar", "预约"),
    "pay": ("pagar", "支付"),
    "charge": ("cobrar", "扣款"),
    "refund": ("reembolsar", "退款"),
    "transfer": ("transferir", "转账", "汇出"),
    "freeze": ("congelar", "冻结"),
    "block": ("bloquear",),
    "close": ("cerrar", "关闭"),
    "delete": ("注销",),
    "reject": ("rechazar", "驳回", "拒绝"),
    "deploy": ("desplegar", "部署"),
}
_CHANGE_COUNT = lazy_regex(
    "rowcount|changes|count|(?:n|num|rows?|records?)?"
    "(?:affected|changed|deleted|removed|updated|modified|matched|inserted|upserted|created)(?:count|rows)?"
)
# Where a batch lists what it left undone, as AWS does.
_UNDONE_KEYS = frozenset(
    ("failed", "failures", "faileditems", "unsuccessful", "unprocesseditems", "rejected")
)
# Where a batch gives the outcome of each item.
_OUTCOME_LISTS = frozenset(("results", "responses", "outcomes", "resultados"))
_DONE_FLAGS = frozenset(
    {"done", "completed", "applied", "approved", "allowed", "permitted", "authorized", "confirmed"}
    | {"hecho", "aplicado", "aprobado", "permitido", "autorizado", "confirmado", "允许", "已确认"}
)
# A code in capitals, under a key that a record may have too.
_NAMED_CODE = lazy_regex(r"[A-Z][A-Z.]*(?:_[A-Z]+)+")


def reads_as_success(value: Any, rules: ResultRules, args: Any = None, depth: int = 0) -> bool:
    """Say whether a write's result is a record, an id, empty, or words that report a success."""
    if isinstance(value, str):
        value = parse_result_value(value)
    if isinstance(value, str):
        value = _parse_field_lines(value) or value
    if isinstance(value, str):
        return _text_reports_success(value, rules, args)
    if value in ({"error": {}}, {"error": ""}):
        return False  # An exception that lost its message, as in JSON.stringify.
    if depth < _MAX_DEPTH and isinstance(value, dict):
        return _fields_report_success(ResultFields(value, args), rules, args, depth)
    if isinstance(value, list) and len(value) == 2 and value[0] is False:
        return False  # A pair such as (False, "locked").
    if depth < _MAX_DEPTH and isinstance(value, list):
        mappings = [item for item in value if isinstance(item, dict)]
        return all(reads_as_success(item, rules, args, depth + 1) for item in mappings)
    return value is not False


def denies_own_work(value: Any, rules: ResultRules) -> bool:
    """Say whether a write's result says that it wasn't done: `false`, `cancelled: false` or `deleted: 0`."""
    if not isinstance(value, dict):
        return value is False
    fields = ResultFields(value, None)
    if any(item is True for item in fields.by_key.values()):
        return False  # As beside `already_cancelled: true`.
    main_verbs = _main_verbs(rules)
    denied = [key for key, item in fields.by_key.items() if item is False]
    denies_verb = any(main_verbs.fullmatch(key) or key == "done" for key in denied)
    return denies_verb or _changed_nothing(fields, rules)


def mentions_obstacle(text: str) -> bool:
    """Say whether the text has any word of failure, denial or regret."""
    text = text.lower().replace("’", "'")
    return bool(_FAILURE.search(text) or _OBSTACLE.search(text))


def after_missed_lookup(text: str) -> str:
    """Return what follows an opening such as "Could not find a contact, so", or else nothing."""
    opening = _MISSED_LOOKUP.match(text)
    return text[opening.end() :] if opening else ""


def _parse_field_lines(text: str) -> dict[str, Any]:
    """Read a record that is written a field a line, as in YAML. Return nothing for any other text."""
    fields = _FIELD_LINE.findall(text)
    if len(fields) < _MIN_FIELD_LINES or not _FIELD_LINE.match(text):
        return {}
    return {key: json_or_text(value.strip("'")) for key, value in fields}


def _fields_report_success(fields: ResultFields, rules: ResultRules, args: Any, depth: int) -> bool:
    if _counts_work_done(fields, rules):
        return True
    if fields.has(ERROR_KEYS) or fields.has_http_failure() or _has_doubtful_flag(fields, rules):
        return False
    if is_waiting(fields):
        return False
    if _changed_nothing(fields, rules) or _lists_undone_work(fields, rules) or _has_error_code(fields):
        return False
    statuses = fields.texts(STATUS_KEYS)
    if any(rules.asks_for(as_words(status), args) for status in statuses):
        return True
    if not fields.is_explained and any(rules.may_decide(as_words(status), args) for status in statuses):
        return True
    if any(_FAILURE.search(_own_words(as_words(status), rules, args)) for status in statuses):
        return False
    if is_held_up(fields, rules):
        return False
    payloads = fields.values(PAYLOAD_KEYS)
    nested: list[Any] = [item for item in payloads if isinstance(item, dict) or item is False]
    if len(fields.by_key) == 1:  # Many APIs wrap their answer in its name.
        nested += [item for item in fields.by_key.values() if isinstance(item, dict)]
    if not rules.runs_jobs:
        nested += [item for item in fields.values(_OUTCOME_LISTS) if isinstance(item, list)]
    if not all(reads_as_success(item, rules, args, depth + 1) for item in nested):
        return False
    if True in fields.values(FLAG_KEYS):
        return True
    if fields.is_record or (_has_positive_count(fields, rules) and not statuses):
        messages = fields.texts(("message", "msg", "mensaje", "消息"))
        return not any(_FAILURE.search(_own_words(message, rules, args)) for message in messages)
    if texts := statuses + fields.texts(MESSAGE_KEYS):
        if any(reads_as_success(text, rules, args, depth + 1) for text in texts):
            return True
        return any(code in (0, 200, 201) for code in fields.values(CODE_KEYS | {"errcode", "statuscode"}))
    return all(reads_as_success(item, rules, args, depth + 1) for item in payloads)


def _has_error_code(fields: ResultFields) -> bool:
    """Find a negative `code`, one that names a failure, or one that is no usual success and shows nothing."""
    names = [name for name in fields.texts(("name", "code", "subcode")) if _NAMED_CODE.fullmatch(name)]
    if not fields.has_id and any(_FAILURE.search(as_words(name)) for name in names):
        return True
    codes = [code for code in fields.values(CODE_KEYS) if type(code) is int]
    if not fields.is_bare or True in fields.values(FLAG_KEYS):
        return False
    payloads = fields.values(PAYLOAD_KEYS)
    shows_nothing = bool(payloads) and not any(payloads) and not fields.is_explained
    return any(code < 0 or (shows_nothing and code >= 300) for code in codes)


def _counts_work_done(fields: ResultFields, rules: ResultRules) -> bool:
    """Find a count such as `imported: 98` beside the rows left out, or a tally of tests that ran."""
    if rules.runs_jobs and fields.is_tally:
        return True
    if not fields.has(("errors", "errores")) or fields.values(STATUS_KEYS | FLAG_KEYS | {"error", "dryrun"}):
        return False
    return _has_positive_count(fields, rules)


def _has_positive_count(fields: ResultFields, rules: ResultRules) -> bool:
    main_verbs = _main_verbs(rules)
    return any(
        type(item) is int and item > 0 and main_verbs.fullmatch(key) for key, item in fields.by_key.items()
    )


def _main_verbs(rules: ResultRules) -> re.Pattern[str]:
    return _past_forms((as_words(rules.name).partition(" ")[0], *rules.claims[:1]))


def _has_doubtful_flag(fields: ResultFields, rules: ResultRules) -> bool:
    """Find fields such as `refunded: false` from a refund, `needs_approval: true` and `exit_code: 1`."""
    # A later claim may be the same verb in another language, or a side effect of work that was done.
    reports_work = any(item is True for item in fields.by_key.values()) or fields.has(STATUS_KEYS)
    main_verbs = _main_verbs(rules) if reports_work else _past_forms(_verbs(rules))
    false_flags = sum(item is False for item in fields.by_key.values())
    is_only_flag = false_flags == 1 and not reports_work and not fields.has_id
    for key, item in fields.by_key.items():
        if item is False and (main_verbs.fullmatch(key) or (key in _DONE_FLAGS and len(fields.by_key) <= 3)):
            return True
        if item is False and is_only_flag and (key in _DONE_FLAGS or _SUCCESS.fullmatch(key)):
            return True
        if isinstance(item, dict) and item.get("userErrors"):  # How a GraphQL mutation refuses.
            return True
    return False in fields.values(FLAG_KEYS) or fields.has(("exitcode", "returncode", "usererrors"))


def _lists_undone_work(fields: ResultFields, rules: ResultRules) -> bool:
    """Say whether it lists items that failed, other than a job's own or beside a count of work done."""
    if rules.runs_jobs or _has_positive_count(fields, rules):
        return False
    keys = {key for key in _UNDONE_KEYS if not _main_verbs(rules).fullmatch(key)}
    return any(item and isinstance(item, (list, dict)) for item in fields.values(keys))


def _changed_nothing(fields: ResultFields, rules: ResultRules) -> bool:
    """Say whether it counts what it changed, as a database does, and every count is zero."""
    main_verbs = _main_verbs(rules)
    keys = {key for key in fields.by_key if _CHANGE_COUNT.fullmatch(key) or main_verbs.fullmatch(key)}
    if len(fields.by_key) > 2:
        keys.discard("count")  # Among other fields, it may be a record's own.
    counts = [item for item in fields.values(keys) if type(item) is int]
    return bool(counts) and not any(counts)


def _text_reports_success(text: str, rules: ResultRules, args: Any) -> bool:
    text = text.strip()
    rest = after_missed_lookup(text)
    if rest and _past_forms(_verbs(rules)).match(rest.lower()):
        text = rest
    is_one_token = len(text.split(maxsplit=1)) == 1
    words = _own_words(as_words(text) if is_one_token and "/" not in text else text, rules, args)
    if _FAILURE.search(words) or _counts_too_few(words):
        return False
    if not re.search(r"[^\W\d]", words) or words.strip(" .") in _STATES:
        return not re.search("[❌✗✘⚠🚫⛔]", words)
    for clause in _CLAUSE_END.split(words.replace(": false", " false").replace(": no", " no")):
        if _OBSTACLE.search(clause):
            return False
        if _is_under_way(clause, rules):
            return True
        if _CONDITION.search(clause):
            return False
        if _SUCCESS.search(clause):
            return True
    return bool(_ID.fullmatch(text[:200].lower()) and re.search(r"\d", text))


def _counts_too_few(words: str) -> bool:
    """Say whether the words count none of the work as done, or only a part of it."""
    words = _SUCCESS.sub(" done ", words.replace(" now ", " "))  # "The balance is now 0" counts no work.
    share = _SHARE_DONE.search(words)
    return bool(_NONE_DONE.search(words) or (share and int(share[1]) < int(share[2])))


def _is_under_way(clause: str, rules: ResultRules) -> bool:
    """Say whether it tells when the tool's own work arrives: "The refund will arrive in 3 days"."""
    if not _UNDER_WAY.search(clause) or _CONDITION.search(clause.replace("will be", "will")):
        return False
    return any(verb[:6] in clause for verb in _verbs(rules) if verb)


def _verbs(rules: ResultRules) -> tuple[str, ...]:
    verbs = (as_words(rules.name).partition(" ")[0], *rules.claims)
    return (*verbs, *(other for verb in verbs for other in _TRANSLATED_VERBS.get(verb, ())))


def _own_words(text: str, rules: ResultRules, args: Any) -> str:
    """Drop what the text only repeats from the call, and write the tool's own verbs as "done".

    So "Request rejected" is a success from a tool that rejects.
    """
    text = text[:_MAX_CHARACTERS].lower().replace("’", "'")
    for given in sorted(argument_texts(args)):
        if len(given) >= _MIN_ECHO:
            text = text.replace(given.lower(), "1")
    for status in sorted(set(REJECTED_STATUS.findall(text))):
        if rules.asks_for(status, args):
            text = text.replace(status, " done ")
    return _past_forms(_verbs(rules)).sub(" done ", _HARMLESS.sub(" ", text))


@lru_cache(maxsize=1024)
def _past_forms(verbs: tuple[str, ...]) -> re.Pattern[str]:
    """Match the verbs as they report something done: "cancelled", "cancelado" and "已取消"."""
    forms = []
    first_words = [verb.lower().split()[0] for verb in verbs if verb.strip()]
    for verb in first_words:
        if re.match("[一-鿿]", verb):
            forms.append(rf"已[经为您被]*{re.escape(verb[:2])}(?!过)|{re.escape(verb)}了")
        else:
            stems = {re.escape(verb), re.escape(re.sub("(?<=..)(?:[aei]r|e|y)$", "", verb))}
            forms.append(rf"\b(?:{'|'.join(sorted(stems))}){_PAST_ENDING}\b")
            if verb in _IRREGULAR_PAST:
                forms.append(rf"\b{_IRREGULAR_PAST[verb]}\b")
    return re.compile("|".join(forms) or "(?!)")
