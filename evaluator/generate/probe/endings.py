"""Reads how far a run of the agent got and how it ended, in the same way for every agent form."""

import re
from dataclasses import replace

from evaluator._util.json import brief, shorten
from evaluator.generate.from_trace import background_requests
from evaluator.suite.config.agent import AgentConfig
from evaluator.trace import ModelAnswer, ModelRequest, Problem, Reply, Trace
from evaluator.trace.crashes import Crash, find_crash, last_exception

_MAX_QUOTE = 300
# These are failures to start, even if they come late.
_FAILED_IMPORT = re.compile(r"ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND|Cannot find module")


def main_answers(trace: Trace) -> list[ModelAnswer]:
    """Return the answers that took a step of the script."""
    stepless = background_requests(trace)
    stepless |= {request.n for request in trace.of(ModelRequest) if request.rejected}
    return [answer for answer in trace.of(ModelAnswer) if answer.request not in stepless]


def loop_requests(trace: Trace, turn: int | None = None) -> list[ModelRequest]:
    """Return the requests of the agent's loop, refused ones too: all, or those of one turn."""
    return [request for request in trace.of(ModelRequest, turn) if not request.background]


def ended_in_error(trace: Trace) -> bool:
    """Say whether the agent reported an error, or couldn't go on."""
    return bool(trace.of(Problem)) or any(reply.error for reply in trace.of(Reply))


def final_exception(trace: Trace) -> Crash | None:
    """Return the exception behind the run's error, if the agent's output shows one."""
    for problem in trace.of(Problem):
        return last_exception(problem.stderr) if problem.check == "agent_error" else None
    for reply in trace.of(Reply):
        if reply.error:
            return find_crash(reply) or last_exception(reply.stderr)
    return None


def describe_error(trace: Trace) -> str:
    """Say in a line what ended the run."""
    if crash := final_exception(trace):
        return shorten(crash.line, _MAX_QUOTE)
    for problem in trace.of(Problem):
        return shorten(problem.message, 2 * _MAX_QUOTE)
    for reply in trace.of(Reply):
        if said := reply.text.strip() or reply.stderr.strip().rpartition("\n")[2]:
            return f"it said {brief(said, _MAX_QUOTE)}"
    return "it gave no reason"


def with_death_as_error(trace: Trace, agent: AgentConfig) -> Trace | None:
    """Return the trace that a command would have left, if an exception kept the agent from replying.

    An exception that ends a command is its reply's error. The same one ends a `jsonl` process, or breaks a
    service's connection, before any reply.
    """
    problems = trace.of(Problem)
    if not (agent.io == "jsonl" or agent.http) or len(problems) != 1 or trace.of(Reply):
        return None
    crash = final_exception(trace)
    if crash is None or _FAILED_IMPORT.search(crash.line):
        return None
    (problem,) = problems
    reply = Reply(n=problem.n, turn=problem.turn, at=problem.at, text="", error=True, stderr=problem.stderr)
    return replace(trace, events=tuple(reply if event is problem else event for event in trace.events))
