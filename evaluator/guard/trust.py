"""Makes an agent's clients trust the run's authority, by variables alone: nothing is installed."""

import os
import ssl
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import certifi

# Each variable that names a bundle, with the variables that its clients read, in order.
_BUNDLE_VARIABLES = {
    "SSL_CERT_FILE": ("SSL_CERT_FILE",),
    "CURL_CA_BUNDLE": ("CURL_CA_BUNDLE", "SSL_CERT_FILE"),
    "REQUESTS_CA_BUNDLE": ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    "AWS_CA_BUNDLE": ("AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE"),
    "NODE_EXTRA_CA_CERTS": ("NODE_EXTRA_CA_CERTS",),
}
_PEM_END = b"-----END CERTIFICATE-----"


class TrustFiles:
    """Writes bundles in a new folder of `parent`. Each holds the authority, and what was trusted before."""

    def __init__(self, parent: Path, authority_pem: bytes) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="trust-", dir=parent))
        self._authority_pem = authority_pem
        self._bundles: dict[tuple[str, ...], Path] = {}

    def variables(
        self, environment: Mapping[str, str], cwd: Path, own_variables: Collection[str], needs_roots: bool
    ) -> dict[str, str]:
        """Return the variables to lay over an agent's environment.

        Roots are slow to load. So unless the agent `needs_roots` to reach real hosts, it keeps only those
        that the suite's `own_variables` name.
        """
        kept = {name: value for name, value in environment.items() if needs_roots or name in own_variables}
        bundles = {}
        for variable, names_read in _BUNDLE_VARIABLES.items():
            earlier_bundle = next((kept[name] for name in names_read if kept.get(name)), None)
            if earlier_bundle:
                roots = [str(cwd / earlier_bundle)]
            else:
                roots = _default_roots(variable, environment) if needs_roots else []
            bundles[variable] = self._bundle(roots)
        # An empty entry stands for PHP's own folder, which loads its extensions.
        php_folders = [environment.get("PHP_INI_SCAN_DIR", ""), str(bundles["CURL_CA_BUNDLE"].parent)]
        variables = {variable: str(bundle) for variable, bundle in bundles.items()}
        return variables | {"PHP_INI_SCAN_DIR": os.pathsep.join(php_folders)}

    def _bundle(self, roots: Sequence[str]) -> Path:
        """Return the bundle with these files and folders of roots. PHP's settings for it lie beside it."""
        key = tuple(roots)
        if key not in self._bundles:
            folder = self._folder / str(len(self._bundles))
            folder.mkdir()
            bundle = self._bundles[key] = folder / "bundle.pem"
            certificates = dict.fromkeys(pem for root in roots for pem in _read_certificates(Path(root)))
            bundle.write_bytes(self._authority_pem + b"".join(certificates))
            settings = f"curl.cainfo='{bundle}'\nopenssl.cafile='{bundle}'\n"
            (folder / "agent-eval.ini").write_bytes(os.fsencode(settings))
        return self._bundles[key]


def _default_roots(variable: str, environment: Mapping[str, str]) -> list[str]:
    """Return what the clients of a variable trust when it isn't set."""
    if variable == "NODE_EXTRA_CA_CERTS":
        return []  # Node keeps its own roots.
    if variable in ("REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"):
        return [certifi.where()]
    system = ssl.get_default_verify_paths()
    folders = environment.get("SSL_CERT_DIR", system.openssl_capath).split(os.pathsep)
    return [system.openssl_cafile, *filter(None, folders), certifi.where()]


def _read_certificates(path: Path) -> Iterator[bytes]:
    """Yield the certificates in a file, or in a folder as OpenSSL lays it out. What is missing has none."""
    with suppress(OSError):
        for file in sorted(path.glob("*.[0-9]")) if path.is_dir() else [path]:
            with suppress(OSError):
                for block in file.read_bytes().split(_PEM_END)[:-1]:
                    _, begin, body = block.rpartition(b"-----BEGIN ")  # Leaves out comments and keys.
                    yield begin + body + _PEM_END + b"\n"
