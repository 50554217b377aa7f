import shutil

import pytest

from tests.support import ROOT


@pytest.fixture
def orders(tmp_path):
    """A copy of the example to change, which `agent-eval run` finds from `tmp_path`."""
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "cases/orders", tmp_path / "cases/orders", ignore=ignore)
