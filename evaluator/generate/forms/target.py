"""What the command line says of the agent."""

from dataclasses import dataclass

from evaluator.errors import Source, invalid
from evaluator.suite.config.fields import parse_command


@dataclass(frozen=True, kw_only=True)
class AgentTarget:
    """The command line's `--agent`, or its `--url` and `--start`. Raises InvalidInput."""

    agent: str | None = None
    url: str | None = None
    start: str | None = None

    def __post_init__(self) -> None:
        if self.agent is not None and self.url is not None:
            raise invalid('give --agent or --url, not both. For a service, write --url URL --start "CMD".')
        if self.start is not None and self.url is None:
            raise invalid("--start goes with --url, which says where the service takes a message. Add it.")
        if self.agent is None and self.url is None:
            raise invalid(
                'name the agent: --agent "python agent.py", --agent module:name, '
                'or --url URL [--start "CMD"] for a service.'
            )
        if self.agent and self.agent.startswith(("http://", "https://")):
            raise invalid(f'--agent takes a command. Write --url {self.agent} [--start "CMD"].')
        try:
            if self.command is not None:
                parse_command(self.command)
        except ValueError as error:
            key, flag = ("command", "--agent") if self.url is None else ("start", "--start")
            raise invalid(f'"{key}" {error}', Source(flag)) from None

    @property
    def command(self) -> str | None:
        """What starts the agent, or None for a service that is already running."""
        return self.start if self.agent is None else self.agent
