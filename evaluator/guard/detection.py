"""Finding out, by trying it, whether the kernel layer works on this machine."""

import os
import select
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NoReturn

from evaluator.guard.destinations import destinations
from evaluator.guard.seccomp import install_filter, next_call

_SECONDS = 30


@cache
def why_no_kernel_guard() -> str | None:
    """None if it works. Call it before any thread has started."""
    if sys.platform != "linux":
        return "it needs Linux"
    ours, theirs = socket.socketpair()
    with ours, theirs, socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as target:
        target.bind(("127.0.0.1", 0))
        pid = os.fork()
        if pid == 0:
            _be_guarded(theirs, target)
        theirs.close()
        try:
            return _supervise(ours, target)
        except OSError as error:
            return (
                f"the kernel won't let us answer a held call ({error.strerror}); it needs Linux 5.9 or newer"
            )
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _be_guarded(parent: socket.socket, target: socket.socket) -> NoReturn:
    try:
        # The filter would hold the very call that hands its listener over, so it binds another thread.
        guarded = ThreadPoolExecutor(1)
        socket.send_fds(parent, [b"listener"], [guarded.submit(install_filter).result()])
        guarded.submit(target.connect, target.getsockname()).result()
    except OSError as error:
        parent.send(str(error.strerror).encode())
    finally:
        os._exit(0)


def _supervise(child: socket.socket, target: socket.socket) -> str | None:
    message, listeners, _, _ = socket.recv_fds(child, 200, 1)
    if not listeners:
        return f"the kernel refused a seccomp listener ({message.decode() or 'the process was killed'})"
    try:
        call = next_call(listeners[0]) if select.select(listeners, [], [], _SECONDS)[0] else None
        if call is None or [each.port for each in destinations(call)] != [target.getsockname()[1]]:
            return "the kernel didn't hold a test call"
        call.protocol()
        call.swap_socket(target)
        return None
    finally:
        os.close(listeners[0])
