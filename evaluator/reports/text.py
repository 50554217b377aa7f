"""Anyone's text, made harmless to a terminal, a CI log and an XML parser."""

from evaluator.jsontext import shorten
from evaluator.patterns import lazy_pattern

# Controls, line separators, marks that reorder text, surrogates and the non-characters that XML forbids.
_HIDDEN = lazy_pattern(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_LEADING_COMMAND = lazy_pattern(r"^(\s*):(?=:)")


def visible(text: str) -> str:
    """One line, in which what would act rather than show is spelled as an escape such as `\\x1b`."""
    return _HIDDEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int = 200) -> str:
    return shorten(visible(text[: limit + 1]), limit)


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").expandtabs(4).rstrip("\n").split("\n")


def log_line(text: str) -> str:
    """GitHub's runner obeys `::name` at the start of a line, however indented, and `##[name]` anywhere."""
    return _LEADING_COMMAND.sub(r"\1: ", visible(text)).replace("##[", "## [")
