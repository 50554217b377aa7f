"""`freeze`."""

import sys

from evaluator.cli import options as o


def freeze(path: o.SuitePath = o.CASES) -> None:
    """Write each suite's cases.lock. From then on, a run refuses cases that differ from it."""
    from evaluator.evaluate.freezing import freeze_suites
    from evaluator.explore.reviews import open_reviews
    from evaluator.phrases import plural
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.loader import load
    from evaluator.suite.source import display_path

    loaded = load(path, out=o.OUT)
    print_lines((f"Warning: {each}" for each in loaded.warnings), sys.stdout)
    print_lines(open_reviews(loaded.cases), sys.stdout)
    for file, lock in freeze_suites(loaded, path, o.OUT).items():
        roles = ", ".join(f"{count} {role}" for role, count in lock.counts.items() if count) or "none"
        print_lines(
            [f"Froze {plural(len(lock.cases), 'case')} in {display_path(file)}: {roles}."], sys.stdout
        )
