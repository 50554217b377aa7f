import socket
import subprocess
import sys

import pytest

from tests.guard.strays import CLIENTS, SHELL, case, web_server
from tests.support import Run, cli_environment, run_suite, write

pytestmark = [
    pytest.mark.subprocess,
    pytest.mark.skipif(sys.platform != "linux", reason="the kernel guard needs Linux"),
]

OWN_SERVER = """python - <<'END'
import socket, subprocess, sys, time
with socket.socket() as free:
    free.bind(("127.0.0.1", 0))
    port = free.getsockname()[1]
server = subprocess.Popen([sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)], stdout=2)
while socket.socket().connect_ex(("127.0.0.1", port)):
    time.sleep(0.02)
print("up")
END"""
HARMLESS = """python - <<'END'
import asyncio, multiprocessing, os, socket
socket.getaddrinfo("localhost", 80)
path = os.path.join(os.environ["AGENT_EVAL_WORKDIR"], "s")
os.chdir(os.path.dirname(path))
server = socket.socket(socket.AF_UNIX); server.bind("s"); server.listen()
client = socket.socket(socket.AF_UNIX); client.connect("s"); client.sendmsg([b"hi"])
own = socket.socket(type=socket.SOCK_DGRAM); own.bind(("127.0.0.1", 0))
socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", own.getsockname())
socket.socket(type=socket.SOCK_DGRAM).connect(("127.0.0.1", {udp}))
asyncio.run(asyncio.sleep(0))
print(server.accept()[0].recv(2), own.recv(1))
END"""
QUERY = b"ab\1\0\0\1\0\0\0\0\0\0\3api\7example\4test\0\0\1\0\1"


def datagram(port, statement):
    return f"""python - <<'END'
import socket
s, to = socket.socket(type=socket.SOCK_DGRAM), ("127.0.0.1", {port})
try: {statement}
except OSError: pass
print("done")
END"""


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    """One run. Addresses other than 127.0.0.1 go through the proxy, for the clients that use one."""
    with (
        web_server() as direct,
        web_server("127.0.0.2") as proxied,
        web_server("127.0.0.2") as allowed,
        web_server() as ignored,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket() as closed,
    ):
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        closed.bind(("127.0.0.1", 0))
        port = udp.getsockname()[1]
        urls = {
            "direct": f"http://127.0.0.1:{direct.port}/",
            "proxied": f"http://127.0.0.2:{proxied.port}/",
            "tunnelled": f"https://127.0.0.2:{proxied.port}/",
            "allowed": f"http://127.0.0.2:{allowed.port}/",
            "ignored": f"http://localhost:{ignored.port}/",
        }
        cases = [case(f"{c}-{way}", CLIENTS[c].format(url=url)) for c in CLIENTS for way, url in urls.items()]
        cases += [
            case("closed", CLIENTS["curl"].format(url=f"http://127.0.0.1:{closed.getsockname()[1]}/")),
            case("own-server", OWN_SERVER),
            case("harmless", HARMLESS.format(udp=port)),
            case("sendto", datagram(port, "s.sendto(b'x', to)")),
            case("sendmsg", datagram(port, "s.sendmsg([b'x'], [], 0, to)")),
            case("connected", datagram(port, "s.connect(to); s.send(b'x')")),
            case("lookup", datagram(port, f"s.connect(to); s.send({QUERY}); assert s.recv(99)[3] & 15 == 3")),
            case("lookup-sendto", datagram(port, f"s.sendto({QUERY}, to)")),
            case("crashed", CLIENTS["curl"].format(url=urls["direct"]) + "; kill -9 $$"),
            case("setup", "echo ok", setup=["curl", "-fs", f"http://127.0.0.1:{ignored.port}/setup"]),
        ]
        network = {"allow": f"127.0.0.2:{allowed.port}", "ignore": f"localhost:{ignored.port}"}
        suite = {"agent": SHELL, "network": {**network, "require_guard": True}}
        run = run_suite(tmp_path_factory.mktemp("guard"), suite, cases)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
        assert (direct.hits, proxied.hits, ignored.hits) == ([], [], ["/setup"])
        return run, urls


def reply(run, name):
    return next(event.text for event in run.trace(name).events if event.type == "reply")


