"""How much sooner a live run ends with its default pace than with one case for each core.

Run it with `python benchmarks/live_cases.py`. A stand-in on loopback takes 1 s for each answer.
"""

import os
import sys
import tempfile
from pathlib import Path

import yaml
from workload import COMMAND, IS_SMOKE_TEST, TOOLS, run_command, sampled, scaled, timed, watched

CASES = scaled(64)
ANSWER_SECONDS = 0 if IS_SMOKE_TEST else 1


def main():
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    from evaluator.engine.pool import cores
    from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream

    os.environ.update(dict.fromkeys(NO_KEYS, ""))
    look_up = Turn(calls=[("getOrder", {"order_id": 1})], delay=ANSWER_SECONDS)
    reply = Turn("It is waiting for payment.", delay=ANSWER_SECONDS)
    ways = {"1 answer": lambda _: reply, "2 answers": lambda seen: reply if seen.has_results else look_up}
    for name, turns in sampled(ways.items()):
        with tempfile.TemporaryDirectory() as temp, Upstream(turns) as upstream:
            folder = Path(temp, "suite")
            folder.mkdir()
            suite = {"agent": COMMAND, "state": {"status": "WAIT_PAY"}, "tools": TOOLS, "live": upstream.live}
            case = {"input": "Where is order 1?", "expected": {"response_should_include": "payment"}}
            (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
            (folder / "cases.yaml").write_text(
                yaml.safe_dump([{"id": f"c{n}", **case} for n in range(CASES)])
            )
            by_cores, _ = timed(run_command(folder, "--model", "live", "--jobs", str(cores())))
            paced, _ = timed(run_command(folder, "--model", "live"))
            _, megabytes = watched(run_command(folder, "--model", "live"))  # Watching slows it.
        print(f"{name} a case: {by_cores / paced:.1f} times sooner ({paced:.1f} s), in {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
