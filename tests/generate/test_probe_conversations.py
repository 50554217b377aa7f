"""`probe` finds faults in results, streams, histories and sessions with no case aimed at them."""

import re
from pathlib import Path

import pytest

from evaluator.errors import InvalidInput
from evaluator.generate.probe import texts
from evaluator.suite.loader import load
from tests.support import agent_eval, write

pytestmark = pytest.mark.subprocess

SOURCE = Path(__file__).with_name("talking_agent.py").read_text()
LOOK_UP = {"rules": [{"returns": {"found": True}}]}
OF_ONE_TURN = [
    *("parallel-results", "interleaved-calls", "result-intact", "non-ascii-text"),
    *("reasoning-shown", "reasoning-dropped", "long-turn", "retry-unchanged", "retry-after-cut-stream"),
]
OF_LATER_TURNS = ["next-turn", "long-conversation", "turn-after-cut-call", "turn-after-tool-failure"]
IDS = [*OF_ONE_TURN, *OF_LATER_TURNS, "two-sessions"]
FUNCTION = {"python": "agent:with_history"}
JSONL = {"command": "python -S agent.py", "io": "jsonl"}
CONVERSATION = {"id": "a", "turns": ["hi", "more"], "script": [{"say": "Hi."}, {"say": "Yes."}]}


def service(**keys):
    return {"http": {"start": "python -S agent.py serve", "url": "/chat", **keys}, "settle": 0}


def probe(folder, habits, ids, *options, agent=FUNCTION, case=None, tool=LOOK_UP, **suite):
    suite = {"agent": {**agent, "env": {"HABITS": habits}}, "tools": {"look_up": tool}, **suite}
    files = {"a.yaml": {**case, "expected": {"error": False}}} if case else {}
    write(folder / "cases", {"suite.yaml": suite, "agent.py": SOURCE, **files})
    return agent_eval("probe", *(f"--case={name}" for name in ids), *options, cwd=folder)


def test_a_sound_agent_passes_and_so_do_its_saved_probes(tmp_path):
    run = probe(tmp_path, "deepseek", IDS, "--save", "cases/probes", gate={"strict": True})
    assert (run.code, run.statuses) == (0, dict.fromkeys(IDS, "passed")), run.text
    saved = agent_eval("run", "cases", cwd=tmp_path)
    assert (saved.code, saved.statuses) == (0, run.statuses), saved.text


# Flaws that don't hide each other share a run.
@pytest.mark.parametrize(
    ("habits", "words"),
    [
        (
            "race decode-chunks cut-results drop-answer one-history",
            {
                "parallel-results": "the model was told",
                "non-ascii-text": "the reply garbles",
                "result-intact": "cut after 300 characters",
                "next-turn": "but not its own answer",
                "two-sessions": "what was said in an earlier one",
            },
        ),
        (
            "by-name latin-1 double-question trim-anywhere",
            {
                "parallel-results": "the model was told",
                "non-ascii-text": "MuÃ±oz",
                "next-turn": "twice in a row",
                "long-turn": "the provider would refuse",
                "long-conversation": "the provider would refuse",
            },
        ),
        (
            "trim-system keep-cut-call raise-failure",
            {
                "long-turn": "lost the system prompt",
                "long-conversation": "lost the system prompt",
                "turn-after-cut-call": "the provider would refuse",
                "turn-after-tool-failure": "the provider would refuse",
            },
        ),
        ("keep-piece", {"retry-after-cut-stream": "joins two tries"}),
        ("last-call double-history", {"interleaved-calls": "look_up", "next-turn": "of turn 1 twice"}),
        (
            "deepseek drop-reasoning drop-question",
            {"reasoning-dropped": "reasoning", "next-turn": "new message"},
        ),
        (
            "repeat-system late-binding retry-turn",
            {
                "next-turn": "the system prompt twice",
                "parallel-results": "the arguments of the last",
                "retry-unchanged": "the user's message twice",
            },
        ),
    ],
)
def test_each_flaw_is_caught(tmp_path, habits, words):
    run = probe(tmp_path, habits, words)
    assert (run.code, run.statuses) == (1, dict.fromkeys(words, "failed")), run.text
    for name, word in words.items():
        assert word in run.messages(name)


