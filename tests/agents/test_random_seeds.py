import json

import pytest

from tests.agents.programs import case, replies
from tests.support import run_suite, write

pytestmark = pytest.mark.subprocess

LIBRARY = """
    import random
    import numpy.random

    free = [numpy.random, numpy.random.default_rng(), numpy.random.RandomState(), random, random.Random()]
    fixed = [numpy.random.default_rng(7), numpy.random.RandomState(7), random.Random(7)]
"""
DRAWS = "print(json.dumps([[each.random() for each in kind] for kind in (dice.free, dice.fixed)]))"


@pytest.mark.parametrize("imports", ["import dice, json", "print(end='')\nimport dice, json"])
def test_forked_cases_share_only_the_seeds_that_were_chosen(tmp_path, imports):
    libraries = write(tmp_path / "site-packages", {"dice.py": LIBRARY})
    suite = {"agent": {"python": "agent.py", "env": {"PYTHONPATH": str(libraries)}}}
    cases = [case(name, "hi", {"error": False}) for name in "abc"]
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files={"agent.py": f"{imports}\n{DRAWS}\n"})
    free, fixed = zip(*(json.loads(replies(run, name)[0]) for name in "abc"), strict=True)
    assert [len(set(draws)) for draws in zip(*free, strict=True)] == [3] * 5
    assert fixed[0] == fixed[1] == fixed[2]
