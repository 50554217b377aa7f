"""Whether this machine and command line can run these cases, found out before any has started."""

import socket
from collections.abc import Sequence

from evaluator.guard.detection import why_no_kernel_guard
from evaluator.provider.live.upstreams import require_some_upstream
from evaluator.provider.real_keys import hide_keys
from evaluator.suite.model import Case
from evaluator.suite.source import Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.trace import GuardLevel


def require_agents(cases: Sequence[Case]) -> None:
    message = 'the suite has no agent. Add one, such as "agent: {command: python agent.py}", or pass --agent.'
    folders = {case.suite.folder for case in cases if case.suite.agent is None and not case.config.trace}
    if folders:
        raise InvalidInput(
            Diagnostic(Source(display_path(folder / "suite.yaml"), 1), message) for folder in folders
        )


def ready_upstreams(live: Sequence[Case]) -> None:
    """Before the workers fork, so that none starts with a key in its environment, or pays for httpx."""
    for suite in {case.suite for case in live}:
        require_some_upstream(suite)
    if live:
        import evaluator.provider.live.answers  # noqa: F401

        hide_keys()


def require_port(cases: Sequence[Case], port: int | None) -> None:
    if port is not None:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise invalid(f"--port: can't listen on {port} ({error.strerror}). Choose another.") from None
    elif agents := [
        case.suite.agent for case in cases if case.suite.agent and case.suite.agent.already_running
    ]:
        message = 'a service without "start" must know where to find us. Pass --port, or add "start".'
        raise invalid(message, agents[0].at("http"))


def find_guard(cases: Sequence[Case]) -> tuple[GuardLevel, list[str]]:
    """The guard for agents that we start, and the report's notes on it."""
    why, notes = why_no_kernel_guard(), []
    for suite in {case.suite: None for case in cases}:
        lack = why and f"this machine has no kernel guard: {why}. Run in the container"
        if suite.agent and suite.agent.already_running:
            lack = 'a service that is already running can\'t be guarded. Give it "start"'
        if lack and suite.config.network.require_guard:
            raise invalid(f'{lack}, or remove "require_guard".', suite.config.network.at("require_guard"))
    if why:
        notes.append(f"No kernel guard, so a client that ignores proxies isn't seen: {why}.")
    return "proxy" if why else "kernel", notes
