"""The table of commands, the stop signals, and how errors become exit codes."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from evaluator import __version__
from evaluator._util.processes import STOP_SIGNALS
from evaluator.cli import authoring_commands, report_commands, run_commands
from evaluator.cli.options import OUT
from evaluator.engine.interrupts import Interrupt
from evaluator.errors import InvalidInput, invalid

_VERDICT_COMMANDS: dict[str, Callable[..., int]] = {
    "run": run_commands.run,
    "probe": run_commands.probe,
    "sweep": run_commands.sweep,
    "check": run_commands.check,
    "serve": run_commands.serve,
    "merge": run_commands.merge,
}
_OTHER_COMMANDS: dict[str, Callable[..., int | None]] = {
    "init": authoring_commands.init,
    "new-case": authoring_commands.new_case,
    "freeze": authoring_commands.freeze,
    "compare": report_commands.compare,
    "coverage": report_commands.coverage,
    "list": authoring_commands.list_cases,
    "validate": authoring_commands.validate,
    "schema": authoring_commands.schema,
    "show": report_commands.show,
    "mcp": authoring_commands.mcp,
    "tools": authoring_commands.tools,
    "publish": report_commands.publish,
}
# These get a stop signal as the Interrupt in their context's `obj`.
_INTERRUPTIBLE = {*_VERDICT_COMMANDS, "init"}

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True
)
for _name, _function in {**_VERDICT_COMMANDS, **_OTHER_COMMANDS}.items():
    app.command(_name)(_function)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"agent-eval {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Test an LLM agent against a scripted model and mock tools."""


def run_app(arguments: list[str]) -> int:
    """Run the command that the arguments name, and return its exit code."""
    interrupt = Interrupt()
    # From the start, so that an early interrupt doesn't leave the last run's reports standing.
    with _catch_stop_signals(interrupt) if _command_name(arguments) in _INTERRUPTIBLE else nullcontext():
        try:
            return _run_command(arguments, interrupt)
        except InvalidInput as error:
            from evaluator.reports.terminal import print_lines

            print_lines(map(str, error.errors), sys.stderr)
            return 2
        except OSError as error:
            print(f"agent-eval: {error}", file=sys.stderr)
            return 1
        except (KeyboardInterrupt, typer.Abort):
            return 1


def _command_name(arguments: list[str]) -> str:
    return arguments[0] if arguments else ""


@contextmanager
def _catch_stop_signals(interrupt: Interrupt) -> Iterator[None]:
    """Make Ctrl-C and a cancelled job set the interrupt, rather than end the process."""
    previous = {number: signal.signal(number, lambda *_: interrupt.set()) for number in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _run_command(arguments: list[str], interrupt: Interrupt) -> int:
    if _command_name(arguments) == "freeze":
        arguments = authoring_commands.repeat_include(arguments)
    try:
        return app(arguments, prog_name="agent-eval", standalone_mode=False, obj=interrupt) or 0
    except typer.TyperException as error:
        if _command_name(arguments) in _VERDICT_COMMANDS:
            return _report_usage_error(arguments, error.format_message(), interrupt)
        print(error.format_message(), file=sys.stderr)
        return 2


def _report_usage_error(arguments: list[str], message: str, interrupt: Interrupt) -> int:
    """Report a mistyped command line. A script must not take the last run's reports for this one's."""
    from evaluator.cli.verdict import give_verdict

    sentence = message.replace("Value error, ", "")
    if not sentence.endswith((".", "?", "?)")):
        sentence += "."
    error = invalid(f'{sentence} See "agent-eval {arguments[0]} --help".')
    if _person_is_watching():
        raise error

    def refuse(_: object) -> NoReturn:
        raise error

    return give_verdict(_output_folder(arguments), refuse, interrupt)


def _person_is_watching() -> bool:
    # Some CI services give their jobs a terminal.
    return os.isatty(0) and os.isatty(2) and not os.environ.get("CI")


def _output_folder(arguments: list[str]) -> Path:
    """Find the value of --out in a command line that could not be parsed."""
    for index, argument in enumerate(arguments):
        if argument.startswith("--out="):
            return Path(argument.removeprefix("--out="))
        if argument == "--out" and index + 1 < len(arguments):
            return Path(arguments[index + 1])
    return OUT
