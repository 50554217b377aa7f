"""The words by which a tool's name or description tells what it does, in English, Spanish and Chinese."""

from dataclasses import dataclass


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
