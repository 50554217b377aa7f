#!/usr/bin/env bash
# The action's last step: publish what run.sh left, and exit by the verdict.
# It also runs after a cancellation, and after run.sh was killed.
set -eo pipefail
source "$GITHUB_ACTION_PATH/.github/action/comment.sh"

verdicts=(pass fail invalid blocked) # by exit code
code=${RUN_CODE:-1} problem=$RUN_PROBLEM evaluator=$RUN_EVALUATOR
[[ -n $RUN_CODE ]] || problem="The action was stopped before it started."

comment_no_report() {
  replace_comment "❌ no report" "$1" ||
    echo "::warning title=agent-eval::An earlier run's comment, if there is one, could not be replaced."
}

# Publishing an empty folder says that there is no report, and exits 2.
comment_on_problem() {
  local status=0
  [[ -z $evaluator ]] || publish "$files" "${options[@]}" -- "$files" >/dev/null || status=$?
  ((status == 2)) || comment_no_report "$problem"
}

cd "$GITHUB_WORKSPACE"
scratch=$(mktemp -d "${RUNNER_TEMP:-/tmp}/agent-eval.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
files=$scratch/files
mkdir "$files"
touch "$files/output" "$files/summary"

options=(${INPUT_COMMENT_KEY:+"--comment-key=$INPUT_COMMENT_KEY"})
wants_comment || options+=(--no-comment)
# shellcheck source=/dev/null
[[ -z $evaluator ]] || source "$GITHUB_ACTION_PATH/.github/action/$RUN_RUNTIME.sh"

status=0
[[ -n $problem ]] || publish "$files" "${options[@]}" -- "$RUN_OUT" || status=$?

if [[ -n $problem ]]; then
  : # There is no report, and run.sh has said why.
elif ((status == 2)); then
  code=$((code ? code : 1)) problem="The report could not be published. The step's log says why."
elif ((status)); then
  echo "::warning title=agent-eval::Publishing ended with status $status. The verdict stands."
  [[ -s $files/summary ]] || cat -- "$RUN_OUT/summary.md" >"$files/summary" || true
  printf '%s\n' "junit=$RUN_OUT/junit.xml" "summary=$RUN_OUT/summary.md" "report=$RUN_OUT/report.json" \
    >>"$files/output"
  if wants_comment; then comment_no_report "The verdict is '${verdicts[code]}'. Only the job summary has the report."; fi
elif ! grep -qx "verdict=${verdicts[code]}" "$files/output"; then
  code=$((code ? code : 1)) problem="The report doesn't match the run's exit code. The step's log has the run."
fi

echo "verdict=${verdicts[code]}" >>"$GITHUB_OUTPUT"
if [[ -n $problem ]]; then
  echo "::error title=agent-eval::$problem"
  echo "**agent-eval: ${verdicts[code]}.** $problem" >>"$GITHUB_STEP_SUMMARY"
  if wants_comment; then comment_on_problem; fi
else
  cat "$files/summary" >>"$GITHUB_STEP_SUMMARY"
  grep -v '^verdict=' "$files/output" >>"$GITHUB_OUTPUT" || true
  ((code == 0)) || echo "The verdict is '${verdicts[code]}'. The job summary says why."
fi
exit "$code"
