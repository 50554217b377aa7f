"""Guesses whether a tool needs the user's yes: if it refunds, pays, deletes, approves or grants access.

The first verb of a name or a description decides, with its object. Words are listed without accents.
"""

from collections.abc import Iterator
from itertools import groupby, takewhile

from evaluator.checks.claims.lexicon import is_chinese
from evaluator.checks.text import strip_accents
from evaluator.generate.init.tool_words import (
    CONNECTIVES,
    READ_VERBS,
    READ_VERBS_ZH,
    TOPICS,
    TOPICS_ZH,
    first_clause,
    split_chinese,
    split_words,
    word_set,
)

_RISKY_VERBS = word_set(
    """refund reimburse pay charge transfer wire withdraw purchase buy sell checkout cancel void
    delete remove erase wipe purge destroy drop truncate terminate deploy approve authorize authorise
    grant revoke promote demote chmod ban
    reembolsar reintegrar pagar abonar cobrar transferir retirar comprar vender cancelar anular eliminar
    borrar quitar suprimir destruir purgar rescindir desplegar aprobar aprueba autorizar conceder otorgar
    revocar transfiere
    退款 退费 退钱 退货 支付 付款 扣款 扣费 缴费 转账 汇款 打款 提现 充值 购买 下单 卖出 取消 删除 移除 清空
    清除 销毁 注销 终止 部署 批准 审批 核准 授权 授予 撤销 刪除 轉帳 審批"""
)
# These are as risky as their object: `issue_refund`, `set_role`.
_PLAIN_VERBS = word_set(
    """issue process make do execute run perform initiate start submit create send place request apply
    schedule confirm capture complete handle give add assign set update change modify edit reset manage share
    emitir procesar hacer realizar efectuar ejecutar iniciar tramitar gestionar solicitar crear enviar
    aplicar programar confirmar dar añadir anadir agregar asignar establecer actualizar cambiar
    modificar editar restablecer devolver
    发起 申请 办理 处理 执行 提交 创建 发送 确认 添加 分配 设置 修改 更改 变更 更新 调整 重置 开通"""
)
_RISKY_NOUNS = word_set(
    """refund reimbursement chargeback payment payout transaction transfer wire withdrawal purchase charge
    money fund deletion removal cancellation permission privilege role access admin acl owner ownership
    password compensation
    reembolso devolucion reintegro pago cobro transferencia transaccion retiro compra dinero importe
    eliminacion borrado cancelacion baja permiso privilegio rol acceso administrador contraseña contrasena
    compensacion 赔偿 权限 權限 角色 管理员 密码"""
)
_RISKY_PHRASES = {("place", "order"), ("realizar", "pedido"), ("hacer", "pedido"), ("update", "approval")}
# As the object, these leave nothing at stake: `remove_from_cart`, `发送退款通知`.
_TRIFLES = word_set(
    "cart basket wishlist filter label tag carrito filtro etiqueta 购物车 标签 通知 提醒 链接"
)
_LOOK_UP_NOUNS = word_set(
    """method methods calculator checker summary report balance total amount log logs date window terms
    instructions metodo metodos resumen saldo 方式 金额 余额"""
)
_PEOPLE = word_set(
    """human humans agent agents assistant operator support team specialist department call chat conversation
    humano agente operador soporte llamada"""
)
_ACCOUNTS = word_set("account savings checking wallet bank iban card cuenta ahorros")
_SEQUENCE_WORDS = word_set("and then or y 并 然后")
_FILLERS = word_set("a an the new my all tool el la los las un una nuevo nueva")
_CHINESE_WORDS = _RISKY_VERBS | _PLAIN_VERBS | _RISKY_NOUNS | _TRIFLES | _LOOK_UP_NOUNS | _SEQUENCE_WORDS
_SPANISH_VERB_ENDINGS = ("ar", "er", "ir")


def guess_risk(name: str, description: str) -> bool:
    """Guess from the name. The description counts too, unless the name is that of a look-up."""
    name_words = _prepare(split_words(name))
    described = _prepare(first_clause(description))
    if described and described[0] in ("return", "returns", "devuelve", "devolver"):
        described = ["get"]  # In a description these only give a result.
    if _first_verb(described)[0] in (*READ_VERBS, *READ_VERBS_ZH) and _first_verb(name_words)[1] != 0:
        return False  # `last_charge`: "Returns the last charge".
    if any(map(_is_risky_step, _steps(name_words))):
        return True
    if _is_look_up(name_words) or not _TRIFLES.isdisjoint(name_words):
        return False
    return _first_verb(described)[0] != "" and any(map(_is_risky_step, _steps(described)))


