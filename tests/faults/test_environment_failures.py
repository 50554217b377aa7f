import os
import resource
import socket
import subprocess
import sys

import pytest

from tests.agents.programs import FILES, PYTHON, TOOLS, case
from tests.faults.background_run import ended, shell_suite, started, wait_for
from tests.support import agent_eval, cli_environment, run_suite

pytestmark = pytest.mark.subprocess

RUN = [sys.executable, "-m", "evaluator", "run"]
# Root may write anywhere, until it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []


def reports(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}


def run_in(folder, command, **options):
    return subprocess.run(
        command, cwd=folder, env=cli_environment(), capture_output=True, text=True, **options
    )


def test_a_second_run_needs_a_folder_of_its_own(tmp_path):
    waits = case("waits", "touch up; until [ -f go ]; do sleep 0.02; done; echo no")
    shell_suite(tmp_path, waits, case("quick", "echo ok"))
    with started(tmp_path, "run", "--case", "waits") as first:
        wait_for((tmp_path / "cases/up").exists)
        refused = agent_eval("run", "--case", "quick", cwd=tmp_path)
        assert (refused.code, reports(refused.out)) == (2, {})
        assert "another run is writing here" in refused.stderr
        assert agent_eval("run", "--case", "quick", "--out", "other", cwd=tmp_path).code == 0
        (tmp_path / "cases/go").touch()
        assert ended(first, tmp_path).statuses == {"waits": "failed"}


@pytest.mark.parametrize("room", [100, 5_000])
def test_a_full_disk_leaves_no_report_that_passes(tmp_path, room):
    shell_suite(tmp_path)
    out = agent_eval("run", cwd=tmp_path).out
    done = run_in(tmp_path, RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (done.returncode, reports(out)) == (2, {})
    assert "can't be written" in done.stderr


@pytest.mark.parametrize("files_too", [False, True])
def test_a_read_only_folders_old_reports_are_emptied_or_named(tmp_path, files_too):
    shell_suite(tmp_path)
    out = agent_eval("run", cwd=tmp_path).out
    for path in [out, *(out.iterdir() if files_too else ())]:
        path.chmod(0o555)
    done = run_in(tmp_path, [*AS_A_USER, *RUN])
    assert done.returncode == 2
    if files_too:
        assert "an earlier run's report" in done.stderr
    else:
        assert set(reports(out).values()) == {b""}


@pytest.mark.parametrize("locale", [{"LANG": "C", "LC_ALL": "C"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}])
def test_odd_paths_and_ids_in_a_plain_locale_behind_a_dead_proxy(tmp_path, locale):
    ids = ["../x", "/x", "Case", "case", "订单 1", "订单 2", "a\\b", "."]
    cases = [
        case(name, "import backend; print('好', backend.call('look'))", {"output": "好 200"}) for name in ids
    ]
    (scratch := tmp_path / "临时 files").mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        names = ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
        env = dict.fromkeys(names, f"http://127.0.0.1:{closed.getsockname()[1]}")
        env |= {"no_proxy": "", "NO_PROXY": "", "TMPDIR": str(scratch), **locale}
        suite = {"agent": PYTHON, "tools": TOOLS}
        run = run_suite(tmp_path / "我的 项目", suite, cases, "--out", "结果 1", files=FILES, env=env)
    assert run.code == 0, run.text
    assert [run.trace(name).case for name in ids] == ids
    assert len({each.name.lower() for each in (run.out / "traces").iterdir()}) == len(ids)
