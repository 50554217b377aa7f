"""pytest's side of the connection to the engine."""

from collections.abc import Callable
from functools import cached_property

from evaluator.engine.child import Child, ChildEnded
from evaluator.errors import InvalidInput, invalid
from evaluator.pytest_plugin.messages import Batch, CaseResult, Judge, Listing, Load, Summary


class Engine:
    """The process that runs the cases at one path. It loads them while pytest goes on.

    Each case runs once, so a plugin that repeats failed tests can't turn an unsafe one into a pass.
    """

    def __init__(self, load: Load) -> None:
        self.path = load.path
        self.results: dict[int, CaseResult] = {}
        self._is_busy = False
        self._error: InvalidInput | None = None
        self._child = Child("evaluator.pytest_plugin.server:serve")
        self._child.send(load)

    @cached_property
    def listing(self) -> Listing:
        """The cases. Raises InvalidInput."""
        listing = self._receive()
        assert isinstance(listing, Listing)
        return listing

    def result(self, index: int, plan: Callable[[], Batch]) -> CaseResult:
        """Wait for a case's result. If it isn't on its way, run `plan()`, which starts with that case.

        Raises InvalidInput.
        """
        while index not in self.results:
            if not self._is_busy:
                self._child.send(plan())
                self._is_busy = True
            self._receive_result()
        return self.results[index]

    def outcomes(self) -> dict[int, bytes]:
        """Return the outcome of every case that was started. Raises InvalidInput."""
        while self._is_busy:
            self._receive_result()
        return {index: result.outcome for index, result in self.results.items()}

    def judge(self, outcomes: dict[int, bytes]) -> Summary:
        """Judge the run as a whole. Raises InvalidInput."""
        _ = self.listing  # xdist's controller hasn't read it yet.
        self._child.send(Judge(outcomes))
        summary = self._receive()
        assert isinstance(summary, Summary)
        return summary

    def close(self) -> None:
        """End the process, and all that it started."""
        self._child.close()

    def _receive_result(self) -> None:
        result = self._receive()
        if isinstance(result, CaseResult):
            self.results[result.index] = result
        else:
            self._is_busy = False

    def _receive(self) -> object:
        if self._error is None:
            try:
                return self._child.receive()
            except InvalidInput as error:
                self._error = error  # It was the child's last message.
            except ChildEnded as error:
                self._error = invalid(str(error))
        raise self._error
