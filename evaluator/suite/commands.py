"""A command line to its arguments. No shell ever sees it."""

import re
import shlex

_TEMPLATE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_SHELL_ONLY = re.compile(r"(?:^|\s)(&&|\|\||[|;&<]|[0-9]?>[>&]?[0-9]?)(?:\s|$)|^\s*([A-Za-z_]\w*=)")


def split_command(line: str) -> list[str]:
    """Splits as a shell does, but never inside `{{ }}`. Raises ValueError."""
    if "\0" in line:
        raise ValueError("can't hold a NUL character. Remove it.")
    end = line.rfind("}}") + 2  # Past it, each "{{" would search to the end in vain.
    templates = iter(_TEMPLATE.findall(line[:end]))
    masked = _TEMPLATE.sub("\0", line[:end]) + line[end:]
    try:
        words = shlex.split(masked)
    except ValueError:
        raise ValueError(
            "has a quote that is never closed. Close it, or write a list of arguments."
        ) from None
    if found := _SHELL_ONLY.search(_QUOTED.sub("x", masked)):
        raise ValueError(
            f'runs without a shell, so "{found[0].strip()}" would be taken literally. '
            "Write sh -c '...' or call a script."
        )
    return [re.sub("\0", lambda _: next(templates), word) for word in words]
