"""Targets in JavaScript and TypeScript are found, or refused, before any agent starts."""

from pathlib import Path

import pytest

from evaluator.errors import InvalidInput
from evaluator.functions.environment import hook_variables
from evaluator.functions.targets import find_targets
from tests.support import load_case, write

FILES = {
    "agent.ts": """
        import { tool } from "ai";
        // const gone = tool({});
        export const lookUp = tool({ execute: find });
        export const makeNote = (session) => tool({ execute: find });
        const tools = { lookUp, makeNote: makeNote(session), cancel_order: tool({}), notify: notifyTool };
        export { charge } from "./db";
    """,
    "db.ts": """
        export async function charge(amount: number) {}
        export const pay = charge;
        export function find() {}
        export const store = new Store();
        export function notify() {}
        export class Store {
          save() {}
        }
    """,
    "old.cjs": "function find() {}\nexports.find = find;\n",
    "node_modules/other/index.js": "export function charge() {}",
}


def targets(folder, name, function, command="npx tsx agent.ts"):
    suite = {
        "agent": {"command": command},
        "tools": {name: {"function": function, "rules": [{"returns": 1}]}},
    }
    return find_targets(load_case(write(folder, FILES), {"expected": {"must_call": [name]}}, suite).suite)


@pytest.mark.parametrize(
    ("name", "function", "found"),
    [
        ("cancel_order", True, [":cancel_order"]),
        ("makeNote", True, [":makeNote"]),
        ("lookUp", True, ["agent.ts:lookUp"]),
        ("charge", True, ["db.ts:charge"]),
        ("notify", True, [":notify", "db.ts:notify"]),
        ("save", "db.ts:Store.save", ["db.ts:Store.save"]),
        ("save", "db.ts:store.save", ["db.ts:store.save"]),
        ("find", "old.cjs:find", ["old.cjs:find"]),
    ],
)
@pytest.mark.parametrize("command", ["npx tsx agent.ts", "sh start.sh"])
def test_a_target_is_found(tmp_path, name, function, found, command):
    result = targets(tmp_path, name, function, command)
    assert [f"{Path(target.file).name}:{target.name}" for target in result] == found
    assert {target.language for target in result} == {"javascript"}


@pytest.mark.parametrize(
    ("name", "function", "said"),
    [
        ("cancel_ordr", True, 'Did you mean "cancel_order"?'),
        ("gone", True, "no tool or top-level function"),
        ("save", True, "no tool or top-level function"),
        ("find", True, 'Write one: "db.ts:find" or "old.cjs:find"'),
        ("a", "agent.ts:charge", 'Did you mean "db.ts:charge"?'),
        ("a", "db.js:charge", 'there is no file "db.js"'),
        ("a", "db.ts:charg", 'Did you mean "charge"?'),
        ("a", "db.ts:pay", 'only another name for charge, whose real body could run. Write "db.ts:charge"'),
        ("a", "db.ts:Store", "Store is a class"),
        ("a", "db.ts:Store.load", 'no method "load"'),
    ],
)
def test_a_wrong_target_is_refused_at_its_line(tmp_path, name, function, said):
    with pytest.raises(InvalidInput, match=r"suite\.yaml:5: ") as refused:
        targets(tmp_path, name, function)
    assert said in str(refused.value)


@pytest.mark.parametrize(("command", "runtime"), [("bun agent.ts", "Bun"), ("deno run -A agent.ts", "Deno")])
def test_other_runtimes_are_refused(tmp_path, command, runtime):
    with pytest.raises(InvalidInput, match=f"would run under {runtime}"):
        targets(tmp_path, "charge", True, command)


def test_only_a_target_in_javascript_changes_node_s_options(tmp_path):
    own = {"NODE_OPTIONS": "--no-warnings", "AGENT_EVAL_TURN": "turn.json"}
    assert hook_variables(targets(tmp_path, "charge", True), own)["NODE_OPTIONS"].endswith('" --no-warnings')
    assert "NODE_OPTIONS" not in hook_variables([], own)
