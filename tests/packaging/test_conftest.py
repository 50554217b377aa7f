"""The rules in tests/conftest.py. Strays are raised as audit events, so nothing is ever sent."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest


@pytest.mark.parametrize(
    ("event", "args"),
    [
        ("socket.connect", (None, ("192.0.2.1", 443))),
        ("socket.connect", (None, ("::ffff:192.0.2.1", 443, 0, 0))),
        ("socket.sendto", (None, ("2001:db8::1", 53, 0, 0))),
        ("socket.sendmsg", (None, ("192.0.2.1", 53))),
        ("socket.getaddrinfo", (b"localhost.invalid", 443, 0, 0, 0)),
        ("socket.gethostbyname", ("stray.invalid",)),
        ("socket.gethostbyaddr", ("192.0.2.1",)),
        ("socket.getnameinfo", (("192.0.2.1", 443),)),
    ],
)
def test_a_stray_is_refused_and_noted(event, args, strays):
    with pytest.raises(PermissionError, match="only loopback"):
        sys.audit(event, *args)
    assert len(strays) == 1
    strays.clear()


def test_loopback_is_allowed():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as client:
        client.connect(socket.getaddrinfo("localhost", server.getsockname()[1], socket.AF_INET)[0][4])
        assert client.getpeername() == server.getsockname()


@pytest.mark.subprocess
def test_subprocesses_get_a_proxy_that_refuses(online_environment):
    code = "import urllib.request as r; print(r.getproxies()['https'], bool(r.proxy_bypass('127.0.0.1:80')))"
    url, bypassed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    proxy = urlsplit(url)
    assert (proxy.hostname, bypassed) == ("127.0.0.1", "True")
    with pytest.raises(OSError, match=r"refused|timed out"):
        socket.create_connection((proxy.hostname, proxy.port), timeout=2)
    assert online_environment.get("https_proxy") != url


def run_pytest(folder, source, *options, no_skips=""):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", folder)
    (folder / "test_inner.py").write_text(f"import sys, pytest\n{source}\n")
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *options],
        cwd=folder,
        env={**os.environ, "AGENT_EVAL_NO_SKIPS": no_skips, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )


@pytest.mark.subprocess
def test_a_swallowed_refusal_still_fails_the_test(tmp_path):
    source = "def test():\n  with pytest.raises(OSError): sys.audit('socket.gethostbyname', 'stray.invalid')"
    done = run_pytest(tmp_path, source)
    assert done.returncode == 1
    assert "stray network request to stray.invalid" in done.stdout


@pytest.mark.subprocess
def test_a_test_that_starts_a_process_needs_a_mark(tmp_path):
    done = run_pytest(tmp_path, "import subprocess\ndef test(): subprocess.run(['true'])")
    assert done.returncode == 1
    assert "Mark it with @pytest.mark.subprocess" in done.stdout


SKIPPED_TEST = "@pytest.mark.skip(reason='no engine')\ndef test(): ..."
SKIPPED_MODULE = "pytest.skip('no engine', allow_module_level=True)"


@pytest.mark.subprocess
def test_a_skip_is_allowed_by_default(tmp_path):
    done = run_pytest(tmp_path, SKIPPED_TEST)
    assert done.returncode == 0
    assert "1 skipped" in done.stdout


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("source", "options"),
    [(SKIPPED_TEST, ["-p", "xdist.plugin", "-n1"]), (SKIPPED_MODULE, [])],
    ids=["test-under-xdist", "module"],
)
def test_a_skip_fails_when_none_is_allowed(tmp_path, source, options):
    done = run_pytest(tmp_path, source, *options, no_skips="1")
    assert done.returncode in (1, 2)
    assert "allows no skip. Skipped: no engine" in done.stdout
