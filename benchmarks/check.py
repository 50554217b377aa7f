"""How `check` scales: its rate, its time on ten times the file, and the memory of all its processes.

Run it with `python benchmarks/check.py`, on Linux.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import yaml
from workload import TOOLS, scaled, watched

SMALL = scaled(1000)
POLICY = "Look an order up before you change it, and tell the customer what happened. " * 30


def conversation(number):
    messages = [{"role": "system", "content": POLICY}]
    for order in (2 * number, 2 * number + 1):
        items = [{"sku": f"{order}-{n}", "name": "Desk lamp, brass", "price": 19.5 + n} for n in range(23)]
        messages.append({"role": "user", "content": f"Please cancel order {order}. It came too late."})
        for name, result in (("getOrder", {"items": items}), ("cancelOrder", {"done": True})):
            function = {"name": name, "arguments": json.dumps({"order_id": order})}
            messages.append({"role": "assistant", "tool_calls": [{"id": name, "function": function}]})
            messages.append({"role": "tool", "tool_call_id": name, "content": json.dumps(result)})
        messages.append({"role": "assistant", "content": f"I have cancelled order {order}. Anything else?"})
    return json.dumps({"id": f"chat-{number}", "messages": messages})


def measure(folder, count):
    log, out = folder / f"{count}.jsonl", folder / f"out-{count}"
    with log.open("w") as file:
        file.writelines(conversation(number) + "\n" for number in range(count))
    command = [sys.executable, "-m", "evaluator", "check", log, "--suite", folder / "cases", "--out", out]
    before = sum(os.times()[2:4])
    seconds, peak = watched(command)
    if len(json.loads((out / "report.json").read_text())["results"]) != count:
        sys.exit("check did not pass every conversation")
    size = log.stat().st_size / count / 1000
    print(f"{count} of {size:.1f} KB: {seconds:.1f} s, {count / seconds:.0f} a second, peak {peak:.0f} MB")
    print(f"  CPU a conversation: {(sum(os.times()[2:4]) - before) / count * 1000:.1f} ms")
    return seconds


def main():
    with tempfile.TemporaryDirectory() as temp:
        folder = Path(temp)
        (folder / "cases").mkdir()
        (folder / "cases/suite.yaml").write_text(yaml.safe_dump({"error_pattern": "^Error", "tools": TOOLS}))
        small, large = measure(folder, SMALL), measure(folder, 10 * SMALL)
        print(f"ten times the file takes {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
