"""Working out an agent's form: from its source, from a service's own words, and by running it."""

import json
import socket
from dataclasses import replace

import pytest
import yaml

from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.engine.trials import keep_warm
from evaluator.errors import InvalidInput
from evaluator.generate.detect import ANSWER
from evaluator.generate.forms import AgentTarget, agent_block, choose_form, empty_suite
from evaluator.generate.forms.answers import RawAnswer
from evaluator.generate.forms.requests import body_schema, learn_from_refusal, shape_from_schema
from evaluator.generate.forms.sources import read_program
from evaluator.results.folder import OutputFolder
from evaluator.suite.loader import load
from tests.support import write

LLM = """
    import json, os, urllib.request

    def ask(text):
        body = json.dumps({"model": "any", "messages": [{"role": "user", "content": text}]}).encode()
        answer = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
        return json.load(answer)["choices"][0]["message"]["content"]
"""
SERVICE = """
    import json, os, uuid
    from http.server import BaseHTTPRequestHandler, HTTPServer
    from llm import ask

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {"paths": {"/chat": {"post": {}}}})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path != "/chat":
                self.answer(404, {})
            elif "frase" not in body:
                self.answer(400, {"error": "falta el campo 'frase'"})
            else:
                self.answer(200, {"chat_id": uuid.uuid4().hex, "data": {"texto": ask(body["frase"])}})

        def answer(self, status, data):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(data).encode())

    print("started", file=open("starts", "a"), flush=True)
    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
SPINNING_LOOP = """
    from llm import ask
    print("Welcome")
    while True:
        try:
            print(ask(input("You: ")))
        except Exception as error:
            print(error)
"""
NEEDS_A_CONTEXT = """
    from dataclasses import dataclass
    from pydantic_ai import Agent

    @dataclass
    class Deps:
        user: str

    helper = Agent("openai:any", deps_type=Deps, instructions=lambda run: run.deps.user)
