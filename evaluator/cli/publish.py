"""`publish`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evaluator.cli import options as o


def publish(
    folder: Annotated[Path, Argument(metavar="DIR", help="The output folder of a run.")] = o.OUT,
    no_comment: Annotated[bool, Option("--no-comment", help="Leave the pull request alone.")] = False,
    comment_key: Annotated[
        str, Option("--comment-key", metavar="KEY", help="A pull request gets one comment for each key.")
    ] = "",
) -> int:
    """Show a run on GitHub: job summary, annotations, outputs and the pull request's comment."""
    from evaluator.github import publishing

    return publishing.publish(folder, comment=not no_comment, key=comment_key)
