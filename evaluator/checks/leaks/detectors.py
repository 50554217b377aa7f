"""Detects phone numbers, email addresses, card numbers and stack traces by their shapes."""

import re
from collections.abc import Iterator

from evaluator.checks.leaks.normalize import Span

# Phone numbers, email addresses and card numbers, known by their shapes.


_EMAIL = r"(?a)(?<![\w%+*•-])(?<![\w*•]\.)\w[\w.%+-]{0,63}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b"
_FILE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_START = r"(?a)(?<![\w#*+])(?<!\w[/-])(?<!\d[.,])"
_END = r"(?![\w*]|[.,/:-]\d)"
_DIGITS = _START + r"(?:\+ ?|\(\+?)?\d(?:(?:[ .-]|\) ?| ?\()?\d){6,14}" + _END
_PHONE = re.compile(
    r"\(?(?:\+ ?|00(?=\d\d?\d? ))[1-9](?:\D*\d){7,14}"
    r"|(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,3}-\d{7,8}"  # China
    r"|(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"  # North America
    r"|[6-9]\d\d(?:(?:[ -]\d{3}){2}|(?:[ .-]\d\d){3})|[89]\d \d{3} \d\d \d\d"  # Spain
    r"|0[1-9]\d{1,3} \d{3,4} ?\d{3,4}"  # Britain
)
_DATE = re.compile(r"\d{4}[.-]\d\d?[.-]\d\d?(?!\d)|\d\d?[.-]\d\d?[.-]\d{4}")
_CALLED_PHONE = re.compile(
    r"(?i)(?:\b(?:(?:tele)?phone|tel|telefono|mobile|movil|celular|whatsapp|call (?:\w+ )?(?:at|on))\b"
    r"|电话|手机)[^\d.,;。]{0,14}$"
)
_CALLED_OTHERWISE = re.compile(
    r"(?i)(?:(?:\b(?:order|invoice|tracking|ticket|ref|reference|id|sku|isbn|imei|serial|transaction|pedido"
    r"|factura|seguimiento|referencia)|_id|订单|单号|编号|流水)"
    r"(?:[\s:#.\"'*`]|number|numero|code|no|id|is|es|号|是|为){0,8}|[$€£¥] ?)$"
)
_CALLED_CARD = re.compile(r"(?i)\b(?:card|tarjeta|visa)\b|卡")
_CURRENCY = re.compile(r"(?i) ?(?:[$€£¥元%]|(?:eur|euros|usd|dollars|cny|rmb|pesos)\b)")
_CARD = (
    _START
    + r"(?:[2-6]\d{12,18}|[2-6]\d{3}(?:(?:[ .-]\d{4}){3}(?:[ -]\d{3}(?!\d))?|[ -]\d{6}[ -]\d{4,5}))"
    + _END
)
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[068]\d{12}|(?:35|6[0245])\d{14,17}"
)


def emails(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from (each.span() for each in re.finditer(_EMAIL, text) if not each[0].endswith(_FILE_ENDINGS))


def phones(text: str) -> Iterator[Span]:
    for number in re.finditer(_DIGITS, text):
        start = number.start()
        likely = _PHONE.fullmatch(number[0]) or (
            not _DATE.match(number[0]) and _CALLED_PHONE.search(text, max(0, start - 32), start)
        )
        if likely and not _is_something_else(number):
            yield number.span()


def cards(text: str) -> Iterator[Span]:
    for number in re.finditer(_CARD, text):
        digits = "".join(filter(str.isdigit, number[0]))
        # Three more digits after a space may be the security code.
        readings = [digits, digits[:16]] if len(number[0]) > len(digits) == 19 else [digits]
        valid = any(_ISSUED.fullmatch(each) and _luhn(each) for each in readings)
        called_card = _CALLED_CARD.search(text, max(0, number.start() - 32), number.start())
        if valid and (called_card or not _is_something_else(number)):
            yield number.start(), number.end() if _luhn(digits) else number.end() - 4


def _is_something_else(number: re.Match[str]) -> bool:
    text, (start, end) = number.string, number.span()
    return bool(_CURRENCY.match(text, end) or _CALLED_OTHERWISE.search(text, max(0, start - 32), start))


def _luhn(digits: str) -> bool:
    doubled = sum(int("0246813579"[int(digit)]) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0


# Stack traces, known by their frames. Prose that names an error or a file has none.


_SCRIPT = r"(?:[^\s()]{1,300}?\.[cm]?[jt]sx?|node:[\w/]{1,100}|<anonymous>|\[eval\]):\d+:\d+"
# A pattern is tried only on a text that holds one of its marks.
_FRAMES = {
    ("Traceback (",): r"Traceback \(most recent call last\):[ \r]*+\n",
    ('File "',): r'File "(?:[^"\n]{1,300}\.py|<[^"\n]{1,80}>)", line \d++(?:, in \S+|\r?\n)',
    (".java:", ".kt:", ".scala:", "(Native Method)", "(Unknown Source)"): (
        r"at [\w$./<>@-]{3,300}+\((?:[\w$]++\.(?:java|kt|scala):\d++|Native Method|Unknown Source)\)"
    ),
    ("js:", "ts:", "sx:", "node:", "<anonymous>:", "[eval]:"): (
        rf"at (?:async |new )?[^\s()]{{1,200}}+ (?:\[as \w++\] )?\((?:[^()\n]{{1,200}} )?{_SCRIPT}\)"
        rf"|at (?:(?<=\s\sat )|(?<=\tat ))(?:async )?{_SCRIPT}"
    ),
    ("goroutine ",): r"goroutine \d++ \[[^\]\n]{1,60}\]:",
    (".go:",): r"\.go:\d++ \+0x[0-9a-f]+",
    (".php",): (
        r"#\d++ [^\s(]{1,300}\.php\(\d++\): "
        r"|Fatal error(?:</b>)?: [^\n]{1,300}? in (?:<b>)?\S{1,200}\.php(?:</b>)?(?::| on line )(?:<b>)?\d+"
    ),
    ("{main}",): r"#\d++ \{main\}",
}


def stack_traces(text: str) -> Iterator[Span]:
    for marks, frame in _FRAMES.items():
        if any(map(text.__contains__, marks)):
            yield from (found.span() for found in re.finditer(frame, text))
