"""Prints the probe table of docs/probe.md. Needs the set-up in docs/frameworks.md."""

import json
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

SUITE = Path(__file__).resolve().parent.parent / "cases/frameworks"
PACKAGES = {"langchain": "langchain", "openai-agents": "openai-agents", "pydantic-ai": "pydantic-ai-slim"}
MARKS = {"passed": "pass", "skipped": "-"}


def statuses(variant: str, out: Path) -> dict[str, str]:
    command = [
        sys.executable,
        "-m",
        "evaluator",
        "probe",
        str(SUITE),
        "--variant",
        variant,
        "--out",
        str(out),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = {each["id"]: each["status"] for each in json.loads((out / "report.json").read_bytes())["results"]}
    if found.get("end_turn") != "passed":
        sys.exit(f"{variant} doesn't run:\n{done.stdout}{done.stderr}")
    return found


def main(folder: Path) -> None:
    versions = {variant: version(package) for variant, package in PACKAGES.items()}
    versions["vercel-ai"] = json.loads((SUITE / "node_modules/ai/package.json").read_bytes())["version"]
    columns = [statuses(variant, folder / variant) for variant in versions]
    print("| Probe |", " | ".join(f"{variant} {number}" for variant, number in versions.items()), "|")
    print("|---" * (len(columns) + 1) + "|")
    for probe in columns[0]:
        marks = (MARKS.get(column[probe], f"**{column[probe]}**") for column in columns)
        print(f"| `{probe}` |", " | ".join(marks), "|")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
