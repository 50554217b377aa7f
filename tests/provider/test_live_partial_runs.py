"""Live runs and recordings that go wrong partway: what is kept, what is masked, and who is blamed."""

import json

import pytest

from evaluator.protocols.stream_codecs import ServerSentEvents
from evaluator.results.model import percent
from evaluator.trace import ModelAnswer
from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
from tests.provider.test_live_upstream_errors import (
    KEY,
    live,  # noqa: F401
)
from tests.provider.test_recordings import AGENT, ask, case, file, record, reply_text, run
from tests.support import agent_eval, run_suite

# ruff: noqa: F811


def spelt(text):
    deltas = [{"delta": {"content": text[at : at + 3]}} for at in range(0, len(text), 3)]
    choices = [*deltas, {"finish_reason": "stop"}]
    return Turn(chunks=[ServerSentEvents().encode_frame({"choices": [choice]}) for choice in choices])


def written(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


@pytest.mark.subprocess
def test_a_key_in_small_deltas_stops_the_stream_and_its_mere_start_does_not(tmp_path):
    cases = [case(name, ask("hi", stream=True)) for name in "ab"]
    turns = [spelt(f"It is {KEY}."), spelt("We planted it, and planted")]
    done = record(tmp_path, cases, "--jobs", "1", turns=turns, env={"OPENAI_API_KEY": KEY})
    assert done.checks("a") == ["evaluation_error"] and "repeated a real key" in done.messages("a")
    assert reply_text(done, "b") == "We planted it, and planted"
    assert "planted-key" not in done.text + written(tmp_path)


@pytest.mark.subprocess
def test_a_real_key_from_elsewhere_is_masked_even_where_a_quotation_cuts_it(tmp_path):
    agent = f"print('x' * 55, {KEY[::-1]!r}[::-1], 'y' * 300)"
    cases = [{"id": "a", "input": "hi", "expected": {"response_should_include": "no"}}]
    suite, env = {"agent": {"command": "python agent.py"}}, NO_KEYS | {"OPENAI_API_KEY": KEY}
    done = run_suite(tmp_path, suite, cases, files={"agent.py": agent}, env=env)
    assert "[key] y" in reply_text(done) and KEY[:12] not in done.text + written(tmp_path)


@pytest.mark.subprocess
def test_a_bad_later_trial_keeps_a_good_recording_and_is_saved_if_there_is_none(tmp_path):
    cases = [case("a", expected={"response_should_include": "good"}, critical=True)]
    assert record(tmp_path, cases, turns=[Turn("good old")]).code == 0
    before = file(tmp_path).read_bytes()
    turns, args = [Turn("good"), Turn("bad"), Turn("good")], ("--trials", "3", "--jobs", "1")
    done = record(tmp_path, cases, *args, turns=turns)
    assert (done.code, file(tmp_path).read_bytes()) == (3, before)
    assert "trial 2 didn't pass" in done.text and "--model record --trials 3" in done.text
    file(tmp_path).unlink()
    assert "of trial 2" in record(tmp_path, cases, *args, turns=turns).text
    assert run(tmp_path, cases).code == 3


@pytest.mark.subprocess
def test_a_cut_stream_is_damage_and_a_renamed_case_is_told_of_its_recording(tmp_path):
    cases = [case("a", ask("hi", stream=True))]
    record(tmp_path, cases)
    stored = json.loads(file(tmp_path).read_text())
    del stored["exchanges"][0]["stream"][1:]
    file(tmp_path).write_text(json.dumps(stored))
    assert "stops before its end" in run(tmp_path, cases).messages("a")
    assert agent_eval("validate", "cases", cwd=tmp_path).code == 2
    done = run(tmp_path, [case("renamed", model="live"), case("b")])
    assert "Unused recording cases/recordings/a.json" in done.text
    assert "--model record" in done.messages("b")


@pytest.mark.subprocess
def test_a_pattern_that_matches_the_empty_text_is_refused(tmp_path):
    done = run(tmp_path, [case("a")], ignore=[".*"])
    assert done.code == 2 and "matches the empty text" in done.text and "suite.yaml:" in done.text


@pytest.mark.subprocess
def test_a_trial_that_was_cut_off_makes_no_saving(tmp_path):
    with Upstream([Turn("Hi")]) as upstream:
        prices = {"prices": {"m": {"input": 1e5, "output": 0}}}
        suite = {"agent": {"command": "python agent.py"}, "live": upstream.live | prices}

        def live_run(*args):
            cases = [case("a", ask("one"), ask("two"))]
            args = ("--model", "live", "--jobs", "1", *args)
            return run_suite(tmp_path, suite, cases, *args, files={"agent.py": AGENT}, env=NO_KEYS)

        (tmp_path / "base.json").write_text(json.dumps(live_run().report))
        done = live_run("--trials", "3", "--max-cost", "2.5", "--baseline", "base.json")
    compared = done.report["baseline"]
    assert not {"tokens", "cost"} & {figure["name"] for figure in compared["figures"]}
    assert "leave out 1 case" in str(compared["notes"])


@pytest.mark.subprocess
def test_an_error_that_is_not_the_agents_comes_alone(live):
    done, _ = live([Turn(status=401)], expected={"must_call": "look"})
    assert done.checks("a") == ["evaluation_error"]


@pytest.mark.subprocess
def test_a_mismatch_comes_without_misses_or_stderr(tmp_path):
    expected = {"response_should_include": "hi"}
    record(tmp_path, [case("a", expected=expected)])
    done = run(tmp_path, [case("a", ask("other"), expected=expected)])
    assert done.checks("a") == ["recording_mismatch"] and "stderr" not in done.messages("a")


@pytest.mark.subprocess
def test_a_refused_request_is_counted(live):
    assert "in 1 request" in live([Turn(status=400)])[0].text


@pytest.mark.subprocess
def test_a_client_that_gave_up_had_no_stream_cut(live):
    done, _ = live([Turn(delay=5), Turn("Hi")], {"timeout": 1, "tries": 2})
    assert done.trace("a").of(ModelAnswer)[0].fault == "client_gave_up"


@pytest.mark.parametrize(
    ("rate", "minimum", "shown"), [(2 / 3, 1, "66.67%"), (2 / 3, 0.6667, "66.66%"), (0.99999, 0, "99.99%")]
)
def test_a_rate_is_rounded_up_unless_that_flatters(rate, minimum, shown):
    assert percent(rate, minimum) == shown
