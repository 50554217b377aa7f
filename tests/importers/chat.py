"""Conversations in OpenAI's chat form, written briefly."""

import json


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def asks(*calls, text=None):
    """Each call is (id, name, arguments)."""
    listed = [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)},
        }
        for call_id, name, args in calls
    ]
    return {"role": "assistant", "content": text, "tool_calls": listed}


def tool_result(call_id, result):
    content = result if isinstance(result, str) else json.dumps(result)
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def called(name, args, result):
    return [asks(("c", name, args)), tool_result("c", result)]


def lines(**conversations):
    """JSON Lines, from the messages of each id."""
    return "".join(json.dumps({"id": key, "messages": value}) + "\n" for key, value in conversations.items())
