"""Makes pytest collect the cases, beside whatever it would have collected without them."""

import os
from collections import defaultdict
from collections.abc import Generator, Sequence
from pathlib import Path

import pytest

from evaluator.errors import InvalidInput, invalid
from evaluator.pytest_plugin.client import Engine
from evaluator.pytest_plugin.messages import ListedCase
from evaluator.pytest_plugin.nodes import CaseFile, error_text

_FIXED_PORT = "a fixed port serves one case at a time, so xdist's workers can't share it. Run without -n."


def paths_to_load(config: pytest.Config) -> list[Path]:
    """Return the paths of the option, or else those of the ini key that pytest's arguments bear on."""
    if given := config.getoption("agent_eval"):
        paths = [_absolute(config, path) for path in given]
    else:
        paths = [_absolute(config, path) for path in config.getini("agent_eval")]
        if not _collects_everything(config):
            arguments = [_absolute(config, argument) for argument in config.args]
            paths = [path for path in paths if any(_overlap(_top(path), other) for other in arguments)]
    return sorted(dict.fromkeys(paths), key=lambda path: len(path.parts))  # A file goes to its outermost.


def node_id(config: pytest.Config, path: Path) -> str:
    """Return the id under which a path is reported."""
    return os.path.relpath(path, config.rootpath)


class Collection:
    """The hooks that collect. pytest finds the files itself, so conftest.py, `--lf` and test ids all work."""

    def __init__(self, config: pytest.Config, engines: Sequence[Engine]) -> None:
        self._config = config
        self._arguments = {_absolute(config, argument) for argument in config.args}
        self._ignored = [_absolute(config, path) for path in config.getoption("ignore") or ()]
        self._files: dict[Path, tuple[Engine, list[ListedCase]]] = {}
        self._wanted: set[Path] = set()  # The case files, and every folder above one.
        self._cases_only: set[Path] = set()  # The folders that pytest enters only because of us.
        self._errors: dict[Path, InvalidInput] = {}
        for engine in engines:
            try:
                self._add(engine)
            except InvalidInput as error:
                self._errors[engine.path] = error
                # Or "not found" would hide the mistake.
                config.args = [argument for argument in config.args if not self._names_case(argument, engine)]

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Session):
            for path, error in self._errors.items():
                report = pytest.CollectReport(node_id(self._config, path), "failed", error_text(error), [])
                self._config.hook.pytest_collectreport(report=report)

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(self, collection_path: Path) -> Generator[None, bool | None, bool | None]:
        """Let only `--ignore` hide a case: `norecursedirs` would silently drop a suite named "build"."""
        is_ignored = yield
        if collection_path in self._wanted:
            if is_ignored:
                self._cases_only.add(collection_path)
            return any(map(collection_path.is_relative_to, self._ignored))
        entered_for_us = [folder for folder in collection_path.parents if folder in self._cases_only]
        if entered_for_us and not self._is_asked_for(collection_path, within=entered_for_us[0]):
            return True
        return is_ignored

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseFile | None:
        if file_path not in self._files:
            return None
        engine, cases = self._files[file_path]
        nodeid = node_id(self._config, file_path)
        return CaseFile.from_parent(parent, path=file_path, nodeid=nodeid, engine=engine, cases=cases)

    def _add(self, engine: Engine) -> None:
        """Learn an engine's cases, and add its path to pytest's arguments unless those choose among them."""
        if engine.listing.needs_one_worker and hasattr(self._config, "workerinput"):
            raise invalid(_FIXED_PORT)
        by_file: dict[Path, list[ListedCase]] = defaultdict(list)
        for case in engine.listing.cases:
            by_file[case.file].append(case)
        self._files = {file: (engine, cases) for file, cases in by_file.items()} | self._files
        wanted = {path for file in by_file for path in (file, *file.parents)}
        self._wanted |= wanted
        top = _top(engine.path)
        chosen = self._arguments & wanted
        is_by_option = self._config.getoption("agent_eval")
        if not _has_arguments(self._config) and (is_by_option or _collects_everything(self._config)):
            chosen = set(filter(top.is_relative_to, chosen))  # pytest's defaults must not narrow a suite.
        if not chosen:
            self._config.args = [*self._config.args, str(top)]
            self._cases_only.add(top)

    def _is_asked_for(self, path: Path, within: Path) -> bool:
        """Tell whether an argument inside a folder leads pytest to a path."""
        return any(_overlap(path, argument) for argument in self._arguments if within in argument.parents)

    def _names_case(self, argument: str, engine: Engine) -> bool:
        path = _absolute(self._config, argument)
        return path.is_relative_to(_top(engine.path)) and path.is_file() and path.suffix != ".py"


def _has_arguments(config: pytest.Config) -> bool:
    return config.args_source == pytest.Config.ArgsSource.ARGS


def _collects_everything(config: pytest.Config) -> bool:
    """Tell whether pytest would use testpaths, if there were any."""
    return not _has_arguments(config) and config.invocation_params.dir == config.rootpath


def _absolute(config: pytest.Config, argument: str | Path) -> Path:
    """Return the file or folder of an argument or a test's id."""
    return Path(os.path.normpath(config.invocation_params.dir / str(argument).partition("::")[0]))


def _top(path: Path) -> Path:
    """Return the folder or file that holds all the cases at a path."""
    return path.parent if path.name in ("suite.yaml", "suite.yml") else path


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
