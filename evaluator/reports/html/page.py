"""The page around the data. Nobody's text is ever markup: it travels as JSON, and is drawn as text nodes."""

import hashlib
from binascii import b2a_base64
from pathlib import Path

from evaluator.reports.html.data import run_data
from evaluator.reports.html.traces import embedded_traces
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Report

_HERE = Path(__file__).parent
_SCRIPTS = ("dom.js", "facts.js", "timeline.js", "case.js", "overview.js", "list.js", "main.js")


def _read_asset(name: str) -> str:
    """As text, because a browser hashes a script after turning CRLF into LF."""
    return (_HERE / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{b2a_base64(hashlib.sha256(source.encode()).digest(), newline=False).decode()}'"


def render_html(report: Report, folder: OutputFolder) -> bytes:
    style, script = _read_asset("style.css"), '"use strict";\n' + "".join(map(_read_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    shell = _read_asset("page.html").format(policy=policy, verdict=report.verdict, style=style)
    traces, left_out = embedded_traces(report.results, folder)
    parts = [shell.encode()]
    for name, data in [("run", run_data(report, left_out)), *traces]:
        parts += (f'<script type="application/json" id="{name}">'.encode(), data, b"</script>\n")
    parts.append(f"<script>{script}</script>\n</body>\n</html>\n".encode())
    return b"".join(parts)
