import pytest

from evaluator.errors import InvalidInput
from evaluator.suite.loader import load
from tests.support import write


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def errors(tmp_path):
    """Return a function that writes files, and gives the lines of the error that loading them must raise."""

    def load_errors(files, path=".", **options):
        with pytest.raises(InvalidInput) as caught:
            load(write(tmp_path, files) / path, **options)
        return [str(diagnostic) for diagnostic in caught.value.errors]

    return load_errors
