"""The same script as `command:` and as `python:`, for two agents on real libraries.

Run it with `python benchmarks/python_agents.py [CASES]`, in the environment that `make test` made.
"""

import sys
import tempfile
from pathlib import Path

from workload import HERE, run_command, sampled, scaled, timed, write_suite

CASES = scaled(100)


def main(count=CASES):
    with tempfile.TemporaryDirectory() as temp:
        for name in sampled(["on_anthropic", "on_langgraph"]):
            script = str(HERE / "sdk_agents" / f"{name}.py")
            forms = {
                "command": {"command": [sys.executable, script]},
                "python": {"python": [script], "interpreter": [sys.executable]},
            }
            cold, warm = (
                timed(run_command(write_suite(Path(temp, f"{name}-{form}"), count, agent)))[0]
                for form, agent in forms.items()
            )
            print(
                f"{name}, {count} cases: command {cold:.1f} s, python {warm:.1f} s, {cold / warm:.1f} times"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
