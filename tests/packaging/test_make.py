import shutil
import subprocess

import pytest

pytestmark = pytest.mark.subprocess


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_without_a_usable_python_make_says_what_to_install(root, tmp_path):
    shutil.copytree(root / "requirements", tmp_path / "requirements")
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(root / name, tmp_path)
    done = subprocess.run(["make", "demo", "PYTHON=false"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Found no Python 3.11 or newer" in done.stderr
    assert not (tmp_path / ".venv").exists()
