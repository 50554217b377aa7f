"""Serves the model's host for `init` and `probe`, if the agent has it written into its code."""

from collections.abc import Callable
from dataclasses import replace

from evaluator.engine.options import RunOptions
from evaluator.generate.detect import AgentProfile
from evaluator.protocols.vendors import VENDORS
from evaluator.suite.config.network import TOOLS, guess_service, serve_entry
from evaluator.suite.model import Suite
from evaluator.trace import StrayRequest

_MAX_HOSTS_TRIED = 3


def contact_with_model_host(
    suite: Suite, options: RunOptions, contact: Callable[[Suite], tuple[Suite, AgentProfile]]
) -> tuple[Suite, AgentProfile]:
    """Make first contact. If the agent tried other hosts and not our model, serve each until one is it.

    Raises InvalidInput.
    """
    first = contact(suite)
    _, profile = first
    if profile.protocol is not None:
        return first
    for host in _refused_hosts(suite, profile)[:_MAX_HOSTS_TRIED]:
        if options.interrupt.is_set():
            break
        guess = guess_service(host)
        found, profile = contact(_serving(suite, host, VENDORS[0].name if guess == TOOLS else guess))
        speakers = [
            vendor.name
            for vendor in VENDORS
            if any(protocol.name == profile.protocol for protocol in vendor.protocols)
        ]
        if speakers:
            return _serving(found, host, guess if guess in speakers else speakers[0]), profile
    return first


def describe_new_hosts(before: Suite, after: Suite) -> list[str]:
    """Return a line for each host that was added to the suite."""
    return [
        f"Its model's host is written into its code, so the mocks answer it: "
        f'"network: {{serve: {{{host}: {service}}}}}".'
        for host, service in after.config.network.serve.items()
        if host not in before.config.network.serve
    ]


def _refused_hosts(suite: Suite, profile: AgentProfile) -> list[str]:
    """Return the entries that would serve what was refused, with the likeliest for a model first."""
    network = suite.config.network
    entries = [
        serve_entry(stray.host, stray.port)
        for stray in profile.trace.of(StrayRequest)
        if not (stray.ignored or stray.way == "datagram" or network.serves(stray.host, stray.port))
    ]
    return sorted(dict.fromkeys(filter(None, entries)), key=lambda host: guess_service(host) == TOOLS)


def _serving(suite: Suite, host: str, service: str) -> Suite:
    served = {**suite.config.network.serve, host: service}
    network = suite.config.network.model_copy(update={"serve": served})
    written = {**(suite.document.get("network") or {}), "serve": served}
    return replace(
        suite,
        config=suite.config.model_copy(update={"network": network}),
        document={**suite.document, "network": written},
    )
