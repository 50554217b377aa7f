"""Installed in an empty environment, away from the checkout, the package runs a suite."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest

pytestmark = pytest.mark.subprocess


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def built_wheel(source):
    # Through the source distribution, so that a file missing from either shows.
    run(sys.executable, "-m", "build", "--no-isolation", source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run("git", *identity, *command, cwd=source, env=environment)
    return f"git+{source.as_uri()}"


def locked(root):
    return re.findall(r"^\w[^\\\n]+", (root / "requirements/dev.txt").read_text(), re.MULTILINE)


def lowest(root):
    dependencies = tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all(">=" in dependency for dependency in dependencies)
    return [dependency.replace(">=", "==") for dependency in dependencies]


# The lowest versions have no wheels for newer Pythons, so they are tried on the oldest alone.
@pytest.mark.parametrize(
    ("package", "versions"),
    [(built_wheel, lowest if sys.version_info < (3, 12) else locked), (git_url, locked)],
)
def test_an_installed_copy_runs_the_example(package, versions, root, tmp_path, workspace, online_environment):
    source = tmp_path / "source"
    shutil.copytree(root / "evaluator", source / "evaluator")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(root / name, source)

    # pip picks the packages from our metadata, as it does for a user; only their versions are fixed.
    constraints = tmp_path / "constraints.txt"
    constraints.write_text("\n".join(versions(root)))
    pinned = dict.fromkeys(("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"), constraints.as_uri())
    venv.create(tmp_path / "venv", symlinks=True)
    scripts = tmp_path / "venv/bin"
    pip = [sys.executable, "-m", "pip", "--python", scripts / "python"]
    run(*pip, "install", "--no-compile", package(source), env={**online_environment, **pinned})
    shutil.rmtree(source)

    environment = {**os.environ, "PATH": f"{scripts}{os.pathsep}{os.defpath}", "PYTHONPATH": ""}
    run(scripts / "agent-eval", "run", "cases/orders", cwd=workspace, env=environment)
    report = json.loads((workspace / "agent-eval-results/report.json").read_bytes())
    assert report["verdict"] == "pass"
    assert report["counts"]["passed"] > 0
    assert "function timeline(" in (workspace / "agent-eval-results/report.html").read_text(encoding="utf-8")
