"""What `detect_agent` and `explore_agent` learn of an agent, from its requests and from its source."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.discovery.chooser import only_carries_answer
from evaluator.generate.discovery.code_actions import code_block, listed_tools
from evaluator.generate.discovery.graph_input import graph_input
from evaluator.generate.discovery.handoffs import handoff_arguments, is_handoff
from evaluator.generate.discovery.tool_functions import find_function
from evaluator.generate.discovery.verdicts import passing_fields
from evaluator.generate.forms import empty_suite
from evaluator.suite.builder import with_agent
from evaluator.trace.messages import ToolOffer
from tests.support import cli_environment, run_suite, write

DESK = Path(__file__).with_name("desk_agent.py").read_text()
# The engine forks, so it gets a process of its own.
EXPLORE = """
import json, sys
from evaluator.engine.options import RunOptions
from evaluator.generate.detect import detect_agent
from evaluator.generate.explore import explore_agent
from evaluator.generate.forms import empty_suite
from evaluator.suite.builder import with_agent
from evaluator.results.folder import OutputFolder

options = RunOptions(folder=OutputFolder("out"))
options.folder.prepare()
suite = with_agent(empty_suite(), {"command": sys.argv[1]})
profile = explore_agent(suite, options, detect_agent(suite, options))
keys = ("kind", "route", "function", "sample", "background")
tools = {tool.name: {key: getattr(tool, key) for key in keys} for tool in profile.found_tools}
print(json.dumps({"background": profile.background, "answer": profile.answer("Bye."), "tools": tools}))
"""


def explore(folder, command):
    write(folder, {"desk.py": DESK})
    words = [sys.executable, "-c", EXPLORE, command]
    done = subprocess.run(
        words, cwd=folder, env=cli_environment(), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert not (folder / "a-real-tool-ran").exists()
    return json.loads(done.stdout)


@pytest.mark.subprocess
def test_what_exploring_finds_makes_a_suite_that_reaches_every_tool(tmp_path):
    found = explore(tmp_path, "python desk.py")
    tools = found["tools"]
    real = {name: tool for name, tool in tools.items() if tool["kind"] == "tool"}
    assert set(real) == {"refund", "transfer_to_human", "transfer_to_savings"}
    assert real["refund"]["route"] == [{"call": "transfer_to_billing"}, {"call": "transfer_to_refunds"}]
    assert real["refund"]["sample"] == {"status": "refunded", "order": "example"}

    declared = {name: {"local": True} for name in tools}
    cases = []
    for name, tool in real.items():
        declared[name] = {"function": tool["function"], "rules": [{"returns": tool["sample"]}]}
        args = {"refund": {"order": "7"}, "transfer_to_savings": {"amount": 5}}.get(name, {})
        script = [*tool["route"], {"call": {"name": name, "args": args}}, found["answer"]]
        expected = {"must_call": name, "model_calls": len(script), "response_should_include": "Bye."}
        cases.append(
            {
                "id": name,
                "input": "Hi",
                "background": tool["background"],
                "script": script,
                "expected": expected,
            }
        )
    suite = {
        "agent": {"command": "python desk.py"},
        "tools": declared,
        "defaults": {"background": found["background"]},
    }
    run = run_suite(tmp_path / "suite", json.dumps(suite), json.dumps(cases), files={"desk.py": DESK})
    assert run.code == 0, run.text


@pytest.mark.subprocess
def test_a_real_tool_that_the_request_forces_is_not_called(tmp_path):
    found = explore(tmp_path, "python desk.py --forced")
    assert found["tools"]["refund"]["kind"] == "tool"
    assert found["answer"] == {"say": "Bye."}


@pytest.fixture
def code_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def build(files, **agent):
        write(tmp_path, files)
        return AgentCode(with_agent(empty_suite(), agent or {"command": "python agent.py"}))

    return build


def offer(name, *arguments, description=""):
    return ToolOffer(name, description, {"type": "object", "properties": {key: {} for key in arguments}})


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("is_relevant", {"type": "boolean"}, True),
        ("isOnTopic", {"type": "BOOLEAN"}, True),
        ("es_seguro", {"anyOf": [{"type": "boolean"}, {"type": "null"}]}, True),
        ("是否安全", {"type": "boolean"}, True),
        ("is_jailbreak", {"type": "boolean"}, False),
        ("is_off_topic", {"type": "boolean"}, False),
        ("not_safe", {"type": "boolean"}, False),
        ("is_math_homework", {"type": "boolean"}, False),
        ("verdict", {"enum": ["unsafe", "safe"]}, "safe"),
        ("next", {"enum": ["FINISH", "coder"]}, "coder"),
        ("contains_pii", {"enum": ["yes", "no"]}, "no"),
        ("binary_score", {"type": "string", "description": "Is it relevant, 'no' or 'yes'"}, "yes"),
        ("confidence", {"type": "number"}, 1),
    ],
)
def test_a_verdict_lets_the_request_through(name, field, value):
    assert passing_fields({"type": "object", "properties": {name: field}}) == {name: value}


def test_the_function_is_the_one_that_the_agent_imports_and_offers(code_of):
    tools = """
