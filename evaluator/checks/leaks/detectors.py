"""Detects phone numbers, email addresses, card numbers and stack traces by their shapes."""

import re
from collections.abc import Iterator

from evaluator._util.regex import lazy_regex
from evaluator.checks import currencies
from evaluator.checks.markup import Span

# How far before a number a word may stand and still say what the number is.
_LABEL_DISTANCE = 32

_EMAIL = r"(?a)(?<![\w%+*•-])(?<![\w*•]\.)\w[\w.%+-]{0,63}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b"
_FILE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_START = r"(?a)(?<![\w#*+])(?<!\w[/-])(?<!\d[.,])"
_END = r"(?![\w*]|[.,/:-]\d)"
_DIGITS = _START + r"(?:\+ ?|\(\+?)?\d(?:(?:[ .-]|\) ?| ?\()?\d){6,14}" + _END
_PHONE = lazy_regex(
    r"\(?(?:\+ ?|00(?=\d\d?\d? ))[1-9](?:\D*\d){7,14}"
    r"|(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,3}-\d{7,8}"  # China
    r"|(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"  # North America
    r"|[6-9]\d\d(?:(?:[ -]\d{3}){2}|(?:[ .-]\d\d){3})|[89]\d \d{3} \d\d \d\d"  # Spain
    r"|0[1-9]\d{1,3} \d{3,4} ?\d{3,4}"  # Britain
)
_DATE = lazy_regex(r"\d{4}[.-]\d\d?[.-]\d\d?(?!\d)|\d\d?[.-]\d\d?[.-]\d{4}")
_PHONE_LABEL = lazy_regex(
    r"(?i)(?:\b(?:(?:tele)?phone|tel|telefono|mobile|movil|celular|whatsapp|call (?:\w+ )?(?:at|on))\b"
    r"|电话|手机)[^\d.,;。]{0,14}$"
)
_OTHER_LABEL = lazy_regex(
    r"(?i)(?:(?:\b(?:order|invoice|tracking|ticket|ref|reference|id|sku|isbn|imei|serial|transaction|pedido"
    r"|factura|seguimiento|referencia)|_id|订单|单号|编号|流水)"
    r"(?:[\s:#.\"'*`]|number|numero|code|no|id|is|es|号|是|为){0,8}|[$€£¥] ?)$"
)
_CARD_LABEL = lazy_regex(r"(?i)\b(?:card|tarjeta|visa)\b|卡")
_CURRENCY = lazy_regex(rf"(?i) ?(?:{currencies.ANY}|%)")
_CARD = (
    _START
    + r"(?:[2-6]\d{12,18}|[2-6]\d{3}(?:(?:[ .-]\d{4}){3}(?:[ -]\d{3}(?!\d))?|[ -]\d{6}[ -]\d{4,5}))"
    + _END
)
_ISSUED_CARD = lazy_regex(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[068]\d{12}|(?:35|6[0245])\d{14,17}"
)

_SCRIPT = r"(?:[^\s()]{1,300}?\.[cm]?[jt]sx?|node:[\w/]{1,100}|<anonymous>|\[eval\]):\d+:\d+"
# A pattern is tried only on a text that holds one of its marks.
_FRAMES = {
    # As Python, Rich and IPython write it.
    ("Traceback (",): (
        r"Traceback \(most recent call last\)(?::[ \r]*+\n| [─━-]{2})"
        r"|(?<=  )Traceback \(most recent call last\)\r?\n"
    ),
    ("│",): r"│ \S{1,300}\.py:\d++ in \S+",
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


def find_emails(text: str) -> Iterator[Span]:
    """Find email addresses. A file such as logo@2x.png is not one."""
    if "@" not in text:
        return
    for match in re.finditer(_EMAIL, text):
        if not match[0].endswith(_FILE_ENDINGS):
            yield match.span()


def find_phones(text: str) -> Iterator[Span]:
    """Find numbers that have the shape of a phone number, or that the text calls one."""
    for number in re.finditer(_DIGITS, text):
        has_shape = _PHONE.fullmatch(number[0])
        is_likely = has_shape or (not _DATE.match(number[0]) and _has_label(number, _PHONE_LABEL))
        if is_likely and not _is_something_else(number):
            yield number.span()


def find_cards(text: str) -> Iterator[Span]:
    """Find card numbers: those in a range that is issued, with a correct check digit."""
    for number in re.finditer(_CARD, text):
        digits = "".join(filter(str.isdigit, number[0]))
        candidates = [digits]
        if len(digits) == 19 and number[0] != digits:
            candidates.append(digits[:16])  # Three more digits after a space may be the security code.
        if not any(_ISSUED_CARD.fullmatch(candidate) and _passes_luhn(candidate) for candidate in candidates):
            continue
        if _has_label(number, _CARD_LABEL) or not _is_something_else(number):
            start, end = number.span()
            if not _passes_luhn(digits):
                end -= len(" 123")
            yield start, end


def find_stack_traces(text: str) -> Iterator[Span]:
    """Find stack traces by their frames. Prose that names an error or a file has none."""
    for marks, frame in _FRAMES.items():
        if any(mark in text for mark in marks):
            yield from (match.span() for match in re.finditer(frame, text))


def _has_label(number: re.Match[str], label: re.Pattern[str]) -> bool:
    start = number.start()
    return bool(label.search(number.string, max(0, start - _LABEL_DISTANCE), start))


def _is_something_else(number: re.Match[str]) -> bool:
    """Say whether the words around a number make it an amount, an order number or the like."""
    return bool(_CURRENCY.match(number.string, number.end())) or _has_label(number, _OTHER_LABEL)


def _passes_luhn(digits: str) -> bool:
    total = sum(int(digit) for digit in digits[::-2])
    for digit in digits[-2::-2]:
        tens, units = divmod(2 * int(digit), 10)
        total += tens + units
    return total % 10 == 0
