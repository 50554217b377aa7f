import pytest

from tests.fuzz.engine import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS)
def test_a_fuzzer_gets_its_first_inputs_through(target):
    tally = fuzz(target, seconds=60, most=50)
    assert tally.accepted
    assert not tally.faults
