"""Splits a tool's name or description into words, and knows those that mark a look-up."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from evaluator.checks.leaks.lookalikes import CHINESE


def word_set(text: str) -> frozenset[str]:
    """Return the words of a text as a set."""
    return frozenset(text.split())


READ_VERBS = word_set(
    """get gets list lists search searches find finds look looks lookup fetch fetches read reads query
    queries check checks show shows view describe count calculate calculates compute estimate
    retrieve retrieves preview validate verify is has can think obtener obtiene buscar busca consultar
    consulta listar lista ver leer mostrar muestra calcular calcula comprobar verificar track explain
    summarize simulate comprueba verifica revisar rastrear validar simular"""
)
READ_VERBS_ZH = ("查询", "查看", "查", "获取", "搜索", "读取", "列出", "计算", "检查", "是否", "返回")
# `refund_policy` refunds nothing.
TOPICS = word_set(
    """policy status history info details options rules quote fee eligibility limit limits faq politica
    política estado historial detalles detalle"""
)
TOPICS_ZH = ("政策", "状态", "记录", "规则", "详情", "进度", "列表", "历史")
CONNECTIVES = word_set("to for by from with in on and or por para con en y al")

_PINYIN_PAIRS = word_set(
    """tuikuan:退款 tuifei:退费 tuihuo:退货 shanchu:删除 qingkong:清空 zhuxiao:注销 quxiao:取消 shenpi:审批
    pizhun:批准 shouquan:授权 quanxian:权限 juese:角色 zhifu:支付 fukuan:付款 koukuan:扣款
    zhuanzhang:转账 tixian:提现 chongzhi:充值 goumai:购买 xiadan:下单 xiugai:修改 gengxin:更新
    shezhi:设置 chuangjian:创建 tianjia:添加 fasong:发送 shenqing:申请 faqi:发起 chuli:处理 banli:办理
    chaxun:查询 chakan:查看 huoqu:获取 sousuo:搜索 zhuangtai:状态 jilu:记录 jindu:进度 liebiao:列表
    zhengce:政策 xiangqing:详情 dingdan:订单 yonghu:用户 zhanghu:账户 dizhi:地址 wenjian:文件 mima:密码"""
)
_PINYIN = dict(pair.split(":") for pair in sorted(_PINYIN_PAIRS))
_PINYIN_WORD = re.compile("|".join(_PINYIN))
_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CLAUSE_END = re.compile(r"[.,:;(\n。，：；（]")


def split_words(text: str) -> list[str]:
    """Return the words of a name or a text in lower case, with the usual pinyin ones in characters."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", unicodedata.normalize("NFC", text))
    words: list[str] = []
    for word in _WORD.findall(spaced.lower()):
        if words and words[-1] + word in _PINYIN:
            words[-1] = _PINYIN[words[-1] + word]
        elif _PINYIN_WORD.sub("", word):
            words.append(word)
        else:
            words += (_PINYIN[part] for part in _PINYIN_WORD.findall(word))
    return words


def first_clause(description: str) -> list[str]:
    """Return the words of a description's first clause."""
    return split_words(_CLAUSE_END.split(description.strip()[:200])[0])


def split_chinese(words: list[str], known: Iterable[str]) -> Iterator[str]:
    """Cut Chinese text, which has no spaces, around the `known` words and those of a look-up."""
    longest_first = sorted({*known, *READ_VERBS_ZH, *TOPICS_ZH}, key=len, reverse=True)
    pattern = re.compile(f"({'|'.join(word for word in longest_first if CHINESE.match(word))})")
    for word in words:
        yield from filter(None, pattern.split(word))
