import shutil

import pytest

from tests.guard.strays import CLIENTS, SHELL, case
from tests.support import ROOT, Run, write

pytestmark = pytest.mark.subprocess

WITH_CLIENTS = """
FROM agent-eval-under-test
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends curl nodejs
"""
OWN_NAME = "python -c 'import socket; print(socket.gethostbyname(socket.gethostname()), socket.getfqdn())'"


def test_strays_are_refused_without_any_privilege(docker, image, engine_environment, tmp_path):
    write(tmp_path, {"image/Dockerfile": WITH_CLIENTS})
    docker("tag", image, "agent-eval-under-test")
    network = engine_environment["AGENT_EVAL_BUILD_NETWORK"]
    built = docker("build", "--quiet", f"--network={network}", tmp_path / "image")
    assert built.returncode == 0, built.stderr

    urls = {
        "name": "http://stray.test:8080/name",
        "address": "http://127.0.0.2:8080/address",
        "allowed": "http://api.allowed.test:8080/allowed",
        "served": "https://served.test/mock",
    }
    cases = [case(f"{c}-{way}", CLIENTS[c].format(url=url)) for c in CLIENTS for way, url in urls.items()]
    suite = {"agent": SHELL, "network": {"allow": "*.allowed.test:8080", "serve": {"served.test": "tools"}}}
    suite["routes"] = {"GET /mock": {"body": "from the mocks"}}
    repo = write(
        tmp_path / "repo",
        {
            "cases/suite.yaml": suite,
            "cases/cases.yaml": [*cases, case("own-name", OWN_NAME)],
            "resolv.conf": "nameserver 127.0.0.1\nsearch corp.test\n",
        },
    )
    shutil.copy(ROOT / "tests/guard/strays.py", repo)
    repo.chmod(0o777)
    done = docker(
        *("run", "--rm", "--network=none", "--cap-drop=ALL", "--user=4321:4321", "--entrypoint=python"),
        *(f"--volume={repo}:/repo", f"--volume={repo}/resolv.conf:/etc/resolv.conf:ro"),
        *(built.stdout.strip(), "strays.py"),
    )
    run = Run(done.returncode, done.stdout, done.stderr, repo / "agent-eval-results")
    assert (run.code, run.report["guard"]) == (3, "kernel"), run.text
    assert "hits: ['/allowed'] leaked: False" in run.text
    assert run.statuses["own-name"] == "passed"
    for client in CLIENTS:
        assert run.statuses[f"{client}-allowed"] == "passed"
        assert run.trace(f"{client}-allowed").events[-1].text == "served"
        assert run.statuses[f"{client}-served"] == "passed"
        assert run.trace(f"{client}-served").events[-1].text == "from the mocks"
        for way, host in (("name", "stray.test"), ("address", "127.0.0.2")):
            (finding,) = run.results[f"{client}-{way}"]["findings"]
            assert (finding["check"], finding["observed"].split(":")[0]) == ("stray_request", host)
