# shellcheck shell=bash
# `runtime: host`. `evaluator` is the Python of an environment of our own, which is never on PATH.

find_python() {
  local python
  for python in python3 python python3.14 python3.13 python3.12 python3.11; do
    if "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

# Later uses of the action in the same job find the packages there.
get_evaluator() {
  local lock=$GITHUB_ACTION_PATH/requirements/runtime.txt python venv
  venv=$RUNNER_TEMP/agent-eval-python-$(cksum <"$lock" | tr -cd 0-9)
  if [[ ! -f $venv/installed ]]; then
    python=$(find_python) ||
      give_up 1 "'runtime: host' needs Python 3.11 or newer, with venv, on PATH. Add actions/setup-python."
    "$python" -I -m venv --clear "$venv" &&
      interruptible env -u PIP_USER -u PIP_TARGET -u PIP_PREFIX -u PIP_CONSTRAINT \
        "$venv/bin/python" -I -m pip install \
        --quiet --disable-pip-version-check --no-compile --no-deps --require-hashes --only-binary :all: \
        -r "$lock" || give_up 1 "The evaluator could not be installed. The step's log has pip's error."
    touch "$venv/installed"
  fi
  echo "$GITHUB_ACTION_PATH" >"$("$venv/bin/python" -I -c 'import site; print(site.getsitepackages()[0])')/evaluator.pth"
  evaluator=$venv/bin/python
}

check_python() {
  is_wanted_python "$(python --version)" ||
    wrong python-version "is not the version of 'python' on PATH. With 'runtime: host', install it with actions/setup-python"
}

share() {
  printf '%s' "$1"
}

set_up() {
  interruptible bash -eo pipefail -c "$1"
}

# -I makes the evaluator ignore PYTHONPATH and the current folder, but leaves both to the agent.
evaluate() {
  interruptible "$evaluator" -I -m evaluator "$@"
}

clean_up() {
  # After a cancellation, the evaluator may still be stopping its agents.
  [[ -z $child ]] || wait "$child" 2>/dev/null
}

publish() {
  GITHUB_OUTPUT=$1/output GITHUB_STEP_SUMMARY=$1/summary "$evaluator" -I -m evaluator publish "${@:2}"
}
