"""`merge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from evaluator.cli import options as o


def merge(
    folders: Annotated[
        list[Path], Argument(metavar="DIR", help="Shards' output folders, or a folder that holds them.")
    ],
    out: o.Out = o.OUT,
    baseline: o.Baseline = None,
) -> int:
    """Join the shards of a run into one verdict."""
    from evaluator.cli.verdict import give_verdict
    from evaluator.results import merging
    from evaluator.suite.source import display_path, invalid

    found = merging.shard_folders(folders, out)
    if out.resolve() in [folder.resolve() for folder in found]:
        raise invalid(
            f'--out: "{display_path(out)}" holds one of the shards, which would be lost. Name another.'
        )
    return give_verdict(out, lambda folder: merging.merge(found, folder), baseline=baseline)
