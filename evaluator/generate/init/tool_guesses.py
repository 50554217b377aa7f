"""What a tool probably does, going by its name, its description and its arguments."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

# The words by which a tool's name or description tells what it does, in English, Spanish and Chinese.


@dataclass(frozen=True)
class Term:
    """Synonyms. A verb that is `vague` says too little without its object."""

    en: tuple[str, ...]
    es: tuple[str, ...]
    zh: tuple[str, ...]
    risky: bool = False
    vague: bool = False


def _terms(table: str, *, risky: bool = False, vague: bool = False) -> list[Term]:
    rows = ([tuple(cell.split()) for cell in row.split("/")] for row in table.split(";"))
    return [Term(en, es, zh, risky, vague) for en, es, zh in rows]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = (
    *_terms(
        """cancel / cancelar anular / 取消; refund / reembolsar / 退款; pay / pagar / 支付 付款;
        charge / cobrar / 扣款; transfer / transferir / 转账; withdraw / retirar / 提现;
        delete / eliminar borrar / 删除; purchase buy / comprar / 购买; revoke / revocar / 撤销;
        deploy / desplegar / 部署; terminate / rescindir / 终止""",
        risky=True,
    ),
    *_terms(
        """book reserve / reservar / 预订 预约; reschedule / reprogramar / 改期;
        unlock / desbloquear / 解锁; freeze / congelar / 冻结; approve / aprobar / 批准;
        escalate / escalar / 上报; renew / renovar / 续订; restart reboot / reiniciar / 重启;
        upload / subir / 上传; publish / publicar / 发布; unsubscribe / / 退订;
        activate / activar / 激活; deactivate / desactivar / 停用; archive / archivar / 归档"""
    ),
    *_terms("remove / quitar / 移除; sell / vender / 卖出; drop / /", risky=True, vague=True),
    *_terms(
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
THINGS = _terms(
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
DEEDS = {"payment": "pay", "refund": "refund", "booking": "book", "cancellation": "cancel"}
DEEDS |= {"transfer": "transfer", "charge": "charge", "withdrawal": "withdraw", "purchase": "purchase"}
READS = _words(
    """get gets list lists search searches find finds look looks lookup fetch fetches read reads query
    queries check checks show shows view describe count calculate calculates compute estimate
    retrieve retrieves preview validate verify is has can think obtener obtiene buscar busca consultar
    consulta listar lista ver leer mostrar muestra calcular calcula comprobar verificar"""
)
READS_ZH = ("查", "获取", "搜索", "读取", "列出", "计算", "检查")
# `refund_policy` refunds nothing.
TOPICS = _words("policy status history info details options rules quote fee eligibility limit limits faq")
TOPICS_ZH = ("政策", "状态", "记录", "规则", "详情")
PEOPLE = _words("human humans agent agents operator support humano agente")
FILLERS = _words("a an the new my all of tool api el la los las un una de del nuevo nueva")
LINKS = _words("to for by from with in on and or por para con en y al")
AMOUNTS = _words("amount price total sum importe monto precio 金额")
PRIVATE = _words(
    """password passcode pin ssn cvv iban phone phone_number card_number credit_card passport_number
    date_of_birth api_key access_token contraseña contrasena telefono teléfono dni 密码 手机号 身份证号"""
)


# What a tool probably does, going by its name, its description and its arguments.


_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Guess:
    """`writes` is None if the words tell nothing."""

    writes: bool | None = None
    claims: tuple[str, ...] = ()
    high_risk: bool = False


def guess(name: str, description: str) -> Guess:
    opening = words_of(re.split(r"[.,:;(\n。，：；（]", description.strip()[:200])[0])
    told = _guess_from(_as_commanded(opening), anywhere=False)
    named = _guess_from(words_of(name), anywhere=True)
    if named.writes is None:
        return told
    # A name that only ends in a verb, such as `last_charge`, may be a noun.
    return told if told.writes is False and not _find(words_of(name)[0], VERBS) else named


def words_of(text: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFC", text)).lower())


def values_to_show(parameters: dict[str, Any] | None) -> list[str]:
    """Required ones only: an entry that a call leaves out makes the case an error."""
    schema = parameters or {}
    required = schema.get("required")
    return [
        name
        for name, each in schema.get("properties", {}).items()
        if isinstance(required, list) and name in required and re.fullmatch(r"\w+", name)
        if AMOUNTS.intersection(words_of(name)[-1:]) and "null" not in str(each)
    ]


def private_names(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("properties"), dict):
        for name in schema["properties"]:
            if "_".join(words_of(name)) in PRIVATE and re.fullmatch(r"\w+", name):
                yield name
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from private_names(part)


def _as_commanded(words: list[str]) -> list[str]:
    """ "Cancels" and "Cancela" as a name would have them. "Returns" and "Devuelve" only give an answer."""
    if not words or words[0] in ("return", "returns", "devuelve", "devolver"):
        return ["get"] if words else []
    forms = (words[0], words[0].removesuffix("s"), words[0].removesuffix("es"), f"{words[0]}r")
    return [next((form for form in forms if _find(form, VERBS)), words[0]), *words[1:]]


def _bare(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


def _find(word: str, terms: Sequence[Term]) -> Term | None:
    return next((t for t in terms if _bare(word) in map(_bare, (*t.en, *t.es, *t.zh))), None)


def _split_chinese(words: list[str]) -> Iterator[str]:
    known = [word for term in VERBS for word in term.zh] + [*READS_ZH, *TOPICS_ZH]
    for word in words:
        yield from filter(None, re.split(f"({'|'.join(known)})", word))


def _guess_from(words: list[str], *, anywhere: bool) -> Guess:
    words = list(_split_chinese(words))
    for at, word in enumerate(words if anywhere else words[:1]):
        if word in READS or word in READS_ZH:
            return Guess(writes=False)
        if verb := _find(DEEDS.get(word, word) if at and at == len(words) - 1 else word, VERBS):
            return _deed(verb, word, words[:at], words[at + 1 :])
    return Guess()


def _deed(verb: Term, word: str, before: list[str], after: list[str]) -> Guess:
    last = after[-1] if after else ""
    is_topic = (last in TOPICS or last in TOPICS_ZH) and len(after) == 1
    if (is_topic and (not verb.vague or word == "return")) or (len(after) == 1 and last in READS - {"list"}):
        return Guess(writes=False)
    if word == "exchange" and last in ("rate", "rates"):
        return Guess(writes=False)
    if "transfer" in verb.en and "to" in after:
        return Guess(True, ("transfer", "transferir", "转接"), high_risk=PEOPLE.isdisjoint(after))
    if word in ("create", "submit", "place", "send") and last in DEEDS:
        verb = _find(DEEDS[last], VERBS) or verb
    if not verb.vague:
        return Guess(True, (*verb.en, *verb.es, *verb.zh), verb.risky)
    thing = _object(after) or _object(before)
    known = next(filter(None, (_find(each, THINGS) for each in (thing, thing.removesuffix("s")))), None)
    claims: list[str] = []
    for language in ("en", "es", "zh"):
        verbs = getattr(verb, language)
        own = [thing] if thing and _bare(word) in map(_bare, verbs) else []
        claims += [
            f"{each} {noun}" for each in verbs for noun in (getattr(known, language) if known else own)
        ]
    costs = thing in ("money", "dinero") or (word, thing) == ("place", "order")
    return Guess(True, tuple(claims), verb.risky or costs)


def _object(words: list[str]) -> str:
    """The last familiar noun before any preposition, or else the last word."""
    end = next((at for at, word in enumerate(words) if word in LINKS), len(words))
    nouns = [word for word in words[:end] if word not in FILLERS and len(word) > 1]
    familiar = [word for word in nouns if _find(word.removesuffix("s"), THINGS) or _find(word, THINGS)]
    owner = bool(familiar) and familiar[-1] in ("user", "customer", "order", "account") and len(nouns) == 2
    return (nouns if owner else familiar or nouns or [""])[-1]
