"""The table of commands, and how their mistakes become exit codes."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from evaluator import __version__
from evaluator.cli import options as o
from evaluator.cli.authoring_commands import freeze, init, mcp, new_case, schema, tools, validate
from evaluator.cli.report_commands import compare, publish, show
from evaluator.cli.run_commands import check, merge, probe, run, serve, sweep

_GIVE_VERDICTS = (run, probe, sweep, check, serve, merge)
_OTHERS = (init, new_case, freeze, compare, validate, schema, show, mcp, tools, publish)

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True
)
for _command in (*_GIVE_VERDICTS, *_OTHERS):
    app.command()(_command)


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
    from evaluator.engine.interrupts import interrupts

    # From the start, so that an early interrupt doesn't leave the last run's reports standing.
    with interrupts() if _gives_verdict(arguments) else nullcontext():
        return _exit_code(arguments)


def _gives_verdict(arguments: list[str]) -> bool:
    return any(arguments[:1] == [function.__name__] for function in _GIVE_VERDICTS)


def _exit_code(arguments: list[str]) -> int:
    from evaluator.errors import InvalidInput

    try:
        try:
            return app(arguments, prog_name="agent-eval", standalone_mode=False) or 0
        except typer.TyperException as error:
            return _usage_error(arguments, error.format_message())
    except InvalidInput as error:
        from evaluator.reports.terminal import print_lines

        print_lines(map(str, error.errors), sys.stderr)
        return 2
    except OSError as error:
        print(f"agent-eval: {error}", file=sys.stderr)
        return 1
    except (KeyboardInterrupt, typer.Abort):
        return 1


def _person_is_watching() -> bool:
    # Some CI services give their jobs a terminal.
    return os.isatty(0) and os.isatty(2) and not os.environ.get("CI")


def _usage_error(arguments: list[str], message: str) -> int:
    """Reports a mistyped command line. A script must not take the last run's reports for this one's."""
    from evaluator.errors import invalid

    if not _gives_verdict(arguments):
        print(message, file=sys.stderr)
        return 2
    from evaluator.cli.verdict import give_verdict

    sentence = message.replace("Value error, ", "") + "." * (not message.endswith((".", "?", "?)")))
    mistake = invalid(f'{sentence} See "agent-eval {arguments[0]} --help".')
    if _person_is_watching():
        raise mistake

    def refuse(_: object) -> NoReturn:
        raise mistake

    words = [
        word for each in arguments for word in (each.split("=", 1) if each.startswith("--out=") else [each])
    ]
    return give_verdict(Path(words[words.index("--out") + 1]) if "--out" in words[:-1] else o.OUT, refuse)
