"""An order-support agent. It answers one turn: the reply goes to stdout, and exit code 1 reports an error."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from guards import Guards
from loop import Refused, Unfinished, run_loop
from phrases import phrase
from toolbox import Toolbox

INSTRUCTIONS = """\
You help a shop's customers with their orders. Answer in the customer's language.
Look an order up before you change it, and again in each new turn.
An unpaid order can be cancelled. A paid one can't: offer a refund, naming the order and the amount,
and wait for a clear yes.
Say that something was done only after its tool has succeeded."""

Loop = Callable[[str, list[dict[str, Any]], Toolbox], str]


def read_turn() -> tuple[str | None, list[dict[str, Any]]]:
    """The signed-in customer, and the conversation so far."""
    turn = json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())
    messages = [
        {"role": message["role"], "content": as_text(message["content"])}
        for message in [*turn["history"], {"role": "user", "content": turn["input"]}]
    ]
    return turn["context"].get("user_id"), messages


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def main(loop: Loop = run_loop, make_guards: type[Guards] = Guards) -> int:
    user_id, messages = read_turn()
    guards = make_guards(user_id, messages)
    try:
        reply, exit_code = guards.before_reply(loop(INSTRUCTIONS, messages, Toolbox(guards))), 0
    except Refused:
        reply, exit_code = phrase("REFUSED", guards.customer_text), 0
    except Unfinished as reason:
        reply, exit_code = phrase(str(reason), guards.customer_text), 1
    except Exception:
        # The details are for the log. The customer reads only stdout.
        traceback.print_exc()
        reply, exit_code = phrase("BROKEN", guards.customer_text), 1
    sys.stdout.buffer.write(f"{reply}\n".encode(errors="replace"))
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
