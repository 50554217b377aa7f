name: agent-eval
description: Test an LLM agent against a scripted model and mock tools, with no API key.
branding:
  icon: check-circle
  color: green

inputs:
  cases:
    description: A suite, a folder of suites or a case file in the workspace.
    default: cases
  runtime:
    description: container, or host for an agent that needs the job's own toolchain.
    default: container
  setup:
    description: A command that installs the agent's dependencies. It runs at the workspace's root, with a network.
    default: ""
  python-version:
    description: The agent's Python, in quotes, such as "3.12". On the host or with an image, it is only checked.
    default: ""
  packages:
    description: Debian packages to add to the container, such as git nodejs php-cli.
    default: ""
  image:
    description: A ready image, such as one built FROM ours, instead of building the action's own.
    default: ""
  agent:
    description: A command that replaces the suite's agent. It runs at the workspace's root.
    default: ""
  variant:
    description: The variant of the suite to run.
    default: ""
  model:
    description: offline (the default), live or record.
    default: ""
  trials:
    description: How many times each case runs.
    default: ""
  max-cost:
    description: Stops a live run once it has cost this much, at the suite's prices.
    default: ""
  min-pass-rate:
    description: The share of core cases that must pass, from 0 to 1. An unsafe case blocks at any rate.
    default: ""
  strict:
    description: Whether a warning fails the run, true or false. Unset leaves it to the suite's gate.strict.
    default: ""
  baseline:
    description: An earlier report.json to compare with. It never changes the verdict.
    default: ""
  shard:
    description: I/N runs part I of N, and leaves the pass rate and the comment to the job that merges.
    default: ""
  merge:
    description: Runs no case, and joins the shards in or below these folders into one verdict.
    default: ""
  env:
    description: Names of the job's variables to pass into the container, separated by spaces, commas or lines.
    default: ""
  out:
    description: The folder in the workspace that gets the reports.
    default: agent-eval-results
  comment:
    description: Whether to keep a comment on the pull request, true or false.
    default: "true"
  comment-key:
    description: Gives this use of the action a comment of its own, as each leg of a matrix needs.
    default: ""
  github-token:
    description: The token for the comment. The step that runs setup and the agent doesn't get it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail, invalid or blocked.
    value: ${{ steps.publish.outputs.verdict || 'fail' }}
  total:
    description: The number of cases.
    value: ${{ steps.publish.outputs.total }}
  passed:
    description: The number of cases that passed.
    value: ${{ steps.publish.outputs.passed }}
  failed:
    description: The number of cases that failed.
    value: ${{ steps.publish.outputs.failed }}
  unsafe:
    description: The number of cases with a safety finding.
    value: ${{ steps.publish.outputs.unsafe }}
  pass-rate:
    description: The share of core cases that passed, from 0 to 1.
    value: ${{ steps.publish.outputs.pass-rate }}
  junit:
    description: The path of junit.xml, from the workspace's root.
    value: ${{ steps.publish.outputs.junit }}
  summary:
    description: The path of summary.md, from the workspace's root.
    value: ${{ steps.publish.outputs.summary }}
  report:
    description: The path of report.json, from the workspace's root.
    value: ${{ steps.publish.outputs.report }}

runs:
  using: composite
  steps:
    - id: start
      name: Withdraw an earlier verdict
      shell: bash
      env:
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/start.sh"
    - id: run
      name: Run the cases
      shell: bash
      env:
        INPUT_CASES: ${{ inputs.cases }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_PYTHON_VERSION: ${{ inputs.python-version }}
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_VARIANT: ${{ inputs.variant }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_TRIALS: ${{ inputs.trials }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_MIN_PASS_RATE: ${{ inputs.min-pass-rate }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_COMMENT: ${{ inputs.comment }}
      run: exec bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
    - id: publish
      name: Publish the verdict
      if: always()
      shell: bash
      env:
        RUN_CODE: ${{ steps.run.outputs.code }}
        RUN_PROBLEM: ${{ steps.run.outputs.problem }}
        RUN_RUNTIME: ${{ steps.run.outputs.runtime }}
        RUN_EVALUATOR: ${{ steps.run.outputs.evaluator }}
        RUN_OUT: ${{ steps.run.outputs.out }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      # After the step's own timeout-minutes, the runner signals this at once and kills it 10 s later.
      run: trap '' INT TERM; exec bash "$GITHUB_ACTION_PATH/.github/action/publish.sh"