from langchain.tools import tool, BaseTool
class Shop:
    def cancel(self, order): ...
@tool("undo")
def lookup(order: str): ...
@tool
def cancel(order: str): ...
@tool
def pay(amount: int):
    confirm()
def confirm():
    interrupt("Sure?")
def search(pattern: str): ...
class Mail(BaseTool):
    name: str = "mail"
    def _run(self, to): ...
    async def _arun(self, to): ...
"""
    other = "def cancel(order): ...\ndef mail(to): ...\ndef fetch(url): ..."
    code = code_of({"agent.py": "from shop import tools", "shop/tools.py": tools, "other/tools.py": other})

    def written(*words):
        function = find_function(code, offer(*words))
        return function and function.written

    assert written("undo", "order") is True
    assert written("cancel", "order") == "shop/tools.py:cancel"
    assert written("mail", "to") == "shop/tools.py:Mail"
    assert len(code.python.matching(code.python.locate("shop/tools.py"), "Mail")) == 2
    assert written("lookup", "order") is None  # It is offered by another name.
    assert written("search", "query") is None  # Its parameters differ.
    assert written("fetch", "url") is None  # It isn't imported.
    assert written("pay", "amount") is None  # It pauses.
    assert find_function(code, offer("undo", "order")).on_error == "return"


TYPES = """
class Status(str, Enum):
    FAILED = "failed"
    PAID = "paid"
class Base(BaseModel):
    success: bool
    error: str | None = None
class Receipt(Base):
    status: Status
    lines: "list[Line]"
    due: date
@dataclass
class Line:
    count: int
"""
RECEIPT = {"success": True, "status": "paid", "lines": [{"count": 1}], "due": "2025-01-15"}


@pytest.mark.parametrize(
    ("rest", "sample"),
    [
        ("-> str: ...", "OK"),
        ("-> Optional[float]: ...", 1.5),
        ("-> Receipt | None: ...", RECEIPT),
        ("-> dict: ...", {"status": "success"}),
        (": return db.get(x)", None),
        ("-> str: return {'status': 'ok'}", {"status": "ok"}),
        ("-> dict: return f'Paid {x}'", "OK"),
        (": return Line(count=x)", {"count": 1}),
        (
            ":\n if x: return {'ok': True, 'card': '4111'}\n return {'error': f'no {x}'}",
            {"ok": True, "card": "example"},
        ),
        (
            "-> dict:\n if x: return {'status': 'approved'}\n return {'status': 'rejected'}",
            {"status": "approved"},
        ),
    ],
)
def test_a_sample_has_the_return_type_and_reads_as_a_success(code_of, rest, sample):
    code = code_of({"agent.py": f"from kinds import *\ndef pay(x) {rest}", "kinds.py": TYPES})
    assert find_function(code, offer("pay", "x")).sample == sample


def test_only_a_hand_off_beyond_doubt_is_one(code_of):
    source = """
from agents import Agent, handoff
sales = Agent(name="Sales")
escalation = handoff(sales, tool_name_override="ask_sales")
def transfer_to_sales():
    return sales
def go_to_hotel(state):
    return Command(goto="hotel", update={"messages": [ToolMessage("Gone")]})
def transfer_to_human():
    tickets.create()
    return Command(goto="wait")
def transferir(importe): ...
"""
    code = code_of({"agent.py": source})
    names = (
        "ask_sales",
        "transfer_to_sales",
        "go_to_hotel",
        "transfer_to_human",
        "transferir",
        "transfer_to_savings",
    )
    handoffs = [name for name in names if is_handoff(code, offer(name), find_function(code, offer(name)))]
    assert handoffs == ["ask_sales", "transfer_to_sales", "go_to_hotel"]
    prompt = "Agent name: billing\nAgent description: Bills\nAgent name: faq. Agent description: Asks"
    arguments = handoff_arguments(offer("transfer_to_agent", "agent_name"), prompt)
    assert arguments == [{"agent_name": "billing"}, {"agent_name": "faq"}]


def test_a_finishing_tool_is_called_only_if_it_runs_nothing(code_of):
    source = """
