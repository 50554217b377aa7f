# shellcheck shell=bash
# `runtime: container`. `evaluator` is an image's id: jobs that share an engine may use different versions.

network=${AGENT_EVAL_NETWORK:-host}
proxies=({HTTP,HTTPS,NO}_PROXY {http,https,no}_proxy)
# Where the container sees the files that the step shares with it.
inside=/run/agent-eval
setup_container='' setup_image=''

# Sets `confined`: the options of every container. An argument makes it the workspace's mount mode.
confine() {
  confined=(
    --rm --init --cap-drop=ALL --security-opt=no-new-privileges
    "--user=$(stat -c %u:%g .)" "--volume=$PWD:/repo:${1:-rw}" --workdir=/repo
  )
}

get_evaluator() {
  [[ $(uname) == Linux && -n $(command -v docker) ]] ||
    give_up 1 "The container needs a Linux runner with Docker. Elsewhere, use 'runtime: host'."
  local id
  if [[ -n $INPUT_IMAGE ]]; then
    [[ $INPUT_IMAGE =~ ^[A-Za-z0-9][][A-Za-z0-9_.:/@-]*$ ]] || wrong image "must be the name of one image"
    docker image inspect "$INPUT_IMAGE" &>/dev/null || interruptible docker pull --quiet "$INPUT_IMAGE" ||
      give_up 1 "The 'image' could not be pulled. The step's log has Docker's error."
    id=$(docker image inspect '--format={{.Id}}' "$INPUT_IMAGE")
  else
    local base=${AGENT_EVAL_BASE_IMAGE:-${INPUT_PYTHON_VERSION:+python:$INPUT_PYTHON_VERSION-slim}}
    local hint=${INPUT_PYTHON_VERSION:+" Check that 'python-version' exists."}
    hint+=${INPUT_PACKAGES:+" Check the names in 'packages'."}
    interruptible docker build --quiet "--iidfile=$scratch/image" "${proxies[@]/#/--build-arg=}" \
      ${base:+"--build-arg=BASE_IMAGE=$base"} ${INPUT_PACKAGES:+"--build-arg=PACKAGES=${packages[*]}"} \
      ${AGENT_EVAL_BUILD_NETWORK:+"--network=$AGENT_EVAL_BUILD_NETWORK"} "$GITHUB_ACTION_PATH" ||
      give_up 1 "The image could not be built.$hint The step's log has Docker's error."
    id=$(<"$scratch/image")
  fi
  evaluator=$id
}

check_python() {
  confine ro
  is_wanted_python "$(docker run "${confined[@]}" --network=none --entrypoint=python "$evaluator" --version)" ||
    wrong python-version "is not the version of 'python' in the image. Remove it, or change 'image' or AGENT_EVAL_BASE_IMAGE"
}

share() {
  printf '%s' "$inside/${1##*/}"
}

# What the command leaves outside the workspace is kept in an image for this run alone. It goes
# through `exec`, because a container's own variables would be saved in that image.
set_up() {
  local shell='command -v bash >/dev/null && exec bash -eo pipefail -c "$1"; exec sh -ec "$1"'
  confine
  setup_container=$(docker run --detach "${confined[@]}" "--network=${AGENT_EVAL_BUILD_NETWORK:-$network}" \
    --entrypoint=sleep "$evaluator" 86400) &&
    interruptible docker exec --env=PIP_NO_CACHE_DIR=1 "${proxies[@]/#/--env=}" "${variables[@]/#/--env=}" \
      "$setup_container" sh -c "$shell" setup "$1" &&
    setup_image=$(docker commit "$setup_container") &&
    docker kill "$setup_container" >/dev/null
}

needs_network() {
  [[ -z $INPUT_MERGE ]] || return 1
  [[ $INPUT_MODEL == live || $INPUT_MODEL == record ]] && return
  # A suite that doesn't load gets none, and the run reports its mistakes.
  [[ $(docker run "$@" --network=none "${setup_image:-$evaluator}" \
    validate --needs-network "${suite[@]}" 2>/dev/null | tail -n 1) == true ]]
}

evaluate() {
  confine
  local options=("${confined[@]}" --entrypoint=agent-eval --env=GITHUB_SHA "${variables[@]/#/--env=}")
  [[ ! -f $scratch/baseline.json ]] || options+=("--volume=$scratch/baseline.json:$inside/baseline.json:ro")
  [[ ! -d $scratch/traces ]] || options+=("--volume=$scratch/traces:$inside/traces:ro")
  if needs_network "${options[@]}"; then
    options+=("--network=$network" "${proxies[@]/#/--env=}")
  else
    options+=(--network=none)
  fi
  interruptible docker run "${options[@]}" "--cidfile=$scratch/container" "${setup_image:-$evaluator}" "$@"
}

clean_up() {
  local id
  # The run's container is still there only if the job was cancelled.
  for id in $setup_container ${child:+$(cat "$scratch/container" 2>/dev/null)}; do
    docker rm --force "$id" &>/dev/null
  done
  [[ -z $setup_image ]] || docker rmi --force --no-prune "$setup_image" &>/dev/null
}

# In the image as it was before `setup`, so nothing that it installed meets the token.
publish() {
  local files=$1 name options=()
  shift
  for name in "${!GITHUB_@}" "${proxies[@]}"; do options+=("--env=$name"); done
  [[ ! -f $GITHUB_EVENT_PATH ]] || install -m 644 "$GITHUB_EVENT_PATH" "$files/event.json"
  chmod 755 "$files"
  chmod 666 "$files/output" "$files/summary"
  confine ro
  docker run "${confined[@]}" "--network=$network" "--volume=$files:$inside" "${options[@]}" \
    --env=GITHUB_WORKSPACE=/repo "--env=GITHUB_EVENT_PATH=$inside/event.json" \
    "--env=GITHUB_OUTPUT=$inside/output" "--env=GITHUB_STEP_SUMMARY=$inside/summary" \
    --entrypoint=agent-eval "$evaluator" publish "$@"
}
