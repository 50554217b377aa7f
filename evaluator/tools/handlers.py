"""Runs a tool's handler, the user's Python function."""

import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from evaluator._util.timeout import TimeLimitExceeded
from evaluator.errors import Source, ToolError, display_path
from evaluator.suite.config.tool import Tool
from evaluator.suite.expressions import EvaluationError
from evaluator.tools.rules import Outcome
from evaluator.tools.state_proxy import StateProxy, changes_between, json_copy


class Handlers:
    """One case's handlers. Each file is run afresh, so its globals don't outlive the case."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}
        self._sibling_modules: dict[Path, dict[str, ModuleType]] = {}

    def run(self, tool: Tool, state: dict[str, Any], args: Any) -> Outcome:
        """Call the tool's handler, and return its result and changes. Raises EvaluationError."""
        file_name, function = str(tool.handler).rsplit(":", 1)
        file = tool.at("handler").folder / file_name
        try:
            return self._call(file, function, state, args)
        except (Exception, SystemExit, TimeLimitExceeded) as error:
            raise _handler_error(tool, file, error) from None

    def _call(self, file: Path, function: str, state: dict[str, Any], args: Any) -> Outcome:
        proxy = StateProxy(state)
        error_code = None
        try:
            with self._importing_from(file.parent), redirect_stdout(StringIO()):
                result = getattr(self._load(file), function)(proxy, json_copy(args))
        except ToolError as error:
            result = error.message or error.code
            error_code = error.code
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError('it is async. Write it with plain "def"')
        return Outcome(json_copy(result), error_code, tuple(changes_between(state, proxy)))

    def _load(self, file: Path) -> ModuleType:
        if file not in self._modules:
            module = ModuleType(f"agent_eval_handlers_{file.stem}")
            module.__file__ = str(file)
            sys.modules[module.__name__] = module
            exec(_compile(file), vars(module))
            self._modules[file] = module
        return self._modules[file]

    @contextmanager
    def _importing_from(self, folder: Path) -> Iterator[None]:
        """Let a handler import the modules beside it.

        They are this case's alone, since another suite may have others of the same names.
        """
        siblings = self._sibling_modules.setdefault(folder, {})
        imported_before = set(sys.modules)
        sys.modules.update(siblings)
        sys.path.append(str(folder))
        try:
            yield
        finally:
            new = sys.modules.keys() - imported_before
            packages = {name for name in new if "." not in name and _is_in_folder(name, folder)}
            for name in new:
                if name.partition(".")[0] in packages:
                    siblings[name] = sys.modules.pop(name)
            sys.path.remove(str(folder))


@cache
def _compile(file: Path) -> CodeType:
    return compile(file.read_bytes(), file, "exec")


def _is_in_folder(name: str, folder: Path) -> bool:
    """Whether the top-level module or package of this name was imported from the folder."""
    module = sys.modules[name]
    locations = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return any(Path(path).with_suffix("") == folder.absolute() / name for path in locations if path)


def _handler_error(tool: Tool, file: Path, error: BaseException) -> EvaluationError:
    """Describe a handler's failure, at the last of its own lines that ran."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
    source = Source(display_path(file), frames[-1].lineno or 0) if frames else tool.at("handler")
    if isinstance(error, TimeLimitExceeded):
        return EvaluationError(f"the handler {tool.handler} did not end in the case's time", source)
    return EvaluationError(f"the handler {tool.handler} failed with {type(error).__name__}: {error}", source)
