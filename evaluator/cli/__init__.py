"""Arguments in, exit code out. Commands import what they need when they run, so that help is instant."""

import sys


def main() -> None:
    from evaluator.cli.app import run_app

    sys.exit(run_app(sys.argv[1:]))
