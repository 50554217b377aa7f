"""A tool that answers by the user's Python function."""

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
from evaluator.tools.state_proxy import StateProxy, as_json, changes_between


@cache
def _code(file: Path) -> CodeType:
    return compile(file.read_bytes(), file, "exec")


def _lies_in(folder: Path, name: str, module: ModuleType) -> bool:
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return any(place and Path(place).with_suffix("") == folder.absolute() / name for place in places)


class Handlers:
    """One case's handlers. Each file is run afresh, so its globals don't outlive the case."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}
        self._neighbours: dict[Path, dict[str, ModuleType]] = {}

    @contextmanager
    def _importing_from(self, folder: Path) -> Iterator[None]:
        """Modules beside a handler are this case's alone: another suite may have its own of the same name."""
        neighbours, known = self._neighbours.setdefault(folder, {}), set(sys.modules)
        sys.modules.update(neighbours)
        sys.path.append(str(folder))
        try:
            yield
        finally:
            new = sys.modules.keys() - known
            own = {name for name in new if "." not in name and _lies_in(folder, name, sys.modules[name])}
            neighbours.update({name: sys.modules.pop(name) for name in new if name.split(".")[0] in own})
            sys.path.remove(str(folder))

    def _module(self, file: Path) -> ModuleType:
        if file not in self._modules:
            module = ModuleType(f"agent_eval_handlers_{file.stem}")
            module.__file__ = str(file)
            sys.modules[module.__name__] = module
            exec(_code(file), vars(module))
            self._modules[file] = module
        return self._modules[file]

    def run(self, tool: Tool, state: dict[str, Any], args: Any) -> Outcome:
        name, function = str(tool.handler).rsplit(":", 1)
        file, draft, code = tool.at("handler").folder / name, StateProxy(state), None
        try:
            try:
                with self._importing_from(file.parent), redirect_stdout(StringIO()):
                    result = getattr(self._module(file), function)(draft, as_json(args))
            except ToolError as error:
                result, code = error.message or error.code, error.code
            if inspect.iscoroutine(result):
                result.close()
                raise TypeError('it is async. Write it with plain "def"')
            return Outcome(as_json(result), code, tuple(changes_between(state, draft)))
        except (Exception, SystemExit, TimeLimitExceeded) as error:
            lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
            source = Source(display_path(file), lines[-1] or 0) if lines else tool.at("handler")
            what = f"failed with {type(error).__name__}: {error}"
            if isinstance(error, TimeLimitExceeded):
                what = "did not end in the case's time"
            raise EvaluationError(f"the handler {tool.handler} {what}", source) from None
