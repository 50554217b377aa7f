"""Python runs this as it starts, since its folder leads PYTHONPATH. It installs the hook."""

import os
import sys


def install(folder: str) -> None:
    """Load the hook from beside this folder. A fork of a server that has none calls this too."""
    # Imported under a name of its own, so that nothing of ours is on the user's path.
    package = sys.modules["agent_eval_hook"] = type(sys)("agent_eval_hook")
    package.__path__ = [os.path.dirname(folder)]
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    if "AGENT_EVAL_FUNCTIONS" in os.environ:
        __import__("agent_eval_hook.imports", fromlist=["install"]).install()


def _import_hidden_sitecustomize() -> None:
    """Import the sitecustomize that this one hides, if there is one."""
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    install(os.path.dirname(__file__))
    _import_hidden_sitecustomize()
