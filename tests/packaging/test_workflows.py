"""Our workflows, the action, and every whole workflow in the docs, through actionlint and zizmor."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, write
from tests.test_docs import PAGES, blocks

OURS = re.compile(r"uses: org/agent-eval-action@v1")
# Examples name tags, which a reader can follow; our own workflows name commits.
TAGS_WILL_DO = {"rules": {"unpinned-uses": {"config": {"policies": {"*": "ref-pin"}}}}}


def examples():
    for page in PAGES:
        for block in blocks(page):
            if block.info.strip() == "yaml" and re.search(r"(?m)^jobs:", block.content):
                yield f".github/workflows/{page.stem}-{block.map[0] + 1}.yml", block.content


@pytest.fixture(params=["ours", "docs"])
def repository(request, tmp_path):
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    if request.param == "ours":
        shutil.copytree(ROOT / ".github", tmp_path / ".github")
        return tmp_path
    files = dict(examples())
    assert files
    return write(tmp_path, {**files, ".github/zizmor.yml": TAGS_WILL_DO})


def complaints(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=60)
    return done.stdout + done.stderr if done.returncode else ""


@pytest.mark.subprocess
def test_actionlint_is_clean(repository, tool):
    # As a local action, so that the examples' inputs and outputs are checked against ours.
    for file in (repository / ".github/workflows").iterdir():
        file.write_text(OURS.sub("uses: ./", file.read_text()))
    assert complaints(tool("actionlint"), cwd=repository) == ""


@pytest.mark.subprocess
def test_zizmor_is_clean(repository):
    zizmor = Path(sys.executable).with_name("zizmor")
    assert complaints(zizmor, "--offline", "--strict-collection", ".", cwd=repository) == ""


def test_the_action_uses_no_other_and_puts_no_expression_in_a_script():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not [step for step in steps if "uses" in step or "${{" in step["run"]]


def test_the_manual_has_every_input_and_output():
    action, manual = yaml.safe_load((ROOT / "action.yml").read_text()), (ROOT / "docs/action.md").read_text()
    assert [name for name in (*action["inputs"], *action["outputs"]) if f"`{name}`" not in manual] == []