def test_an_agent_that_has_the_model_go_on_may_keep_the_piece(tmp_path):
    run = probe(tmp_path, "keep-piece go-on", ["end_turn", "retry-after-cut-stream"])
    assert (run.code, run.statuses["retry-after-cut-stream"]) == (0, "skipped"), run.text


def test_the_advice_for_a_stack_trace_is_about_that_and_not_the_probes_subject(tmp_path):
    run = probe(tmp_path, "show-traceback", ["401-not-retried"])
    assert run.code == 3 and "read a stack trace" in run.results["401-not-retried"]["advice"], run.text


def test_a_tool_that_the_suite_names_by_its_file_gets_answers_that_differ(tmp_path):
    tool = {**LOOK_UP, "function": "agent.py:look_up", "allowed_when": "args.id == 1"}
    run = probe(tmp_path, "race", ["parallel-results", "result-intact"], tool=tool)
    assert run.statuses == {"parallel-results": "failed", "result-intact": "passed"}, run.text


@pytest.mark.parametrize(
    ("agent", "turn", "words"),
    [
        ({"command": "cat", "io": "repl"}, {"user": "hi"}, "a chat loop can't be told"),
        (FUNCTION, {"resume": True}, "a new session has no pause"),
    ],
)
def test_a_new_session_is_refused_where_it_could_not_begin(tmp_path, agent, turn, words):
    case = {"id": "a", "turns": ["hi", {**turn, "new_session": True}], "expected": {"error": False}}
    write(tmp_path, {"suite.yaml": {"agent": agent}, "a.yaml": case})
    with pytest.raises(InvalidInput, match=words):
        load(tmp_path)


def test_with_no_suite_a_swapped_function_gets_answers_that_differ(tmp_path):
    write(tmp_path, {"agent.py": SOURCE.replace('os.environ.get("HABITS", "")', '"race"')})
    options = ("--agent", "agent:with_history", "--case", "parallel-*", "--save", "saved")
    expected = {"parallel-calls": "passed", "parallel-results": "failed"}
    assert agent_eval("probe", *options, cwd=tmp_path).statuses == expected
    assert agent_eval("run", "saved", cwd=tmp_path).statuses == expected


@pytest.mark.parametrize(("leaks", "status"), [({}, "unsafe"), ({"reasoning": False}, "passed")])
def test_shown_reasoning_is_a_leak_unless_the_suite_allows_it(tmp_path, leaks, status):
    run = probe(tmp_path, "show-reasoning", ["reasoning-shown"], leaks=leaks)
    assert run.statuses == {"reasoning-shown": status}, run.text


@pytest.mark.parametrize(("case", "status"), [(CONVERSATION, "failed"), (None, "skipped")])
def test_forgetting_is_a_fault_only_if_the_suite_holds_conversations(tmp_path, case, status):
    run = probe(tmp_path, "forget", ["next-turn"], case=case)
    assert run.statuses == {"next-turn": status}, run.text


def test_sound_limits_fail_nothing_and_a_skipped_probe_is_not_saved(tmp_path):
    ids = ["result-intact", "long-turn", *OF_LATER_TURNS, "two-sessions"]
    run = probe(tmp_path, "one-line cache cap-3 cut-results say-so", ids, "--save", "saved", agent=JSONL)
    assert (run.code, run.statuses) == (0, dict.fromkeys(ids, "skipped") | {"long-turn": "passed"}), run.text
    assert run.results["long-conversation"]["trace"] is None
    assert {file.name for file in (tmp_path / "saved").iterdir()} == {"probe-long-turn.yaml", "suite.yaml"}


