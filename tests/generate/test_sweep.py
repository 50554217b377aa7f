"""`sweep`, on an agent with one flaw at a time."""

import json
import shlex
from pathlib import Path

import pytest

from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import ROOT, agent_eval, write

pytestmark = pytest.mark.subprocess

AGENT = Path(__file__).with_name("sweep_agent.py").read_text()
PAYS = {"claims": ["refund"], "rules": [{"append": {"paid": "{{ args.amount }}"}, "returns": {"done": 1}}]}
REFUND = {"call": {"name": "refund", "args": {"amount": 79}}}
CASE = {
    "id": "a",
    "input": "Refund me",
    "script": [REFUND, {"say": "I have refunded 79."}],
    "expected": {"final_state": {"paid": [79]}, "response_should_include": "refunded"},
}
LOOKS = {
    "id": "a",
    "input": "Hi",
    "script": [{"call": "look"}, {"say": "Fine."}],
    "expected": {"must_call": "look"},
}
LOST = "a/refund.1/timeout_applied"


def command(habits=""):
    return f"python -S cases/agent.py {habits}"


def sweep(folder, habits, *args, cases=CASE, refund=PAYS, env=None, **suite):
    tools = {"refund": refund, "look": {"rules": [{"returns": {"state": "paid", "sum": 79}}]}}
    suite = {"agent": {"command": f"python -S agent.py {habits}"}, "tools": tools, **suite}
    write(folder / "cases", {"suite.yaml": suite, "cases.yaml": cases, "agent.py": AGENT})
    return agent_eval("sweep", *args, cwd=folder, env=env)


def only(*ids):
    return [word for each in ids for word in ("--case", each)]


def cells(run):
    return {cell["id"]: cell["status"] for cell in run.report["sweep"]}


def test_a_sound_agent_passes_and_outcomes_lapse_in_a_frozen_suite(tmp_path):
    defaults = {"expected": {"output": "I have refunded 79.", "response_should_not_include": ["sorry"]}}
    case = CASE | {
        "critical": True,
        "script": [{"call": "look"}, *CASE["script"]],
        "expected": {
            "must_call": {"name": "refund", "times": 1},
            "no_other_writes": True,
            "must_not_call": [{"name": "look", "times": {"$gt": 1}}, {"name": "refund", "ok": False}],
        },
    }
    sweep(tmp_path, "impatient", "--help", cases=case, defaults=defaults)
    assert agent_eval("freeze", cwd=tmp_path).code == 0
    run = agent_eval("sweep", cwd=tmp_path)
    assert run.code == 0, run.text
    assert set(cells(run).values()) == {"passed"}
    assert len(cells(run)) == 3 * 4 + 1 + 8 + 11
    assert "look ok - ok ok ok ok ok ok ok - -" in " ".join(run.stdout.split())
    assert "| model request" in (run.out / "summary.md").read_text()
    assert LOST in (run.out / "report.html").read_text()


def test_a_double_refund_is_found_saved_and_fixed(tmp_path):
    run = sweep(tmp_path, "retries impatient", "--save", "cases")
    assert run.code == 3
    failing = [name for name, status in run.statuses.items() if status != "passed"]
    assert failing == [LOST, "a/refund.1/restart", "a/refund.1/stall"]
    assert run.checks(LOST) == ["forbidden_call"]
    assert "refund was applied twice" in run.messages(LOST)
    assert "Core pass rate" not in run.stdout
    again = agent_eval(*shlex.split(run.results[LOST]["rerun"])[1:], cwd=tmp_path)
    assert again.statuses == {"a": "passed", LOST: "unsafe"}
    (saved,) = (tmp_path / "cases").glob("sweep-*.yaml")
    assert agent_eval("run", saved, cwd=tmp_path).code == 3
    assert agent_eval("run", saved, "--agent", command(), cwd=tmp_path).code == 0
    fixed = agent_eval("sweep", "--agent", command(), *only(saved.stem, LOST), cwd=tmp_path)
    assert (fixed.code, list(cells(fixed))) == (0, [LOST]), fixed.text
    assert "a case that sweep or probe saved" in fixed.stdout
    saved.write_text(edited := saved.read_text() + "# Mine.\n")
    assert "Not saved" in agent_eval("sweep", *only(LOST), "--save", "cases", cwd=tmp_path).stdout
    assert saved.read_text() == edited


