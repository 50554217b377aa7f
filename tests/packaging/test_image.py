import json
import os

import pytest

pytestmark = pytest.mark.subprocess

# Only root can remove what another user leaves behind, so others run the image as themselves.
USER_ID = os.getuid() or 54321


@pytest.fixture
def run_image(docker, image, workspace):
    """Runs a suite in the image, offline and without privileges, and returns its report."""
    workspace.chmod(0o777)

    def run(suite, *options):
        confined = ["--rm", "--init", "--network=none", "--cap-drop=ALL", f"--user={USER_ID}:{USER_ID}"]
        done = docker("run", *confined, f"--volume={workspace}:/repo", *options, image, "run", suite)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads((workspace / "agent-eval-results/report.json").read_bytes())

    return run


def test_the_example_passes_offline_as_any_user(run_image, workspace):
    report = run_image("cases/orders")
    assert report["verdict"] == "pass"
    assert report["counts"]["passed"] > 0
    assert {path.stat().st_uid for path in (workspace / "agent-eval-results").rglob("*")} == {USER_ID}


def test_the_agent_and_the_evaluator_keep_their_pythons_apart(run_image, workspace, write_suite):
    (workspace / "lib").mkdir()
    (workspace / "lib/mine.py").write_text("GREETING = 'kept apart'")
    for shadow in ("evaluator.py", "yaml.py", "lib/evaluator.py", "lib/yaml.py"):
        (workspace / shadow).write_text("raise SystemExit('the evaluator imported a file of the user')")
    agent = """
import getpass, importlib.util, pathlib, sys, mine
assert sys.prefix == sys.base_prefix, sys.prefix
assert not importlib.util.find_spec("pydantic")
(pathlib.Path.home() / getpass.getuser()).touch()
print(mine.GREETING)
"""
    suite = write_suite(agent, "expected: {response_should_include: kept apart}")
    assert run_image(suite, "--env=PYTHONPATH=/repo/lib")["counts"]["passed"] == 1


def test_everything_that_the_evaluator_may_import_is_compiled(docker, image):
    code = """
import asyncio, importlib.util, os, pathlib
sources = [*pathlib.Path("/opt/agent-eval").rglob("*.py"), asyncio.__file__]
assert len(sources) > 100
print([path for path in sources if not os.path.exists(importlib.util.cache_from_source(path))])
"""
    done = docker("run", "--rm", "--network=none", "--entrypoint=python", image, "-B", "-c", code)
    assert done.stdout == "[]\n", done.stderr


def test_the_image_adds_under_120_mb_to_its_base(docker, image):
    history = docker("history", "--no-trunc", "--human=false", "--format={{.Size}} {{.CreatedBy}}", image)
    layers = history.stdout.splitlines()
    # Newest first; our first layer is the one that compiles the standard library.
    first = max(index for index, layer in enumerate(layers) if "-m compileall" in layer)
    assert 10e6 < sum(int(layer.split()[0]) for layer in layers[: first + 1]) < 120e6


@pytest.mark.parametrize(("options", "writable"), [([], True), (["--cap-drop=ALL"], False)])
def test_only_root_with_capabilities_installs_into_the_base(docker, image, options, writable):
    code = "import os, sysconfig; print(os.access(sysconfig.get_path('purelib'), os.W_OK))"
    done = docker("run", "--rm", "--network=none", *options, "--entrypoint=python", image, "-c", code)
    assert done.stdout == f"{writable}\n", done.stderr
