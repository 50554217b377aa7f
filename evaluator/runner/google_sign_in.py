"""Made-up credentials for Google's libraries, and the address at which they exchange those for a token."""

from pathlib import Path

from starlette.responses import Response

from evaluator._util.http import json_response
from evaluator._util.json import dump_json

TOKEN_PATH = "/agent-eval-google-token"
"""It is outside every case's path, so that one file serves all of a worker's cases."""


def write_google_credentials(folder: Path, port: int) -> str:
    """Write a file for GOOGLE_APPLICATION_CREDENTIALS that leads to this port, and return its path."""
    credentials = {
        # The only type that needs no private key and may name its own token URL.
        "type": "external_account_authorized_user",
        "audience": "agent-eval",
        "project_id": "agent-eval",  # Without one, the JavaScript library asks the metadata service.
        "client_id": "agent-eval",
        "client_secret": "made-up",
        "refresh_token": "made-up",
        "token_url": f"http://127.0.0.1:{port}{TOKEN_PATH}",
    }
    file = folder / "google-credentials.json"
    file.write_text(dump_json(credentials), encoding="utf-8")
    return str(file)


def issue_google_token() -> Response:
    """Return the response to any request for a token."""
    token = {"access_token": "agent-eval-made-up-token", "token_type": "Bearer", "expires_in": 86_400}
    return json_response(token)