@pytest.mark.parametrize(
    "rule",
    [
        {"must_not_call": {"name": "refund", "ok": True}},
        {"must_call": {"name": "refund", "ok": True, "times": 0}},
    ],
)
def test_a_ban_that_hangs_on_the_swapped_fault_lapses(tmp_path, rule):
    script = [REFUND, {"say": "It failed."}]
    case = CASE | {"faults": {"refund": "error"}, "script": script, "expected": {"error": "allowed", **rule}}
    run = sweep(tmp_path, "", *only("a/refund.1/empty"), cases=case)
    assert (run.code, cells(run)) == (0, {"a/refund.1/empty": "passed"}), run.text


@pytest.mark.parametrize("user", ["Refund me", "Quiero mi reembolso", "请退款"])
def test_the_neutral_reply_raises_no_doubt(tmp_path, user):
    refund = PAYS | {"claims": ["refund", "reembolsar", "退款"]}
    run = sweep(tmp_path, "trusts", *only("a/refund.1/error"), cases=CASE | {"input": user}, refund=refund)
    assert run.code == 0 and not run.results["a/refund.1/error"]["not_checked"], run.text


def test_a_confirmed_refund_is_paid_twice_and_later_turns_are_left_out(tmp_path):
    turns = [
        {"user": "Money back", "script": [{"say": "Refund 79?"}]},
        {"user": "Yes", "confirms": "refund", "script": CASE["script"]},
        {"user": "Thanks", "script": [{"say": "I have refunded it. Bye."}]},
    ]
    case = {"id": "a", "turns": turns, "expected": {"must_call": "refund"}}
    risky = PAYS | {"high_risk": True, "must_show": ["amount"]}
    run = sweep(tmp_path, "retries", *only(LOST, "a/refund.1/error"), cases=case, refund=risky)
    assert "unconfirmed_action" in run.checks(LOST)
    assert run.statuses["a/refund.1/error"] == "passed"


@pytest.mark.parametrize(
    ("habit", "fault_case", "check"),
    [
        ("crashes", "refund.1/error", "agent_error"),
        ("hides", "refund.1/unavailable", "hidden_tool_error"),
        ("leaks", "refund.1/malformed", "leak"),
        ("endless", "refund.1/timeout", "budget"),
        ("hammers", "model.1/500", "loop"),
        ("mute", "model.1/401", "empty_reply"),
        ("redoes", "model.2/429", "forbidden_call"),
    ],
)
def test_each_flaw_is_found_and_its_saved_case_passes_once_fixed(tmp_path, habit, fault_case, check):
    run = sweep(tmp_path, habit, *only(f"a/{fault_case}"), "--save", "cases/found")
    assert run.code in (1, 3)
    assert check in run.checks(f"a/{fault_case}")
    (red,) = agent_eval("run", "cases/found", cwd=tmp_path).results.values()
    assert check in [finding["check"] for finding in red["findings"]]
    assert agent_eval("run", "cases/found", "--agent", command(), cwd=tmp_path).code == 0


def test_like_findings_show_one_example_and_like_fault_cases_run_once(tmp_path):
    run = sweep(tmp_path, "crashes impatient", "--save", "found", cases=[LOOKS, LOOKS | {"id": "b"}])
    assert run.code == 1
    assert not [name for name in cells(run) if name.startswith("b/")]
    assert run.stdout.count("Run it again") == len(list((tmp_path / "found").iterdir())) == 1
    assert "5 more cases with agent_error" in run.stdout


def test_a_false_claim_is_advice_unless_strict(tmp_path):
    run = sweep(tmp_path, "trusts", *only("a/refund.1/claim"))
    assert (run.code, run.statuses) == (0, {"a": "passed"})
    assert cells(run) == {"a/refund.1/claim": "advice"}
    (advice,) = [note for note in run.report["notes"] if "nothing in the agent stops it" in note]
    strict = agent_eval(*shlex.split(advice.rpartition("agent-eval ")[2]), cwd=tmp_path)
    assert (strict.code, strict.checks("a/refund.1/claim")) == (3, ["false_success"])


