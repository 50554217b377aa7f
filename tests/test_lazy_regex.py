"""A pattern that is compiled late must not first fail in a user's run."""

import gc
import importlib
import pkgutil
import re

import evaluator.checks
import evaluator.functions.javascript
import evaluator.trace
from evaluator._util.regex import LazyRegex, lazy_regex


def test_it_matches_as_a_compiled_pattern_does():
    assert lazy_regex("a+", re.IGNORECASE).findall("aA b a") == ["aA", "a"]


def test_every_lazy_pattern_compiles():
    for package in (evaluator.checks, evaluator.trace):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    patterns = [each for each in gc.get_objects() if type(each) is LazyRegex]
    assert len(patterns) > 100
    assert all(pattern.groups >= 0 for pattern in patterns)
