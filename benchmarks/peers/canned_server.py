"""The model and the tools for the peers, which have no mocks: fixed answers, no state and no trace."""

import asyncio
import json
import re

RESPONSE = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s"


def answer(path, body):
    if "/tools/" in path:
        return {"status": "ok", "content": {"done": True}}
    messages = body["messages"]
    order = int(re.search(r"\d+", messages[0]["content"])[0])
    message = {"role": "assistant", "content": f"Order {order} has been cancelled."}
    if len(messages) < 5:
        name = "getOrder" if len(messages) == 1 else "cancelOrder"
        call = {"name": name, "arguments": json.dumps({"order_id": order})}
        calls = [{"id": name, "type": "function", "function": call}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
    reason = "tool_calls" if "tool_calls" in message else "stop"
    return {"choices": [{"index": 0, "message": message, "finish_reason": reason}]}


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.heard = transport, b""

    def data_received(self, data):
        self.heard += data
        head, found, body = self.heard.partition(b"\r\n\r\n")
        if found and len(body) == int(re.search(rb"(?i)content-length: (\d+)", head)[1]):
            sent = json.dumps(answer(head.split()[1].decode(), json.loads(body))).encode()
            self.transport.write(RESPONSE % (len(sent), sent))
            self.heard = b""


async def main():
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0, backlog=2048)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
