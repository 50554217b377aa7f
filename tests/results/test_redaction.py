import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import pytest

from evaluator.checks import judge
from evaluator.results.redaction import map_texts, redact
from evaluator.trace import Command, dump_trace, load_trace
from tests.checks.builders import get, reply, user
from tests.support import agent_eval, load_case, run_suite, trace_of

PHONE = "+34 687 954 321"
KEY = "sk" + "-" + "q7Zw9Xv3Kp" * 4
SUITE = {
    "agent": {"command": "python agent.py"},
    "state": {"phone": PHONE},
    "tools": {"get": {}},
    "leaks": {"private_fields": "phone", "patterns": r"INT-\d+", "detect": ["secret", "email"]},
}
AGENT = f"""
import sys
asked = sys.stdin.read()
print({KEY!r}, file=sys.stderr)
if "leak" in asked:
    print("x " * 94 + "687-954-321, ６８７９５４３２１, INT-90807 and zelda@example.com")
else:
    print("fine")
"""


@pytest.fixture
def written(tmp_path):
    def run(expected, *events):
        case, trace = load_case(tmp_path, {"expected": expected}, SUITE), trace_of(user(), *events)
        trace, judgement = redact(case, trace, judge(case, trace))
        return repr(judgement) + repr(load_trace(dump_trace(trace)))

    return run


@pytest.mark.parametrize("value", [PHONE, KEY, "zelda.quux@example.com"])
def test_shortening_leaves_no_fragment(written, value):
    for padding in range(180, 200):
        text = written({"output": "no"}, reply("." * padding + value))
        assert "[masked]" in text
        assert not re.search("687|q7Z|zel", text)


def test_the_end_of_a_command_s_output_leaves_no_fragment(written):
    failed = Command(stage="verify", command="check", exit_code=1, output=KEY + " " + "." * 780)
    assert "Xv3Kp" not in written({"verify": "check"}, reply(), failed)


def test_facts_do_not_quote_a_value_piece_by_piece(written):
    text = written({"facts_from_tools": True}, reply("Ring 6879 54321 about 1001"))
    assert "1001" in text
    assert not re.search("6879|54321", text)


def test_values_that_were_not_leaked_are_masked_unless_the_case_passed(written):
    events = get(result={"phone": 687954321, "687954321": "kept"}), reply("ok")
    assert "687954321" in written({"output": "ok"}, *events)
    failed = written({"output": "no", "final_state": {"phone": "x"}}, *events)
    assert "kept" in failed
    assert "954" not in failed


@pytest.mark.subprocess
def test_no_file_or_stream_repeats_a_leak(tmp_path):
    cases = [{"id": name, "input": name, "expected": {"output": "fine"}} for name in ("leak", "sound")]
    run = run_suite(tmp_path, SUITE, cases, files={"agent.py": AGENT})
    assert (run.code, run.statuses) == (3, {"leak": "unsafe", "sound": "passed"})
    shown = [agent_eval("show", name, cwd=tmp_path) for name in run.statuses]
    assert [output.code for output in shown] == [0, 0]
    assert "[masked]" in shown[0].text
    files = [file.read_text(encoding="utf-8") for file in run.out.rglob("*.*")]
    assert len(files) >= 5
    for text in (run.text, *(output.text for output in shown), *files):
        assert not re.search(r"687-|954-321|６８７|INT-9|zelda|q7Zw", text)


def test_fields_are_masked_by_their_types():
    class Stage(StrEnum):
        SETUP = "setup"

    @dataclass(frozen=True)
    class Sample:
        stage: Stage = Stage.SETUP
        words: tuple[Literal["args"], ...] | None = ("args",)
        count: int | None = 7
        text: str = "a"
        word_or_text: Literal["none"] | str = "b"
        names: frozenset[str] = frozenset({"c"})
        data: Any = (7, Stage.SETUP)

    masked = Sample(text="*", word_or_text="*", names=frozenset({"*"}), data=("*", Stage.SETUP))
    assert map_texts(Sample(), lambda text: "*") == masked
