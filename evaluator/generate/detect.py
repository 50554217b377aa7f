"""Runs an agent once, to learn how it talks to its model, or why it doesn't."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from evaluator._util.json import brief
from evaluator.checks.model import Finding
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.errors import UNKNOWN_SOURCE, display_path
from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.discovery.chooser import Chooser
from evaluator.generate.discovery.code_actions import CODE_BLOCKS, CodeBlock, code_block, listed_tools
from evaluator.generate.discovery.graph_input import graph_input
from evaluator.generate.discovery.requests import (
    background_steps,
    ending_of,
    main_of,
    read_requests,
    side_requests,
)
from evaluator.protocols.vendors import VENDORS
from evaluator.results.gate import build_report
from evaluator.results.report import Report
from evaluator.suite.case_builder import read_case
from evaluator.suite.model import Case, Suite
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
_URL_VARIABLES = [next(iter(vendor.url_variables)) for vendor in VENDORS]
_BASE_URL_VARIABLES = f"{', '.join(_URL_VARIABLES[:-1])} or {_URL_VARIABLES[-1]}"


Step = dict[str, Any]
Kind = Literal["tool", "handoff", "output"]


@dataclass(frozen=True, kw_only=True)
class FoundTool:
    """A tool that the agent offers its model.

    A `handoff` leads to another agent, and an `output` only carries the answer. `route` is the script steps
    that come before the tool is on offer. `function` and `on_error` are the values for those keys of a suite,
    or None to leave them out. `sample` is an answer that fits the function's return type, if that is known.
    `background` holds a case's own steps, if a router must go another way than the profile's to reach it.
    `write_sign` says what its function does that changes something, such as "sends a PUT".
    With a `code_block`, the model calls it from code. `leads_to` names the tools on offer after a hand-off.
    """

    offer: ToolOffer
    kind: Kind = "tool"
    route: tuple[Step, ...] = ()
    function: str | bool | None = None
    on_error: Literal["return"] | None = None
    sample: Any = None
    write_sign: str | None = None
    background: tuple[Step, ...] = ()
    code_block: CodeBlock | None = None
    leads_to: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.offer.name

    def call(self, args: dict[str, Any]) -> Step:
        """Return the step in which the model calls the tool."""
        if self.code_block:
            return self.code_block.call(self.name, args)
        return {"call": {"name": self.name, "args": args} if args else self.name}


@dataclass(frozen=True, kw_only=True)
class AgentProfile:
    """What is known of an agent from running it.

    If the agent never asked the model, `protocol` is None and `report` says why. `listed_tools` is whether
    it asked the mock backend for its tools, over HTTP or MCP, and `called_backend` whether it called one.
    `input` is what to say to it, and `background` holds the steps that lead past its guardrails and routers.
    `tools` are on offer before any hand-off. `ending` holds the keys that an answer needs beside `say`.
    `handoffs` are those that were made, any that ended in an error first. Their routes include them.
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
    input: Any = GREETING
    background: tuple[Step, ...] = ()
    found_tools: tuple[FoundTool, ...] = ()
    handoffs: tuple[FoundTool, ...] = ()
    ending: Step = field(default_factory=dict)
    code_block: CodeBlock | None = None

    def answer(self, text: str) -> Step:
        """Return the step with which the model ends a turn with this text."""
        if self.code_block:
            return self.code_block.answer(text)
        return {"say": text, **self.ending}


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One way to answer an agent's requests. After its `steps`, the model says ANSWER.

    `picks` holds the fields for a side request's first answer, by `pick_key`.
    """

    steps: tuple[Step, ...] = ()
    background: tuple[Step, ...] = ()
    picks: dict[str, dict[str, Any]] = field(default_factory=dict)


def detect_agent(
    suite: Suite, options: RunOptions, user_input: Any = GREETING, first_steps: Sequence[dict[str, Any]] = ()
) -> AgentProfile:
    """Run the agent against a model that takes `first_steps` and then says ANSWER. Raises InvalidInput.

    The model lets the request through guardrails and routers, and calls no tool of its own accord.
    """
    code = AgentCode(suite)
    if isinstance(user_input, str):
        user_input = graph_input(code, user_input) or user_input
    attempt = Attempt(steps=tuple(first_steps))
    case = attempt_case(suite, user_input, attempt, "first-contact")
    report = run_attempts([case], options)
    (result,) = report.results
    trace = options.folder.read_trace(result)
    if trace is None or (options.interrupt.is_set() and report.verdict != "pass"):
        return AgentProfile(report=report, trace=Trace(case=result.id), input=user_input)
    if not trace.of(ModelRequest):
        report = _no_request_report(report, trace, suite)
        return AgentProfile(report=report, trace=trace, listed_tools=trace.listed, input=user_input)
    (options.folder.path / str(result.trace)).unlink()  # It is no part of the run that follows.
    return read_profile(AgentProfile(report=report, trace=trace, input=user_input), code, attempt)


def attempt_case(suite: Suite, user_input: Any, attempt: Attempt, case_id: str) -> Case:
    """Build the case that makes an attempt. Raises InvalidInput."""
    endings = [{"when": block.condition, **block.answer(ANSWER)} for block in CODE_BLOCKS]
    endings.append({"say": ANSWER, "json": {}})
    document = {
        "case": "The agent asks the model",
        "id": case_id,
        "input": user_input,
        "tolerate": ["unknown_tool"],
        "script": [*attempt.steps, *({**step, "times": "always"} for step in endings)],
        "expected": {"model_calls": {"$gte": 1, "$lte": 20}},
    }
    if attempt.background:
        document["background"] = list(attempt.background)
    return replace(build_generated_case(suite, document), chooser=Chooser(suite, attempt.picks))


def run_attempts(cases: Sequence[Case], options: RunOptions) -> Report:
    """Run cases that `attempt_case` built, with none of the options that are for the user's own."""
    options = replace(options, model="offline", trials=None, shard=None, strict=False, warnings=())
    return run_cases(cases, options, lambda _: None)


