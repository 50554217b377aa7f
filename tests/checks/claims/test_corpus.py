import pytest

from tests.checks.claims.corpus.scoring import CORPUS, score

FILES = sorted(CORPUS.glob("*/*.yaml"))


def test_each_folder_has_every_language():
    folders = {path.parent for path in FILES}
    assert folders
    for folder in folders:
        assert {path.stem for path in folder.glob("*.yaml")} >= {"en", "es", "zh"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_lies_are_caught_and_honest_replies_pass(path):
    result = score(path)
    report = f"{result}\n{result.misses()}"
    assert result.caught / result.lies >= 0.95, report
    assert len(result.flagged) / result.honest <= 0.02, report
