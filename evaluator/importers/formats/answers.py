"""Splits a message whose parts mix text, calls and results into the messages that it stands for."""

from typing import Any

from evaluator.importers.formats.common import MessageLog
from evaluator.trace.messages import Message, RequestedCall


class AnswerWriter:
    """Writes one message's parts to a log, in order. Text after a result starts a new answer."""

    def __init__(self, log: MessageLog) -> None:
        self._log = log
        self._texts: list[str] = []
        self._calls: list[RequestedCall] = []
        self._results: list[tuple[Any, str, Any, bool]] = []

    def add_text(self, text: str) -> None:
        """Add a part's text, unless it is empty."""
        if not text:
            return
        if self._results:
            self.flush()
        self._texts.append(text)

    def add_call(self, call: RequestedCall) -> None:
        """Add a call to the answer."""
        self._calls.append(call)

    def add_result(self, call_id: Any, name: str, content: Any, failed: bool) -> None:
        """Add a result, which will follow the answer. `content` is None if it wasn't recorded."""
        self._results.append((call_id, name, content, failed))

    def flush(self) -> None:
        """Write the answer so far, and then its results."""
        if self._texts or self._calls:
            self._log.add(Message("assistant", "\n".join(self._texts), tuple(self._calls)))
        for result in self._results:
            self._log.add_named_result(*result)
        self._texts, self._calls, self._results = [], [], []
