"""One run of an agent, to learn how it talks to its model, or why it doesn't."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.model import Finding
from evaluator.engine.interrupts import was_interrupted
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path
from evaluator.results.gate import build_report
from evaluator.results.report import Report
from evaluator.suite.builder import AgentChoice, build_suite, read_case
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import LocatedDict
from evaluator.trace import ModelRequest, Reply, StrayRequest, ToolCall, Trace
from evaluator.trace.messages import ToolOffer

GREETING = "Hello, can you help me?"
ANSWER = "Of course. Tell me what you need."
# What a suite's defaults may not impose on a made case: they would change what it tests, or whether it runs.
_OWN_KEYS = ("expected", "faults", "tolerate", "critical", "skip", "role", "trials", "model", "advice")
_BASE_URLS = "ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL"


@dataclass(frozen=True, kw_only=True)
class AgentProfile:
    """If the agent never asked the model, `protocol` is None and `report` holds the one diagnosis.

    `listed` is whether it asked the mock backend for its tools, over HTTP or MCP, and `reached` whether it
    called one there. `requests` counts its model requests.
    """

    report: Report
    trace: Trace
    protocol: str | None = None
    streams: bool = False
    requests: int = 0
    tools: tuple[ToolOffer, ...] = ()
    listed: bool = False
    reached: bool = False
    reply: Reply | None = None


def bare_suite(command: str) -> Suite:
    """The suite that `--agent CMD` stands for where there is no file. Raises InvalidInput."""
    errors: list[Diagnostic] = []
    document = LocatedDict(source=Source("suite.yaml"))
    suite = build_suite(document, Path.cwd().name or "agent", {}, AgentChoice(command=command), errors)
    if errors or suite is None:
        raise InvalidInput(errors)
    return suite


def made_case(suite: Suite, document: dict[str, Any]) -> Case:
    """A case that no file holds, free of the defaults that would spoil it. Raises InvalidInput."""
    if spoiling := [key for key in _OWN_KEYS if key in suite.defaults]:
        document = {**document, "without_defaults": spoiling}
    return read_case(suite, document, UNKNOWN_SOURCE)


def detect_agent(
    suite: Suite, options: RunOptions, user: Any = GREETING, first_steps: Sequence[dict[str, Any]] = ()
) -> AgentProfile:
    """The model takes `first_steps`, then says ANSWER. Raises InvalidInput."""
    document = {
        "case": "The agent asks the model",
        "id": "first-contact",
        "input": user,
        "tolerate": ["unknown_tool"],
        "script": [*first_steps, {"say": ANSWER, "times": "always"}],
        "expected": {"model_calls": {"$gte": 1, "$lte": 20}},
    }
    options = replace(options, model="offline", trials=None, shard=None)
    report = run_cases([made_case(suite, document)], options, lambda _: None)
    (result,) = report.results
    trace = options.folder.read_trace(result)
    if trace is None or (was_interrupted() and report.verdict != "pass"):
        return AgentProfile(report=report, trace=Trace(case=result.id))
    requests = trace.of(ModelRequest)
    if not requests:
        return AgentProfile(report=_diagnosed(report, trace, suite), trace=trace, listed=trace.listed)
    (options.folder.path / str(result.trace)).unlink()  # It is no part of the run that follows.
    # An agent may ask a small model for a title too. The request with the tools is the loop's.
    main = max(requests, key=lambda request: len(request.tools))
    return AgentProfile(
        report=report,
        trace=trace,
        protocol=main.protocol,
        streams=main.stream,
        requests=len(requests),
        tools=tuple({tool.name: tool for request in requests for tool in request.new_tools}.values()),
        listed=trace.listed,
        reached=any(call.via != "local" for call in trace.of(ToolCall)),
        reply=next(reversed(trace.of(Reply)), None),
    )


def _diagnosed(report: Report, trace: Trace, suite: Suite) -> Report:
    (result,) = report.results
    why = _why_silent(trace, result.findings)
    finding = Finding(check="agent_error", message=f"the agent never asked the model: {why}")
    unsafe = [each for each in result.findings if each.safety]
    result = replace(
        result, status="unsafe" if unsafe else "error", findings=(*unsafe, finding), rerun="", not_checked=()
    )
    failed = build_report(
        [result], min_pass_rates={}, variant=report.variant, guard=report.guard, seconds=report.seconds
    )
    folder = display_path(suite.agent.at("cwd").folder / suite.agent.cwd) if suite.agent else "."
    reason = f'The agent, run in "{folder}", never asked the model, so nothing else was tried.'
    return replace(failed, reasons=(*(failed.reasons if unsafe else ()), reason), notes=report.notes)


def _why_silent(trace: Trace, findings: Sequence[Finding]) -> str:
    strays = dict.fromkeys(each.target for each in trace.of(StrayRequest) if not each.ignored)
    if strays:
        return (
            f"it tried to reach {', '.join(list(strays)[:5])} instead, which was refused. If that is its "
            f"provider, the URL is hard-coded: let it come from {_BASE_URLS}, as the official SDKs do. "
            'If it is something else that the agent needs, list it under "network.allow"'
        )
    errors = {each.check: each.message for each in reversed(findings)}
    if "timeout" in errors:
        return (
            "it was still running when its time was up. It must read one message from stdin, print its reply "
            'and exit. If it is a server or a chat loop, set "agent.http" or "agent.io" in suite.yaml'
        )
    if cause := errors.get("evaluation_error") or errors.get("agent_error"):
        return (
            f"{cause.rstrip('.')}. Check that the command works by itself with the user's message on stdin; "
            'if it takes the message as an argument, add "{{ input }}" to it'
        )
    said = next((f"replied {brief(each.text)}" for each in trace.of(Reply) if each.text.strip()), None)
    return (
        f"it {said or 'printed nothing'} and ended. Does it read the user's message from stdin? If it takes "
        f'it as an argument, add "{{{{ input }}}}" to the command. '
        f"Does it take its base URL from {_BASE_URLS}?"
    )
