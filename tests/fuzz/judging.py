"""Judges a trace, and lets a check's crash through with its traceback."""

from functools import cache
from tempfile import TemporaryDirectory

from evaluator._util.json import parse_json
from evaluator.checks import judge
from evaluator.checks.context import CheckContext
from evaluator.checks.registry import CHECKS, FAMILIES
from tests.fuzz.engine import Defect
from tests.support import load_case


def judge_strictly(case, trace):
    judgement = judge(case, trace)
    for found in judgement.findings:
        if found.check == "evaluation_error" and found.message.startswith("checking "):
            for family in FAMILIES.values():
                list(family(CheckContext(case, trace, CHECKS)))
            raise Defect("a check crashed", found.message)
    return judgement


@cache
def case_in(suite_json, **expected):
    with TemporaryDirectory() as folder:
        return load_case(folder, {"expected": expected}, parse_json(suite_json))