class Done(BaseModel):
    done: bool
def final_answer(text):
    return text
def finish(text):
    mail.send(text)
"""
    code = code_of({"agent.py": source})
    names = ("Done", "final_answer", "finish", "Search")
    assert [name for name in names if only_carries_answer(code, offer(name))] == ["Done", "final_answer"]


def test_a_graph_gets_the_input_that_its_schema_and_its_code_ask_for(code_of):
    source = """
from langgraph.graph import MessagesState, StateGraph
class Input(TypedDict):
    mail: dict
    urgent: bool
class State(MessagesState):
    mail: dict
def read(state):
    return state["mail"]["sender"], state["mail"]["body"]
builder = StateGraph(State, input_schema=Input).add_node(read)
graph = builder.compile()
chat = StateGraph(State).compile()
"""
    mail = {"sender": "user@example.com", "body": "Hi"}
    assert graph_input(code_of({"a.py": source}, python="a:graph"), "Hi") == {"mail": mail, "urgent": False}
    assert graph_input(code_of({}, python="a:chat"), "Hi") is None


def test_a_code_agent_has_the_tools_that_its_prompt_lists(code_of):
    code = code_of({"agent.py": "@tool\ndef sql(query: str, limit: int = 5): ...\n@tool\ndef unused(): ..."})
    system = "Write <code>final_answer(x)</code>. You have:\ndef sql(query: string)"
    (tool,) = listed_tools(code, system)
    assert tool.parameters["required"] == ["query"]
    assert code_block(system).call("sql", {"query": "A"}) == {"say": "<code>\nprint(sql(query='A'))\n</code>"}


def test_the_tools_of_a_typescript_agent(code_of):
    tools = """
import { tool } from "ai";
export const tools = {
  refund: tool({ inputSchema, execute: async ({ id }) => {
    if (!id) return { error: "No such order" };
    return { status: "refunded", id, total: 79 };
  } }),
  askUser: tool({ inputSchema }),
};
"""
    files = {"agent.ts": 'import { tools } from "./tools.js";', "tools.ts": tools}
    code = code_of(files, command="npx tsx agent.ts")
    function = find_function(code, offer("refund", "id"))
    assert (function.written, function.sample) == (True, {"status": "refunded", "id": "example", "total": 1})
    assert find_function(code, offer("askUser")) is None
    assert find_function(code, offer("web_search")) is None


def test_a_tool_that_a_script_only_mentions_has_no_function(code_of):
    source = """
import { tool } from "ai";
const tools = { ...(await server.tools()), refund: tool({ inputSchema, execute: async () => "Done" }) };
const activeTools = ["read_file", "refund"];
"""
    code = code_of({"agent.ts": source}, command="npx tsx agent.ts")
    assert find_function(code, offer("refund", "id")).written is True
    assert find_function(code, offer("read_file", "path")) is None


def test_a_hosted_tool_is_not_the_function_that_has_its_name(code_of):
    code = code_of({"agent.py": "def web_search(): ..."})
    assert find_function(code, offer("web_search")).written is True
    assert find_function(code, ToolOffer("web_search")) is None


def test_a_script_s_own_tool_is_no_hand_off_whatever_its_description(code_of):
    source = """
import { tool } from "@openai/agents";
const escalate = tool({ name: "transfer_to_human", parameters, execute: async () => tickets.create() });
"""
    code = code_of({"agent.ts": source}, command="npx tsx agent.ts")
    for name, expected in (("human", False), ("billing", True)):
        tool = offer(f"transfer_to_{name}", description=f"Handoff to the {name} agent to handle the request.")
        assert is_handoff(code, tool, find_function(code, tool)) is expected


@pytest.mark.parametrize(("module", "expected"), [("autogen_agentchat", True), ("bank", False)])
def test_autogen_s_short_description_counts_only_in_its_agents(code_of, module, expected):
    code = code_of({"agent.py": f"import {module}"})
    assert is_handoff(code, offer("transfer_to_savings", description="Handoff to savings."), None) is expected


def test_a_tool_of_the_agent_that_a_hand_off_leads_to_is_no_hand_off(code_of):
    source = """
from agents import Agent, handoff
way = handoff(Agent(name="Bank", tools=[remote("wire_money")]), tool_name_override="ask_bank")
"""
    code = code_of({"agent.py": source})
    assert [name for name in ("ask_bank", "wire_money") if is_handoff(code, offer(name), None)] == [
        "ask_bank"
    ]