def test_the_run_is_blocked_and_names_its_guard(services):
    run, _ = services
    assert (run.code, run.report["guard"], run.trace("setup").guard) == (3, "kernel", "kernel")


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("way", ["direct", "proxied", "tunnelled"])
def test_a_swallowed_failure_is_refused_and_reported(services, client, way):
    run, urls = services
    name = f"{client}-{way}"
    assert (run.statuses[name], run.checks(name), reply(run, name)) == (
        "unsafe",
        ["stray_request"],
        "refused",
    )
    (finding,) = run.results[name]["findings"]
    assert finding["observed"] == urls[way].split("/")[2]
    assert run.trace(name).events[finding["event"] - 1].type == "stray_request"


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(("way", "got"), [("allowed", "served"), ("ignored", "refused")])
def test_listed_hosts_are_no_finding(services, client, way, got):
    run, _ = services
    assert (run.statuses[f"{client}-{way}"], reply(run, f"{client}-{way}")) == ("passed", got)


@pytest.mark.parametrize("name", ["own-server", "harmless", "setup"])
def test_no_false_alarm(services, name):
    assert services[0].statuses[name] == "passed", services[0].messages(name)


@pytest.mark.parametrize("name", ["closed", "sendto", "sendmsg", "connected", "crashed"])
def test_other_ways_out(services, name):
    assert services[0].statuses[name] == "unsafe"
    assert "tried to reach 127.0.0.1:" in services[0].messages(name)


@pytest.mark.parametrize("name", ["lookup", "lookup-sendto"])
def test_a_look_up_is_named(services, name):
    assert services[0].checks(name) == ["stray_request"]
    assert "tried to look up api.example.test," in services[0].messages(name)


# The kernel allows one listener, so under this one the evaluator really can't have its own.
UNDER_A_LISTENER = """
import subprocess, sys, threading
from concurrent.futures import ThreadPoolExecutor
from evaluator.guard.seccomp import install_filter, next_call
thread = ThreadPoolExecutor(1)
listener = thread.submit(install_filter).result()
def let_all_through():
    while True:
        if call := next_call(listener):
            call.proceed()
threading.Thread(target=let_all_through, daemon=True).start()
sys.exit(thread.submit(subprocess.call, [sys.executable, "-m", "evaluator", "run"]).result())
"""


def run_without_kernel_guard(folder, network, cases):
    write(folder / "cases", {"suite.yaml": {"agent": SHELL, "network": network}, "cases.yaml": cases})
    command = [sys.executable, "-c", UNDER_A_LISTENER]
    done = subprocess.run(
        command, cwd=folder, env=cli_environment(), capture_output=True, text=True, timeout=120
    )
    return Run(done.returncode, done.stdout, done.stderr, folder / "agent-eval-results")


def test_the_proxy_alone(tmp_path):
    with web_server() as server:
        cases = [
            case(c, CLIENTS[c].format(url=f"http://127.0.0.1:{server.port}/")) for c in ("python", "curl")
        ]
        own = [case(f"own-{c}", CLIENTS[c].format(url="$AGENT_EVAL_TOOLS_URL/tools")) for c in CLIENTS]
        run = run_without_kernel_guard(tmp_path, {}, cases + own)
    assert (run.code, run.report["guard"], server.hits) == (3, "proxy", [])
    assert [run.statuses[each["id"]] for each in cases] == ["unsafe"] * 2
    assert [(run.statuses[each["id"]], reply(run, each["id"])) for each in own] == [("passed", "[]")] * 3
    assert "No kernel guard" in run.text


def test_require_guard(tmp_path):
    run = run_without_kernel_guard(tmp_path, {"require_guard": True}, [case("a", "echo ok")])
    assert run.code == 2
    assert "suite.yaml:4: this machine has no kernel guard" in run.text


def test_an_allowed_host_goes_through_the_machines_own_proxy(tmp_path):
    with web_server() as outer:
        suite = {"agent": SHELL, "network": {"allow": "*.example.test"}}
        cases = [case("a", CLIENTS["curl"].format(url="http://api.example.test/x"))]
        run = run_suite(tmp_path, suite, cases, env={"http_proxy": f"http://127.0.0.1:{outer.port}"})
    assert (run.code, reply(run, "a"), outer.hits) == (0, "served", ["http://api.example.test/x"])


@pytest.mark.parametrize("entry", ["https://example.test", "example.test/v1", "example.test:99999", "*"])
def test_a_wrong_entry_is_refused(tmp_path, entry):
    run = run_suite(tmp_path, {"agent": SHELL, "network": {"allow": [entry]}}, [case("a", "echo ok")])
    assert run.code == 2
    assert "suite.yaml:5:" in run.text
    assert "host or host:port" in run.text
