import pytest

from evaluator.checks import judge
from tests.checks.builders import SUITE
from tests.support import load_case, trace_of


@pytest.fixture
def judged(tmp_path):
    def run(case, *events, **fields):
        return judge(load_case(tmp_path, case, SUITE), trace_of(*events, **fields))

    return run
