"""What pytest adds to a run of 200 cases, and what the plugin adds to a pytest that doesn't use it.

Run it with `python benchmarks/pytest_plugin.py [ROUNDS]`, in the environment that `make test` made.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from workload import COMMAND, FORKED, HERE, REUSED, run_command, sampled, scaled, timed, write_suite

CASES = scaled(200)
AGENTS = {"a command": COMMAND, "a Python function": FORKED, "the same with reuse": REUSED}
PYTEST = [sys.executable, "-m", "pytest", "-q"]
# The plugins of our other test libraries would add their own start-up.
ALONE = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# pytest's own start, with only the distributions in one folder. It prints the CPU time.
START = """
import importlib.metadata as metadata, sys, time, pytest
found = metadata.distributions
metadata.distributions = lambda: found(path=sys.argv[1:])
sys.path += sys.argv[1:]
started = time.process_time()
pytest.main(["-q", "-p", "no:cacheprovider"])
print(time.process_time() - started)
"""


def compare_runs(folder, rounds):
    for number, (name, agent) in enumerate(sampled(AGENTS.items())):
        suite = write_suite(folder / f"suite-{number}", CASES, agent)
        plugin = [*PYTEST, "-p", "evaluator.pytest_plugin.entry", "--agent-eval", str(suite), str(suite)]
        commands = {"pytest": plugin, "pytest -n auto": [*plugin, "-p", "xdist.plugin", "-n", "auto"]}
        ratios = {label: [] for label in commands}
        for _ in range(rounds):
            run_wall, run_cpu = timed(run_command(suite))
            for label, command in commands.items():
                wall, cpu = timed(command, ALONE)
                ratios[label].append((wall / run_wall, cpu / run_cpu))
        for label, pairs in ratios.items():
            wall, cpu = map(statistics.median, zip(*pairs, strict=True))
            print(f"{name}, {label}: {wall:.2f} times run's time, {cpu:.2f} times its CPU", flush=True)


def install_wheel(folder):
    """Unpack a wheel, since pytest reads a plugin's whole list of files, and a checkout's has few."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", folder, HERE.parent]
    subprocess.run(build, check=True, capture_output=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    compileall.compile_dir(folder, quiet=1)
    with next(folder.glob("*.dist-info/RECORD")).open("a") as record:  # pip lists the bytecode too.
        record.writelines(f"{file.relative_to(folder)},,\n" for file in folder.rglob("*.pyc"))


def compare_starts(folder, rounds):
    install_wheel(folder / "installed")
    (folder / "empty").mkdir()

    def start(site):
        done = subprocess.run([sys.executable, "-c", START, site], cwd=folder / "empty", capture_output=True)
        return float(done.stdout.split()[-1])

    added = [start(folder / "installed") - start(folder / "empty") for _ in range(scaled(5) * rounds)]
    print(f"Installed and not asked for, it adds {1000 * statistics.median(added):.0f} ms of CPU time")


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else scaled(3)
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        compare_starts(Path(temporary), rounds)
        compare_runs(Path(temporary), rounds)
