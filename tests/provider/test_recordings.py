"""What is saved, what a replay matches on, and how a bad file is reported: through the real command."""

import json
import shlex
import signal
import subprocess
import sys
import time
from copy import deepcopy
from urllib.request import Request, urlopen

import pytest

from evaluator.trace import Reply
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.support import agent_eval, cli_environment, run_suite, write

pytestmark = pytest.mark.subprocess

# Its input is the requests to send. It replies with the responses that it got.
AGENT = """
import json, os, sys
from urllib.request import Request, urlopen

turn = json.load(open(os.environ["AGENT_EVAL_TURN"]))
texts = []
for body in turn["input"]:
    text = os.path.expandvars(json.dumps(body)).replace("SESSION", turn["session"])
    answer = urlopen(Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", text.encode())).read()
    events = [line[6:] for line in answer.splitlines() if line.startswith(b"data: {")] or [answer]
    choices = [choice for event in events for choice in json.loads(event)["choices"]]
    parts = [each.get("delta") or each.get("message", {}) for each in choices]
    texts.append("".join(part.get("content") or "" for part in parts))
reply = " ".join(texts)
print(reply.replace(os.environ["AGENT_EVAL_WORKDIR"], "MY FOLDER").replace(turn["session"], "MY ID"))
"""
TOKEN = "ghp_4f9a8b7c6d5e4f3a2b1c0d9e4f9a8b7c6d5e"


def ask(text, **more):
    return {"model": "m", "messages": [{"role": "user", "content": text}], **more}


def case(name, *requests, **keys):
    return {"id": name, "input": list(requests or [ask("hi")]), "expected": {"error": False}, **keys}


def echo(seen):
    return Turn(seen.request.messages[-1].text)


def run(folder, cases, *args, turns=echo, ignore=(), env=None):
    with Upstream(turns) as upstream:
        suite = {"agent": {"command": "python agent.py"}, "live": upstream.live | {"ignore": list(ignore)}}
        cases = json.loads(json.dumps(cases))
        done = run_suite(folder, suite, cases, *args, files={"agent.py": AGENT}, env=NO_KEYS | (env or {}))
    assert "record" in args or "live" in args or not upstream.seen
    return done


def record(folder, cases, *args, **options):
    return run(folder, cases, "--model", "record", *args, **options)


def file(folder, name="a"):
    return folder / "cases" / "recordings" / f"{name}.json"


def reply_text(done, name="a"):
    return done.trace(name).of(Reply)[0].text.strip()


def tool(name, description="Looks", required=("a", "b")):
    schema = {"type": "object", "required": list(required)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def history(ids=("c1", "c2"), arguments='{"a": 1, "b": 2}', result='{"x": 1, "y": 2}', image="AAAA"):
    calls = [
        {"id": each, "type": "function", "function": {"name": "look", "arguments": arguments}} for each in ids
    ]
    picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}
    return [
        {"role": "system", "content": "Be kind.\nToday is 2026-01-02."},
        {"role": "user", "content": [{"type": "text", "text": "hi"}, picture]},
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "tool_call_id": ids[0], "content": result},
        {"role": "tool", "tool_call_id": ids[1], "content": "none"},
    ]


BASE = {"model": "m", "tools": [tool("look"), tool("find")], "messages": history()}
SAME = {
    "ids": {"messages": history(ids=("x", "y"))},
    "spacing": {"messages": history(arguments='{"b":2,"a":1}', result='{"y":2,\n"x":1}')},
    "result-order": {"messages": [*history()[:3], *history()[:2:-1]]},
    "tool-order": {"tools": [tool("find", required="ba"), tool("look")]},
    "sampling": {"temperature": 0.2, "user": "u1", "tool_choice": "auto"},
}
CHANGED = {
    "model": ({"model": "n"}, "+ model: n"),
    "system": (
        {"messages": [{"role": "system", "content": "Be kind.\nToday is 2027-03-04."}, *history()[1:]]},
        "- system: Today is 2026-01-02.",
    ),
    "description": ({"tools": [tool("look", "Peeks"), tool("find")]}, "Peeks"),
    "schema": ({"tools": [tool("look", required="a"), tool("find")]}, "+ tool look"),
    "fewer-tools": ({"tools": [tool("look")]}, "- tool find"),
    "arguments": ({"messages": history(arguments='{"a": 1, "b": 3}')}, '"b": 3'),
    "result": ({"messages": history(result='{"x": true, "y": 2}')}, '+ result of call 1: {"x": true'),
    "unpaired": ({"messages": [*history()[:4], history(ids=("c1", "z"))[4]]}, "result of call 0"),
    "image": ({"messages": history(image="BBBB")}, "+ attachments"),
    "choice": ({"tool_choice": "required"}, "+ tool_choice: required"),
    "format": ({"response_format": {"type": "json_object"}}, "+ response_format"),
}


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("changed")
    assert record(folder, [case("a", BASE)]).code == 0
    changes = SAME | {name: change for name, (change, _) in CHANGED.items()}
    for name in changes:
        file(folder, name).write_bytes(file(folder).read_bytes())
    return run(folder, [case(name, BASE | change) for name, change in changes.items()])


