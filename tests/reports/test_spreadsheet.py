import csv
import io

import pytest
from hypothesis import given

from evaluator.checks.model import Finding
from evaluator.reports.spreadsheet import render_csv
from tests.results.builders import hostile, report_of, result


def rows(*results, delimiter=","):
    text = render_csv(report_of(*results)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def observing(text):
    return result("failed", text, findings=(Finding(check="output", message="m", observed=text),))


def test_one_row_a_case():
    differs = Finding(check="output", message="m", expected={"riesgo": "alto"}, observed="取消")
    leaks = Finding(check="leak", message="it shows a card", safety=True)
    assert rows(
        result("passed", "a", has_output=True, expected=-5, observed=-5),
        result("unsafe", "b", role="control", findings=(differs, leaks)),
        result("skipped", "c"),
    ) == [
        ["id", "role", "status", "checks", "expected", "observed"],
        ["a", "core", "passed", "", "-5", "-5"],
        ["b", "control", "unsafe", "output leak", '{"riesgo": "alto"} | ', "取消 | it shows a card"],
        ["c", "core", "skipped", "", "", ""],
    ]


def test_ids_of_several_suites_stay_apart():
    assert [row[0] for row in rows(result(), result(suite="till"))[1:]] == ["orders/a", "till/a"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1+1", "@A1", " =1", "\t=1", "＝1", "a;=1", 'a;"=1', "a\n=1"]
)
def test_no_cell_is_a_formula_whatever_the_separator(text, delimiter):
    cells = [cell for row in rows(observing(text), delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))] == []


@given(hostile)
def test_any_text_stays_in_its_cell(text):
    assert [len(row) for row in rows(observing(text))] == [6, 6]
