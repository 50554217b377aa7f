import random
import time
from contextlib import suppress
from pathlib import Path

import pytest

from evaluator.errors import InvalidInput
from evaluator.suite.loader import load
from tests.fuzz import cases
from tests.fuzz.engine import TARGETS, fuzz
from tests.support import write


@pytest.mark.parametrize("target", TARGETS)
def test_a_fuzzer_gets_its_first_inputs_through(target):
    tally = fuzz(target, seconds=60, most=50)
    assert tally.accepted
    assert not tally.defects


def test_time_spent_waiting_is_not_counted(monkeypatch):
    monkeypatch.setattr(cases, "attempt", lambda folder: time.sleep(0.01) or True)
    tally = fuzz("cases", seconds=0.05)
    assert tally.cpu_seconds >= 0.05
    assert f"{tally.inputs} inputs tried" in str(tally)


def test_each_kind_of_case_file_reaches_the_loader(tmp_path):
    reached = set()
    for number in range(200):
        with suppress(InvalidInput):
            loaded = load(write(tmp_path / str(number), cases.make(random.Random(number))))
            reached |= {Path(each.source.file).name for each in (*loaded.cases, *loaded.warnings)}
    assert reached >= {"cases.yaml", "a.yml", "cases.json", "a.cases.json", "a.json"}