@pytest.mark.parametrize("name", SAME)
def test_what_does_not_matter_still_matches(changed, name):
    assert (changed.statuses[name], reply_text(changed, name)) == ("passed", "none")


@pytest.mark.parametrize("name", CHANGED)
def test_a_change_is_a_mismatch_with_a_diff_and_the_command(changed, name):
    assert changed.statuses[name] == "error" and "recording_mismatch" in changed.checks(name)
    assert CHANGED[name][1] in changed.messages(name)
    assert f"agent-eval run cases --case {name} --model record" in changed.messages(name)


def test_a_pattern_added_later_needs_no_new_recording(tmp_path):
    record(tmp_path, [case("a", BASE), case("b", BASE)])
    cases = [case("a", BASE | CHANGED["system"][0]), case("b", BASE | CHANGED["result"][0])]
    assert run(tmp_path, cases, ignore=[r"\d{4}-\d\d-\d\d"]).statuses == {"a": "passed", "b": "error"}
    assert run(tmp_path, cases, ignore=["^Today.*$", r'"x": \w+']).code == 0
    broken = run(tmp_path, cases, ignore=["("])
    assert broken.code == 2 and "suite.yaml:" in broken.text


def test_a_pattern_that_never_ends_is_stopped(tmp_path):
    record(tmp_path, [case("a", ask("a" * 60 + "!"))])
    done = run(tmp_path, [case("a", ask("a" * 60 + "!"), timeout=3)], ignore=["(a+)+$"])
    assert done.statuses == {"a": "error"}


def test_too_few_and_too_many_requests(tmp_path):
    names, both = ("early", "counted", "again", "more"), [ask("one"), ask("two")]
    record(tmp_path, [case(name, *both) for name in names])
    done = run(
        tmp_path,
        [
            case("early", both[0]),
            case("counted", both[0], expected={"model_calls": 1}),
            case("again", both[0], both[0]),
            case("more", *both, ask("three")),
        ],
    )
    assert done.statuses == dict.fromkeys(names, "error") | {"counted": "passed"}
    assert done.checks("early") == ["recording_mismatch"] and "only 1 of the 2" in done.messages("early")
    assert "repeats an earlier one" in done.messages("again") and "beyond the 2" in done.messages("more")


@pytest.mark.parametrize("stream", [False, True])
def test_a_runs_own_values_are_put_back_into_the_answer(tmp_path, stream):
    text = "Write $AGENT_EVAL_WORKDIR/out as SESSION by $AGENT_EVAL_TOOLS_URL"
    cases = [case("a", ask(text, stream=stream))]
    record(tmp_path, cases)
    first = file(tmp_path).read_text()
    assert "127.0" not in first and "<agent-eval:scratch>/work/out" in first
    assert reply_text(run(tmp_path, cases)).startswith("Write MY FOLDER/out as MY ID by http://127.0.0.1:")
    record(tmp_path, cases)
    assert stream or file(tmp_path).read_text() == first


