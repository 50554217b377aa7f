"""Runs the real command as a fork of a process that has imported it. Importing is most of a small run.

Run as a script, this file is that process. It answers each line of request with a pid, then an exit code.
"""

import atexit
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


class WarmCommand:
    """Python reads some variables only as it starts, so the process serves one environment at a time."""

    def __init__(self):
        self._server = None
        self._env = None
        atexit.register(self.close)

    def run(self, args, cwd, env, timeout):
        """Returns the exit code, stdout and stderr."""
        env = {name: value for name, value in env.items() if name != "PYTEST_CURRENT_TEST"}
        sys.audit("os.fork")  # So that conftest.py asks for the subprocess mark.
        with tempfile.TemporaryDirectory() as folder:
            if env != self._env or self._server.poll() is not None:
                self._start(env)
            outputs = [f"{folder}/stdout", f"{folder}/stderr"]
            self._server.stdin.write(json.dumps([args, str(Path(cwd).absolute()), outputs]).encode() + b"\n")
            code = self._wait(args, timeout)
            return code, *(Path(file).read_text("utf-8", "replace") for file in outputs)

    def close(self):
        if self._server:
            self._server.communicate()
        self._server = self._env = None

    def _start(self, env):
        self.close()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self._server = subprocess.Popen([sys.executable, "-P", __file__], env=env, cwd="/", **pipes)
        self._env = env

    def _wait(self, args, timeout):
        pid = int(self._server.stdout.readline())
        try:
            if not select.select([self._server.stdout], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(args, timeout)
        except BaseException:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            self.close()
            raise
        return int(self._server.stdout.readline())


def serve():
    import gc

    import evaluator.api
    import evaluator.cli.app
    import evaluator.cli.verdict
    import evaluator.engine.run
    import evaluator.reports.html.page
    import evaluator.reports.junit
    import evaluator.reports.summary

    gc.freeze()
    for line in sys.stdin:
        pid = os.fork()
        if not pid:
            args, cwd, outputs = json.loads(line)
            for descriptor, file in enumerate([os.devnull, *outputs]):
                opened = os.open(file, os.O_RDWR | os.O_CREAT | os.O_APPEND)
                os.dup2(opened, descriptor)
                os.close(opened)
            os.chdir(cwd)
            sys.path.insert(0, cwd)  # As `python -m` does.
            sys.argv[1:] = args
            evaluator.cli.main()
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
