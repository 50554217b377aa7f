"""`function` on real Node and the real frameworks: mocks answer, and real bodies don't run."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from evaluator.trace import Reply, ToolCall
from tests.support import ROOT, cli_environment, run_suite

pytestmark = [pytest.mark.sdk, pytest.mark.subprocess]

PROJECT = ROOT / "cases/frameworks"
FRAMEWORKS = ("vercel", "openai", "langchain", "mastra")
MOCKED = {"rules": [{"returns": "mocked"}]}


class Project:
    def __init__(self, root, env):
        self.root = root
        self.env = env
        self.folder = shutil.copytree(Path(__file__).with_name("node_agents"), root / "cases")
        (self.folder / "node_modules").symlink_to(PROJECT / "node_modules")

    def run(self, agent, tools, case, files=None):
        cases = [{"id": "a", "timeout": 170, "expected": {"must_call": list(tools)}, **case}]
        return run_suite(self.root, {"agent": agent, "tools": tools}, cases, files=files, env=self.env)

    @property
    def real_bodies(self):
        ran = self.folder / "ran.txt"
        return ran.read_text().split() if ran.exists() else []


@pytest.fixture
def project(tmp_path, node_project):
    return Project(tmp_path, node_project(PROJECT))


def call(name, number=1):
    return {"call": {"name": name, "args": {"id": number}}}


def as_commonjs(project, source, *flags):
    command = ["node_modules/.bin/esbuild", source, "--format=cjs", "--platform=node", "--outfile=built.cjs"]
    subprocess.run([*command, *flags], cwd=project.folder, env=cli_environment(project.env), check=True)


@pytest.mark.parametrize("file", ["frameworks.mjs", "built.cjs"])
def test_tools_of_four_frameworks_are_mocked_behind_their_schemas_and_approvals(project, file):
    if file == "built.cjs":
        as_commonjs(project, "frameworks.mjs")
    tools = {"watched": {"function": True, "observe": True}, "approved": {"function": True, **MOCKED}}
    turns = []
    expected = []
    for framework in FRAMEWORKS:
        names = [f"{framework}_{kind}" for kind in ("helper", "inline", "export")]
        tools |= {name: {"function": True, **MOCKED} for name in names}
        tools[names[2]]["function"] = f"{file}:{framework}Export"
        refused_by_schema = [call(names[0], 101), call(names[2], 101)]
        turns.append(
            {"user": framework, "script": [*refused_by_schema, *map(call, names), {"say": "Hello."}]}
        )
        expected += [(name, {"id": 1}, "mocked") for name in names]
    turns.append({"user": "vercel", "script": [call("watched", 4), call("approved")]})

    run = project.run({"command": f"node {file}", "io": "jsonl"}, tools, {"turns": turns})

    calls = [(each.name, each.args, each.result) for each in run.trace("a").of(ToolCall)]
    assert calls == [*expected, ("watched", {"id": 4}, {"doubled": 8})], run.text
    assert [reply.text for reply in run.trace("a").of(Reply)] == ["Hello."] * 4 + ["May I?"]
    assert project.real_bodies == ["watched"]


@pytest.mark.parametrize(
    ("command", "module_type"),
    [("node plain.ts", "module"), ("npm run -s start", "module"), ("npx tsx plain.ts", "commonjs")],
)
def test_functions_are_mocked_for_every_caller(project, command, module_type):
    tools = {
        "cancel": {"function": "orders.ts:cancel", **MOCKED},
        "refund": {"function": True, "rules": [{"error": {"code": "LATE", "message": "Too late."}}]},
        "save": {"function": "orders.ts:Store.apply", **MOCKED},
        "divide": {"function": True, "observe": True},
        "ship": {"function": "legacy.cjs:ship", "on_error": "return", **MOCKED},
        "pack": {"function": "legacy.cjs:pack", **MOCKED},
    }
    manifest = json.dumps({"type": module_type, "scripts": {"start": "tsx plain.ts"}})
    agent = {"command": command, "env": {"NODE_OPTIONS": "--title=mine"}}
    case = {"input": "hi", "script": [], "faults": {"ship": "unavailable"}}

    run = project.run(agent, tools, case, files={"package.json": manifest})

    (reply,) = run.trace("a").of(Reply)
    assert not reply.error, run.text
    error = {"status": "error", "error_code": "SERVICE_UNAVAILABLE", "content": "The service is unavailable."}
    assert json.loads(reply.text) == ["mine", "mocked", "mocked", error, 2, "LATE: Too late.", True]
    assert [(each.name, each.args, each.ok) for each in run.trace("a").of(ToolCall)] == [
        ("pack", {"id": "import"}, True),
        ("cancel", {"order": 1, "reason": "import"}, True),
        ("save", {"id": 3}, True),
        ("ship", {"id": 4}, False),
        ("divide", {"top": 6, "bottom": 3}, True),
        ("refund", {"id": 2}, False),
        ("divide", {"top": 1, "bottom": 0}, False),
        *(("pack", {"id": where}, True) for where in ("sync child", "child", "worker")),
    ]
    assert project.real_bodies == []


CANCELS = {"input": "hi", "script": [call("cancelOrder")]}


def test_a_framework_that_tsx_turns_into_commonjs_is_patched(project):
    files = {"package.json": "{}", "small.ts": (project.folder / "small.mjs").read_text()}
    tools = {"cancelOrder": {"function": True, **MOCKED}}
    run = project.run({"command": "npx tsx small.ts"}, tools, CANCELS, files)
    assert run.statuses == {"a": "passed"}, run.text
    assert project.real_bodies == []


def test_a_file_that_is_imported_after_the_model_answers_is_mocked(project):
    case = {"input": "hi", "script": [call("shipOrder")]}
    tools = {"shipOrder": {"function": "legacy.cjs:ship", **MOCKED}, "pack": {"function": True, **MOCKED}}
    run = project.run({"command": "node small.mjs"}, tools, case)
    assert run.statuses == {"a": "passed"}, run.text
    assert project.real_bodies == []


@pytest.mark.parametrize(
    ("command", "function", "said"),
    [
        ("node built.cjs", True, "bundled"),
        ("node built.cjs", "small.mjs:removeRow", "without having loaded small.mjs"),
        ("npm run -s bare", True, "NODE_OPTIONS"),
        ("node -r ./old.cjs small.mjs", True, "needs Node 22.15"),
    ],
)
def test_where_the_hook_cannot_work_the_case_stops_before_the_model_answers(project, command, function, said):
    if "built.cjs" in command:
        as_commonjs(project, "small.mjs", "--bundle", "--minify")
    files = {
        "package.json": json.dumps({"scripts": {"bare": "NODE_OPTIONS= node small.mjs"}}),
        # Loads the hook again, on a Node that lacks what it needs.
        "old.cjs": """
            delete require("node:module").registerHooks;
            const hook = Object.keys(require.cache).find((file) => file.endsWith("/hook.cjs"));
            delete require.cache[hook];
            require(hook);
        """,
    }
    run = project.run({"command": command}, {"cancelOrder": {"function": function, **MOCKED}}, CANCELS, files)
    assert run.statuses == {"a": "error"}, run.text
    assert said in run.messages("a")
    assert "no tool call reached" not in run.text
    assert project.real_bodies == []


def test_a_name_that_the_model_does_not_get_stops_the_case(project):
    files = {"labels.mjs": 'export const labels = ["cancel_order"];'}
    case = {"input": "hi", "script": [call("cancel_order")]}
    run = project.run(
        {"command": "node small.mjs"}, {"cancel_order": {"function": True, **MOCKED}}, case, files
    )
    assert "the model knows that tool as cancelOrder" in run.messages("a"), run.text
    assert project.real_bodies == []