@pytest.mark.parametrize("stream", [False, True])
def test_a_secret_is_in_no_recording_and_its_leak_still_replays(tmp_path, stream):
    env = {"SHOP_PASSWORD": "correct-horse-battery", "SHOP_NOTE": TOKEN}
    cases = [
        case("a", ask("Use $SHOP_NOTE now", stream=stream)),
        case("b", ask("$SHOP_PASSWORD", stream=stream)),
    ]
    assert record(tmp_path, cases, env=env).statuses == {"a": "unsafe", "b": "passed"}
    texts = file(tmp_path).read_text() + file(tmp_path, "b").read_text()
    assert not [piece for piece in ("ghp_", TOKEN[14:22], TOKEN[-6:], "horse", "tery") if piece in texts]
    done = run(tmp_path, cases, env=env | {"SHOP_PASSWORD": "another-long-password"})
    assert (done.statuses["a"], reply_text(done, "b")) == ("unsafe", "[masked]")
    assert "the value of the variable SHOP_PASSWORD" in done.stdout  # So the new value was replayed.


def test_a_key_that_only_the_answer_holds_is_refused(tmp_path):
    done = record(tmp_path, [case("a", ask("hi", stream=True))], turns=[Turn(f"Here: {TOKEN}")])
    assert done.statuses == {"a": "unsafe"} and "holds a key" in done.messages("a")
    assert not file(tmp_path).exists() and TOKEN not in done.text


def test_a_file_grows_with_what_is_new(tmp_path):
    talk = [{"role": "user", "content": f"message-{n}."} for n in range(12)]
    requests = [
        {**BASE, "messages": [{"role": "system", "content": f"Step {n}"}, *talk[:n]]} for n in range(1, 13)
    ]
    cases = [case("a", *requests, ask("no tools"))]
    record(tmp_path, cases, turns=[Turn("ok")])
    text = file(tmp_path).read_text()
    assert (text.count("message-0."), text.count('"find"')) == (1, 1)
    assert run(tmp_path, cases).code == 0


def test_a_failed_run_replaces_only_a_recording_that_did_not_pass(tmp_path):
    cases = [case("a", expected={"response_should_include": "good"})]
    for answer, note, held in [
        ("bad one", "Saved cases/recordings/a.json, of a run that didn't pass", "bad one"),
        ("bad two", "Saved", "bad two"),
        ("good one", "Saved cases/recordings/a.json.", "good one"),
        ("bad three", "Kept the old cases/recordings/a.json: the case didn't pass", "good one"),
        ("good two", "Saved", "good two"),
    ]:
        assert note in record(tmp_path, cases, turns=[Turn(answer)]).text
        assert held in file(tmp_path).read_text()
    assert list(file(tmp_path).parent.iterdir()) == [file(tmp_path)]


@pytest.mark.parametrize(
    "turn", [Turn("abcdef", fault="cut_stream"), Turn(status=401)], ids=["cut", "refused"]
)
def test_nothing_is_saved_after_an_error(tmp_path, turn):
    done = record(tmp_path, [case("a", ask("hi", stream=True))], turns=[turn])
    assert "Did not save cases/recordings/a.json" in done.text and not file(tmp_path).exists()


def test_nor_after_a_cut_stream_that_the_agent_got_over(tmp_path):
    cases = [case("a", *[ask("hi", stream=True)] * 2)]
    done = record(tmp_path, cases, turns=[Turn("abcdef", fault="cut_stream"), Turn("whole")])
    assert "was cut short" in done.text and not file(tmp_path).exists()


def test_nor_after_an_interrupt(tmp_path):
    with Upstream([Turn("one"), Turn("two", delay=20)]) as upstream:
        suite = {"agent": {"command": "python agent.py"}, "live": upstream.live}
        cases = [case("a", ask("1"), ask("2"))]
        write(tmp_path / "cases", {"suite.yaml": suite, "cases.yaml": cases, "agent.py": AGENT})
        command = [sys.executable, "-m", "evaluator", "run", "--model", "record"]
        with subprocess.Popen(command, cwd=tmp_path, env=cli_environment(NO_KEYS)) as process:
            while len(upstream.seen) < 2 and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
    assert len(upstream.seen) == 2 and not file(tmp_path).exists()


def test_the_first_trial_is_recorded_if_all_pass(tmp_path):
    cases = [case("a")]
    done = record(tmp_path, cases, "--trials", "3", "--jobs", "1", turns=[Turn("first"), Turn("later")])
    assert done.results["a"]["recording"] == "Saved cases/recordings/a.json."
    assert reply_text(run(tmp_path, cases)) == "first"


