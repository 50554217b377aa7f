"""Clients that swallow their failure, and servers of the tests' own for them to aim at."""

import socket
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Each prints what it got, or "refused", and exits 0.
CLIENTS = {
    "python": """python -c "
import sys, urllib.request
try: print(urllib.request.urlopen(sys.argv[1], timeout=20).read().decode())
except OSError: print('refused')" {url}""",
    "node": """node -e "fetch(process.argv[1]).then(r => r.ok ? r.text() : 'refused')
.catch(() => 'refused').then(console.log)" {url}""",
    "curl": "curl -fs {url} || echo refused",
}
SHELL = {"command": "sh"}


def case(name, program, **keys):
    return {"id": name, "input": f"{program}\n", "expected": {"error": False}, **keys}


@contextmanager
def web_server(host="127.0.0.1", port=0):
    """`hits` lists the requests that reached it."""
    hits = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hits.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"served")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, port), Handler) as server:
        server.hits, server.port = hits, server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def answer_queries(resolver, queries):
    """Answers every A query with 127.0.0.2."""
    while True:
        query, sender = resolver.recvfrom(512)
        queries.append(query)
        question = query[12 : query.index(b"\0", 12) + 5]
        record = b"\xc0\x0c" + struct.pack("!HHIH", 1, 1, 0, 4) + socket.inet_aton("127.0.0.2")
        is_a = question[-4:-2] == b"\0\1"
        resolver.sendto(
            query[:2] + struct.pack("!5H", 0x8180, 1, is_a, 0, 0) + question + record * is_a, sender
        )


if __name__ == "__main__":
    # In a container with no network: be its resolver and its only web server, and run the evaluator.
    with socket.socket(type=socket.SOCK_DGRAM) as own_resolver, web_server("127.0.0.2", 8080) as web:
        asked = []
        own_resolver.bind(("127.0.0.1", 53))
        threading.Thread(target=answer_queries, args=(own_resolver, asked), daemon=True).start()
        code = subprocess.call(["agent-eval", "run"])
        print("hits:", sorted(set(web.hits)), "leaked:", any(b"stray" in query for query in asked))
    sys.exit(code)
