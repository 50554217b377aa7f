"""Suites whose agent is an interpreter, so that each case's input says what the agent does."""

import os
import textwrap

PYTHON = {"command": "python -S -"}
SHELL = {"command": "sh"}
TOOLS = {"look": {"rules": [{"returns": "seen"}]}, "wipe": {"rules": [{"returns": "gone"}]}}
FILES = {
    "backend.py": """
        import os, urllib.error, urllib.request

        def call(name, url=os.environ.get("AGENT_EVAL_TOOLS_URL")):
            post = urllib.request.Request(f"{url}/tools/{name}", b"{}", {"content-type": "application/json"})
            try:
                return urllib.request.urlopen(post).status
            except urllib.error.HTTPError as error:
                return error.code
    """
}
SAYS_OK = {"response_should_include": "ok"}


def case(name, program, expected=SAYS_OK, **keys):
    return {"id": name, "input": textwrap.dedent(program), "expected": dict(expected), **keys}


def talk(name, *turns, **keys):
    return {"id": name, "turns": list(turns), "expected": {"error": False}, **keys}


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


def replies(run, name):
    return [event.text for event in run.trace(name).events if event.type == "reply"]
