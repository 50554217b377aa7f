"""The function in the agent's code that a tool's `function` names."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["python", "javascript"]


@dataclass(frozen=True)
class Target:
    """A function whose body is swapped.

    `file` is its real path, or empty if only the running agent can find it, by the tool's name.
    `name` is dotted for a method or a nested function. `line` is that of its first decorator, if it has one.
    """

    tool: str
    language: Language
    file: str
    name: str
    line: int = 0
    observe: bool = False