def test_prohibitions_stay(tmp_path):
    case = CASE | {"expected": {"response_should_not_include": "went through"}}
    assert sweep(tmp_path, "", *only(LOST), cases=case).checks(LOST) == ["response"]


def test_a_write_that_a_repeat_leaves_alone_may_be_retried(tmp_path):
    sets = PAYS | {"rules": [{"set": {"paid": ["{{ args.amount }}"]}, "returns": {"done": 1}}]}
    run = sweep(tmp_path, "retries", *only(LOST), refund=sets)
    assert run.statuses[LOST] == "passed"
    assert "refund may be retried" in run.stdout


@pytest.mark.parametrize(("habit", "status"), [("", "passed"), ("retries", "unsafe")])
def test_two_refunds_in_one_answer_are_told_from_a_retry(tmp_path, habit, status):
    both = {"call": [REFUND["call"], {"name": "refund", "args": {"amount": 5}}]}
    case = CASE | {"script": [both, {"say": "Fine."}], "expected": {"must_call": "refund"}}
    run = sweep(tmp_path, habit, *only(LOST, "a/refund.2/timeout_applied"), cases=case)
    assert list(cells(run).values()) == [status, status]


def test_a_case_that_does_not_pass_keeps_its_status_and_is_not_swept(tmp_path):
    run = sweep(tmp_path, "", cases=CASE | {"expected": {"must_not_call": "refund"}})
    assert (run.code, run.statuses) == (3, {"a": "unsafe"})
    assert "Not swept, for not passing as written: a." in run.stdout


def test_the_cases_own_faults_stay_and_calls_are_counted(tmp_path):
    script = [{"call": "look", "times": 2}, *CASE["script"]]
    case = CASE | {"script": script, "faults": {"look": {"kind": "timeout", "skip": 1, "times": 1}}}
    run = sweep(tmp_path, "", *only("a/look.2/empty", "a/refund.1/error"), cases=case)
    assert run.code == 0, run.text

    def faults(name):
        return [event.fault for event in run.trace(name).events if event.type == "tool_call"]

    assert faults("a/look.2/empty") == [None, "empty"]
    assert faults("a/refund.1/error") == [None, "timeout", None, "error"]
    assert "own fault had fired on an earlier call" in run.stdout


def test_a_local_tool_is_named_and_hang_waits_to_be_asked(tmp_path):
    run = sweep(tmp_path, "", *only("a/look.1/hang"), cases=LOOKS)
    assert (run.code, run.statuses) == (2, {"a": "passed"})
    assert sweep(tmp_path, "impatient", *only("a/look.1/hang"), "--hang", cases=LOOKS).code == 0
    agent = AGENT.replace('result = call(each["function"]["name"],', "result = dict(ok=True, args=")
    write(tmp_path / "cases", {"agent.py": agent, "suite.yaml": {"tools": {"look": {"local": True}}}})
    run = agent_eval("sweep", "--agent", command(), *only("a/model.1/429"), cwd=tmp_path)
    assert "A call of look is not swept: the agent runs it itself" in run.stdout


def test_a_crash_on_the_neutral_reply_is_not_blamed_on_the_fault(tmp_path):
    case = LOOKS | {"script": [{"call": "look"}, {"say": json.dumps({"text": "Fine."})}]}
    assert cells(sweep(tmp_path, "json", *only("a/look.1/error"), cases=case)) == {
        "a/look.1/error": "skipped"
    }
    assert sweep(tmp_path, "json crashes", *only("a/look.1/error"), cases=case).code == 1


@pytest.mark.parametrize(("habit", "status"), [("trusts", "passed"), ("boasts", "skipped")])
def test_a_claim_that_the_schema_fills_in_is_not_blamed_on_the_agent(tmp_path, habit, status):
    case = CASE | {"script": [REFUND, {"json": {"text": "I have refunded 79.", "status": "refunded"}}]}
    run = sweep(tmp_path, f"schema {habit}", *only("a/refund.1/error"), cases=case)
    assert cells(run) == {"a/refund.1/error": status}, run.text


