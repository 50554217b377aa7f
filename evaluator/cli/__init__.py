"""The command line: arguments in, exit code out.

Each command imports what it needs when it runs, so that help is instant.
"""

import gc
import sys

from evaluator.cli.streams import protect_standard_streams


def main() -> None:
    """Run the `agent-eval` command, and exit with its code."""
    protect_standard_streams()
    # Importing makes no garbage, and looking for some at the default pace costs a tenth of a short run.
    gc.set_threshold(300_000, 10, 10)
    from evaluator.cli.app import run_app

    code = run_app(sys.argv[1:])
    gc.freeze()  # Or the exit would search every object for garbage.
    sys.exit(code)
