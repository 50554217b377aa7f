"""Finds the threads, tasks, timers and processes that a function has left running.

Only work that will end is waited for. A `while` loop, or a wait with no time limit, counts as endless.
Nothing is imported until there is something to look at, since most functions leave nothing.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache
from types import FrameType
from typing import Any

# A timer from one of these is the event loop's own, such as that of a sleep or a time-out.
_LOOP_PACKAGES = ("asyncio", "anyio", "uvloop")


class Leftovers:
    """Watches one turn. Create it before the function is called, and call `note_reply` afterwards."""

    def __init__(self, loop: Any) -> None:
        self._loop = loop
        self._earlier = _running(loop)
        self._at_reply: list[Any] = []

    def note_reply(self, loop: Any) -> None:
        """Remember what is running, so that a timer that keeps setting itself is waited for only once."""
        self._loop = loop
        self._at_reply = _running(loop)

    def exist(self) -> bool:
        """Say whether anything is left that could still act."""
        threads = [thread for thread in _other_threads() if not _is_idle_executor(thread)]
        return bool(threads or _tasks(self._loop) or _timers(self._loop) or _has_children())

    def ending_work(self) -> Iterator[dict[str, Any]]:
        """Describe the work that will end, by the fields of `Work` in agents/background.py."""
        earlier = set(map(id, self._earlier))
        at_reply = set(map(id, self._at_reply))
        for thread in _other_threads():
            is_timer_set_again = _is_timer(thread) and id(thread) not in at_reply
            if _is_executor(thread):
                if not _is_idle_executor(thread) and not _is_endless(thread):
                    yield _work("an executor's job")
            elif id(thread) not in earlier and not is_timer_set_again:
                yield from _thread_work(thread)
        for task in _tasks(self._loop):
            if id(task) not in earlier:
                yield from _task_work(task)
        for timer in _timers(self._loop):
            package = str(getattr(timer._callback, "__module__", None)).partition(".")[0]
            is_from_this_turn = id(timer) in at_reply and id(timer) not in earlier
            if is_from_this_turn and package not in _LOOP_PACKAGES:
                yield _work(f"a timer for {_name(timer._callback)}", timer.when() - self._loop.time())


def _work(name: str, delay: float = 0.0, *, daemon: bool = False) -> dict[str, Any]:
    return {"name": name, "delay": delay, "daemon": daemon}


def _name(function: Any) -> str:
    return str(getattr(function, "__qualname__", type(function).__name__))


def _running(loop: Any) -> list[Any]:
    return [*_other_threads(), *_tasks(loop), *_timers(loop)]


def _other_threads() -> list[Any]:
    threading = sys.modules.get("threading")
    if threading is None:
        return []
    # A dummy stands for a thread of a C library, and stays listed after that has ended.
    threads = [thread for thread in threading.enumerate() if not isinstance(thread, threading._DummyThread)]
    return [thread for thread in threads if thread is not threading.current_thread()]


def _tasks(loop: Any) -> list[Any]:
    return list(sys.modules["asyncio"].all_tasks(loop)) if loop else []


def _timers(loop: Any) -> list[Any]:
    return [timer for timer in getattr(loop, "_scheduled", ()) if not timer.cancelled()]


def _has_children() -> bool:
    try:
        return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
    except (AttributeError, ChildProcessError):
        return False


def _executor_queues() -> Any:
    return getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", {})


def _is_executor(thread: Any) -> bool:
    return thread in _executor_queues()


def _is_idle_executor(thread: Any) -> bool:
    """Whether it is a pool's thread that has no job in hand and none waiting."""
    if not _is_executor(thread) or not _executor_queues()[thread].empty():
        return False
    frames = _thread_frames(thread)
    if not frames or frames[0].f_code.co_name != "_worker":
        return False
    return frames[0].f_locals.get("work_item") is None


def _thread_frames(thread: Any) -> list[FrameType]:
    """Return a thread's stack, innermost first."""
    frames = []
    frame = sys._current_frames().get(thread.ident)
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames


def _is_timer(thread: Any) -> bool:
    """Whether it is a plain Timer. A subclass usually repeats."""
    return type(thread) is sys.modules["threading"].Timer


def _thread_work(thread: Any) -> Iterator[dict[str, Any]]:
    if _is_timer(thread):
        if not thread.finished.is_set():
            yield _work(f"a timer for {_name(thread.function)}", thread.interval, daemon=thread.daemon)
    elif not _is_endless(thread):
        target = getattr(thread, "_target", None) or thread.run
        yield _work(f"a thread that runs {_name(target)}", daemon=thread.daemon)


def _is_endless(thread: Any) -> bool:
    """Whether a thread is in a `while` loop of its own, or waits with no time limit."""
    frames = _thread_frames(thread)
    if frames and _module(frames[0]) == "threading" and frames[0].f_code.co_name == "wait":
        # `Thread.start` waits in this way too, but only for a moment.
        is_starting = any(frame.f_code.co_name == "start" for frame in frames[1:3])
        if frames[0].f_locals.get("timeout") is None and not is_starting:
            return True
    # The `while` loops of a pool's thread, and of an event loop that runs one coroutine, are not the agent's.
    ignored = {"concurrent.futures.thread"}
    if any(frame.f_code.co_name == "run_until_complete" for frame in frames):
        ignored.add("asyncio.base_events")
    return any(_is_in_while(frame) for frame in frames if _module(frame) not in ignored)


def _task_work(task: Any) -> Iterator[dict[str, Any]]:
    """Describe a task that has yet to start, or that sleeps outside any `while` loop."""
    frames = []
    coroutine = task.get_coro()
    while getattr(coroutine, "cr_frame", None):
        frames.append(coroutine.cr_frame)
        coroutine = coroutine.cr_await
    if not frames or any(map(_is_in_while, frames)):
        return
    name = f"a task that runs {frames[0].f_code.co_name}"
    if coroutine is None:
        yield _work(name)
    elif _module(frames[-1]) == "asyncio.tasks" and frames[-1].f_code.co_name == "sleep":
        yield _work(name, min(frames[-1].f_locals["delay"], sys.maxsize))


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_in_while(frame: FrameType) -> bool:
    line = frame.f_lineno or 0
    return any(first <= line <= last for first, last in _while_loops(frame.f_code.co_filename))


@cache
def _while_loops(path: str) -> list[tuple[int, int]]:
    """Return the first and last line of each `while` loop in a source file."""
    import ast

    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):
        return []
    return [(node.lineno, node.end_lineno or 0) for node in ast.walk(tree) if isinstance(node, ast.While)]
