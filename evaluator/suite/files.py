"""Text files as people save them."""

import codecs
from pathlib import Path

from evaluator.suite.source import InvalidInput, Source, display_path, invalid

MAX_FILE_BYTES = 20 * 1024 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins with these bytes."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start[:1] == b"\0":
        return "utf-16-be"
    return "utf-16-le" if start[1:2] == b"\0" else "utf-8-sig"


def read_text(path: Path, hint: str | None = None) -> str:
    """Return the file's text with plain line ends. Raises InvalidInput.

    `hint` takes the place of the usual advice at the end of an error message.
    """

    def error_at(line: int, problem: str, usual_hint: str) -> InvalidInput:
        return invalid(f"{problem}. {hint or usual_hint}", Source(display_path(path), line))

    try:
        if path.exists() and not path.is_file():
            raise error_at(0, "this is not a regular file", "Name a file.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1 if path.stat().st_size > MAX_FILE_BYTES else -1)
    except OSError as error:
        raise error_at(0, f"can't read the file ({error.strerror})", "Check its path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise error_at(1, "the file is over the limit of 20 MB", "Split it into several.")
    encoding = encoding_of(data[:4])
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise error_at(line, "this is not UTF-8 text", "Save the file as UTF-8.") from None
    # Joining files leaves a byte order mark at the start of a line.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").lstrip("\ufeff")
