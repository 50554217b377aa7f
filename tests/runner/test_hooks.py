import pytest

from tests.agents.programs import SHELL, case, replies
from tests.support import run_suite

pytestmark = pytest.mark.subprocess


def sh(script):
    return ["sh", "-c", script]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    row = '"$AGENT_EVAL_WORKDIR/row"'
    verify = sh(f'grep -q changed {row} && grep -q \'"reply"\' "$AGENT_EVAL_TRACE" && test -f suite.yaml')
    turn = {"user": "echo ok", "expected": {"verify": sh(f"test -f {row}")}}
    cases = [
        case("both", f"cat {row}; echo changed > {row}", {"verify": verify}, setup=sh(f"echo full > {row}")),
        case("server", f"kill -0 $(cat {row}) && echo ok", setup=sh(f"sleep 600 & echo $! > {row}")),
        case("verify-fails", "echo ok", {"verify": sh("echo no such row; exit 1")}),
        {"id": "turn-verify-fails", "turns": [turn, {"user": f"touch {row}; echo ok"}]},
        case("verify-absent", "echo ok", {"verify": "no-such-program"}),
        case("verify-slow", "echo ok", {"verify": "sleep 600"}, timeout=0.5),
        case("setup-fails", "echo ok; exit 1", {"error": True}, setup=sh("exit 4")),
        case("setup-absent", "echo ok", setup="no-such-program"),
        case("setup-slow", "echo ok", setup="sleep 600", timeout=0.3),
    ]
    return run_suite(tmp_path_factory.mktemp("hooks"), {"agent": SHELL}, cases)


def test_setup_the_agent_and_verify_share_the_work_folder(run):
    assert run.statuses["both"] == "passed"
    assert replies(run, "both") == ["full"]


def test_what_setup_starts_lasts_for_the_case(run):
    assert run.statuses["server"] == "passed"


@pytest.mark.parametrize("name", ["verify-fails", "turn-verify-fails"])
def test_verify_goes_red(run, name):
    assert (run.statuses[name], run.checks(name)) == ("failed", ["verify"])


@pytest.mark.parametrize("name", ["verify-absent", "verify-slow"])
def test_a_verify_that_gives_no_answer_is_an_error(run, name):
    assert run.statuses[name] == "error"


@pytest.mark.parametrize("name", ["setup-fails", "setup-absent", "setup-slow"])
def test_the_agent_does_not_run_after_a_bad_setup(run, name):
    assert run.statuses[name] == "error"
    assert replies(run, name) == []
