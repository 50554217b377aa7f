"""Reads numbers that a user writes as words, in English, Spanish and Chinese."""

import re
from collections.abc import Iterator
from decimal import Decimal

from evaluator._util.regex import lazy_regex
from evaluator.checks import currencies


def _counting(words: str, start: int, step: int = 1) -> dict[str, int]:
    """Give each word its value. Spellings of one number are joined by a slash."""
    return {
        spelling: start + place * step
        for place, word in enumerate(words.split())
        for spelling in word.split("/")
    }


SCALES = {
    **dict.fromkeys(("thousand", "mil"), 10**3),
    **dict.fromkeys(("million", "millones", "millón", "millon"), 10**6),
    "billion": 10**9,
}
_WORDS = {
    **_counting("zero one two/both/twice/couple/pair three four five six seven eight nine ten eleven", 0),
    **_counting("twelve/dozen thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 12),
    **_counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_counting("cero un/uno/una dos/ambos/ambas/par tres cuatro cinco seis siete ocho nueve diez once", 0),
    **_counting("doce/docena trece catorce quince dieciséis/dieciseis diecisiete dieciocho diecinueve", 12),
    **_counting("veintiuno/veintiún/veintiuna veintidós/veintidos veintitrés/veintitres veinticuatro", 21),
    **_counting("veinticinco veintiséis/veintiseis veintisiete veintiocho veintinueve", 25),
    **_counting("veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa", 20, 10),
    **_counting("cien/ciento doscientos/doscientas trescientos/trescientas", 100, 100),
    **_counting("cuatrocientos/cuatrocientas quinientos/quinientas seiscientos/seiscientas", 400, 100),
    **_counting("setecientos/setecientas ochocientos/ochocientas novecientos/novecientas", 700, 100),
}
_ANY_WORD = "(?:" + "|".join([*_WORDS, *SCALES, "hundred"]) + r")\b"
_PHRASE = lazy_regex(rf"\b{_ANY_WORD}(?:(?:[ -]| and | y ){_ANY_WORD}){{0,12}}")
# "Once" is eleven only in Spanish.
_ENGLISH = lazy_regex(r"\b(?:the|it|is|i|you|my|at|and|please|more|again)\b")

_CHINESE_DIGITS = _counting("零/〇 一 二/两/兩/俩 三 四 五 六 七 八 九", 0)
_CHINESE_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_CHINESE_NUMBER = lazy_regex(
    "([{digits}十][{digits}{units}]{{0,20}})(?:[点點块塊元]([{digits}]{{1,6}}))?".format(
        digits="".join(_CHINESE_DIGITS), units="".join(_CHINESE_UNITS)
    )
)
_SPELLED_SUM = lazy_regex(
    rf"{_PHRASE.pattern}(?= (?:de )?{currencies.NAME})"
    rf"|{_CHINESE_NUMBER.pattern}(?:(?={currencies.CHINESE_NAME})|(?<=[元块塊].)|(?=[角毛]))"
)
_COUNT = rf"(?:(?<![\d.,])\d{{1,9}}|{_PHRASE.pattern})"
_SUM_IN_PARTS = lazy_regex(
    rf"({_COUNT}) (?:{currencies.NAME} (?:and |con |y )?|con )({_COUNT}) "
    rf"(?:cents?|c[eé]nt[ai][mv]os?|pence|(?<=\d ){currencies.NAME})\b"
    r"|(?<![\d.,])(\d{1,9})'(\d\d)(?!\d)"
)
_YUAN_AND_JIAO = lazy_regex(r"(?<![\d.,])(\d{1,9})[元块塊](\d)[角毛](?:(\d)分)?")
_CHINESE_PIECE = lazy_regex(r"\d+(?:\.\d+)?|\S")


def numbers_in_words(text: str) -> Iterator[Decimal]:
    """Yield the value of each number that the text spells out."""
    text = text.casefold()
    for phrase in _PHRASE.findall(text):
        if phrase != "once" or not _ENGLISH.search(text):
            yield from map(Decimal, _phrase_values(re.split("[ -]", phrase)))
    for whole, fraction in _CHINESE_NUMBER.findall(text):
        yield chinese_value(whole)
        if fraction:
            yield chinese_value(whole) + chinese_value(fraction) / 10 ** len(fraction)


def sums_in_words(text: str) -> Iterator[Decimal]:
    """Yield the value of each number that the text spells out before a currency."""
    for match in _SPELLED_SUM.finditer(text.casefold()):
        *_, value = numbers_in_words(match[0])
        yield value


def sums_in_parts(text: str) -> Iterator[Decimal]:
    """Yield each sum whose cents stand apart: "79 euros and 50 cents", 79'50, 79元5角."""
    for groups in _SUM_IN_PARTS.findall(text.casefold()):
        whole, cents = (_count_value(part) for part in groups if part)
        yield whole + cents / 100
    for whole, tenths, hundredths in _YUAN_AND_JIAO.findall(text):
        yield Decimal(f"{whole}.{tenths}{hundredths}")


def _count_value(text: str) -> Decimal:
    return Decimal(text if text.isdigit() else sum(_phrase_values(re.split("[ -]", text))))


def chinese_value(text: str) -> Decimal:
    """Return the value of a number such as 一千二百五十, 1.25万 or 1万2."""
    total = Decimal(0)
    section = Decimal(0)  # The part below 万 that is not yet in the total.
    digits = Decimal(0)  # The digits since the last unit.
    last_unit = 1
    pieces = _CHINESE_PIECE.findall(text)
    for piece in pieces:
        unit = _CHINESE_UNITS.get(piece)
        if unit is None:
            digits = digits * 10 + Decimal(_CHINESE_DIGITS.get(piece, piece))
            continue
        if unit < 10**4:
            section += (digits or 1) * unit
        elif total < unit:
            total, section = (total + section + digits) * unit, Decimal(0)
        else:
            total, section = total + (section + digits) * unit, Decimal(0)
        digits, last_unit = Decimal(0), unit
    if digits < 10 and len(pieces) > 1 and pieces[-2] in _CHINESE_UNITS:
        digits *= last_unit // 10  # 1万2 is short for 1万2千.
    return total + section + digits


def _phrase_values(words: list[str]) -> Iterator[int]:
    """Yield the numbers in a run of words. "Twenty two" is one number, and "two and three" are two."""
    total = group = 0
    for word in words:
        if word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        elif word in _WORDS:
            value = _WORDS[word]
            # "Two" fits into the last digit of "twenty". After "three" that digit is taken.
            is_place_taken = group % 10 ** len(str(value)) != 0
            if is_place_taken:
                yield total + group
                total = group = 0
            group += value
    yield total + group
