# shellcheck shell=bash
# What the steps with the token do to the comment without the evaluator.

wants_comment() {
  # A shard leaves the comment to the job that merges.
  [[ ! $INPUT_COMMENT =~ ^(false|False|FALSE)$ && (-z $INPUT_SHARD || -n $INPUT_MERGE) ]]
}

# Puts a heading and a text in place of an earlier run's comment.
replace_comment() {
  python3 -I "$GITHUB_ACTION_PATH/.github/action/replace_comment.py" "$INPUT_COMMENT_KEY" "$1" "$2"
}
