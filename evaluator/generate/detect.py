"""Runs an agent once, to learn how it talks to its model, or why it doesn't."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.model import Finding
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path
from evaluator.protocols.vendors import VENDORS
from evaluator.results.gate import build_report
from evaluator.results.report import Report
from evaluator.suite.builder import AgentOverrides, build_suite, read_case
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import LocatedDict
from evaluator.trace import ModelRequest, Reply, StrayRequest, ToolCall, Trace
from evaluator.trace.messages import ToolOffer

GREETING = "Hello, can you help me?"
ANSWER = "Of course. Tell me what you need."
# These defaults would change what a generated case tests, or whether it runs.
_IGNORED_DEFAULTS = (
    "expected",
    "faults",
    "tolerate",
    "critical",
    "skip",
    "role",
    "trials",
    "model",
    "advice",
)
_URL_VARIABLES = [vendor.url_variables[0] for vendor in VENDORS]
_BASE_URL_VARIABLES = f"{', '.join(_URL_VARIABLES[:-1])} or {_URL_VARIABLES[-1]}"


@dataclass(frozen=True, kw_only=True)
class AgentProfile:
    """What one run showed of an agent.

    If the agent never asked the model, `protocol` is None and `report` says why. `listed_tools` is whether
    it asked the mock backend for its tools, over HTTP or MCP, and `called_backend` whether it called one.
    """

    report: Report
    trace: Trace
    protocol: str | None = None
    streams: bool = False
    request_count: int = 0
    tools: tuple[ToolOffer, ...] = ()
    listed_tools: bool = False
    called_backend: bool = False
    reply: Reply | None = None


def detect_agent(
    suite: Suite, options: RunOptions, user_input: Any = GREETING, first_steps: Sequence[dict[str, Any]] = ()
) -> AgentProfile:
    """Run the agent against a model that takes `first_steps` and then says ANSWER. Raises InvalidInput."""
    document = {
        "case": "The agent asks the model",
        "id": "first-contact",
        "input": user_input,
        "tolerate": ["unknown_tool"],
        "script": [*first_steps, {"say": ANSWER, "times": "always"}],
        "expected": {"model_calls": {"$gte": 1, "$lte": 20}},
    }
    options = replace(options, model="offline", trials=None, shard=None, strict=False, warnings=())
    report = run_cases([build_generated_case(suite, document)], options, lambda _: None)
    (result,) = report.results
    trace = options.folder.read_trace(result)
    if trace is None or (options.interrupt.is_set() and report.verdict != "pass"):
        return AgentProfile(report=report, trace=Trace(case=result.id))
    requests = trace.of(ModelRequest)
    if not requests:
        report = _no_request_report(report, trace, suite)
        return AgentProfile(report=report, trace=trace, listed_tools=trace.listed)
    (options.folder.path / str(result.trace)).unlink()  # It is no part of the run that follows.
    tools = {tool.name: tool for request in requests for tool in request.new_tools}
    main = main_request(trace)
    return AgentProfile(
        report=report,
        trace=trace,
        protocol=main.protocol,
        streams=main.stream,
        request_count=len(requests),
        tools=tuple(tools.values()),
        listed_tools=trace.listed,
        called_backend=any(call.via != "local" for call in trace.of(ToolCall)),
        reply=next(reversed(trace.of(Reply)), None),
    )


def main_request(trace: Trace) -> ModelRequest:
    """Return the request of the agent's loop, which has the most tools. Another may ask for a title."""
    return max(trace.of(ModelRequest), key=lambda request: len(request.tools))


def suite_for_command(command: str) -> Suite:
    """Build the suite that `--agent CMD` stands for when there is no suite file. Raises InvalidInput."""
    errors: list[Diagnostic] = []
    document = LocatedDict(source=Source("suite.yaml"))
    suite = build_suite(document, Path.cwd().name or "agent", {}, AgentOverrides(command=command), errors)
    if errors or suite is None:
        raise InvalidInput(errors)
    return suite


def build_generated_case(suite: Suite, document: dict[str, Any]) -> Case:
    """Build a case that no file holds, without the defaults that would spoil it. Raises InvalidInput."""
    if ignored := [key for key in _IGNORED_DEFAULTS if key in suite.defaults]:
        document = {**document, "without_defaults": ignored}
    return read_case(suite, document, UNKNOWN_SOURCE)


def _no_request_report(report: Report, trace: Trace, suite: Suite) -> Report:
    """Replace the report's findings by one that says why the model wasn't asked. Safety findings stay."""
    (result,) = report.results
    cause = _explain_no_request(trace, result.findings)
    diagnosis = Finding(check="agent_error", message=f"the agent never asked the model: {cause}")
    unsafe = [finding for finding in result.findings if finding.safety]
    result = replace(
        result,
        status="unsafe" if unsafe else "error",
        findings=(*unsafe, diagnosis),
        rerun="",
        warnings=(),
        not_checked=(),
    )
    folder = "."
    if suite.agent:
        folder = display_path(suite.agent.at("cwd").folder / suite.agent.cwd)
    return build_report(
        [result],
        variant=report.variant,
        guard=report.guard,
        seconds=report.seconds,
        notes=report.notes,
        silent_agent_folder=folder,
    )


def _explain_no_request(trace: Trace, findings: Sequence[Finding]) -> str:
    targets = list(dict.fromkeys(stray.target for stray in trace.of(StrayRequest) if not stray.ignored))
    if targets:
        return (
            f"it tried to reach {', '.join(targets[:5])} instead, which was refused. If that is its "
            f"provider, the URL is hard-coded: let it come from {_BASE_URL_VARIABLES}, as the official SDKs "
            'do. If it is something else that the agent needs, list it under "network.allow"'
        )
    first_messages = {finding.check: finding.message for finding in reversed(findings)}
    if "timeout" in first_messages:
        return (
            "it was still running when its time was up. It must read one message from stdin, print its reply "
            'and exit. If it is a server or a chat loop, set "agent.http" or "agent.io" in suite.yaml'
        )
    if error := first_messages.get("evaluation_error") or first_messages.get("agent_error"):
        return (
            f"{error.rstrip('.')}. Check that the command works by itself with the user's message on stdin; "
            'if it takes the message as an argument, add "{{ input }}" to it'
        )
    replies = [reply.text for reply in trace.of(Reply) if reply.text.strip()]
    behaviour = f"replied {brief(replies[0])}" if replies else "printed nothing"
    return (
        f"it {behaviour} and ended. Does it read the user's message from stdin? If it takes "
        'it as an argument, add "{{ input }}" to the command. '
        f"Does it take its base URL from {_BASE_URL_VARIABLES}?"
    )