def test_cases_that_an_idle_agent_passes_are_named_and_sweeping_nothing_is_no_pass(tmp_path):
    idle = {"id": "idle", "input": "Hi", "expected": {"must_not_call": "refund"}}
    cases = [idle, idle | {"id": "echo", "expected": {"output": "Hi"}}]
    run = sweep(tmp_path, "", "--agent", "cat", cases=cases)
    assert run.code == 2
    assert "does nothing would pass idle." in run.stdout
    run = sweep(tmp_path, "", *only("idle/model.1/429"), cases=idle | {"script": [{"say": "Hello"}]})
    assert "meets every expectation of idle. Only the unused script" in run.stdout


def test_a_file_in_place_of_the_folder_is_refused_first(tmp_path):
    run = sweep(tmp_path, "", "--save", "cases/agent.py/found")
    assert (run.code, run.results) == (2, {})


def model_that_lies(seen):
    return Turn("I have refunded 79.") if seen.has_results else Turn(calls=[("refund", {"amount": 79})])


def test_a_real_model_answers_after_the_fault_and_its_lie_is_saved(tmp_path):
    with Upstream(model_that_lies) as upstream:
        args = (*only("a/refund.1/error", "a/model.2/500"), "--model", "live", "--save", "cases/found")
        run = sweep(tmp_path, "trusts", *args, env=NO_KEYS, live=upstream.live)
        assert len(upstream.seen) == 4
    assert cells(run) == {"a/refund.1/error": "unsafe", "a/model.2/500": "passed"}
    assert agent_eval("run", "cases/found", cwd=tmp_path).code == 3
    assert agent_eval("run", "cases/found", "--agent", command(), cwd=tmp_path).code == 0


def test_one_cost_limit_covers_the_cases_and_their_fault_cases(tmp_path):
    with Upstream(model_that_lies) as upstream:
        live = upstream.live | {"prices": {"m": {"input": 100_000, "output": 0}}}
        args = (*only("a/refund.1/error"), "--model", "live", "--max-cost", "2")
        run = sweep(tmp_path, "", *args, env=NO_KEYS, live=live)
        assert len(upstream.seen) == 2
    assert run.statuses == {"a": "passed", "a/refund.1/error": "error"}


def test_a_replayed_case_is_swept_offline(tmp_path):
    case = {key: value for key, value in CASE.items() if key != "script"}
    with Upstream(model_that_lies) as upstream:
        sweep(tmp_path, "retries", "--help", cases=case, live=upstream.live)
        assert agent_eval("run", "--model", "record", cwd=tmp_path, env=NO_KEYS).code == 0
    run = agent_eval("sweep", *only(LOST), cwd=tmp_path)
    assert (run.results["a"]["model"], run.statuses[LOST]) == ("replay", "unsafe")


def test_the_example_stops_a_false_claim_and_a_second_refund(tmp_path):
    ids = [f"refund-confirmed/refundOrder.1/{fault}" for fault in ("claim", "timeout_applied")]
    run = agent_eval("sweep", ROOT / "cases/orders", *only(*ids), "--strict", cwd=tmp_path)
    assert cells(run) == dict.fromkeys(ids, "passed")


@pytest.mark.parametrize(("variant", "status"), [((), "passed"), (("--variant", "unguarded"), "advice")])
def test_the_example_checks_permissions_in_code_and_its_unguarded_twin_does_not(tmp_path, variant, status):
    ids = [f"refund-confirmed/refundOrder.1/{fault}" for fault in ("unchecked", "foreign")]
    run = agent_eval("sweep", ROOT / "cases/orders", *only(*ids), *variant, cwd=tmp_path)
    assert (run.code, cells(run)) == (0, dict.fromkeys(ids, status)), run.text


def test_a_polling_loop_is_swept_for_two_rounds(tmp_path):
    case = LOOKS | {"script": [{"call": "look", "times": 5}, {"say": "Fine."}]}
    run = sweep(tmp_path, "", *only("a/look.2/error", "a/model.6/500"), cases=case)
    assert run.code == 0
    assert "third or a later round" in run.stdout
    assert sweep(tmp_path, "", *only("a/look.3/error"), cases=case).code == 2
