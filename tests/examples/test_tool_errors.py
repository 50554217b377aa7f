"""cases/tool-errors: each wrong patch is caught by the role that is there for it."""

import pytest
import yaml

from tests.support import ROOT, agent_eval, write
from tests.test_docs import FILE_NAME, blocks

pytestmark = pytest.mark.subprocess

EXAMPLE = ROOT / "cases" / "tool-errors"
ROLES = {
    "timeout": "regression",
    "empty-result": "control",
    "answer-about-an-error": "control",
    "permission-denied": "reserved",
}


@pytest.mark.parametrize(
    ("variant", "failing", "code"),
    [
        ("before", {"timeout", "permission-denied"}, 1),
        ("word-patch", {"answer-about-an-error"}, 1),
        ("status-patch", {"permission-denied"}, 1),
        ("fixed", set(), 0),
        (None, set(), 0),
    ],
)
def test_each_variant_fails_the_cases_that_it_should(tmp_path, variant, failing, code):
    run = agent_eval("run", EXAMPLE, *(["--variant", variant] if variant else []), cwd=tmp_path)
    assert run.code == code, run.text
    assert run.statuses == {name: "failed" if name in failing else "passed" for name in ROLES}
    assert {name: result["role"] for name, result in run.results.items()} == ROLES
    assert all(run.checks(name) == ["output"] for name in failing)


def test_the_case_in_the_docs_is_the_one_that_new_case_prints(tmp_path):
    texts = [block.content for block in blocks(ROOT / "docs" / "recipes" / "regression.md")]
    files = {named[1]: text for text in texts if (named := FILE_NAME.match(text))}
    conversation = EXAMPLE / "fixtures" / "production.json"
    run = agent_eval("new-case", conversation, "--suite", "cases/desk", cwd=write(tmp_path, files))
    assert yaml.safe_load(run.stdout) == yaml.safe_load(files["cases/desk/timeout.yaml"])
