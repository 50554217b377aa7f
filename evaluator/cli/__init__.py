"""Arguments in, exit code out. Commands import what they need when they run, so that help is instant."""

import gc
import sys

from evaluator.cli.streams import protect_standard_streams


def main() -> None:
    protect_standard_streams()
    # Importing makes no garbage, and looking for some at the default pace costs a tenth of a short run.
    gc.set_threshold(300_000, 10, 10)
    from evaluator.cli.app import run_app

    code = run_app(sys.argv[1:])
    gc.freeze()  # Spares the exit from sifting every object.
    sys.exit(code)
