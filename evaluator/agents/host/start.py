"""The script that the user's interpreter runs.

`start.py TARGET` serves a function, and `start.py TARGET SOCKET LEVEL NAME...` starts the fork server.
"""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    # Imported under a name of its own, so that nothing of ours is on the user's path.
    package = sys.modules["agent_eval_host"] = types.ModuleType("agent_eval_host")
    package.__path__ = [os.path.dirname(os.path.abspath(__file__))]
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(package.__path__[0]):
        del sys.path[0]
    module = "fork_server" if sys.argv[2:] else "function"
    importlib.import_module(f"agent_eval_host.{module}").main(*sys.argv[1:])
