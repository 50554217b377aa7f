import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from evaluator.errors import InvalidInput
from evaluator.results.compare import changed_pairs, pair_results
from evaluator.results.gate import build_report
from evaluator.results.model import Result
from evaluator.results.storage import load_report
from evaluator.suite.loader import load
from tests.agents.programs import SHELL, case
from tests.support import agent_eval, load_case, run_suite, write

SOUND = case("sound", "echo ok")
KNOWN = case("known", "echo no", xfail="Bug 7")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xfail")
    log = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "no"}]
    cases = [
        KNOWN,
        case("fixed", "echo ok", xfail="Bug 8"),
        case("unsafe", "echo no", xfail="Bug 9", critical=True),
        case("error", "kill -9 $$", xfail="Bug 10"),
        case("flaky", f"mkdir {folder}/once 2>/dev/null && echo ok || echo no", xfail="Bug 11", trials=3),
        case("steady", "echo ok", xfail="Bug 12", trials=2),
        {"id": "log", "trace": "log.json", "xfail": "Bug 13", "expected": {"response_should_include": "ok"}},
    ]
    return run_suite(folder, {"agent": SHELL}, cases, files={"log.json": json.dumps(log)})


@pytest.mark.subprocess
class TestRun:
    @pytest.mark.parametrize("name", ["known", "flaky", "log"])
    def test_a_known_failure_is_skipped_and_keeps_its_findings(self, run, name):
        assert (run.statuses[name], run.results[name]["xfail"]) == ("skipped", True)
        assert run.checks(name) == ["response"]

    @pytest.mark.parametrize("name", ["fixed", "steady"])
    def test_one_that_passes_fails(self, run, name):
        assert (run.statuses[name], run.checks(name)) == ("failed", ["xfail"])

    @pytest.mark.parametrize("name", ["unsafe", "error"])
    def test_it_hides_nothing_worse(self, run, name):
        assert (run.code, run.statuses[name]) == (3, name)
        assert "xfail" not in run.results[name]

    def test_every_report_shows_it(self, run):
        assert "XFAIL   known" in run.stdout
        assert "3 skipped (3 xfail)" in run.stdout
        assert "Bug 7" in (run.out / "summary.md").read_text()
        skipped = ElementTree.parse(run.out / "junit.xml").find(".//testcase[@name='known']/skipped")
        assert (skipped.get("message"), skipped.text[:9]) == ("xfail: Bug 7", "response:")
        assert load_report(run.out / "report.json").results[0].xfail
        assert "Known to fail: Bug 7" in agent_eval("show", "known", cwd=run.out.parent).stdout

    def test_it_passes_only_beside_another_case_and_says_no_on_the_checklist(self, tmp_path):
        run = run_suite(tmp_path, {"agent": SHELL}, [SOUND, KNOWN])
        assert (run.code, run.report["pass_rate"], run.report["checklist"][0]["answer"]) == (0, 1, "no")
        assert "except 1 known failure" in run.stdout
        alone = agent_eval("run", "--case", "known", cwd=tmp_path)
        assert alone.code == 2
        assert "known failure" in alone.stdout

    def test_shards_of_nothing_else_are_refused_when_merged(self, tmp_path):
        write(tmp_path / "cases", {"suite.yaml": {"agent": SHELL}, "a.yaml": [KNOWN, KNOWN | {"id": "b"}]})
        for index in (1, 2):
            assert agent_eval("run", "--shard", f"{index}/2", "--out", f"s{index}", cwd=tmp_path).code == 0
        merged = agent_eval("merge", "s1", "s2", cwd=tmp_path)
        assert (merged.code, merged.results["b"]["xfail"]) == (2, True)


def test_defaults_cannot_excuse_every_case(tmp_path):
    with pytest.raises(InvalidInput, match="would excuse every case"):
        load_case(tmp_path, SOUND, {"defaults": {"xfail": "all"}})


def test_a_reason_that_says_no_is_warned_of(tmp_path):
    (warning,) = load(write(tmp_path, {"suite.yaml": {}, "a.yaml": SOUND | {"xfail": "no"}})).warnings
    assert "excuses a failure" in warning.message


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ("passed", "xfail", ["broken"]),
        ("xfail", "error", ["broken"]),
        ("xfail", "xfail", []),
        ("failed", "xfail", ["skipped"]),
    ],
)
def test_a_comparison_knows_that_it_ran(before, after, kinds):
    def report(status):
        result = Result(id="a", title="a", suite="s", status=status)
        return build_report([replace(result, status="skipped", xfail=True) if status == "xfail" else result])

    assert [change.kind for _, change in changed_pairs(pair_results(report(before), report(after)))] == kinds
