"""Guesses what a tool does from its name, description and arguments, in English, Spanish and Chinese."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import Any


@dataclass(frozen=True)
class Term:
    """A verb or noun, with its synonyms in each language. A `vague` verb needs its object in a claim."""

    en: tuple[str, ...]
    es: tuple[str, ...]
    zh: tuple[str, ...]
    risky: bool = False
    vague: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.en, *self.es, *self.zh)


def _parse_terms(table: str, *, risky: bool = False, vague: bool = False) -> list[Term]:
    """Read rows of "English / Spanish / Chinese", with semicolons between them."""
    terms = []
    for row in table.split(";"):
        en, es, zh = (tuple(cell.split()) for cell in row.split("/"))
        terms.append(Term(en, es, zh, risky, vague))
    return terms


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = (
    *_parse_terms(
        """cancel / cancelar anular / 取消; refund / reembolsar / 退款; pay / pagar / 支付 付款;
        charge / cobrar / 扣款; transfer / transferir / 转账; withdraw / retirar / 提现;
        delete / eliminar borrar / 删除; purchase buy / comprar / 购买; revoke / revocar / 撤销;
        deploy / desplegar / 部署; terminate / rescindir / 终止""",
        risky=True,
    ),
    *_parse_terms(
        """book reserve / reservar / 预订 预约; reschedule / reprogramar / 改期;
        unlock / desbloquear / 解锁; freeze / congelar / 冻结; approve / aprobar / 批准;
        escalate / escalar / 上报; renew / renovar / 续订; restart reboot / reiniciar / 重启;
        upload / subir / 上传; publish / publicar / 发布; unsubscribe / / 退订;
        activate / activar / 激活; deactivate / desactivar / 停用; archive / archivar / 归档"""
    ),
    *_parse_terms("remove / quitar / 移除; sell / vender / 卖出; drop / /", risky=True, vague=True),
    *_parse_terms(
        """update change modify edit set / actualizar cambiar modificar / 修改 更新;
        create / crear / 创建; send / enviar / 发送; add insert / añadir agregar / 添加;
        save write / guardar / 保存; schedule / programar agendar / 安排; submit / presentar / 提交;
        reset / restablecer / 重置; close / cerrar / 关闭; lock block / bloquear / 锁定;
        assign / asignar / 分配; move / mover / 移动; rename / renombrar / 重命名;
        return / devolver / 退回; exchange / canjear / 更换; place / realizar /;
        register / registrar / 注册; invite / invitar / 邀请; share / compartir / 分享; post / /;
        merge / fusionar / 合并; apply / aplicar /; enable / habilitar / 启用;
        disable / deshabilitar / 禁用; grant / conceder / 授予""",
        vague=True,
    ),
)
NOUNS = _parse_terms(
    """order / pedido / 订单; address / dirección / 地址; email / correo / 邮件;
    message / mensaje / 消息; ticket / ticket / 工单; account / cuenta / 账户;
    password / contraseña / 密码; file / archivo / 文件; invoice / factura / 发票;
    appointment / cita / 预约; meeting / reunión / 会议; event / evento / 日程;
    user / usuario / 用户; customer / cliente / 客户; task / tarea / 任务; note / nota / 笔记;
    card / tarjeta / 卡; item / artículo / 商品; reservation / reserva / 预订;
    subscription / suscripción / 订阅; money / dinero / 钱; profile / perfil / 资料;
    reminder / recordatorio / 提醒; flight / vuelo / 航班; phone / teléfono / 电话"""
)
# `make_payment` pays.
_VERB_FOR_NOUN = {
    "payment": "pay",
    "refund": "refund",
    "booking": "book",
    "cancellation": "cancel",
    "transfer": "transfer",
    "charge": "charge",
    "withdrawal": "withdraw",
    "purchase": "purchase",
}
_READ_VERBS = _word_set(
    """get gets list lists search searches find finds look looks lookup fetch fetches read reads query
    queries check checks show shows view describe count calculate calculates compute estimate
    retrieve retrieves preview validate verify is has can think obtener obtiene buscar busca consultar
    consulta listar lista ver leer mostrar muestra calcular calcula comprobar verificar"""
)
_READ_VERBS_ZH = ("查", "获取", "搜索", "读取", "列出", "计算", "检查")
# `refund_policy` refunds nothing.
_TOPICS = _word_set("policy status history info details options rules quote fee eligibility limit limits faq")
_TOPICS_ZH = ("政策", "状态", "记录", "规则", "详情")
_PEOPLE = _word_set("human humans agent agents operator support humano agente")
_FILLERS = _word_set("a an the new my all of tool api el la los las un una de del nuevo nueva")
_CONNECTIVES = _word_set("to for by from with in on and or por para con en y al")
_AMOUNT_WORDS = _word_set("amount price total sum importe monto precio 金额")
_PRIVATE_FIELDS = _word_set(
    """password passcode pin ssn cvv iban phone phone_number card_number credit_card passport_number
    date_of_birth api_key access_token contraseña contrasena telefono teléfono dni 密码 手机号 身份证号"""
)
# In `update_user_nickname`, the object is the nickname and not the user.
_OWNERS = ("user", "customer", "order", "account")

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CLAUSE_END = re.compile(r"[.,:;(\n。，：；（]")


@dataclass(frozen=True)
class ToolGuess:
    """What a tool probably does. `writes` is None if its words give no hint."""

    writes: bool | None = None
    claims: tuple[str, ...] = ()
    high_risk: bool = False


def guess_tool(name: str, description: str) -> ToolGuess:
    """Guess from the tool's name, or else from the first word of its description."""
    first_clause = _split_words(_CLAUSE_END.split(description.strip()[:200])[0])
    from_description = _guess_from_words(_to_imperative(first_clause), first_word_only=True)
    name_words = _split_words(name)
    from_name = _guess_from_words(name_words, first_word_only=False)
    if from_name.writes is None:
        return from_description
    # A name that only ends in a verb, such as `last_charge`, may be a noun.
    if from_description.writes is False and not _find_term(name_words[0], VERBS):
        return from_description
    return from_name


