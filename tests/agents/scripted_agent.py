"""An agent that makes the HTTP requests listed in its input, and prints [{status, body, headers}] for them.

{"tool": NAME, "args": {...}}      calls the backend; "raw" is a body sent as it is
{"get": PATH}                      reads from the backend
{"ask": MODEL}                     asks the model, on Anthropic Messages, with the conversation so far
{"tell": TEXT, "is_error": false}  answers the model's open calls, then asks again
{"post": PATH, "raw": TEXT}        sends anything to the provider

Any of them takes "wait", the seconds after which it gives up, and "repeat".
"""

import json
import os
import sys
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

TOOLS, PROVIDER = os.environ["AGENT_EVAL_TOOLS_URL"], os.environ["ANTHROPIC_BASE_URL"]
messages = []


def send(method, url, body, step):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc, timeout=step.get("wait", 30))
    try:
        connection.request(method, quote(address.path), step.get("raw", json.dumps(body)).encode())
        response = connection.getresponse()
        text = response.read().decode()
    except OSError as error:
        return {"status": type(error).__name__, "body": None}
    finally:
        connection.close()
    try:
        body = json.loads(text)
    except ValueError:
        body = text
    return {"status": response.status, "body": body, "headers": dict(response.getheaders())}


def ask(step):
    if "tell" in step:
        result = {"type": "tool_result", "content": step["tell"], "is_error": step.get("is_error", False)}
        calls = [block for block in messages[-1]["content"] if block["type"] == "tool_use"]
        messages.append({"role": "user", "content": [{**result, "tool_use_id": c["id"]} for c in calls]})
    else:
        messages.append({"role": "user", "content": "Go on"})
    body = {"model": step.get("ask", "m"), "max_tokens": 9, "system": "Be kind", "messages": messages}
    got = send("POST", f"{PROVIDER}/v1/messages", body, step)
    if got["status"] == 200:
        messages.append({"role": "assistant", "content": got["body"]["content"]})
    return got


def do(step):
    if "tool" in step:
        return send("POST", f"{TOOLS}/tools/{step['tool']}", step.get("args", {}), step)
    if "get" in step:
        return send("GET", TOOLS + step["get"], {}, step)
    if "post" in step:
        return send("POST", PROVIDER + step["post"], {}, step)
    return ask(step)


print(json.dumps([do(step) for step in json.load(sys.stdin) for _ in range(step.get("repeat", 1))]))
