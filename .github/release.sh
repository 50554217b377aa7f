#!/usr/bin/env bash
# Pushes the local image `agent-eval` as the release vX.Y.Z. If that is the newest vX, the image's
# tag vX and then git's move to it.
#
# GitHub may refuse to let a workflow's own token create or move a tag where workflow files differ, and
# `permissions` can't grant that. So git's tag moves with RELEASE_TOKEN, which may write workflows.
set -euo pipefail

: "${RELEASE_TOKEN:?Add this secret: a token that may write the contents and workflows of this repository.}"
release=$GITHUB_REF_NAME major=${GITHUB_REF_NAME%%.*}
name=ghcr.io/${GITHUB_REPOSITORY,,} git=repos/$GITHUB_REPOSITORY/git

push() {
  docker tag agent-eval "$name:$1"
  docker push "$name:$1"
}

tags=$(gh api --paginate "$git/matching-refs/tags/$major" --jq '.[].ref | ltrimstr("refs/tags/")')
docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
push "$release"

newest=$(grep -Ex "$major\.[0-9]+\.[0-9]+" <<<"$tags" | sort --version-sort | tail -n 1)
if [[ $newest != "$release" ]]; then
  echo "$major stays, because $newest is newer."
  exit
fi
push "$major"
export GH_TOKEN=$RELEASE_TOKEN
if grep -Fxq "$major" <<<"$tags"; then
  gh api --method PATCH "$git/refs/tags/$major" -f "sha=$GITHUB_SHA" -F force=true
else
  gh api --method POST "$git/refs" -f "ref=refs/tags/$major" -f "sha=$GITHUB_SHA"
fi