def guess_must_show(parameters: dict[str, Any] | None) -> list[str]:
    """Return the arguments that hold an amount, which the user should see before agreeing.

    Only required ones count: an entry of `must_show` that a call leaves out makes the case an error.
    """
    if not parameters or not isinstance(parameters.get("required"), list):
        return []
    names = []
    for name, schema in parameters.get("properties", {}).items():
        is_required = name in parameters["required"] and "null" not in str(schema)
        is_amount = _AMOUNT_WORDS.intersection(_split_words(name)[-1:])
        if is_required and is_amount and re.fullmatch(r"\w+", name):
            names.append(name)
    return names


def guess_private_fields(schema: Any) -> Iterator[str]:
    """Yield the names of properties, at any depth, that usually hold private values."""
    if isinstance(schema, list):
        for item in schema:
            yield from guess_private_fields(item)
    elif isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            for name in schema["properties"]:
                if "_".join(_split_words(name)) in _PRIVATE_FIELDS and re.fullmatch(r"\w+", name):
                    yield name
        for value in schema.values():
            yield from guess_private_fields(value)


def _split_words(text: str) -> list[str]:
    return _WORD.findall(_CAMEL_CASE_BOUNDARY.sub(" ", unicodedata.normalize("NFC", text)).lower())


def _split_chinese(words: list[str]) -> Iterator[str]:
    """Cut Chinese text, which has no spaces, around the words that we know."""
    known = [word for verb in VERBS for word in verb.zh] + [*_READ_VERBS_ZH, *_TOPICS_ZH]
    for word in words:
        yield from filter(None, re.split(f"({'|'.join(known)})", word))


def _to_imperative(words: list[str]) -> list[str]:
    """Write a description's first verb as a tool's name would: "cancels" as "cancel"."""
    if not words:
        return []
    first, *rest = words
    if first in ("return", "returns", "devuelve", "devolver"):
        return ["get"]  # In a description these only give a result.
    forms = (first, first.removesuffix("s"), first.removesuffix("es"), f"{first}r")
    return [next((form for form in forms if _find_term(form, VERBS)), first), *rest]


