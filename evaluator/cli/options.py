"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

CASES = Path("cases")
OUT = Path("agent-eval-results")


def _validate_rate(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise BadParameter("give a number from 0 to 1, such as 0.95.")
    return value


def _validate_amount(value: float | None) -> float | None:
    if value is not None and not 0 < value < float("inf"):
        raise BadParameter("give an amount over 0, in the currency of live.prices, such as 2.50.")
    return value


SuitePath = Annotated[Path, Argument(metavar="PATH", help="A suite, a folder of suites or a case file.")]
OneSuite = Annotated[Path, Option("--suite", metavar="PATH", help="The suite whose tools and rules apply.")]
Out = Annotated[Path, Option("--out", metavar="DIR", help="The folder for reports and traces.")]
AgentCommand = Annotated[
    str | None,
    Option("--agent", metavar="CMD", help="A command or module:name to run instead, from this folder."),
]
Url = Annotated[
    str | None, Option("--url", metavar="URL", help="Where the agent, if it is a service, takes a message.")
]
Start = Annotated[
    str | None, Option("--start", metavar="CMD", help="Starts the service at --url, from this folder.")
]
Variant = Annotated[str | None, Option("--variant", metavar="NAME", help="One of the suite's variants.")]
Ids = Annotated[
    list[str] | None, Option("--case", metavar="ID", help="Only this id, title or pattern. May be repeated.")
]
Tags = Annotated[list[str] | None, Option("--tag", metavar="TAG", help="Only this tag. May be repeated.")]
Roles = Annotated[list[str] | None, Option("--role", metavar="ROLE", help="Only this role. May be repeated.")]
Failed = Annotated[bool, Option("--failed", help="Only what didn't pass in the output folder's last run.")]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        min=1,
        max=256,
        metavar="N",
        help="Cases at once: one per core, up to 16 live.",
    ),
]
Port = Annotated[
    int | None,
    Option("--port", min=1, max=65535, metavar="N", help="Serve the provider and tools on this port."),
]
Shard = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Run part I of N, and leave the pass rate to merge.")
]
Baseline = Annotated[
    Path | None,
    Option(
        "--baseline",
        metavar="REPORT",
        readable=False,
        help="An earlier report to compare with. It never gates.",
    ),
]
Model = Annotated[
    Literal["offline", "live", "record"],
    Option("--model", help="offline: recordings and scripts. live: the real model. record: live, and saved."),
]
Trials = Annotated[
    int | None,
    Option("--trials", min=1, max=1000, metavar="N", help="Run each case N times. Replaces the cases' own."),
]
MaxCost = Annotated[
    float | None,
    Option(
        "--max-cost",
        metavar="AMOUNT",
        callback=_validate_amount,
        help="Stop a live run once it has spent this.",
    ),
]
MinPassRate = Annotated[
    float | None,
    Option(
        "--min-pass-rate", metavar="RATE", callback=_validate_rate, help="From 0 to 1. Replaces the suite's."
    ),
]
Strict = Annotated[
    bool | None,
    Option("--strict/--no-strict", help="Whether a warning fails. Replaces the suite's gate.strict."),
]
