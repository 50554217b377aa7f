"""What holds for every test: no stray network request, true marks, repeatable examples, no skip in CI."""

import fcntl
import hashlib
import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

SENDS = {"socket.connect", "socket.sendto", "socket.sendmsg"}
LOOK_UPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
refused_hosts = []


def host_of(event, args):
    """The host that an audit event reaches for; None for other events and for Unix sockets."""
    if event in LOOK_UPS:
        return args[0]
    if event == "socket.getnameinfo":
        return args[0][0]
    if event in SENDS and isinstance(args[1], tuple):
        return args[1][0]
    return None


def is_this_machine(host):
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() in ("", "localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def refuse_strays(event, args):
    host = host_of(event, args)
    if isinstance(host, bytes):
        host = host.decode(errors="replace")
    if isinstance(host, str) and not is_this_machine(host):
        refused_hosts.append(host)
        raise PermissionError(f"tests may reach only loopback, not {host}")


sys.addaudithook(refuse_strays)


@pytest.fixture(autouse=True)
def strays():
    """The hosts refused during this test. Any fails it, even if the code swallowed the refusal."""
    yield refused_hosts
    hosts = refused_hosts.copy()
    refused_hosts.clear()
    if hosts:
        pytest.fail(f"stray network request to {', '.join(hosts)}", pytrace=False)


SLOW_MARKS = {"subprocess", "sdk", "browser", "docker"}
MARKS_BY_FIXTURE = {"browser": "browser", "engine_environment": "docker"}
PROCESS_STARTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.system"}
started_processes = []


def note_process_start(event, args):
    if event in PROCESS_STARTS:
        started_processes.append(event)


sys.addaudithook(note_process_start)


def pytest_itemcollected(item):
    for fixture, mark in MARKS_BY_FIXTURE.items():
        if fixture in item.fixturenames:
            item.add_marker(mark)


@pytest.fixture(autouse=True)
def require_subprocess_mark(request):
    """Fails a test that starts a process without a mark, so that `make test-fast` stays fast."""
    yield
    marks = {mark.name for mark in request.node.iter_markers()}
    if started_processes and not marks & SLOW_MARKS:
        pytest.fail("this test starts a process. Mark it with @pytest.mark.subprocess", pytrace=False)


def pytest_runtest_logstart():
    started_processes.clear()


@pytest.fixture(scope="session", autouse=True)
def online_environment():
    """Give subprocesses a dead proxy. Yields the environment as it was, for tests that install packages."""
    original = dict(os.environ)
    # Bound but not listening: connections are refused, and nobody else can take the port.
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        variables = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), proxy)
        for name, value in {**variables, "no_proxy": "127.0.0.1,localhost,::1"}.items():
            patch.setenv(name, value)
            patch.setenv(name.upper(), value)
        yield original


def find_node():
    """The folder that holds Node 22 or newer, and its version."""
    tools = os.environ.get("AGENT_EVAL_TEST_TOOLS")
    for folder in [*([Path(tools, "bin").absolute()] if tools else []), *os.get_exec_path()]:
        if node := shutil.which("node", path=folder):
            version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
            major = version.removeprefix("v").partition(".")[0]
            if major.isdigit() and int(major) >= 22:
                return str(folder), version
    return pytest.skip("found no Node 22 or newer in $AGENT_EVAL_TEST_TOOLS/bin or on PATH")


@pytest.fixture(scope="session")
def node_project(online_environment):
    """`node_project(folder)` installs its locked packages, and returns the variables that find Node 22."""

    def install(folder):
        node_folder, version = find_node()
        # The tests' own Python stays first, for agents that say `python`.
        extra = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), node_folder, os.environ["PATH"]])}
        stamp = Path(folder, "node_modules", ".installed")
        with Path(folder, "package-lock.json").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Other xdist workers wait here.
            manifest = Path(folder, "package.json").read_bytes()
            wanted = f"{version} {hashlib.sha256(manifest + lock.read()).hexdigest()}"
            if not stamp.exists() or stamp.read_text() != wanted:
                done = subprocess.run(
                    ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"],
                    cwd=folder,
                    env={**online_environment, **extra},
                    capture_output=True,
                    text=True,
                    timeout=600,
                )
                if done.returncode:
                    pytest.fail(f"npm ci failed in {folder}:\n{done.stdout}{done.stderr}", pytrace=False)
                stamp.parent.mkdir(exist_ok=True)
                stamp.write_text(wanted)
        return extra

    return install


@pytest.fixture(scope="session")
def frameworks_python(online_environment):
    """The Python of an environment with Google ADK and Strands, whose pins clash with the tests' own."""
    checkout = Path(__file__).parents[1]
    folder = checkout / ".venv-frameworks"
    stamp = folder / "installed"
    python = str(folder / "bin" / "python")
    with (checkout / "requirements" / "frameworks.txt").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Other xdist workers wait here.
        wanted = f"{sys.version} {hashlib.sha256(lock.read()).hexdigest()}"
        if not stamp.exists() or stamp.read_text() != wanted:
            venv.create(folder, clear=True, symlinks=True)
            command = [
                sys.executable,
                "-m",
                "pip",
                "--python",
                python,
                "install",
                "--no-deps",
                "--no-compile",
            ]
            command += ["--require-hashes", "--only-binary", ":all:", "-r", lock.name]
            done = subprocess.run(
                command, env=online_environment, capture_output=True, text=True, timeout=600
            )
            if done.returncode:
                pytest.fail(f"pip failed in {folder}:\n{done.stdout}{done.stderr}", pytrace=False)
            stamp.write_text(wanted)
    return python


def fail_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("AGENT_EVAL_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"AGENT_EVAL_NO_SKIPS=1 allows no skip. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
