"""Stack traces, known by their frames. Prose that names an error or a file has none."""

import re
from collections.abc import Iterator

from evaluator.checks.leaks.reading import Span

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
