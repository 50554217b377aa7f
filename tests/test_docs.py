"""Runs the examples in README.md and docs/, each page in a folder of its own with a copy of cases/.

The guide tells one story, so its pages share a folder. Blocks are taken from top to bottom:

- A fenced block whose first line is a comment that holds only a relative file name, such as
  `# cases/shop/suite.yaml`, `// agent.mjs` or `<?php // agent.php`, is written to that file. The comment
  stays, so line numbers are the ones a reader sees; only a `.json` file loses it. A later block may replace
  the file.
- In a `console` block, each line that starts with `$ agent-eval` is run, without a shell. It must exit 0,
  or N if it ends in `# exits N`. `$ rm FILE` is done too. Other commands aren't run, and their
  output isn't checked.
- Each line shown under a command must appear in a line of its output. `...` stands for any text, and
  runs of spaces count as one.

Every `yaml` block must parse, and every relative link must lead to a file, and to a heading if it names one.
"""

import re
import shlex
import shutil
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from evaluator.suite.parser import parse_documents
from tests.support import ROOT, agent_eval, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDE = sorted((ROOT / "docs" / "guide").glob("*.md"))
STORIES = {"guide": GUIDE} | {
    page.relative_to(ROOT).as_posix(): [page] for page in PAGES if page not in GUIDE
}
FILE_NAME = re.compile(r"(?:#|//|<\?php //) *([\w.][\w./-]*\.\w+) *\n")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    return [token for token in tokens(page) if token.type == "fence"]


def commands(text):
    """(command, the lines shown under it) for each of ours in a console block."""
    for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        if command.startswith(("agent-eval", "rm ")):
            yield command, [line for line in shown if line.strip()]


def appears(shown, output):
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
    return any(re.search(pattern, " ".join(line.split())) for line in output.splitlines())


def run_examples(page, folder):
    for block in blocks(page):
        if block.info.strip() == "console":
            for command, shown in commands(block.content):
                if command.startswith("rm"):
                    (removed,) = shlex.split(command)[1:]
                    assert (folder / removed).resolve().is_relative_to(folder.resolve())
                    (folder / removed).unlink()
                    continue
                run = agent_eval(*shlex.split(command, comments=True)[1:], cwd=folder)
                code = re.search(r"# exits (\d+)\s*$", command)
                where = f"{page.name}:{block.map[0] + 1}: $ {command}\n{run.text}"
                assert run.code == (int(code[1]) if code else 0), f"exit {run.code} at {where}"
                missing = [line for line in shown if not appears(line, run.text)]
                assert not missing, f"not printed at {where}"
        elif named := FILE_NAME.match(block.content):
            assert ".." not in PurePosixPath(named[1]).parts
            text = block.content[named.end() :] if named[1].endswith(".json") else block.content
            write(folder, {named[1]: text.encode()})


def anchors(page):
    found = tokens(page)
    titles = [found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for token in tokens(page):
        for child in token.children or ():
            link = child.attrGet("href") or child.attrGet("src")
            if link and not (url := urlsplit(link)).scheme:
                target = page.parent / unquote(url.path) if url.path else page
                heading = unquote(url.fragment) if target.suffix == ".md" else ""
                if not target.exists() or (heading and heading not in anchors(target)):
                    yield link


@pytest.mark.subprocess
@pytest.mark.parametrize("story", STORIES)
def test_examples_run_as_shown(story, tmp_path):
    if story == "docs/recipes/php.md" and not shutil.which("php"):
        pytest.skip("needs php")
    if (ROOT / "cases").is_dir():
        shutil.copytree(ROOT / "cases", tmp_path / "cases", ignore=shutil.ignore_patterns("node_modules"))
    for page in STORIES[story]:
        run_examples(page, tmp_path)


@every_page
def test_yaml_blocks_parse(page):
    errors = []
    for block in blocks(page):
        if block.info.strip() in ("yaml", "yml"):
            parse_documents("\n" * (block.map[0] + 1) + block.content, page.name, errors)
    assert errors == []


@every_page
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("example", "complaint"),
    [
        ("$ agent-eval validate nowhere", "exit 2"),
        ("$ agent-eval validate nowhere  # exits 2\nnowhere: all ... well", "not printed"),
    ],
)
def test_a_wrong_example_is_caught(tmp_path, example, complaint):
    write(tmp_path, {"page.md": f"```console\n{example}\n```\n"})
    with pytest.raises(AssertionError, match=complaint):
        run_examples(tmp_path / "page.md", tmp_path)


def test_a_broken_link_is_caught(tmp_path):
    write(tmp_path, {"page.md": "# A `b`\n[1](page.md#a-b) [2](#c) [3](gone.md) [4](https://example.com/x)"})
    assert list(broken_links(tmp_path / "page.md")) == ["#c", "gone.md"]