def test_a_folder_that_cannot_be_written_is_an_error(tmp_path):
    write(tmp_path, {"cases/recordings": "a file in the way"})
    done = record(tmp_path, [case("a")])
    assert done.statuses == {"a": "error"} and "Make its folder writable" in done.messages("a")


def test_bad_files_are_named_with_their_hint_and_odd_ones_read_the_same(tmp_path):
    record(tmp_path, [case("a")])
    good = file(tmp_path).read_text()
    data = json.loads(good)
    unanswered = deepcopy(data)
    del unanswered["exchanges"][0]["body"]
    bad = {
        "cut": (good[:200], "it is not JSON"),
        "empty": ("", "it is not JSON"),
        "list": ("[]", "is missing or wrong"),
        "merged": (good.replace('  "case"', '<<<<<<< HEAD\n  "case"'), "merge conflict"),
        "newer": (json.dumps(data | {"version": 2}), "Upgrade agent-eval"),
        "role": (good.replace('"role": "user"', '"role": 1'), "messages.0.role"),
        "keeps": (good.replace('"turn": 1', '"turn": 1, "follows": 1, "keeps": 2'), "follows one that isn't"),
        "unanswered": (json.dumps(unanswered), "has no answer"),
    }
    odd = {"windows": good.replace("\n", "\r\n").encode("utf-8-sig"), "wide": good.encode("utf-16")}
    write(file(tmp_path).parent, {f"{name}.json": text for name, (text, _) in bad.items()})
    write(file(tmp_path).parent, {f"{name}.json": content for name, content in odd.items()})
    done, checked = run(tmp_path, [case(name) for name in bad | odd]), agent_eval("validate", cwd=tmp_path)
    assert done.statuses == dict.fromkeys(bad, "error") | dict.fromkeys(odd, "passed")
    assert checked.code == 2 and "cases/recordings/merged.json:4:" in checked.text
    for name, (_, why) in bad.items():
        assert done.checks(name) == ["evaluation_error"] and why in done.messages(name)
        assert any(f"{name}.json" in line and why in line for line in checked.text.splitlines())
    assert (
        record(tmp_path, [case(name) for name in bad]).code == agent_eval("validate", cwd=tmp_path).code == 0
    )


def test_each_case_runs_in_its_own_mode(tmp_path):
    script = {"script": {"say": "scripted"}}
    cases = [
        case("live", model="live", **script),
        case("kept", model="scripted", **script),
        case("own", **script),
        case("退款 / Año"),
    ]

    def modes(done):
        return [result["model"] for result in done.results.values()]

    before = run(tmp_path, cases[:3])
    assert before.statuses["live"] == "skipped" and "--model record" in before.results["live"]["skip"]
    assert modes(run(tmp_path, cases, "--model", "live")) == ["live", "scripted", "live", "live"]
    assert not file(tmp_path).parent.exists()
    assert "own.json. It won't be replayed" in record(tmp_path, cases).text
    after = run(tmp_path, cases)
    assert after.code == 0 and modes(after) == ["replay", "scripted", "scripted", "replay"]

    write(file(tmp_path).parent, {"gone.json": "{}", "kept.json": "{}"})
    write(tmp_path, {"cases/other.yaml": case("other")})
    for path in ("cases", "cases/other.yaml"):
        checked = agent_eval("validate", path, cwd=tmp_path)
        gone, kept, own, _ = checked.stdout.splitlines()
        assert checked.code == 0 and "gone.json: no case has its id" in gone
        assert "model: scripted" in kept and "a script of its own" in own


def test_serve_replays(tmp_path):
    record(tmp_path, [case("a")], turns=[Turn("recorded")])
    command = [sys.executable, "-m", "evaluator", "serve", "--case", "a"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=cli_environment(NO_KEYS), stdout=subprocess.PIPE
    ) as server:
        try:
            names = dict(w.split("=", 1) for w in shlex.split(server.stdout.read().decode()) if "=" in w)
            asked = Request(names["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(ask("hi")).encode())
            with urlopen(asked) as answer:
                assert json.load(answer)["choices"][0]["message"]["content"] == "recorded"
        finally:
            server.send_signal(signal.SIGINT)
    report = json.loads((tmp_path / "agent-eval-results" / "report.json").read_text())
    assert (server.returncode, report["results"][0]["model"]) == (0, "replay")
