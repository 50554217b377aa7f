#!/usr/bin/env bash
# The action's main step, which has no token: check the inputs, get the evaluator, run `setup`, then the cases.
# It always succeeds, and leaves its outcome to publish.sh. All of it must work in macOS's bash 3.2.
set -eo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/inputs.sh"

code=1 problem="The action broke or was killed before a verdict. The step's log has the run."
runtime='' evaluator='' out='' scratch='' child='' pause='' evaluating=false

# Ends the step with this exit code and no report. The message is ours, never a user's text.
give_up() {
  code=$1 problem=$2
  exit
}

# Later values replace earlier ones, which speak for a step that is killed.
hand_over() {
  printf '%s\n' "code=$code" "problem=$problem" "runtime=$runtime" "evaluator=$evaluator" "out=$out" \
    >>"$GITHUB_OUTPUT"
}

finish() {
  set +e
  trap '' INT TERM
  hand_over
  resume_commands
  [[ -z $runtime ]] || clean_up
  [[ -z $scratch ]] || rm -rf "$scratch"
  exit 0
}

# What `setup` and the run print may quote the agent, so the runner must not read workflow commands in it.
pause_commands() {
  pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$pause"
}

resume_commands() {
  [[ -z $pause ]] || printf '\n::%s::\n' "$pause"
  pause=''
}

# A cancelled job signals only this shell, which hears it at once only while it is in `wait`.
interruptible() {
  local status=0
  "$@" 2>&1 &
  child=$!
  wait "$child" || status=$?
  child=''
  return "$status"
}

# The runner kills this step 10 s after its first signal. The evaluator gets 8 to report what it has.
cancel() {
  trap '' INT TERM
  local status=0 deadline=$((SECONDS + 8))
  [[ -z $child ]] || kill "$child" 2>/dev/null || true
  if [[ -n $child && $evaluating == true ]]; then
    while is_running && ((SECONDS < deadline)); do sleep 0.1; done
    if ! is_running && [[ -f $out/report.json ]]; then
      wait "$child" || status=$?
      conclude "$status"
    fi
  fi
  give_up 1 "The run was cancelled or timed out before it wrote a report."
}

is_running() {
  kill -0 "$child" 2>/dev/null
}

# Ends the step by the evaluator's exit status.
conclude() {
  local status=$1
  if ((status > 3)); then
    remove_reports "$out"
    give_up 1 "The evaluator ended with status $status, before a verdict."
  elif [[ -f $out/report.json ]]; then
    code=$status problem=''
    exit
  elif ((status == 2)); then
    give_up 2 "The evaluator refused an input. The step's log names it."
  else
    give_up $((status ? status : 1)) "The run wrote no report. The step's log says why."
  fi
}

# If this run ends before it writes its reports, an earlier run's must not stand in for them.
remove_reports() {
  [[ ! -d $1 ]] || rm -f -- "$1"/{report.json,junit.xml,summary.md,report.html} ||
    give_up 1 "An earlier run's reports could not be removed from 'out'."
}

hand_over
trap finish EXIT
trap cancel INT TERM
# The job may have set it for all its steps.
unset GITHUB_TOKEN
cd "$GITHUB_WORKSPACE"
scratch=$(mktemp -d "${RUNNER_TEMP:-/tmp}/agent-eval.XXXXXX")

read_out
read_runtime
check_comment
read_env
read_toolchain
if [[ -n $INPUT_MERGE ]]; then read_merge; else read_run; fi
get_evaluator
hand_over
[[ -z $INPUT_PYTHON_VERSION ]] || check_python

pause_commands
if [[ -n $INPUT_SETUP ]]; then
  set_up "$INPUT_SETUP" || give_up 1 "The 'setup' command failed. The step's log has its output."
  remove_reports "$out"
fi
status=0 evaluating=true
evaluate "${arguments[@]}" || status=$?
conclude "$status"
