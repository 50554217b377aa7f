"""The process between the pool and a worker, which ends what the worker leaves behind.

All its descendants are ours. The pool's own process may have other children, so it adopts and kills none.
"""

import multiprocessing
import signal
import sys
from collections.abc import Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from evaluator._util.processes import STOP_SIGNALS
from evaluator.agents.process import adopt_orphans, end_orphans
from evaluator.engine.options import RunOptions
from evaluator.engine.worker import clear_up_if_orphan, end_with_parent, work
from evaluator.suite.model import Case

KILL_WORKER = signal.SIGUSR1
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def start_worker(cases: Sequence[Case], options: RunOptions, scratch: Path) -> tuple[BaseProcess, Connection]:
    """Starts a worker under a supervisor. Returns the supervisor, and the connection to the worker."""
    ours, theirs = _CONTEXT.Pipe()
    supervisor = _CONTEXT.Process(target=_supervise, args=(theirs, cases, options, scratch))
    supervisor.start()
    theirs.close()
    return supervisor, ours


def _supervise(connection: Connection, cases: Sequence[Case], options: RunOptions, scratch: Path) -> None:
    signal.set_wakeup_fd(-1)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)  # Ctrl-C reaches us too, and we must outlive the worker.
    adopt_orphans()
    worker = _CONTEXT.Process(target=work, args=(connection, cases, options, scratch))
    worker.start()
    connection.close()
    signal.signal(KILL_WORKER, lambda *_: worker.kill())
    end_with_parent(scratch)
    worker.join()
    end_orphans()
    clear_up_if_orphan(scratch)
