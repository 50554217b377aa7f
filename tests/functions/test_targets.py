"""Targets in Python are found, or refused, before any agent starts."""

import pytest

from evaluator.errors import InvalidInput
from evaluator.functions.hook.launches import why_unhooked
from evaluator.functions.targets import find_targets
from evaluator.tools.backend import Backend
from evaluator.trace import ModelAnswer, Recorder
from evaluator.trace.messages import RequestedCall
from tests.support import agent_eval, load_case, write

CASE = {"id": "a", "input": "hi", "expected": {"output": "Hello"}}
FILES = {
    "shop/tools.py": """
        @tool("undo")
        def cancel(order): ...

        class Shop:
            def refund(self): ...
            def look(self): ...

        def build():
            def inner(): ...

        class Mailer(BaseTool):
            name: str = "send_mail"
            def _run(self): ...
            async def _arun(self): ...

        def lookup(): ...
        StructuredTool.from_function(func=lookup, name="search")
    """,
    "src/bank/db.py": "def look(): ...",
    "newer.py": "class Box:\n    def pack[T](self, item: T): $",
    "mocks.py": "def refund(state, args): ...",
    "tests/test_shop.py": "def refund(): ...",
    "env/pyvenv.cfg": "",
    "env/lib/other.py": "def refund(): ...",
}


def targets(folder, tools, agent=None):
    write(folder, FILES)
    case = load_case(folder, CASE, {"agent": agent or {"command": "python agent.py"}, "tools": tools})
    return [f"{each.file.removeprefix(f'{folder}/')}:{each.name}" for each in find_targets(case.suite)]


@pytest.mark.parametrize(
    ("tool", "function", "found"),
    [
        ("a", "shop/tools.py:cancel", ["shop/tools.py:cancel"]),
        ("a", "shop.tools:Shop.refund", ["shop/tools.py:Shop.refund"]),
        ("a", "shop.tools:inner", ["shop/tools.py:build.inner"]),
        ("a", "shop.tools:build.<locals>.inner", ["shop/tools.py:build.inner"]),
        ("a", "bank.db:look", ["src/bank/db.py:look"]),
        ("pack", True, ["newer.py:Box.pack"]),
        ("refund", True, ["shop/tools.py:Shop.refund"]),
        ("undo", True, ["shop/tools.py:cancel"]),
        ("search", True, ["shop/tools.py:lookup"]),
        ("send_mail", True, ["shop/tools.py:Mailer._run", "shop/tools.py:Mailer._arun"]),
    ],
)
def test_a_target_is_found(tmp_path, tool, function, found):
    assert targets(tmp_path, {tool: {"function": function, "handler": "mocks.py:refund"}}) == found


def test_a_namesake_in_another_program_is_swapped_too_unless_something_names_that_program(tmp_path):
    script = "def ship(): ...\nif __name__ == '__main__': ship()"
    write(tmp_path, {"agent.py": script, "older.py": script})
    assert targets(tmp_path, {"ship": {"function": True}}) == ["agent.py:ship", "older.py:ship"]
    write(tmp_path, {"helpers.py": "import older"})
    with pytest.raises(InvalidInput, match="could be any of these"):
        targets(tmp_path, {"ship": {"function": True}})


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ({"look": {"function": True}}, '"shop/tools.py:Shop.look" or "src/bank/db.py:look"'),
        ({"cancell": {"function": True}}, 'Did you mean "shop/tools.py:cancel"?'),
        ({"a": {"function": "shop/tools.py:cancl"}}, 'defines no function "cancl". Did you mean "cancel"?'),
        ({"a": {"function": "tools.py:cancel"}}, 'Did you mean "shop/tools.py:cancel"?'),
        ({"undo": {"function": True}, "cancel": {"function": True}}, "already the function of undo"),
        ({"a": {"function": "cancel"}}, "must be true, file.py:name"),
        ({"a": {"observe": True}}, '"observe" goes with "function"'),
        ({"a": {"on_error": "return"}}, '"on_error" goes with "function"'),
        ({"a": {"function": True, "local": True}}, '"observe: true"'),
        ({"a": {"function": True, "observe": True, "rules": {"returns": 1}}}, "runs its real body"),
    ],
)
def test_a_wrong_target_is_refused_with_its_line(tmp_path, tools, message):
    with pytest.raises(InvalidInput) as raised:
        targets(tmp_path, tools)
    (error,) = raised.value.errors
    assert message in error.message
    assert error.source.line > 3


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ({"http": {"url": "http://127.0.0.1:1/chat"}}, 'Add "start"'),
        ({"command": "python -I agent.py"}, "Remove -I"),
        ({"python": "agent.py", "interpreter": "python -S"}, "Remove -S"),
        ({"http": {"start": "uv run python -uE app.py", "url": "/"}}, "Remove -E"),
        ({"command": "python agent.py", "cwd": "{{ input }}"}, "can't be a template"),
    ],
)
def test_an_agent_that_cannot_be_hooked_is_refused(tmp_path, agent, message):
    with pytest.raises(InvalidInput, match=message):
        targets(tmp_path, {"cancel": {"function": True}}, agent)


@pytest.mark.parametrize(
    ("command", "is_unhooked"),
    [
        (["sh", "-c", "cd app && PYTHONPATH=src python3.12 a.py"], True),
        (["env", "-i", "/usr/bin/python3", "a.py"], True),
        (["python", "-W", "ignore", "-I", "a.py"], True),
        (["sh", "-c", "PYTHONPATH=src:$PYTHONPATH python a.py"], False),
        (["python", "-WIgnore", "-m", "app", "-I"], False),
        (["python", "a.py", "-S"], False),
        (["grep", "-E", "x"], False),
    ],
)
def test_a_command_shows_whether_the_hook_loads(command, is_unhooked):
    assert bool(why_unhooked(command)) == is_unhooked


@pytest.mark.subprocess
@pytest.mark.parametrize("command", [["run"], ["validate"], ["serve", "--case", "a"]])
def test_a_command_exits_2_before_any_agent_starts(tmp_path, command):
    suite = "agent: {command: touch started}\ntools:\n  cancell: {function: true}"
    write(tmp_path / "cases", {**FILES, "suite.yaml": suite, "a.yaml": CASE})
    run = agent_eval(*command, cwd=tmp_path)
    assert run.code == 2
    assert "suite.yaml:3" in run.text
    assert "Did you mean" in run.text
    assert not (tmp_path / "cases" / "started").exists()


def test_the_backend_does_not_list_a_function_that_the_agent_has(tmp_path):
    case = load_case(tmp_path, CASE, {"tools": {"own": {"function": True}, "served": {}}})
    assert [offer.name for offer in Backend(case, Recorder(), 0).offers()] == ["served"]


def test_a_call_with_defaults_is_paired_with_its_own_request():
    recorder = Recorder()
    calls = tuple(RequestedCall(f"c{n}", "cancel", f'{{"order": {n}}}') for n in (1, 2))
    recorder.add(ModelAnswer(request=0, calls=calls))
    assert recorder.match_open_call("cancel", {"order": 2, "why": "asked"}).id == "c2"