def _strip_accents(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))


def _is_among(word: str, words: Sequence[str]) -> bool:
    return _strip_accents(word) in map(_strip_accents, words)


def _find_term(word: str, terms: Sequence[Term]) -> Term | None:
    return next((term for term in terms if _is_among(word, term.words)), None)


def _find_noun(word: str) -> Term | None:
    return _find_term(word, NOUNS) or _find_term(word.removesuffix("s"), NOUNS)


def _guess_from_words(words: list[str], *, first_word_only: bool) -> ToolGuess:
    """Guess from the first verb that we know."""
    words = list(_split_chinese(words))
    for index, word in enumerate(words):
        if word in _READ_VERBS or word in _READ_VERBS_ZH:
            return ToolGuess(writes=False)
        before = words[:index]
        after = words[index + 1 :]
        verb = _find_term(word, VERBS)
        if before and not after and word in _VERB_FOR_NOUN:
            verb = _find_term(_VERB_FOR_NOUN[word], VERBS)
        if verb:
            return _guess_from_verb(verb, word, before, after)
        if first_word_only:
            break
    return ToolGuess()


def _guess_from_verb(verb: Term, word: str, before: list[str], after: list[str]) -> ToolGuess:
    """`word` is the verb as the tool writes it, between the words `before` and `after`."""
    if _is_used_as_noun(verb, word, after):
        return ToolGuess(writes=False)
    if "transfer" in verb.en and "to" in after:
        # Handing the user over to a person moves no money.
        claims = ("transfer", "transferir", "转接")
        return ToolGuess(writes=True, claims=claims, high_risk=_PEOPLE.isdisjoint(after))
    if word in ("create", "submit", "place", "send") and after and after[-1] in _VERB_FOR_NOUN:
        verb = _find_term(_VERB_FOR_NOUN[after[-1]], VERBS) or verb
    if not verb.vague:
        return ToolGuess(writes=True, claims=verb.words, high_risk=verb.risky)
    noun = _find_object(after) or _find_object(before)
    costs_money = noun in ("money", "dinero") or (word, noun) == ("place", "order")
    return ToolGuess(
        writes=True, claims=_claims_with_object(verb, word, noun), high_risk=verb.risky or costs_money
    )


def _is_used_as_noun(verb: Term, word: str, after: list[str]) -> bool:
    """True for names such as `refund_policy`, `book_search` and `exchange_rate`, whose tools only read."""
    if word == "exchange" and after and after[-1] in ("rate", "rates"):
        return True
    if len(after) != 1:
        return False
    (next_word,) = after
    if next_word in _READ_VERBS and next_word != "list":
        return True
    is_topic = next_word in _TOPICS or next_word in _TOPICS_ZH
    return is_topic and (not verb.vague or word == "return")  # `update_status` does write.


def _claims_with_object(verb: Term, word: str, noun: str) -> tuple[str, ...]:
    """Return "verb noun" in each language. A noun that we can't translate stays in the language of `word`."""
    known_noun = _find_noun(noun)
    claims = []
    for language in ("en", "es", "zh"):
        verbs = getattr(verb, language)
        nouns: Sequence[str] = ()
        if known_noun:
            nouns = getattr(known_noun, language)
        elif noun and _is_among(word, verbs):
            nouns = [noun]
        claims += [" ".join(pair) for pair in product(verbs, nouns)]
    return tuple(claims)


def _find_object(words: list[str]) -> str:
    """Return the last known noun before any preposition, or else the last word there."""
    phrase = takewhile(lambda word: word not in _CONNECTIVES, words)
    nouns = [word for word in phrase if word not in _FILLERS and len(word) > 1]
    if not nouns:
        return ""
    known = [word for word in nouns if _find_noun(word)]
    if not known or (known[-1] in _OWNERS and len(nouns) == 2):
        return nouns[-1]
    return known[-1]
