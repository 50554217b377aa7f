#!/usr/bin/env bash
# The action's second step, and the only one with the token: publish what run.sh left, exit by the verdict.
set -eo pipefail

verdicts=(pass fail invalid blocked) # by exit code
code=${RUN_CODE:-1} problem=$RUN_PROBLEM evaluator=$RUN_EVALUATOR

cd "$GITHUB_WORKSPACE"
scratch=$(mktemp -d "${RUNNER_TEMP:-/tmp}/agent-eval.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
files=$scratch/files
mkdir "$files"
touch "$files/output" "$files/summary"

status=0
if [[ -n $evaluator ]]; then
  # shellcheck source=/dev/null
  source "$GITHUB_ACTION_PATH/.github/action/$RUN_RUNTIME.sh"
  options=(${INPUT_COMMENT_KEY:+"--comment-key=$INPUT_COMMENT_KEY"})
  [[ $RUN_COMMENT == true ]] || options+=(--no-comment)
  if [[ -z $problem ]]; then
    publish "$files" "${options[@]}" -- "$RUN_OUT" || status=$?
  elif [[ $RUN_COMMENT == true ]]; then
    # Publishing an empty folder replaces an earlier run's comment.
    publish "$files" "${options[@]}" -- "$files" >/dev/null || true
  fi
fi

if [[ -n $problem ]]; then
  : # There is no report, and run.sh has said why.
elif ((status == 2)); then
  code=$((code ? code : 1)) problem="The report could not be published. The step's log says why."
elif ((status)); then
  echo "::warning title=agent-eval::Publishing ended with status $status. The verdict stands."
  [[ -s $files/summary ]] || cat -- "$RUN_OUT/summary.md" >"$files/summary" || true
  printf '%s\n' "junit=$RUN_OUT/junit.xml" "summary=$RUN_OUT/summary.md" "report=$RUN_OUT/report.json" \
    >>"$files/output"
elif ! grep -qx "verdict=${verdicts[code]}" "$files/output"; then
  code=$((code ? code : 1)) problem="The report doesn't match the run's exit code. The step's log has the run."
fi

if [[ -n $problem ]]; then
  echo "::error title=agent-eval::$problem"
  echo "**agent-eval: ${verdicts[code]}.** $problem" >>"$GITHUB_STEP_SUMMARY"
else
  cat "$files/summary" >>"$GITHUB_STEP_SUMMARY"
  grep -v '^verdict=' "$files/output" >>"$GITHUB_OUTPUT" || true
  ((code == 0)) || echo "The verdict is '${verdicts[code]}'. The job summary says why."
fi
echo "verdict=${verdicts[code]}" >>"$GITHUB_OUTPUT"
exit "$code"
