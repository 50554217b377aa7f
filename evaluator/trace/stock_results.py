"""The texts that agent frameworks send to the model in place of a tool's result."""

import re
from http import HTTPStatus

from evaluator._util.regex import lazy_regex

# The tool never ran. Each is matched at the start of the text.
_REFUSALS = (
    # OpenAI Agents, Python and JS
    r"Tool execution was not approved",
    r"Tool '[^']+' not found",
    # LangChain and LangGraph, Python and JS
    r"User rejected the tool call",
    r"Tool call limit exceeded",
    r"Execution stopped before this tool call could run",
    r"\S+ is not a valid tool, try one of",
    # Pydantic AI
    r"The tool call was denied",
    r"Tool not executed - ",
    # Google ADK
    r"This tool call (?:is rejected|requires confirmation)",
    # Strands
    r"Tool cancelled by hook|CONFIRMATION_FAILED: |Unknown tool: ",
    # Vercel AI SDK
    r"Tool (?:call )?execution denied",
    # Mastra
    r"Tool call was not approved",
    # LlamaIndex
    r"Tool \S+ not found\. Please select",
    # CrewAI
    r"Tool execution blocked by hook",
    r"Tool '[^']+' has reached its usage limit",
    r"I tried reusing the same input",
    r"You tried to use the tool \S+ but it doesn't exist",
    # AutoGen and Microsoft Agent Framework
    r"Code execution was not approved",
    r"tool '[^']+' not found in any workbench|Tool not found: ",
    r"Tool call invocation was rejected by user",
    # Claude Agent SDK
    r"The user doesn't want to (?:proceed with this tool use|take this action right now)",
    r"Claude requested permissions to .{1,500} but you haven't granted it yet",
    r"Permission to use .{1,500} has been denied",
    r"Tool call rejected -- |No such tool available: ",
)
# An error as any program prints it, so a log or a file may hold the same.
_PRINTED_ERRORS = (
    # LangGraph, Strands, AutoGen, smolagents, Anthropic's tool runner in JS, and much code written by hand
    r"(?i:error|exception|excepci[oó]n|错误|出错|异常) ?[:：](?!\s*(?i:none|null|false|0|无|ninguno)\W*$)",
    # An exception as Python or JS prints it, which Anthropic's tool runner in Python sends
    r"(?:\w{1,40}\.){0,5}[A-Z]\w{0,60}(?:Error|Exception)(?:[:(]|$)|Exception\(",
    r"Traceback \(most recent call last\)",
)
# The tool raised an exception or timed out, or its arguments were invalid.
_EXCEPTIONS = (
    # LangGraph, CrewAI, smolagents and MCP servers
    r"Error (?:executing|invoking|calling) (?:tool|request)|MCP error -?\d",
    # OpenAI Agents
    r"An error occurred while (?:running the tool|parsing tool arguments)",
    r"Tool '[^']+' timed out after",
    # LangChain, Strands and Mastra
    r"Tool '[^']+' failed after \d",
    r"Tool (?:execution|input validation|validation) (?:error|failed)",
    # Strands sends this for any refusal of an intervention, but a tool that ran may say the same.
    r"DENIED: ",
    # LlamaIndex and CrewAI
    r"Encountered error: |I encountered an error(?::| while trying to use the tool)",
    # smolagents and Claude Agent SDK
    r"Call id: \S+\nError:|<tool_use_error>",
    # HTTP clients
    r"HTTP(?:/[\d.]+| [Ee]rror)?:? [45]\d\d\b|Request failed with status code [45]",
    r"[45]\d\d (?:Client|Server) Error|(?:Client|Server) error '[45]\d\d |Error [45]\d\d(?::|$)",
    *(f"{status.value}:? {re.escape(status.phrase)}" for status in HTTPStatus if status >= 400),
)
# LangChain and Pydantic AI put these after the exception's own message.
_EXCEPTION_ENDINGS = ("Please fix your mistakes.", "Fix the errors and try again.")
# All that a tool says when it hands on the bare message of a failed request, or its own words for one.
_OUTAGES = (
    r"(?:\[errno -?\d+\] )?(?:(?:the )?(?:request|connection|operation|read|query) )?(?:timed out|timeout)",
    r"(?:\[errno -?\d+\] )?connection (?:refused|reset(?: by peer)?|error|failed|aborted)",
    r"internal server error|service (?:temporarily )?unavailable|bad gateway|gateway time-?out",
    r"(?:fetch|request|query|look-?up) failed(?::.{1,100})?",
    r"network error|rate limit exceeded|too many requests",
    r"(?:could not|couldn't|failed to|unable to) (?:connect|fetch|retrieve|reach)\b.{0,100}",
    r"no se (?:pudo|ha podido) (?:conectar|obtener|consultar)\b.{0,100}|error (?:de conexión|interno.{0,20})",
    r"servicio no disponible|tiempo de espera agotado",
    r"(?:查询|请求|连接|获取|调用)\w{0,6}(?:失败|超时)(?:\W.{0,50})?|服务(?:暂时)?不可用|系统繁忙.{0,20}|网络(?:错误|异常)",
)

_OUTAGE = lazy_regex(rf"(?:{'|'.join(_OUTAGES)})[.!。]?", re.IGNORECASE)
_REFUSAL = lazy_regex(rf"(?:<tool_use_error>)?(?:Error: )?(?:{'|'.join(_REFUSALS)})")
_EXCEPTION = lazy_regex("|".join(_EXCEPTIONS))
_PRINTED_ERROR = lazy_regex("|".join(_PRINTED_ERRORS))


def is_stock_refusal(text: str) -> bool:
    """Say whether a framework wrote the text for a call that it did not run."""
    return bool(_REFUSAL.match(text.lstrip()))


def is_stock_exception(text: str) -> bool:
    """Say whether a framework or an HTTP client wrote the text for a call that failed."""
    text = text.strip()
    return bool(_EXCEPTION.match(text)) or text.endswith(_EXCEPTION_ENDINGS)


def is_outage_message(text: str) -> bool:
    """Say whether the text is nothing but a usual message for a request that got no answer."""
    return bool(_OUTAGE.fullmatch(text.strip()))


def is_printed_error(text: str) -> bool:
    """Say whether the text starts as an error or a traceback does."""
    return bool(_PRINTED_ERROR.match(text.strip()))
