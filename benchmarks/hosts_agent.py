"""The agent of hosts.py. It keeps a connection to each host, as SDKs do. With SCHEME, its hosts are fixed."""

import http.client
import json
import os
import ssl
from urllib.parse import urlsplit


def connect(variable, host):
    """Return a function that posts JSON to a path below a base URL."""
    scheme = os.environ.get("SCHEME")
    base = urlsplit(f"{scheme}://{host}" if scheme else os.environ[variable])
    if scheme is None:
        connection = http.client.HTTPConnection(base.netloc)
    else:
        proxy = urlsplit(os.environ["HTTPS_PROXY"]).netloc
        if scheme == "https":
            context = ssl.create_default_context(cafile=os.environ["SSL_CERT_FILE"])
            connection = http.client.HTTPSConnection(proxy, context=context)
        else:
            connection = http.client.HTTPConnection(proxy)
        connection.set_tunnel(host)

    def post(path, body):
        connection.request("POST", base.path + path, json.dumps(body).encode())
        return json.loads(connection.getresponse().read())

    return post


def run(question):
    model = connect("OPENAI_BASE_URL", "llm.vendor.test")
    tools = connect("AGENT_EVAL_TOOLS_URL", "api.shop.test")
    messages = [{"role": "user", "content": question}]
    while True:
        message = model("/chat/completions", {"model": "bench", "messages": messages})["choices"][0][
            "message"
        ]
        if not message.get("tool_calls"):
            return message["content"]
        messages.append(message)
        for call in message["tool_calls"]:
            result = tools(f"/tools/{call['function']['name']}", json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
