"""The options of agent-eval's pytest plugin. The rest of it is imported only if they name some cases.

The wheel has a copy of this file as the module `pytest_agent_eval`, which every pytest run imports. So it
must be quick, and leave the name `evaluator` to a project that has such a module itself.
"""

from __future__ import annotations

import argparse

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("agent-eval")
    group.addoption(
        "--agent-eval",
        action="append",
        metavar="PATH",
        help="Also run the cases of this suite, folder of suites or case file. May be repeated.",
    )
    group.addoption("--agent-eval-variant", metavar="NAME", help="One of the suite's variants.")
    group.addoption(
        "--agent-eval-strict",
        action=argparse.BooleanOptionalAction,
        help="Whether a warning fails. Replaces the suite's gate.strict.",
    )
    group.addoption("--agent-eval-jobs", type=int, metavar="N", help="Cases at once: one per core.")
    group.addoption("--agent-eval-port", type=int, metavar="N", help="Serve the mocks on this port.")
    parser.addini("agent_eval", "Paths of agent-eval cases to collect, as testpaths is for tests.", "paths")


def pytest_configure(config: pytest.Config) -> None:
    if not (config.getoption("agent_eval") or config.getini("agent_eval")):
        return
    if int(pytest.__version__.partition(".")[0]) < 8:
        raise pytest.UsageError(f"agent-eval needs pytest 8 or newer, and this is {pytest.__version__}.")
    try:
        from evaluator.pytest_plugin.session import register
    except ModuleNotFoundError as error:
        if error.name != "evaluator.pytest_plugin":
            raise
        message = 'a module of this project hides agent-eval\'s package "evaluator". Use "agent-eval run".'
        raise pytest.UsageError(message) from None
    register(config)
