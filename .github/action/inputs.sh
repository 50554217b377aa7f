# shellcheck shell=bash
# Reads the inputs for run.sh. A wrong value ends the run as `invalid`.

wrong() {
  give_up 2 "The input '$1' $2."
}

# Prints a path as the evaluator is to get it. Fails for one with a line break, which could forge a
# step output, and for one outside the workspace, which the container can't see.
usable_path() {
  local path=${1#"$PWD"/}
  if [[ $INPUT_RUNTIME != host && $(uname) == Linux ]]; then
    path=$(realpath --canonicalize-missing --relative-base=. -- "$1") && [[ $path != /* ]] || return 1
  fi
  [[ $1$path != *[$'\r\n']* ]] && printf '%s' "$path"
}

# Sets `folders`. A line that is no path as it stands may hold several, or patterns.
list_shards() {
  local line
  folders=()
  while read -r line; do
    # shellcheck disable=SC2206
    if [[ -e $line ]]; then folders+=("$line"); else folders+=($line); fi
  done <<<"${INPUT_MERGE//$'\r'/}"
}

# With the traces beside it, which show where two runs part. A trace that can't be copied is only missed.
keep_baseline() {
  local traces
  traces=$(dirname -- "$INPUT_BASELINE")/traces
  install -m 644 -- "$INPUT_BASELINE" "$scratch/baseline.json"
  [[ -d $traces && ! -L $traces ]] || return 0
  install -d -m 755 "$scratch/traces"
  (cd -- "$traces" && find . -maxdepth 1 -type f -name '*.trace.json' \
    -exec sh -c 'install -m 644 "$@" "$0"' "$scratch/traces" {} +) || true
}

# `out` is set only once it holds no earlier report.
read_out() {
  local path folder
  path=$(usable_path "${INPUT_OUT:-agent-eval-results}") || wrong out "must be one path inside the workspace"
  list_shards
  for folder in "${folders[@]}"; do
    [[ ! ${folder%/report.json}/report.json -ef $path/report.json ]] ||
      wrong out "holds one of the shards, which would be lost. Name another folder"
  done
  # The baseline may be the very report that is about to go.
  [[ ! -f $INPUT_BASELINE ]] || keep_baseline
  remove_reports "$path"
  out=$path
}

read_runtime() {
  local name=${INPUT_RUNTIME:-container}
  [[ $name == container || $name == host ]] || wrong runtime "must be container or host"
  [[ $name == container || -z $INPUT_IMAGE ]] || wrong image "can't be used with 'runtime: host'"
  # shellcheck source=/dev/null
  source "$here/$name.sh"
  runtime=$name
}

# Sets `packages`.
read_toolchain() {
  local name
  [[ ${INPUT_PYTHON_VERSION:-3.13} =~ ^3\.(9|[1-9][0-9])(\.[0-9]+)?$ ]] ||
    wrong python-version 'must be one version from 3.9, such as "3.10". Without the quotes, YAML reads that as 3.1'
  read -r -a packages <<<"${INPUT_PACKAGES//[$',\r\n']/ }"
  for name in "${packages[@]}"; do
    # To apt, a hyphen at the end means "remove".
    [[ $name =~ ^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$ ]] ||
      wrong packages "must hold only names of Debian packages, such as git nodejs php-cli"
    [[ $runtime == container ]] || wrong packages "can't be used with 'runtime: host'. Install them in an earlier step"
    [[ -z $INPUT_IMAGE ]] || wrong packages "can't be used with 'image'. Install them in that image"
  done
}

# Whether what `python --version` printed is the version that was asked for.
is_wanted_python() {
  [[ $1. == "Python $INPUT_PYTHON_VERSION"[!0-9]* ]]
}

check_comment() {
  [[ ${INPUT_COMMENT:-true} =~ ^(true|True|TRUE|false|False|FALSE)$ ]] || wrong comment "must be true or false"
}

# Sets `variables`.
read_env() {
  local name
  read -r -a variables <<<"${INPUT_ENV//[$',\r\n']/ }"
  for name in "${variables[@]}"; do
    [[ $name =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]] ||
      wrong env "must hold only names of variables. Give their values in the step's own env"
    [[ $name != GITHUB_TOKEN ]] || wrong env "can't pass GITHUB_TOKEN, which only the publishing step gets"
    # Not by name: what was taken for one may be a secret's value.
    printenv "$name" >/dev/null || wrong env "names a variable that is not set. Set it in the step's own env"
  done
}

# Sets `arguments`.
read_merge() {
  local input name folder
  for input in shard setup python-version packages agent variant model trials max-cost min-pass-rate strict baseline; do
    name=INPUT_$(tr 'a-z-' 'A-Z_' <<<"$input")
    [[ -z ${!name} ]] || wrong "$input" "can't be used with 'merge'. Give it to the shards"
  done
  ((${#folders[@]})) || wrong merge "must name a folder"
  arguments=(merge "--out=$out" --)
  for folder in "${folders[@]}"; do
    folder=$(usable_path "$folder") || wrong merge "must hold paths inside the workspace"
    arguments+=("$folder")
  done
}

# Sets `arguments`, and `suite`: those of them that say what to load.
read_run() {
  local cases
  cases=$(usable_path "${INPUT_CASES:-cases}") || wrong cases "must be one path inside the workspace"
  [[ ${INPUT_MODEL:-offline} =~ ^(offline|live|record)$ ]] || wrong model "must be offline, live or record"
  [[ ${INPUT_TRIALS:-1} =~ ^[1-9][0-9]*$ ]] || wrong trials "must be a whole number from 1"
  [[ ${INPUT_MAX_COST:-1} =~ ^[0-9]*\.?[0-9]+$ ]] || wrong max-cost "must be a number, such as 2.50"
  [[ ${INPUT_MIN_PASS_RATE:-1} =~ ^(1(\.0*)?|0\.?|0?\.[0-9]+)$ ]] ||
    wrong min-pass-rate "must be a number from 0 to 1, such as 0.9 for 90%"
  suite=(${INPUT_AGENT:+"--agent=$INPUT_AGENT"} ${INPUT_VARIANT:+"--variant=$INPUT_VARIANT"} -- "$cases")
  arguments=(
    run "--out=$out"
    ${INPUT_MODEL:+"--model=$INPUT_MODEL"}
    ${INPUT_TRIALS:+"--trials=$INPUT_TRIALS"}
    ${INPUT_MAX_COST:+"--max-cost=$INPUT_MAX_COST"}
    ${INPUT_MIN_PASS_RATE:+"--min-pass-rate=$INPUT_MIN_PASS_RATE"}
    ${INPUT_SHARD:+"--shard=$INPUT_SHARD"}
  )
  case $INPUT_STRICT in
    true | True | TRUE) arguments+=(--strict) ;;
    false | False | FALSE) arguments+=(--no-strict) ;;
    '') ;;
    *) wrong strict "must be true or false" ;;
  esac
  if [[ -f $scratch/baseline.json ]]; then
    arguments+=("--baseline=$(share "$scratch/baseline.json")")
  elif [[ -d $INPUT_BASELINE ]]; then
    wrong baseline "must be a report.json, not a folder"
  elif [[ -n $INPUT_BASELINE ]]; then
    echo "::notice title=agent-eval::The 'baseline' file doesn't exist, so this run is compared with none."
  fi
  arguments+=("${suite[@]}")
}
