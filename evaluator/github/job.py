"""Reads what GitHub's runner tells a step through its environment."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, kw_only=True)
class WorkflowJob:
    """The job that we run in, from its `GITHUB_*` variables. One that isn't set is empty.

    No URL has a default, so the token goes only where the runner says.
    """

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
    def publishes_other_run(self) -> bool:
        """Whether the job publishes the report of another run, which may be a fork's."""
        return self.event == "workflow_run"

    def workspace_path(self, path: Path | str) -> str | None:
        """Return a path relative to the workspace's root, or None if it is outside the workspace."""
        absolute = Path(os.path.normpath(Path(path).absolute()))
        for root in (self.workspace.resolve(), self.workspace):
            if absolute.is_relative_to(root):
                return absolute.relative_to(root).as_posix()
        return None


def read_job(environment: Mapping[str, str]) -> WorkflowJob:
    """Read the job from environment variables, and its event from the file that they name."""

    def variable(name: str) -> str:
        return environment.get(f"GITHUB_{name}", "")

    workspace = Path(variable("WORKSPACE")).absolute()
    if not os.path.isdir(workspace):  # noqa: PTH112 (never raises)
        # A container may inherit the host's path, and have the workspace as its current folder.
        workspace = Path.cwd()
    return WorkflowJob(
        token=variable("TOKEN").strip(),
        api_url=variable("API_URL").rstrip("/"),
        graphql_url=variable("GRAPHQL_URL"),
        server_url=variable("SERVER_URL").rstrip("/"),
        repository=variable("REPOSITORY"),
        run_id=variable("RUN_ID"),
        event=variable("EVENT_NAME"),
        payload=_read_payload(variable("EVENT_PATH")),
        workspace=workspace,
        output_file=variable("OUTPUT"),
        summary_file=variable("STEP_SUMMARY"),
    )


def _read_payload(path: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError):
        return None
