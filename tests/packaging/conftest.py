import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root(pytestconfig):
    return pytestconfig.rootpath


@pytest.fixture(scope="session")
def tool():
    """`tool(name)` is the path of a program that some tests need. Skips without it."""

    def find(name):
        tools = os.environ.get("AGENT_EVAL_TEST_TOOLS")
        found = (tools and shutil.which(name, path=Path(tools, "bin").absolute())) or shutil.which(name)
        return found or pytest.skip(f"found no {name} in $AGENT_EVAL_TEST_TOOLS/bin or on PATH")

    return find


@pytest.fixture(scope="session")
def engine_environment(online_environment):
    """The environment for `docker` and for the action's script. Skips without an engine."""
    info = ["docker", "info"]
    if (
        not shutil.which("docker")
        or subprocess.run(info, env=online_environment, capture_output=True).returncode
    ):
        pytest.skip("no Docker engine answers `docker info`, so the image and the action are not tested")
    return {
        # The host's network also serves engines that have no bridge.
        "AGENT_EVAL_BUILD_NETWORK": "host",
        "AGENT_EVAL_BASE_IMAGE": os.environ.get("BASE_IMAGE", "python:3.13-slim"),
        **online_environment,
    }


@pytest.fixture(scope="session")
def docker(engine_environment):
    def run(*args):
        return subprocess.run(
            ["docker", *args], env=engine_environment, capture_output=True, encoding="utf-8", timeout=600
        )

    return run


@pytest.fixture(scope="session")
def image(root, docker, engine_environment):
    """The image's id. Workers take turns, so one builds it and the others find it in the cache."""
    with (root / "Dockerfile").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built = docker(
            "build",
            "--quiet",
            f"--network={engine_environment['AGENT_EVAL_BUILD_NETWORK']}",
            f"--build-arg=BASE_IMAGE={engine_environment['AGENT_EVAL_BASE_IMAGE']}",
            root,
        )
    assert built.returncode == 0, built.stderr
    return built.stdout.strip()


@pytest.fixture
def workspace(root, tmp_path):
    """A user's repository, outside ours, that holds a copy of the example suite."""
    folder = tmp_path / "my repo"
    shutil.copytree(root / "cases/orders", folder / "cases/orders")
    return folder


@pytest.fixture
def write_suite(workspace):
    """Writes a suite of one case whose agent is the given Python source, and returns its path."""

    def write(agent, expected):
        suite = workspace / "my suite"
        suite.mkdir()
        (suite / "agent.py").write_text(agent)
        (suite / "suite.yaml").write_text("agent: {command: python agent.py}\n")
        (suite / "case.yaml").write_text(f"case: The only case\ninput: Hello\n{expected}\n")
        return suite.name

    return write
