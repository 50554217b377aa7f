"""The release script, with `docker` and `gh` replaced by programs that record their arguments."""

import os
import subprocess

import pytest

from tests.support import ROOT, write

pytestmark = pytest.mark.subprocess

RECORDS = '#!/bin/sh\necho "$GH_TOKEN ${0##*/} $*" >>calls\n[ "$2" != --paginate ] || printf "%s\\n" $TAGS\n'
GIT = "repos/Shop/Agent-Eval/git"


def release(folder, tags, token="release-token"):
    for program in write(folder / "bin", {"docker": RECORDS, "gh": RECORDS}).iterdir():
        program.chmod(0o755)
    environment = {
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "TAGS": tags,
        "GH_TOKEN": "workflow-token",
        "RELEASE_TOKEN": token,
        "GITHUB_ACTOR": "shop",
        "GITHUB_REF_NAME": "v1.9.0",
        "GITHUB_REPOSITORY": "Shop/Agent-Eval",
        "GITHUB_SHA": "abc",
    }
    command = ["bash", ROOT / ".github/release.sh"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("tags", "pushed", "moves"),
    [
        ("v1.9.0", ["v1.9.0", "v1"], [f"POST {GIT}/refs -f ref=refs/tags/v1 -f sha=abc"]),
        (
            "v1 v1.9.0 v1.10.0-rc1 v10.0.0",
            ["v1.9.0", "v1"],
            [f"PATCH {GIT}/refs/tags/v1 -f sha=abc -F force=true"],
        ),
        ("v1 v1.10.0 v1.9.0", ["v1.9.0"], []),
    ],
    ids=["first", "newest", "older"],
)
def test_the_major_tag_follows_the_newest_release(tmp_path, tags, pushed, moves):
    assert release(tmp_path, tags).returncode == 0
    calls = (tmp_path / "calls").read_text().splitlines()

    def after(start):
        return [call.removeprefix(start) for call in calls if call.startswith(start)]

    assert after("workflow-token docker push ghcr.io/shop/agent-eval:") == pushed
    assert after("release-token gh api --method ") == moves
    assert after("workflow-token gh api --method ") == []


def test_nothing_is_released_without_the_token_that_moves_the_tag(tmp_path):
    done = release(tmp_path, "v1.9.0", token="")
    assert done.returncode
    assert "RELEASE_TOKEN: Add this secret" in done.stderr
    assert not (tmp_path / "calls").exists()
