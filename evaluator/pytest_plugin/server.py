"""The engine's side of the plugin: loads the cases at one path, and runs those that pytest asks for."""

import os
import pickle
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator.api import RunRequest
from evaluator.engine.child import Caller
from evaluator.engine.pipeline import Outcome
from evaluator.engine.run import OnDemandRun
from evaluator.pytest_plugin.messages import (
    Batch,
    CaseResult,
    Caution,
    Judge,
    ListedCase,
    Listing,
    Load,
    Summary,
)
from evaluator.reports import failures, overview
from evaluator.reports.escaping import log_line, one_line
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import is_strict_about
from evaluator.results.model import FAILING, Result
from evaluator.results.report import Report
from evaluator.suite.model import Case
from evaluator.trace import Trace


def serve(caller: Caller) -> None:
    """Answer the caller's requests until it has no more. Raises InvalidInput."""
    load = caller.receive()
    if load is None:
        return
    with (
        TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as scratch,
        closing(_Server(load, caller, Path(scratch))) as server,
    ):
        caller.send(server.listing())
        while request := caller.receive():
            if isinstance(request, Batch):
                server.run(request)
            else:
                caller.send(server.judge(request))


class _Server:
    def __init__(self, load: Load, caller: Caller, scratch: Path) -> None:
        self._caller = caller
        self._folder = OutputFolder(scratch / "out")
        self._folder.prepare()
        self._request = RunRequest(
            path=load.path, variant=load.variant, strict=load.strict, jobs=load.jobs, port=load.port
        )
        self._loaded = self._request.load(self._folder)
        self._cases = self._loaded.cases
        options = self._request.options(self._loaded, self._folder, caller)
        self._run = OnDemandRun(self._cases, options, scratch, load.private_file or scratch / "private")

    def listing(self) -> Listing:
        cases = [_listed(index, case) for index, case in enumerate(self._cases)]
        return Listing(cases, self._run.needs_one_worker)

    def run(self, batch: Batch) -> None:
        indexes = {self._cases[index]: index for index in batch.indexes}
        failed = 0
        for case, outcome in self._run.run(list(indexes)):
            self._caller.send(self._case_result(indexes[case], outcome))
            failed += outcome.result.status in FAILING
            if 0 < batch.max_failures <= failed:
                self._run.workers.drop_unstarted()
        if batch.is_last:
            self._run.workers.close()  # A service may hold a port that the tests after it need.
        self._caller.send(None)

    def judge(self, request: Judge) -> Summary:
        outcomes = {
            self._cases[index]: pickle.loads(data) for index, data in sorted(request.outcomes.items())
        }
        report = self._run.report(outcomes, self._request.selection(self._loaded, list(outcomes)))
        notes = [f"Not checked: {line}" for line in overview.not_checked_lines(report)]
        notes += [f"Note: {note}" for note in report.notes]
        return Summary(
            failures=list(map(log_line, _run_failures(report))),
            unsafe=[_explain(result, None) for result in report.results if result.status == "unsafe"],
            warnings=_cautions(report),
            notes=list(map(log_line, notes)),
        )

    def close(self) -> None:
        self._run.workers.close()

    def _case_result(self, index: int, outcome: Outcome) -> CaseResult:
        result = outcome.result
        has_failed = result.status in FAILING or result.xfail
        return CaseResult(
            index=index,
            status=result.status,
            xfail=result.xfail,
            reason=log_line(one_line(result.skip or "", 1000)),
            text=_explain(result, self._folder.read_trace(result)) if has_failed else "",
            seconds=sum(run.seconds for run in result.trials or [result]),
            outcome=pickle.dumps(outcome),
        )


def _listed(index: int, case: Case) -> ListedCase:
    return ListedCase(
        index=index,
        id=log_line(case.id),
        title=log_line(case.title),
        suite=case.suite.name,
        role=case.config.role,
        tags=tuple(case.config.tags),
        file=Path(_absolute(case.source.file)),
        line=case.source.line,
    )


def _absolute(file: str) -> str:
    return os.path.abspath(file)  # noqa: PTH100 (resolve would follow links, and pytest doesn't)


def _explain(result: Result, trace: Trace | None) -> str:
    """Explain a case that failed. The first line has a finding, since pytest's summary shows only that."""
    first, *rest = failures.explain_failure(result, trace)
    label = "XFAIL" if result.xfail else result.status.upper()
    where = f"{failures.case_location(result)}: {one_line(result.title)}"
    return "\n".join(map(log_line, [f"{label} {first.lstrip()}", *rest, "", where]))


def _run_failures(report: Report) -> list[str]:
    """Say what fails the run and is no case's failure."""
    strict = [
        f"Strict fails on {found}" for found in report.warnings if is_strict_about(found, report.strict)
    ]
    if strict or report.verdict == "pass" or any(result.status in FAILING for result in report.results):
        return strict
    return list(report.reasons)


def _cautions(report: Report) -> list[Caution]:
    """List the warnings that fail nothing."""
    cautions = [
        Caution(log_line(warning.message), _absolute(warning.file), warning.line)
        for warning in report.warnings
        if not is_strict_about(warning, report.strict)
    ]
    for result in report.results:
        cautions += [
            Caution(log_line(f"{result.id}: {warning}"), _absolute(result.file), result.line)
            for warning in result.lenient_warnings
        ]
    return cautions
