"""A case file and a case, as pytest's collector and test."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from evaluator.errors import InvalidInput
from evaluator.pytest_plugin.client import Engine
from evaluator.pytest_plugin.messages import Batch, CaseResult, ListedCase


def error_text(error: InvalidInput) -> str:
    """Return the mistakes, each with its file and line, escaped for a log."""
    from evaluator.reports.escaping import log_line, split_lines  # Its package is slow to import.

    return "\n".join(map(log_line, split_lines(str(error))))


class CaseFile(pytest.File):
    """A file of cases."""

    def __init__(self, *, engine: Engine, cases: list[ListedCase], **keywords: Any) -> None:
        super().__init__(**keywords)
        self._engine = engine
        self._cases = cases

    def collect(self) -> Iterator["CaseItem"]:
        for case in self._cases:
            nodeid = f"{self.nodeid}::{case.id}"  # In the id that pytest makes, `--lf` can't find ID[ROW].
            yield CaseItem.from_parent(self, name=case.id, nodeid=nodeid, engine=self._engine, case=case)


class CaseItem(pytest.Item):
    """One case. `result` is there once pytest has run it."""

    def __init__(self, *, engine: Engine, case: ListedCase, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.engine = engine
        self.case = case
        self.result: CaseResult | None = None
        self.extra_keyword_matches.update([case.title, case.role, *case.tags])
        self.add_marker(pytest.mark.agent_eval(suite=case.suite, role=case.role))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.case.line - 1, 0), self.name  # pytest counts lines from 0.

    def runtest(self) -> None:
        try:
            result = self.result = self.engine.result(self.case.index, self._plan_batch)
        except InvalidInput as error:
            self.session.shouldstop = "agent-eval can't go on"
            raise pytest.fail.Exception(error_text(error), pytrace=False) from None
        if result.xfail:
            pytest.xfail(result.reason)  # Under --runxfail it returns, and the findings are shown.
        elif result.status == "skipped":
            pytest.skip(result.reason)
        if result.status != "passed":
            pytest.fail(result.text, pytrace=False)

    def amend(self, report: pytest.TestReport) -> None:
        """Correct the report of this test's call, after every other plugin has had its say."""
        if self.result:
            report.duration = self.result.seconds  # It may have run while pytest waited for another.
        if self.result is None or self.result.status in ("unsafe", "error"):
            self._undo_xfail(report)
        elif self.result.status == "skipped" and not self.result.xfail:
            report.longrepr = (str(self.path), self.case.line, f"Skipped: {self.result.reason}")

    def _undo_xfail(self, report: pytest.TestReport) -> None:
        if hasattr(report, "wasxfail"):
            del report.wasxfail
            report.outcome = "failed"

    def _plan_batch(self) -> Batch:
        """Choose the cases to start now: this one, and those that pytest will run right after it.

        They run on every core while pytest reports them in its own order. They never run beside another
        kind of test, and not at all if a mark may skip them.
        """
        if hasattr(self.config, "workerinput"):  # xdist hands out its tests one by one.
            return Batch(indexes=[self.case.index], max_failures=0, is_last=False)
        items = self.session.items
        later = items[items.index(self) + 1 :] if self in items else []
        indexes = [self.case.index]
        for item in later:
            if not (isinstance(item, CaseItem) and item.engine is self.engine):
                break
            if item.case.index not in self.engine.results and not item._may_be_skipped():
                indexes.append(item.case.index)
        left = {
            item.case.index for item in later if isinstance(item, CaseItem) and item.engine is self.engine
        }
        return Batch(indexes=indexes, max_failures=self._failures_left(), is_last=left <= set(indexes))

    def _may_be_skipped(self) -> bool:
        return any(
            mark.name in ("skip", "skipif") or (mark.name == "xfail" and not mark.kwargs.get("run", True))
            for mark in self.iter_markers()
        )

    def _failures_left(self) -> int:
        """Count the failures after which pytest will stop, or return 0 if it won't."""
        if self.config.getoption("stepwise", False):
            return 1
        most: int = self.config.getoption("maxfail") or 0
        return most and max(most - self.session.testsfailed, 1)
