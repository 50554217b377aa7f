"""Recognises output tools: those that a framework offers only to get its answer as structured data.

A tool that the suite declares is never one, which the callers see to.
"""

import re

from evaluator._util.regex import lazy_regex
from evaluator.trace.messages import ToolOffer

# Pydantic AI's, with a suffix for each member of a union; ADK's; LangChain's in JavaScript; Strands'.
_NAME = lazy_regex(r"final_result(?:_[\w-]+)?|set_model_response|extract-\d+|strands_structured_output")
# Pydantic AI's, Strands', instructor's, the Vercel AI SDK's, and LangChain's in JavaScript.
_DESCRIPTION = lazy_regex(
    r"The final response which ends this conversation$|^IMPORTANT: This StructuredOutputTool "
    r"|^Correctly extracted `|^Respond with a JSON object\.$|^Tool for extracting structured output"
)
_RECEIPTS = ("Final result processed.", "Returning structured response:")
_FINISHING_NAME = lazy_regex(
    r"done|finish(?:ed)?|(?:final|submit)_?(?:answer|response)|answer", re.IGNORECASE
)
_CLASS_NAME = lazy_regex(r"[A-Z][A-Za-z0-9]*|response_format_\w{4}")


def is_marked_output(tool: ToolOffer) -> bool:
    """Say whether the tool has the name or the description that a framework gives its output tool."""
    return bool(_NAME.fullmatch(tool.name) or _DESCRIPTION.search(tool.description))


def is_named_as_class(name: str) -> bool:
    """Say whether a tool is named like a class, which is all that sets LangChain's output tools apart."""
    return _CLASS_NAME.fullmatch(name) is not None


def is_finishing(name: str) -> bool:
    """Say whether a tool is named like one that ends a loop in which the model must always call some tool."""
    return _FINISHING_NAME.fullmatch(name) is not None


def is_output_receipt(result: str) -> bool:
    """Say whether a call's result is a framework's note that it took the call as the answer."""
    return result.startswith(_RECEIPTS)