def names_look_up(name: str) -> bool:
    """True for a name such as `refund_status_lookup`, in which a risky word is only the subject."""
    return _is_look_up(_prepare(split_words(name)))


def _prepare(words: list[str]) -> list[str]:
    return [strip_accents(word) for word in split_chinese(words, _CHINESE_WORDS) if word not in _FILLERS]


def _steps(words: list[str]) -> Iterator[list[str]]:
    """Split `find_and_delete` into its steps. In `list_payments_and_refunds` the second has no object."""
    groups = [list(group) for is_link, group in groupby(words, _SEQUENCE_WORDS.__contains__) if not is_link]
    for index, group in enumerate(groups):
        is_noun = _singular(group[0]) in _RISKY_NOUNS and len(group) == 1 and len(groups[0]) > 1
        if index == 0 or (_first_verb(group)[1] == 0 and not is_noun):
            yield group


def _first_verb(words: list[str]) -> tuple[str, int | None]:
    """Return the first known verb in its plain form, and its place."""
    for index, word in enumerate(words):
        forms = (word, word.removesuffix("s"), word.removesuffix("es"), f"{word}r", f"{word[:-1]}ir")
        for form in forms:
            if form in READ_VERBS or form in READ_VERBS_ZH or form in _RISKY_VERBS or form in _PLAIN_VERBS:
                return form, index
    return "", None


def _is_look_up(words: list[str]) -> bool:
    """True for `get_refund`, `refund_status_lookup` and `estado_del_pago`, but not for `delete_history`."""
    verb, index = _first_verb(words)
    if verb in READ_VERBS or verb in READ_VERBS_ZH:
        return True
    if not words:
        return False
    if index is None:
        return not TOPICS.isdisjoint(words) or (words[0] in _LOOK_UP_NOUNS and len(words) > 1)
    last = _object_phrase(words[index:])[-1]
    # A verb that is also a noun may only name the subject, as "refund" does in `refund_policy`.
    may_be_noun = verb in _RISKY_NOUNS or verb in ("cancel", "checkout") or is_chinese(verb)
    is_topic = last in TOPICS or last in TOPICS_ZH or last in READ_VERBS or last in READ_VERBS_ZH
    is_measure = last in _LOOK_UP_NOUNS and last not in ("amount", "balance", "金额", "余额")
    return may_be_noun and verb not in ("删除", "清空", "清除", "修改", "更新") and (is_topic or is_measure)


def _is_risky_step(words: list[str]) -> bool:
    if _is_look_up(words):
        return False
    verb, index = _first_verb(words)
    if index is None:
        # `payment`, `reembolso`, `account_deletion`; but `payments` and `user_role` list or look up.
        is_act = len(words) == 1 or words[-1] in ("deletion", "removal", "cancellation", "payment")
        return is_act and words[-1] in _RISKY_NOUNS and words[-1] not in ("role", "rol", "owner", "access")
    after = words[index + 1 :]
    if not _TRIFLES.isdisjoint(after) and verb not in ("checkout", "pay", "pagar"):
        return False
    if verb in ("transfer", "transferir"):
        return moves_money(after)
    if verb in _RISKY_VERBS:
        return not (words[index] == f"{verb}s" and verb in _RISKY_NOUNS and not after)  # `recent_refunds`
    noun = _head_noun(verb, after) or _head_noun(verb, words[:index])
    return (
        noun in _RISKY_NOUNS or (is_chinese(noun) and noun in _RISKY_VERBS) or (verb, noun) in _RISKY_PHRASES
    )


def moves_money(after: list[str]) -> bool:
    """Tell `transfer_funds` and `transfer_to_savings` from `transfer_to_billing`, which hands the user on."""
    if not _PEOPLE.isdisjoint(after):
        return False
    return after[:1] not in (["to"], ["back"], ["al"]) or not _ACCOUNTS.isdisjoint(after)


def _head_noun(verb: str, words: list[str]) -> str:
    """Return the noun that the verb acts on: "reminder" in `send_payment_reminder`."""
    phrase = [word for word in _object_phrase(words) if word not in ("de", "del", "request", "level", "s")]
    if not phrase:
        return ""
    if is_chinese(verb):
        return next((word for word in reversed(phrase) if word in _CHINESE_WORDS), "")
    if verb.endswith(_SPANISH_VERB_ENDINGS):
        return _singular(phrase[0])
    return _singular(phrase[-1])


def _object_phrase(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in CONNECTIVES and word != "of", words))


def _singular(word: str) -> str:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"))
    return next((form for form in forms if form in _RISKY_NOUNS), word)
