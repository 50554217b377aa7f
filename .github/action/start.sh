#!/usr/bin/env bash
# The action's first step: withdraw an earlier run's verdict from the pull request.
# A lost runner, or the step's own timeout-minutes, may keep publish.sh from doing so.
source "$GITHUB_ACTION_PATH/.github/action/comment.sh"

if wants_comment; then
  # A failure stops nothing. publish.sh meets it too, and explains it.
  replace_comment "⏳ no report yet" "A newer run has started. If this stays, it was stopped before it could report."
fi
exit 0
