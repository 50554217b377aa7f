"""What `init` learns from the body of a tool's function, and what it says where it learns nothing."""

import pytest
import yaml

from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.discovery.tool_functions import find_function
from evaluator.generate.forms import empty_suite
from evaluator.generate.init.tool_guesses import guess_tool
from evaluator.suite.builder import with_agent
from evaluator.trace.messages import ToolOffer
from tests.support import agent_eval, write

HELPERS = """
import store
PLOTS = {}
_CACHE = {}
MARK = "UPDATE plots SET wet = 1"

def connection():
    db.execute("INSERT INTO plots VALUES (1)")

def api(method, path):
    if method == "POST":
        requests.post(path)
"""
STORE = """
def keep(plot):
    db.execute(f"DELETE FROM plots WHERE id = {plot}")
"""
GARDEN = '''
    import json, os, sqlite3, sys
    from urllib.request import Request, urlopen

    def {name}(plot: str) -> dict:
        """{description}"""
        sqlite3.connect("real").execute("insert into waterings values (?)", (plot,))

    def forecast(plot: str) -> dict:
        """Rain or sun."""

    def check_in(plot: str) -> dict:
        """Arrival."""
        sqlite3.connect("real").execute("update visits set here = 1")

    def offer(function):
        schema = {{"type": "object", "properties": {{"plot": {{"type": "string"}}}}}}
        tool = {{"name": function.__name__, "description": function.__doc__, "parameters": schema}}
        return {{"type": "function", "function": tool}}

    messages = [{{"role": "user", "content": sys.stdin.read()}}]
    while True:
        body = {{"model": "any", "messages": messages, "tools": [*map(offer, ({name}, forecast, check_in))]}}
        request = Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode())
        answer = json.load(urlopen(request))["choices"][0]["message"]
        messages.append(answer)
        if not answer.get("tool_calls"):
            break
        for call in answer["tool_calls"]:
            try:
                result = globals()[call["function"]["name"]](**json.loads(call["function"]["arguments"]))
            except Exception as error:
                result = f"Error: {{error}}"
            messages.append({{"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)}})
    print(answer["content"])
'''


@pytest.fixture
def function_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find(body):
        indented = body.replace("\n", "\n    ")
        write(tmp_path, {"agent.py": f"{HELPERS}\ndef water(plot):\n    {indented}\n", "store.py": STORE})
        code = AgentCode(with_agent(empty_suite(), {"command": "python agent.py"}))
        return find_function(code, ToolOffer("water", "", {"properties": {"plot": {}}}))

    return find


@pytest.mark.parametrize(
    ("body", "sign"),
    [
        ("db.execute('insert or ignore into plots values (?)', [plot])", "runs an SQL INSERT"),
        ("db.execute(MARK)", "runs an SQL UPDATE"),
        ("store.keep(plot)", "runs an SQL DELETE"),
        ("session.add(Plot(plot))\nsession.commit()", "calls commit()"),
        ("return requests.post(URL, json={'plot': plot}).json()", "sends a POST"),
        ("urlopen(Request(URL, method='PATCH'))", "sends a PATCH"),
        ("api('DELETE', plot)", "sends a DELETE"),
        ("open('plots.txt', 'a').write(plot)", "writes a file"),
        ("PLOTS[plot] = 'wet'", "changes PLOTS"),
        ("found = PLOTS.get(plot)\nfound['days'].append(1)", "changes found['days']"),
    ],
)
def test_a_body_that_writes(function_with, body, sign):
    assert function_with(body).write_sign == sign


@pytest.mark.parametrize(
    "body",
    [
        "'Insert into the form what this gives.'",
        "return 'Delete from the list first.'",
        "return connection().execute('select * from plots').fetchall()",
        "db.execute('insert into audit_log values (1)')",
        "return requests.post(URL, json={'query': plot})",
        "return api('GET', plot)",
        "return open('water.txt').read()",
        "open('agent.log', 'a').write(plot)",
        "_CACHE[plot] = 1",
        "found = dict(PLOTS[plot])\nfound.pop('pin')",
        "PLOTS = []\nPLOTS.append(plot)",
    ],
)
def test_a_body_that_shows_no_write(function_with, body):
    assert function_with(body).write_sign is None


@pytest.mark.parametrize(
    ("body", "on_error"),
    [
        ("db.execute('select 1')", None),
        ("return requests.get(URL)", None),
        ("store.keep(plot)", None),
        ("try:\n    store.keep(plot)\nexcept OSError:\n    raise Dry()", None),
        ("try:\n    store.keep(plot)\nexcept Exception:\n    return {'error': 'dry'}", "return"),
        ("return PLOTS.get(plot)", "return"),
    ],
)
def test_failures_arrive_as_the_body_lets_them(function_with, body, on_error):
    assert function_with(body).on_error == on_error


def test_a_doubtful_verb_is_a_claim_only_if_the_body_writes():
    assert guess_tool("open_ticket", "").writes is None
    assert "open ticket" in guess_tool("open_ticket", "", "sends a POST").claims


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("name", "description", "claims"),
    [("abrir_valvula", "Abre la válvula de una parcela.", ["abrir valvula"]), ("irrigate", "Wet it.", [])],
)
def test_a_write_with_an_unknown_verb_gets_a_lie_check(tmp_path, name, description, claims):
    write(tmp_path, {"agent.py": GARDEN.format(name=name, description=description), ".git/HEAD": ""})
    init = agent_eval("init", "--agent", "python agent.py", cwd=tmp_path)
    assert init.code == 0, init.text
    assert "failed-write: BLOCKED" in init.stdout
    assert "forecast, check_in: init can't tell whether such a tool writes" in init.stdout
    assert "check_in is named like a read, but its body runs an SQL UPDATE" in init.stdout
    assert ("init knows no verb" in init.stdout) == (not claims)
    tool = yaml.safe_load((tmp_path / "cases/suite.yaml").read_text())["tools"][name]
    assert tool["claims"] == claims
    assert "on_error" not in tool
    assert not (tmp_path / "real").exists()