"""
FILES = {
    "llm.py": LLM,
    "service.py": SERVICE,
    "spins.py": SPINNING_LOOP,
    "needs.py": NEEDS_A_CONTEXT,
    "flag.py": "import llm, sys; print(llm.ask(sys.argv[sys.argv.index('--query') + 1]))",
    "cold.py": "import llm, sys; assert 'agent_eval_host' not in sys.modules; print(llm.ask(input()))",
    "lingers.py": "import llm, sys; print(llm.ask(input()), flush=True); sys.stdin.read()",
    "crew.py": "class Crew: kickoff = None\nagent = Crew()",
    "busy.py": "while True: pass",
    "chat.py": "import llm\ndef main():\n    while True: print(llm.ask(input()))",
    "prompts.py": "import llm\nwhile True: print(llm.ask(input()))",
    "broken.py": "import absent_library",
    "shop/__main__.py": "from .cli import main; main()",
    "shop/cli.py": "import llm, sys\ndef main():\n    for line in sys.stdin: print(llm.ask(line))",
}


@pytest.fixture
def options(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    folder = OutputFolder(tmp_path / "out")
    folder.prepare()
    with keep_warm(RunOptions(folder=folder)) as warm:
        yield warm


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("agent", "block"),
    [
        ("python -u spins.py", {"python": "spins.py", "io": "repl"}),
        ("python -m shop", {"python": "-m shop", "io": "repl"}),
        ("flag.py", {"python": "flag.py --query {{ input }}"}),
        ("python cold.py", {"command": "python cold.py"}),
        ("env python lingers.py", {"command": "env python lingers.py"}),
    ],
)
def test_a_programs_form_is_found(options, tmp_path, agent, block):
    suite, profile = choose_form(AgentTarget(agent=agent), options)
    assert agent_block(suite, tmp_path) == {**block, "cwd": "."}
    assert profile.reply.text == ANSWER


@pytest.mark.sdk
def test_a_file_that_only_defines_an_object_is_run_with_a_context(options):
    suite, profile = choose_form(AgentTarget(agent="python needs.py"), options)
    assert (suite.agent.python, profile.reply.text) == (("needs.py:helper",), ANSWER)
    assert suite.document["defaults"] == {"context": {"user": "test"}}


@pytest.mark.subprocess
def test_a_service_is_started_once_to_find_its_route_body_reply_and_conversation(options, tmp_path):
    suite, _ = choose_form(AgentTarget(url="/chat", start="python service.py"), options)
    assert agent_block(suite, tmp_path)["http"] == {
        "start": "python service.py",
        "url": "/chat",
        "body": {"frase": "{{ input }}", "chat_id": "{{ captured.thread }}"},
        "reply": "data.texto",
        "capture": {"thread": "chat_id"},
    }
    assert (tmp_path / "starts").read_text() == "started\n"


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("target", "cure"),
    [
        ({"agent": "crew.py"}, "write --agent crew.py:answer"),
        ({"agent": "crew:agnt"}, "Write --agent crew:agent"),
        ({"agent": "crew:Crew"}, 'is a class. Add "agent = Crew(...)", and write --agent crew:agent'),
        ({"agent": "crew.agent"}, "Write --agent crew:agent"),
        ({"agent": "crw:agent"}, "Write --agent crew.py:agent"),
        ({"agent": "cli.py:main"}, "Write --agent shop/cli.py:main"),
        ({"agent": "shop"}, "Write --agent 'python -m shop'"),
        ({"agent": "pythn spins.py"}, "Write --agent 'python spins.py'"),
        ({"agent": "python spin.py --fast"}, "Write --agent 'python spins.py --fast'"),
        ({"agent": "python -m spin"}, "Write --agent 'python -m spins'"),
        ({"agent": "sh nowhere.sh"}, "there is no file nowhere.sh"),
        ({"agent": "broken:agent"}, "No module named 'absent_library'"),
        ({"agent": "chat:main"}, "Write --agent 'python chat.py'"),
        ({"agent": "prompts:main"}, "Write --agent 'python prompts.py'"),
        ({"agent": "spins:main"}, "Write --agent 'python spins.py'"),
        ({"url": "/chat", "start": "python servce.py"}, "Write --start 'python service.py'"),
        ({"url": "/chat", "start": "uvicorn servce:app"}, "Write --start 'uvicorn service:app'"),
        ({"url": "/", "start": "python service.py"}, "End --url with /chat"),
    ],
)
def test_an_agent_that_cannot_be_run_gets_the_line_to_write(options, target, cure):
    _, profile = choose_form(AgentTarget(**target), options)
    (finding,) = profile.report.results[0].findings
    assert cure in finding.message


@pytest.mark.subprocess
def test_a_program_that_computes_and_never_prompts_is_told_so(options):
    suite = replace(empty_suite(), defaults={"timeout": 2})
    _, profile = choose_form(AgentTarget(agent="python busy.py"), options, suite)
    assert "never prompted, and was still busy" in profile.report.results[0].findings[0].message


def test_bad_targets_are_refused_before_anything_is_sent(options):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        up, down = (f"http://127.0.0.1:{each.getsockname()[1]}/chat" for each in (taken, closed))
        for target, cure in [
            ({}, "name the agent"),
            ({"agent": "a", "url": up}, "not both"),
            ({"start": "a"}, "goes with --url"),
            ({"agent": up}, "Write --url"),
            ({"url": "ftp://127.0.0.1"}, "is no URL"),
            ({"url": down}, "nothing answers"),
            ({"url": up}, "would ask its real model"),
            ({"url": up, "start": "python service.py"}, "already listens"),
        ]:
            with pytest.raises(InvalidInput, match=cure):
                choose_form(AgentTarget(**target), options)


@pytest.mark.subprocess
def test_a_kept_fork_server_imports_a_loops_library_once_and_swaps_functions_later(options, tmp_path):
    agent = {"python": "loop.py", "io": "repl", "cwd": "..", "env": {"PYTHONPATH": "site-packages"}}
    tools = {"look": {"function": True, "rules": [{"returns": "mocked"}]}}
    files = {
        "site-packages/slow.py": "with open('imports', 'a') as file: file.write('x')",
        "loop.py": "def look(): return 'real'\nwhile input('> '):\n    import slow\n    print(look())",
        "real/suite.yaml": yaml.safe_dump({"agent": agent}),
        "mocked/suite.yaml": yaml.safe_dump({"agent": agent, "tools": tools}),
    }
    for name in ("real", "mocked"):
        files[f"{name}/a.yaml"] = f"{{id: a, input: hi, expected: {{output: {name}}}}}"
    write(tmp_path, files)
    for name in ("real", "mocked", "real", "mocked"):
        assert run_cases(load(tmp_path / name).cases, options, lambda _: None).verdict == "pass"
    assert (tmp_path / "imports").read_text() == "xx"  # By the first fork, and then by the server.


@pytest.mark.parametrize(
    ("source", "names", "only_defines"),
    [
        ("faq = Agent()\ntriage = Agent[Deps](handoffs=[faq])", ["triage"], True),
        ("guard = Agent()\ndef check(): run(guard)\nshop = Agent(rails=[check])", ["shop"], True),
        ("word = re.compile('a')\nflow = builder.compile()", ["flow"], True),
        ("a = Agent()\nb = Agent()", ["a", "b"], True),
        ("a = Agent()\nprint(a.run_sync('hi'))", ["a"], False),
        ("a = Agent()\nif __name__ == '__main__': main()", ["a"], False),
    ],
)
def test_a_files_agent_objects_are_read(tmp_path, source, names, only_defines):
    program = read_program(write(tmp_path, {"a.py": source}) / "a.py", tmp_path)
    assert (program.agent_names, program.only_defines) == (names, only_defines)


def test_a_body_is_built_from_an_openapi_document():
    text = {"type": "string"}
    fields = {
        "userQuery": text,
        "threadId": {"anyOf": [text, {"type": "null"}]},
        "history": {"type": "array"},
    }
    fields["tier"] = {"enum": ["gold"]}
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Ask"}}}
    document = {
        "paths": {"/bots/{name}": {"post": {"requestBody": {"content": content}}}},
        "components": {"schemas": {"Ask": {"properties": fields, "required": ["tier", "userQuery"]}}},
    }
    shape = shape_from_schema(body_schema(document, "/bots/shop"), "/bots/shop")
    assert shape.body == {"userQuery": "{{ input }}", "history": "{{ history }}", "tier": "gold"}
    assert shape.id_key == "threadId"


def test_a_body_is_built_from_refusals():
    schema = {}
    for errors in (
        [{"loc": ["body", "input"], "type": "missing"}, {"loc": ["body", "session_id"], "type": "missing"}],
        [{"loc": ["body", "input"], "type": "model_attributes_type"}],
        [{"loc": ["body", "input", "question"], "type": "missing"}],
    ):
        assert learn_from_refusal(schema, json.dumps({"detail": errors}))
    assert not learn_from_refusal(schema, "Internal Server Error")
    body = {"input": {"question": "{{ input }}"}, "session_id": "{{ session }}"}
    assert shape_from_schema(schema, "/").body == body


def events(*data):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in data)


@pytest.mark.parametrize(
    ("body", "reading", "protocol"),
    [
        (ANSWER, {}, None),
        (json.dumps({"log": [{"say": "hi"}, {"say": ANSWER}]}), {"reply": "log.-1.say"}, None),
        (events({"t": "a", "v": ANSWER[:5]}, {"t": "a", "v": ANSWER[5:]}), {"stream": {"text": "v"}}, None),
        (events({"type": "text-delta", "id": "a", "delta": ANSWER}, {"type": "finish"}), {}, "vercel-ui"),
    ],
)
def test_the_reply_is_found_in_an_answer(body, reading, protocol):
    answer = RawAnswer.parse(body)
    assert (answer.reading(), answer.protocol) == (reading, protocol)
