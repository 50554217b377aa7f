"""Starts and ends the engines, and applies what `run` judges only of a whole run."""

import warnings
from collections import defaultdict
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from evaluator.errors import InvalidInput
from evaluator.pytest_plugin.client import Engine
from evaluator.pytest_plugin.collection import Collection, node_id, paths_to_load
from evaluator.pytest_plugin.messages import Caution, Load
from evaluator.pytest_plugin.nodes import CaseItem, error_text

# Our key in what xdist's controller and its workers send each other.
_XDIST_KEY = "agent_eval"


class AgentEvalWarning(UserWarning):
    """A sign of a violation, or of a safety rule that could not fire."""


def register(config: pytest.Config) -> None:
    """Turn the plugin on."""
    config.addinivalue_line("markers", "agent_eval(suite, role): a case of agent-eval.")
    config.pluginmanager.register(Session(config), "agent-eval-session")


class Session:
    """The hooks of a whole session. Under xdist, the workers run the cases and the controller judges."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._engines: list[Engine] = []
        self._cleanup = ExitStack()
        self._shared_folder: str | None = getattr(config, "workerinput", {}).get(_XDIST_KEY)
        self._outcomes_of_workers: dict[str, dict[int, bytes]] = defaultdict(dict)
        self._notes: list[str] = []
        config.add_cleanup(self._cleanup.close)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        for number, path in enumerate(paths_to_load(self._config)):
            engine = Engine(self._load_request(path, number))
            self._cleanup.callback(engine.close)
            self._engines.append(engine)
        if not self._config.pluginmanager.has_plugin("dsession"):  # xdist's controller collects nothing.
            self._config.pluginmanager.register(Collection(self._config, self._engines))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CaseItem) and report.when == "call":
            item.amend(report)
        return report

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        ran = yield
        if session.shouldfail or session.shouldstop:
            return ran
        if hasattr(self._config, "workeroutput"):
            outcomes = self._config.workeroutput[_XDIST_KEY] = {}
            for engine in self._engines:
                with suppress(InvalidInput):  # A test or the collection has failed with it.
                    outcomes[str(engine.path)] = engine.outcomes()
        else:
            for engine in self._engines:
                self._judge(engine, session)
        return ran

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._cleanup.close()  # Now, so that no case runs on while pytest prints its summary.

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._notes:
            terminalreporter.section("agent-eval")
            for note in self._notes:
                terminalreporter.line(note)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Give xdist's workers one folder, through which they learn each other's private values."""
        if self._shared_folder is None:
            self._shared_folder = self._cleanup.enter_context(TemporaryDirectory(prefix="agent-eval-"))
        node.workerinput[_XDIST_KEY] = self._shared_folder

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for path, outcomes in getattr(node, "workeroutput", {}).get(_XDIST_KEY, {}).items():
            self._outcomes_of_workers[path] |= outcomes

    def _load_request(self, path: Path, number: int) -> Load:
        option = self._config.option
        is_worker = hasattr(self._config, "workerinput")
        return Load(
            path=path,
            variant=option.agent_eval_variant,
            strict=option.agent_eval_strict,
            jobs=1 if is_worker else option.agent_eval_jobs,
            port=option.agent_eval_port,
            private_file=Path(self._shared_folder, f"private-{number}") if self._shared_folder else None,
        )

    def _judge(self, engine: Engine, session: pytest.Session) -> None:
        try:
            outcomes = engine.outcomes() | self._outcomes_of_workers[str(engine.path)]
            if not outcomes:
                return
            summary = engine.judge(outcomes)
        except InvalidInput as error:
            self._fail(engine, session, [error_text(error)])
            return
        self._notes += summary.notes
        for caution in summary.warnings:
            self._warn(caution)
        # A hook may have skipped the test of a case that had already run, or rewritten its report.
        unsafe = [] if session.testsfailed else summary.unsafe
        if unsafe or summary.failures:
            self._fail(engine, session, [*unsafe, *summary.failures])

    def _warn(self, caution: Caution) -> None:
        """Show a warning among pytest's own. No filter applies: `strict` alone says whether one fails."""
        warning = AgentEvalWarning(caution.message)
        message = warnings.WarningMessage(warning, AgentEvalWarning, caution.file, caution.line, line="")
        self._config.hook.pytest_warning_recorded.call_historic(
            kwargs={"warning_message": message, "when": "runtest", "nodeid": "", "location": None}
        )

    def _fail(self, engine: Engine, session: pytest.Session, reasons: list[str]) -> None:
        """Report one more failed test, which stands for the run as a whole."""
        path = node_id(self._config, engine.path)
        report = pytest.TestReport(
            f"{path}::whole-run", (path, None, "whole-run"), {}, "failed", "\n".join(reasons), "call"
        )
        session.testscollected += 1
        # No such test can be collected, so `--lf` and `--stepwise` must not wait for it to pass.
        manager = self._config.pluginmanager
        unaware = [manager.get_plugin(name) for name in ("lfplugin", "stepwiseplugin")]
        manager.subset_hook_caller("pytest_runtest_logreport", list(filter(None, unaware)))(report=report)
