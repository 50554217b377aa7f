"""A progress bar on stderr, when someone is there to watch it."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evaluator.results.model import Result

REDRAW_SECONDS = 0.1


@contextmanager
def progress(total: int | None) -> Iterator[Callable[[Result], None]]:
    """Gives a function to call with each result."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    # The caller forks, so there is no thread to redraw it and the streams stay as they are.
    bar = Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.description}"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=total)
    counts: Counter[str] = Counter()
    drawn = 0.0

    def advance(result: Result) -> None:
        nonlocal drawn
        counts[result.status] += 1
        due = time.monotonic() - drawn >= REDRAW_SECONDS
        if due:
            drawn = time.monotonic()
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        bar.update(task, advance=1, description=tally, refresh=due)

    with bar:
        yield advance
