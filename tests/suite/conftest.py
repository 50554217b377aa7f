import pytest

from evaluator.errors import InvalidInput
from evaluator.suite.loader import load
from tests.support import write


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def errors(tmp_path):
    """Writes the files, and gives the lines of the error that loading them must raise."""

    def refused(files, path=".", **options):
        with pytest.raises(InvalidInput) as caught:
            load(write(tmp_path, files) / path, **options)
        return [str(diagnostic) for diagnostic in caught.value.errors]

    return refused
