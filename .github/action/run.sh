#!/usr/bin/env bash
# The action's one step: build the image, run the cases in it, publish the reports, exit by the verdict.
set -euo pipefail

verdicts=(pass fail invalid blocked) # by exit code

# Ends the step when there is no report to show. The message is ours, never a user's text.
give_up() {
  echo "::error title=agent-eval::$2"
  echo "**agent-eval: ${verdicts[$1]}.** $2" >>"$GITHUB_STEP_SUMMARY"
  echo "verdict=${verdicts[$1]}" >>"$GITHUB_OUTPUT"
  exit "$1"
}

# Prints a path from the workspace's root. Fails for one outside it, which the container can't see,
# and for one with a line break, which could forge a step output.
in_workspace() {
  local path
  path=$(realpath --canonicalize-missing --relative-base=. -- "$1")
  [[ $path != /* && $path != *[$'\r\n']* ]] && printf '%s' "$path"
}

[[ $(uname) == Linux && -n $(command -v docker) ]] || give_up 1 "The action needs a Linux runner with Docker."
cd "$GITHUB_WORKSPACE"
cases=$(in_workspace "${INPUT_CASES:-cases}") ||
  give_up 2 "The input 'cases' must be one path inside the workspace."
out=$(in_workspace "${INPUT_OUT:-agent-eval-results}") ||
  give_up 2 "The input 'out' must be one path inside the workspace."

# If this run ends before it writes its reports, an earlier run's must not stand in for them.
[[ ! -d $out ]] || rm -f -- "$out/junit.xml" "$out/summary.md" "$out/report.json"

# By id, not by tag: jobs that share an engine may use different versions of the action.
image=$(docker build --quiet \
  ${AGENT_EVAL_BASE_IMAGE:+"--build-arg=BASE_IMAGE=$AGENT_EVAL_BASE_IMAGE"} \
  ${AGENT_EVAL_BUILD_NETWORK:+"--network=$AGENT_EVAL_BUILD_NETWORK"} \
  "$GITHUB_ACTION_PATH") || give_up 1 "The image could not be built. The step's log has Docker's error."

# What is printed below quotes the agent, so the runner must not read workflow commands in it.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
docker run --rm --init --network none --cap-drop ALL --security-opt no-new-privileges \
  --user "$(stat -c %u:%g .)" --volume "$PWD:/repo" "$image" \
  run "--out=$out" \
  ${INPUT_AGENT:+"--agent=$INPUT_AGENT"} \
  ${INPUT_VARIANT:+"--variant=$INPUT_VARIANT"} \
  ${INPUT_MIN_PASS_RATE:+"--min-pass-rate=$INPUT_MIN_PASS_RATE"} \
  -- "$cases" 2>&1 &
client=$!
# A cancelled job signals only this shell; the client passes the signal on to the container.
trap 'kill "$client"' INT TERM
code=0
wait "$client" || code=$?
printf '\n::%s::\n' "$token"

((code <= 3)) || give_up 1 "The container ended with status $code, before a verdict."
[[ -f $out/summary.md ]] || give_up $((code ? code : 1)) "The run wrote no report. The step's log says why."

cat -- "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
printf '%s\n' "verdict=${verdicts[code]}" "junit=$out/junit.xml" "summary=$out/summary.md" \
  "report=$out/report.json" >>"$GITHUB_OUTPUT"
((code == 0)) || echo "::error title=agent-eval::The verdict is '${verdicts[code]}'. The job summary says why."
exit "$code"
