"""The release script, with `docker` and `gh` replaced by programs that record their arguments."""

import os
import subprocess

import pytest

from tests.support import ROOT, write

pytestmark = pytest.mark.subprocess

RECORDS = '#!/bin/sh\necho "${0##*/} $*" >>calls\n[ "$2" != --paginate ] || printf "%s\\n" $TAGS\n'
GIT = "repos/Shop/Agent-Eval/git"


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
    for program in write(tmp_path / "bin", {"docker": RECORDS, "gh": RECORDS}).iterdir():
        program.chmod(0o755)
    environment = {
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "TAGS": tags,
        "GH_TOKEN": "made-up-token",
        "GITHUB_ACTOR": "shop",
        "GITHUB_REF_NAME": "v1.9.0",
        "GITHUB_REPOSITORY": "Shop/Agent-Eval",
        "GITHUB_SHA": "abc",
    }
    subprocess.run(["bash", ROOT / ".github/release.sh"], cwd=tmp_path, env=environment, check=True)
    calls = (tmp_path / "calls").read_text().splitlines()

    def after(start):
        return [call.removeprefix(start) for call in calls if call.startswith(start)]

    assert after("docker push ghcr.io/shop/agent-eval:") == pushed
    assert after("gh api --method ") == moves