def read_profile(profile: AgentProfile, code: AgentCode, attempt: Attempt) -> AgentProfile:
    """Fill in a profile from its trace, which is that of the attempt and has a model request."""
    trace = profile.trace
    requests = read_requests(trace)
    main = main_of(requests)
    sides = side_requests(requests, ANSWER)
    loop = [asked for asked in requests if asked not in sides and not asked.event.background]
    block = None if main.offers else code_block(main.system)
    offers = {offer.name: offer for asked in loop or [main] for offer in asked.offers}
    real = {name for asked in requests for name in asked.tools}
    found = [
        FoundTool(offer=offer, kind="tool" if name in real else "output") for name, offer in offers.items()
    ]
    if block:
        found = [FoundTool(offer=offer, code_block=block) for offer in listed_tools(code, main.system)]
    return replace(
        profile,
        protocol=main.event.protocol,
        streams=main.event.stream,
        request_count=len(requests),
        tools=tuple(tool.offer for tool in found if tool.kind != "output"),
        listed_tools=trace.listed,
        called_backend=any(call.via != "local" for call in trace.of(ToolCall)),
        reply=next(reversed(trace.of(Reply)), None),
        background=(*attempt.background, *background_steps(sides, loop, attempt.picks)),
        found_tools=tuple(found),
        ending=ending_of(loop),
        code_block=block,
    )


def main_request(trace: Trace) -> ModelRequest:
    """Return the request of the agent's loop, which has the most tools. Another may ask for a title."""
    return main_of(read_requests(trace)).event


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
            f"provider, the URL is hard-coded, and could not be served: let it come from "
            f"{_BASE_URL_VARIABLES}, as the official SDKs do. If it is something else that the agent needs, "
            'list it under "network.serve" or "network.allow"'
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
