"""The locks say what pyproject.toml asks for. When these fail, run `make lock`."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

LOCKS = ["runtime", "backend", "dev", "frameworks"]
PLATFORMS = {
    "linux": {"sys_platform": "linux", "platform_machine": "x86_64"},
    "intel-mac": {"sys_platform": "darwin", "platform_machine": "x86_64"},
}


def entries(root, lock):
    text = (root / f"requirements/{lock}.txt").read_text().replace("\\\n", " ")
    return [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]


def pins(root, lock):
    return {re.match(r"(\S+)==(\S+)", entry).groups() for entry in entries(root, lock)}


def applies(requirement, platform):
    return requirement.marker is None or requirement.marker.evaluate(platform)


def wanted(root, lock):
    project = tomllib.loads((root / "pyproject.toml").read_text())
    runtime, groups = project["project"]["dependencies"], project["dependency-groups"]
    backend = project["build-system"]["requires"] + groups["backend"]
    dev = [entry for entry in groups["dev"] if isinstance(entry, str)]
    return {**groups, "runtime": runtime, "backend": backend, "dev": runtime + backend + dev}[lock]


@pytest.mark.parametrize("platform", PLATFORMS.values(), ids=PLATFORMS)
@pytest.mark.parametrize("lock", LOCKS)
def test_the_lock_satisfies_pyproject(root, lock, platform):
    pinned = [Requirement(entry.partition(" --hash")[0]) for entry in entries(root, lock)]
    locked = [(pin.name, next(iter(pin.specifier)).version) for pin in pinned if applies(pin, platform)]
    for requirement in map(Requirement, wanted(root, lock)):
        if not applies(requirement, platform):
            continue
        versions = [version for name, version in locked if name == canonicalize_name(requirement.name)]
        assert versions, f"{requirement} is not locked: run `make lock`"
        assert all(version in requirement.specifier for version in versions), (
            f"{requirement}: run `make lock`"
        )


def test_the_tests_run_on_the_versions_that_ship(root):
    assert pins(root, "runtime") | pins(root, "backend") <= pins(root, "dev")


@pytest.mark.parametrize("lock", LOCKS)
def test_every_package_has_a_hash_and_no_source(root, lock):
    assert all("--hash=sha256:" in entry for entry in entries(root, lock))
    assert "/" not in (root / f"requirements/{lock}.txt").read_text().replace("requirements/", "")
