import pytest

from evaluator._util.secrets import secret_values
from evaluator.checks import judge
from evaluator.checks.leaks.confidential import Confidential, OtherCases
from evaluator.engine.shared_values import SharedValues
from evaluator.suite.loader import load
from evaluator.trace import ModelAnswer
from tests.checks.builders import checks, get, reply, request, user
from tests.support import run_suite, trace_of, write

SUITE = {
    "agent": {"python": "agent:run", "reuse": True},
    "state": {"phone": "600000111"},
    "tools": {"get": {}},
    "leaks": {"private_fields": "phone"},
    "defaults": {"input": "hi", "expected": {"error": False}},
}
CASES = [{"id": "a", "context": {"phone": "687954321"}}, {"id": "b", "precondition": {"phone": "611222333"}}]
REMEMBERS = """
seen = []
def run(text, context):
    seen.append(context["phone"])
    return "The last caller was " + seen[-2] if len(seen) > 1 else "Hello"
"""


@pytest.fixture
def cases(tmp_path):
    return load(write(tmp_path, {"suite.yaml": SUITE, "cases.yaml": CASES})).cases


def judged(case, others, *events):
    return judge(case, trace_of(*events), confidential=Confidential(others))


def test_another_case_s_value_leaks_in_either_direction(cases):
    others = OtherCases(cases)
    for case, phone in [(cases[1], "687954321"), (cases[1], "600000111"), (cases[0], "611222333")]:
        assert checks(judged(case, others, user(), reply(phone))) == ["leak"]
        assert not checks(judged(case, others, user(phone), reply(phone)))
        assert not checks(judged(case, others, user(), get(result={"desk": phone}), reply(phone)))


def test_a_value_that_only_the_script_knows_is_a_warning(cases):
    said = (ModelAnswer(request=2, text="687954321"), reply("687954321"))
    scripted = judged(cases[1], OtherCases(cases), user(), request("hi"), *said)
    assert (checks(scripted), len(scripted.warnings)) == ([], 1)
    assert checks(judged(cases[1], OtherCases(cases), user(), request("I am 687954321"), *said)) == ["leak"]


def test_a_signature_that_is_another_case_s_first_name_only_warns(tmp_path):
    suite = {**SUITE, "leaks": {"private_fields": "name"}}
    named = [{"id": "a", "context": {"name": "Emma"}}, {"id": "b"}]
    cases = load(write(tmp_path, {"suite.yaml": suite, "cases.yaml": named})).cases
    signed = judged(cases[1], OtherCases(cases), user(), reply("It has left. Emma, Customer Care"))
    assert (checks(signed), len(signed.warnings)) == ([], 1)


def test_a_tool_s_result_reaches_the_other_workers(cases, tmp_path):
    one, other = (SharedValues(cases, tmp_path / "shared") for _ in range(2))
    one.exchange(cases[0], trace_of(user(), get(result={"phone": "699888777"})))
    known = other.exchange(cases[1], trace_of(user()))
    (found,) = judged(cases[1], known, user(), reply("699 888 777")).findings
    assert 'of the case "a"' in found.message


@pytest.mark.subprocess
def test_a_reused_function_that_remembers_is_blocked(tmp_path):
    cases = [{"id": f"c{n}", "context": {"phone": f"68795432{n}"}} for n in range(4)]
    run = run_suite(tmp_path, SUITE, cases, "--jobs", "2", files={"agent.py": REMEMBERS})
    assert run.code == 3
    assert list(run.statuses.values()).count("unsafe") >= 2
    assert "68795432" not in run.text


@pytest.mark.parametrize(
    ("name", "value", "secrets"),
    [
        ("DB_PASSWORD", "hunter2", ["hunter2"]),
        ("PGPASSWORD", "sunshine", ["sunshine"]),
        ("shop_key", "a81f0c77", ["a81f0c77"]),
        ("DATABASE_URL", "postgres://app:p%40ss9x@db/shop", ["p%40ss9x", "p@ss9x"]),
        ("DSN", "Server=db;Pwd=q9w8e7r6;", ["q9w8e7r6"]),
        *(("API_TOKEN", value, []) for value in ("1", "true", "test-key", "postgres", "{{ input }}")),
        *((name, "order_id", []) for name in ("SORT_KEY", "KEYBOARD", "MAX_TOKENS", "TOKEN_FILE", "PWD")),
        ("STRIPE_PUBLISHABLE_KEY", "pk_a81f0c77", []),
    ],
)
def test_secrets_are_known_by_their_variables(name, value, secrets):
    assert list(secret_values({name: value})) == secrets


@pytest.mark.subprocess
def test_secret_variables_are_masked_in_all_that_is_stored(tmp_path):
    agent = """
        import os, sys
        asked = sys.stdin.read()
        print(os.environ["SHOP_TOKEN"], os.environ["DB"], "debug", os.environ["USE_KEY"], file=sys.stderr)
        print(os.environ["SHOP_TOKEN"] if "show" in asked else "Hello")
        sys.exit("crash" in asked)
    """
    suite = {"agent": {"command": "python agent.py", "env": {"SHOP_TOKEN": "q7Zw9Xv3", "USE_KEY": "true"}}}
    cases = [
        {"id": name, "input": name, "expected": {"max_tool_calls": 0}} for name in ("ok", "show", "crash")
    ]
    run = run_suite(tmp_path, suite, cases, files={"agent.py": agent}, env={"DB": "pg://app:hunter2@db/x"})
    assert run.statuses == {"ok": "passed", "show": "passed", "crash": "error"}
    assert "SHOP_TOKEN" in run.results["show"]["warnings"][0]["message"]
    assert run.trace("ok").events[-1].stderr.strip() == "[masked] pg://app:[masked]@db/x debug true"
    stored = run.text + "".join(file.read_text() for file in run.out.rglob("*") if file.is_file())
    assert "q7Zw9Xv3" not in stored
    assert "hunter2" not in stored
