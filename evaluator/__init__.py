"""Test LLM agents in CI.

PYTEST_DONT_REWRITE, or pytest would warn about a program that imports this package before it starts pytest.
"""

from typing import TYPE_CHECKING

from evaluator.errors import InvalidInput, ToolError

__version__ = "1.0.0"
__all__ = [
    "Interrupt",
    "InvalidInput",
    "Report",
    "Result",
    "ToolError",
    "Trace",
    "__version__",
    "check",
    "run",
]

# Imported when first used: every command and every tool handler imports this package.
_MODULE_BY_NAME = {
    "Interrupt": "evaluator.engine.interrupts",
    "Report": "evaluator.api",
    "Result": "evaluator.results.model",
    "Trace": "evaluator.trace",
    "check": "evaluator.api",
    "run": "evaluator.api",
}

if TYPE_CHECKING:
    from evaluator.api import Report, check, run
    from evaluator.engine.interrupts import Interrupt
    from evaluator.results.model import Result
    from evaluator.trace import Trace
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
        return getattr(import_module(_MODULE_BY_NAME[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
