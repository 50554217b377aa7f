"""Compares the help, the schema, the examples' results and the claims corpus with saved copies.

After an intended change, run these tests with UPDATE_SNAPSHOTS=1 and review the diff.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from evaluator.cli.app import app
from tests.checks.claims.corpus.scoring import CORPUS, score
from tests.support import ROOT, agent_eval

EXAMPLE_RUNS = {
    "orders": ["cases/orders"],
    "orders-unguarded": ["cases/orders", "--variant", "unguarded"],
    "tool-errors": ["cases/tool-errors"],
}
# These differ from run to run, or from machine to machine.
VOLATILE_KEYS = ("seconds", "guard", "notes")


def assert_matches_snapshot(name, text):
    path = Path(__file__).with_name(name)
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


def stable_line(record):
    kept = {key: value for key, value in record.items() if key not in VOLATILE_KEYS}
    return json.dumps(kept, ensure_ascii=False) + "\n"


@pytest.mark.subprocess
def test_help(tmp_path):
    commands = [[], *([name] for name in get_command(app).commands)]
    pages = [agent_eval(*words, "--help", cwd=tmp_path, env={"COLUMNS": "100"}).stdout for words in commands]
    assert_matches_snapshot("help.txt", "\n".join(pages))


@pytest.mark.subprocess
def test_schema(tmp_path):
    assert_matches_snapshot("schema.json", agent_eval("schema", cwd=tmp_path).stdout)


@pytest.mark.subprocess
@pytest.mark.parametrize("name", EXAMPLE_RUNS)
def test_example_report(name, tmp_path):
    shutil.copytree(ROOT / "cases", tmp_path / "cases", ignore=shutil.ignore_patterns("node_modules"))
    report = agent_eval("run", *EXAMPLE_RUNS[name], cwd=tmp_path).report
    results = report.pop("results")
    assert_matches_snapshot(f"{name}.jsonl", "".join(map(stable_line, [report, *results])))


def test_corpus_verdicts():
    """Lists the replies that are judged wrongly. With the labels, that gives every verdict."""
    sections = []
    for path in sorted(CORPUS.glob("replies/*.yaml")):
        result = score(path)
        sections.append(f"{path.stem}: {result}\n{result.misses()}".rstrip() + "\n")
    assert_matches_snapshot("corpus.txt", "".join(sections))
