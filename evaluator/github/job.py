"""What GitHub's runner tells a step through its environment."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


def dig(data: Any, *keys: str) -> Any:
    """The value below these keys, or None: GitHub leaves out and nulls many of them."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _payload(path: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError):
        return None


@dataclass(frozen=True, kw_only=True)
class WorkflowJob:
    """A variable that isn't set is empty. No URL has a default, so the token goes only where it is sent."""

    token: str = field(repr=False)
    api_url: str
    graphql_url: str
    server_url: str
    repository: str
    run_id: str
    event: str
    payload: Any
    workspace: Path
    output_file: str
    summary_file: str

    @property
    def relays(self) -> bool:
        """Whether it publishes the report of another run, which may be a fork's."""
        return self.event == "workflow_run"

    def in_workspace(self, path: Path | str) -> str | None:
        """A path from the current folder as one from the workspace's root; None if it is outside."""
        absolute = Path(os.path.normpath(Path(path).absolute()))
        for root in (self.workspace.resolve(), self.workspace):
            if absolute.is_relative_to(root):
                return absolute.relative_to(root).as_posix()
        return None


def read_job(environment: Mapping[str, str]) -> WorkflowJob:
    def variable(name: str) -> str:
        return environment.get(f"GITHUB_{name}", "")

    # A container may inherit the host's path, and have the workspace as its current folder.
    workspace = Path(variable("WORKSPACE")).absolute()
    return WorkflowJob(
        token=variable("TOKEN").strip(),
        api_url=variable("API_URL").rstrip("/"),
        graphql_url=variable("GRAPHQL_URL"),
        server_url=variable("SERVER_URL").rstrip("/"),
        repository=variable("REPOSITORY"),
        run_id=variable("RUN_ID"),
        event=variable("EVENT_NAME"),
        payload=_payload(variable("EVENT_PATH")),
        workspace=workspace if os.path.isdir(workspace) else Path.cwd(),  # noqa: PTH112 (never raises)
        output_file=variable("OUTPUT"),
        summary_file=variable("STEP_SUMMARY"),
    )
