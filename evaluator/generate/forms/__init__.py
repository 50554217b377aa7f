"""Works out an agent's form from what the command line says of it, by trying the likely `agent` blocks."""

from functools import partial
from pathlib import Path
from typing import Any

from evaluator.engine.options import RunOptions
from evaluator.errors import Source
from evaluator.generate.detect import GREETING, AgentProfile
from evaluator.generate.forms.contacts import FormSearch
from evaluator.generate.forms.description import agent_block, describe_form
from evaluator.generate.forms.misnamed import explain_misnamed
from evaluator.generate.forms.programs import find_program_form
from evaluator.generate.forms.target import AgentTarget
from evaluator.generate.model_hosts import contact_with_model_host
from evaluator.suite.builder import AgentOverrides, build_suite
from evaluator.suite.config.fields import split_command
from evaluator.suite.model import Suite
from evaluator.suite.source import LocatedDict

__all__ = ["AgentTarget", "agent_block", "choose_form", "describe_form", "empty_suite"]

# With one of these keys a suite has said what form its agent is, and `--agent` only names another build.
_FORM_KEYS = ("io", "reuse", "interpreter")


def choose_form(
    target: AgentTarget, options: RunOptions, suite: Suite | None = None, user_input: Any = GREETING
) -> tuple[Suite, AgentProfile]:
    """Find the `agent` block that works, and return a suite that has it, with its first contact.

    The block takes the place of `suite`'s own. If none works, the profile says why. `options` are those of
    `keep_warm`. Raises InvalidInput.
    """
    find_form = partial(_find_form, target, options, user_input)
    return contact_with_model_host(suite or empty_suite(), options, find_form)


def _find_form(
    target: AgentTarget, options: RunOptions, user_input: Any, suite: Suite
) -> tuple[Suite, AgentProfile]:
    search = FormSearch(suite, options, user_input)
    if target.url is not None:
        from evaluator.generate.forms.services import find_service_form  # httpx is slow to import.

        contact = find_service_form(search, target.url, target.start)
    elif suite.agent and any(map(suite.agent.has, _FORM_KEYS)):
        contact = search.run(suite)
    else:
        assert target.agent
        contact = find_program_form(search, target.agent)
    if target.command is not None:
        flag = "--agent" if target.url is None else "--start"
        contact = explain_misnamed(contact, flag, split_command(target.command))
    return contact.suite, contact.profile


def empty_suite() -> Suite:
    """Build the suite of an agent that has no suite file."""
    document = LocatedDict(source=Source("suite.yaml"))
    suite = build_suite(document, Path.cwd().name or "agent", {}, AgentOverrides(), [])
    assert suite
    return suite
