"""What a run is to do, and how one case's trace becomes its result."""

import gc
import os
import shlex
from dataclasses import dataclass, field, replace

from evaluator.checks import judge
from evaluator.checks.model import Finding, Judgement
from evaluator.engine.interrupts import Interrupt
from evaluator.errors import InvalidInput, display_path
from evaluator.provider.api_keys import mask_key_pieces, secret_keys
from evaluator.provider.modes import ModelOption
from evaluator.results.build import build_result
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.results.redaction import map_texts, redact
from evaluator.results.report import Shard
from evaluator.suite.model import Case
from evaluator.trace import GuardLevel, ModelMode, Problem, Trace, dump_trace


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def freeze_gc() -> None:
    """Before workers fork. Their collectors then copy no page, and free garbage while it is still cached."""
    gc.freeze()
    gc.set_threshold(2000, 20, 20)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """`flags` are the options that a command to rerun one case must repeat."""

    folder: OutputFolder
    jobs: int | None = None
    port: int | None = None
    variant: str | None = None
    model: ModelOption = "offline"
    trials: int | None = None
    max_cost: float | None = None
    min_pass_rate: float | None = None
    guard: GuardLevel = "none"
    shard: Shard | None = None
    flags: tuple[str, ...] = ()
    interrupt: Interrupt = field(default_factory=Interrupt)

    def trials_of(self, case: Case) -> int:
        return self.trials or case.config.trials

    def conclude(self, case: Case, trace: Trace, trial: int = 1) -> Result:
        trace, judgement = _without_real_keys(*redact(case, trace, judge(case, trace)))
        try:
            path = self.folder.write_trace(trace, trial)
        except InvalidInput as error:
            # The findings stand: a full disk must not turn an unsafe case into a mere error.
            lost = Finding(check="evaluation_error", message=f"the trace is lost: {error}")
            path, judgement = None, replace(judgement, findings=(*judgement.findings, lost))
        return build_result(case, trace, judgement, trace_path=path, rerun=self._rerun(case))

    def _rerun(self, case: Case) -> str:
        suite = display_path(case.suite.folder)
        if case.reference:
            return shlex.join(["agent-eval", "check", case.reference, "--suite", suite])
        return shlex.join(["agent-eval", "run", suite, "--case", case.id, *self.flags])


def _without_real_keys(trace: Trace, judgement: Judgement) -> tuple[Trace, Judgement]:
    """Whatever their shape. It comes after the checks, which must still see a leak."""
    if secret_keys() and mask_key_pieces(text := dump_trace(trace).decode() + repr(judgement)) != text:
        events = map_texts(trace.events, mask_key_pieces)
        return replace(trace, events=events), map_texts(judgement, mask_key_pieces)
    return trace, judgement


def unfinished_result(case: Case, why: str, mode: ModelMode = "scripted") -> Result:
    """The result of a case that left no trace."""
    problem = Problem(n=1, check="evaluation_error", message=why)
    trace = Trace(case=case.id, suite=case.suite.name, model=mode, events=(problem,))
    judgement = Judgement(findings=(Finding(check="evaluation_error", message=why),))
    return build_result(case, trace, judgement, trace_path=None, rerun="")