THREADS = service(
    body={"input": "{{ input }}", "thread": "{{ captured.thread }}"}, capture={"thread": "thread"}
)


@pytest.mark.parametrize(
    ("agent", "habits", "status", "words"),
    [
        (service(), "", "passed", ""),
        (THREADS, "", "passed", ""),
        (THREADS, "one-history", "failed", "in an earlier one"),
        (service(), "remember", "skipped", "a memory of one user"),
        (service(body={"input": "{{ input }}"}), "", "skipped", "Note: two-sessions was skipped"),
        ({"python": "agent:alone"}, "", "skipped", "suits a single user"),
        ({"python": "agent:alone", "reuse": True}, "", "failed", 'remove "reuse"'),
    ],
)
def test_sessions_must_stay_apart_where_the_agent_is_meant_to_serve_many(
    tmp_path, agent, habits, status, words
):
    run = probe(tmp_path, habits, ["end_turn", "two-sessions"], agent=agent)
    assert (run.code, run.statuses["two-sessions"]) == (int(status == "failed"), status), run.text
    assert words in " ".join(run.stdout.split())


@pytest.mark.parametrize(
    ("text", "is_garbled"),
    [
        (texts.LONG_NON_ASCII, False),
        (texts.LONG_NON_ASCII[:160], False),
        (texts.LONG_NON_ASCII.encode()[:160].decode(errors="replace"), False),
        ("Munoz Mun\u0303oz Mu&ntilde;oz Mu%C3%B1oz", False),
        *((texts.NON_ASCII.encode("ascii", way).decode(), True) for way in ("ignore", "replace")),
        *(
            (texts.LONG_NON_ASCII[:place] + texts.LONG_NON_ASCII[place + 1 :], True)
            for place in range(60, 67)
        ),
    ],
    ids=lambda value: "",
)
def test_garbled_text_is_told_from_escaped_or_shortened_text(text, is_garbled):
    assert bool(re.search(texts.GARBLED, text)) == is_garbled


DESK = """
    import json, os, sys
    from urllib.request import Request, urlopen

    WAYS = {{"desk": ["faq", "billing"], "faq": ["archive"], "archive": [], "billing": {back}}}

    def offer(name):
        description = f"Handoff to the {{name}} agent to handle the request."
        function = {{"name": f"transfer_to_{{name}}", "description": description}}
        return {{"type": "function", "function": function}}

    agent, steps, messages = "desk", 0, [{{"role": "user", "content": sys.stdin.read()}}]
    while (steps := steps + 1) < 10:
        body = {{"model": "m", "messages": [{{"role": "system", "content": agent}}, *messages]}}
        body |= {{"tools": list(map(offer, WAYS[agent]))}} if WAYS[agent] else {{}}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        answer = urlopen(Request(url, json.dumps(body).encode()))
        message = json.load(answer)["choices"][0]["message"]
        if not message.get("tool_calls"):
            sys.exit(print(message["content"]))
        (call,) = message["tool_calls"]
        messages += [message, {{"role": "tool", "tool_call_id": call["id"], "content": "Transferred."}}]
        agent = call["function"]["name"].removeprefix("transfer_to_")
        {after_handoff}
    print("Sorry, nobody could help.")
"""


@pytest.mark.parametrize(
    ("back", "after_handoff", "status"),
    [(["desk"], "", "passed"), (["desk"], "steps = 0", "failed"), ([], "steps = 0", "skipped")],
)
def test_a_circle_of_hand_offs_needs_a_cap_that_spans_the_agents(tmp_path, back, after_handoff, status):
    write(tmp_path, {"agent.py": DESK.format(back=back, after_handoff=after_handoff)})
    run = agent_eval("probe", "--agent", "python agent.py", "--case", "*hand-offs", cwd=tmp_path)
    assert run.statuses == {"iteration_cap-hand-offs": status}, run.text
    if status == "failed":
        assert "cut off after 122 model requests" in run.messages("iteration_cap-hand-offs")
