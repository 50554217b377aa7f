"""The variables that keep the clouds' SDKs from real credentials, and those that they can't start without."""

import os
import re
from collections.abc import Collection, Mapping

# Variables that tell an SDK where real credentials are, or to ignore our address.
_WITHHELD = re.compile(
    r"AWS_(?:(?:DEFAULT_)?PROFILE|CONTAINER_\w+|WEB_IDENTITY_TOKEN_FILE|ROLE_ARN|CREDENTIAL_\w+|SECURITY_TOKEN"
    r"|IGNORE_CONFIGURED_ENDPOINT_URLS|USE_(?:FIPS|DUALSTACK)_ENDPOINT)"
    r"|(?:MSI|IMDS|IDENTITY)_(?:ENDPOINT|SECRET|SERVER_THUMBPRINT)|AZURE_FEDERATED_TOKEN_FILE"
)
_NO_AWS_FILES = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull)
_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
# These stop the SDKs from asking a cloud's metadata service for credentials.
_NO_METADATA_SEARCH = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "METADATA_SERVER_DETECTION": "none",
    # DefaultAzureCredential then asks only IDENTITY_ENDPOINT, which is ours.
    "AZURE_TOKEN_CREDENTIALS": "ManagedIdentityCredential",
}


def confine_cloud_sdks(
    inherited: Mapping[str, str], ours: Mapping[str, str], configured: Collection[str]
) -> dict[str, str]:
    """Join an agent's inherited variables and ours, so that a cloud's SDK finds only made-up credentials.

    `configured` names those of the suite's `agent.env`. An AWS profile there is meant to be used.
    """
    kept = {name: value for name, value in inherited.items() if not _WITHHELD.fullmatch(name)}
    variables = {**_default_settings(inherited), **kept, **ours, **_NO_METADATA_SEARCH}
    if "AWS_PROFILE" in configured:
        return {name: value for name, value in variables.items() if name not in _AWS_KEYS}
    return variables | _NO_AWS_FILES


def shell_cloud_variables(shell: Mapping[str, str]) -> dict[str, str]:
    """Return what to add to a shell from which the user starts the agent. Nothing can be withheld there."""
    settings = {name: value for name, value in _default_settings(shell).items() if name not in shell}
    # boto3 raises if it can't find the profile that is named.
    names_profile = "AWS_PROFILE" in shell or "AWS_DEFAULT_PROFILE" in shell
    return settings | _NO_METADATA_SEARCH | ({} if names_profile else _NO_AWS_FILES)


def _default_settings(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the settings that the SDKs insist on, for an environment that may lack them."""
    region = environment.get("AWS_REGION") or environment.get("AWS_DEFAULT_REGION") or "us-east-1"
    return {
        # With keys for both OpenAI and Azure, `openai.chat` refuses to choose.
        "OPENAI_API_TYPE": "openai",
        "OPENAI_API_VERSION": "2025-04-01-preview",
        # boto3 reads only the first, and the JavaScript SDK only the second.
        "AWS_DEFAULT_REGION": region,
        "AWS_REGION": region,
        "CLOUD_ML_REGION": "global",
        "ANTHROPIC_VERTEX_PROJECT_ID": environment.get("GOOGLE_CLOUD_PROJECT") or "agent-eval",
    }
