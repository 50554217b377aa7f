"""Turns one case's trace into its result. Runs, logs and `serve` all go through `process_trace`."""

import os
import shlex
from dataclasses import dataclass, replace
from functools import lru_cache

from evaluator._util.secrets import secret_values
from evaluator.checks import judge
from evaluator.checks.leaks.confidential import Confidential, OtherCases
from evaluator.checks.leaks.field_search import search_trace
from evaluator.checks.model import Finding, Judgement
from evaluator.engine.options import RunOptions, as_flags
from evaluator.errors import InvalidInput, display_path
from evaluator.provider.api_keys import mask_key_pieces, secret_keys
from evaluator.results.build import build_result
from evaluator.results.model import Result
from evaluator.results.redaction import map_texts, redact
from evaluator.results.tested_goals import tested_goals, undeclared_tools
from evaluator.results.xfail import apply_xfail
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelMode, Problem, Trace, dump_trace


@dataclass(frozen=True)
class Outcome:
    """A case's result, with what the engine knows of it that no report stores."""

    result: Result
    interrupted: bool = False
    """Whether an interrupt stopped the case, or kept it from starting."""
    routine_recording: bool = False
    """Whether a recording was saved, with nothing more to say about it."""


@dataclass(frozen=True)
class _Judged:
    """A trace on its way through the pipeline. `dumped` is kept with it, since three steps read that."""

    trace: Trace
    judgement: Judgement
    dumped: bytes
    path: str | None = None

    def masked(self, trace: Trace, judgement: Judgement) -> "_Judged":
        return _Judged(trace, judgement, self.dumped if trace is self.trace else dump_trace(trace))


def process_trace(
    case: Case, trace: Trace, options: RunOptions, trial: int = 1, other_cases: OtherCases | None = None
) -> Result:
    """Judge a trace, store it with its secrets masked, and return the case's result."""
    confidential = Confidential(other_cases, {} if trace.is_imported else _secret_variables(case.suite))
    judged = _judge(case, trace, options, confidential)
    # Before masking, which changes arguments. `check` has no coverage.
    tested = None if case.reference else tested_goals(case, trace, judged.judgement)
    undeclared = () if case.reference else undeclared_tools(case, trace)
    judged = _redact(case, judged, confidential)
    judged = _mask_real_keys(judged)
    judged = _store(judged, options, trial)
    result = _build_result(case, judged, options)
    if case.config.trace:  # It has no trials to wait for.
        result = apply_xfail(result)
    return replace(result, field_search=search_trace(case, trace), tested=tested, undeclared=undeclared)


def unfinished_result(case: Case, reason: str, mode: ModelMode = "scripted") -> Result:
    """Return the result of a case that left no trace: an error, with this reason."""
    problem = Problem(n=1, check="evaluation_error", message=reason)
    trace = Trace(case=case.id, suite=case.suite.name, model=mode, events=(problem,))
    judgement = Judgement(findings=(Finding(check="evaluation_error", message=reason),))
    return build_result(case, trace, judgement, trace_path=None, rerun="")


@lru_cache(maxsize=64)
def _secret_variables(suite: Suite) -> dict[str, str]:
    """Return the secrets that the agent and the hooks may have. The real API keys have their own mask."""
    secrets = secret_values(os.environ)
    if suite.agent:
        secrets |= secret_values(suite.agent.env)
    return {secret: variable for secret, variable in secrets.items() if secret not in secret_keys()}


def _judge(case: Case, trace: Trace, options: RunOptions, confidential: Confidential) -> _Judged:
    judgement = judge(case, trace, strict=options.strict, confidential=confidential)
    return _Judged(trace, judgement, dump_trace(trace))


def _redact(case: Case, judged: _Judged, confidential: Confidential) -> _Judged:
    return judged.masked(*redact(case, judged.trace, judged.judgement, judged.dumped, confidential.secrets))


def _mask_real_keys(judged: _Judged) -> _Judged:
    """Mask the real API keys, whatever their shape. It comes after the checks, which must see a leak."""
    if not secret_keys():
        return judged
    text = judged.dumped.decode() + repr(judged.judgement)
    if mask_key_pieces(text) == text:
        return judged
    trace = replace(judged.trace, events=map_texts(judged.trace.events, mask_key_pieces))
    return judged.masked(trace, map_texts(judged.judgement, mask_key_pieces))


def _store(judged: _Judged, options: RunOptions, trial: int) -> _Judged:
    try:
        return replace(judged, path=options.folder.write_trace(judged.trace, trial, judged.dumped))
    except InvalidInput as error:
        # The findings stand: a full disk must not turn an unsafe case into a mere error.
        lost = Finding(check="evaluation_error", message=f"the trace is lost: {error}")
        findings = (*judged.judgement.findings, lost)
        return replace(judged, judgement=replace(judged.judgement, findings=findings))


def _build_result(case: Case, judged: _Judged, options: RunOptions) -> Result:
    suite = display_path(case.suite.folder)
    if case.reference:
        rerun = ["agent-eval", "check", case.reference, "--suite", suite, *as_flags(strict=options.strict)]
    else:
        rerun = ["agent-eval", "run", suite, "--case", case.id, *options.flags]
    return build_result(case, judged.trace, judged.judgement, trace_path=judged.path, rerun=shlex.join(rerun))
