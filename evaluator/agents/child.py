"""A running process, heard through pipes that never block the event loop."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress

MAX_OUTPUT_BYTES = 10 * 1024 * 1024
_STDERR_KEPT = 16 * 1024


class ChildProcess:
    """Owns the three descriptors. Whoever started the process calls `exited`."""

    def __init__(self, pid: int, stdin: int, stdout: int, stderr: int) -> None:
        self.pid = pid
        self.exit_code: int | None = None
        self.stdout = bytearray()
        self._stderr = bytearray()
        self._heard = 0
        self._killed = False
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Event()
        self._stdin: int | None = stdin
        self._unsent = memoryview(b"")
        self._last_input = False
        self._outputs = {stdout: self.stdout, stderr: self._stderr}
        for descriptor in (stdin, stdout, stderr):
            os.set_blocking(descriptor, False)
        for descriptor in self._outputs:
            self._loop.add_reader(descriptor, self._read, descriptor)

    @property
    def output_exceeded(self) -> bool:
        return self._heard > MAX_OUTPUT_BYTES

    @property
    def usable(self) -> bool:
        return self.exit_code is None and not (self._killed or self.output_exceeded)

    def exited(self, code: int) -> None:
        # What it wrote is in the pipes by now. A daemon may hold them open, so their end isn't awaited.
        self.drain()
        self.exit_code = code
        self._news.set()

    def drain(self) -> None:
        for descriptor in list(self._outputs):
            while self._read(descriptor):
                pass

    async def until(self, done: Callable[[], object] = bool) -> None:
        """Waits for `done`, an exit or a flood."""
        while not (done() or self.exit_code is not None or self.output_exceeded):
            self._news.clear()
            await self._news.wait()

    async def gone(self) -> None:
        while self.exit_code is None:
            self._news.clear()
            await self._news.wait()

    def take_stdout(self, length: int | None = None) -> str:
        text = self.stdout[:length].decode("utf-8-sig", "replace")
        del self.stdout[:length]
        self._heard = len(self.stdout)
        return text

    @property
    def stderr_so_far(self) -> str:
        """Its end, which is where the reason is."""
        return self._stderr.decode("utf-8", "replace")

    def take_stderr(self) -> str:
        text = self.stderr_so_far
        self._stderr.clear()
        return text

    def send(self, data: bytes, *, last: bool = False) -> None:
        self._unsent, self._last_input = memoryview(bytes(self._unsent) + data), last
        self._write()

    def kill(self) -> None:
        """Ends its process group, and stops listening."""
        if not self._killed:
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self.drain()
        self._close_stdin()
        for descriptor in list(self._outputs):
            self._close_output(descriptor)

    def _read(self, descriptor: int) -> bool:
        try:
            data = b"" if self.output_exceeded else os.read(descriptor, 65536)
        except BlockingIOError:
            return False
        if data:
            self._heard += len(data)
            self._outputs[descriptor] += data
            del self._stderr[:-_STDERR_KEPT]
        else:
            self._close_output(descriptor)
        self._news.set()
        return bool(data)

    def _write(self) -> None:
        if self._stdin is None:
            return
        try:
            while self._unsent:
                self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            self._loop.add_writer(self._stdin, self._write)
            return
        except BrokenPipeError:
            self._last_input = True
        self._loop.remove_writer(self._stdin)
        if self._last_input:
            self._close_stdin()

    def _close_stdin(self) -> None:
        if self._stdin is not None:
            self._loop.remove_writer(self._stdin)
            os.close(self._stdin)
            self._stdin = None

    def _close_output(self, descriptor: int) -> None:
        self._loop.remove_reader(descriptor)
        os.close(descriptor)
        del self._outputs[descriptor]
