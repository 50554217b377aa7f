name: agent-eval
description: Test an LLM agent against a scripted model and mock tools, with no API key.
branding:
  icon: check-circle
  color: green

inputs:
  cases:
    description: A suite, a folder of suites or a case file in the workspace.
    default: cases
  agent:
    description: A command that replaces the suite's agent. It runs at the workspace's root.
    default: ""
  variant:
    description: The variant of the suite to run.
    default: ""
  min-pass-rate:
    description: The share of core cases that must pass, from 0 to 1. An unsafe case blocks at any rate.
    default: ""
  out:
    description: The folder in the workspace that gets the reports.
    default: agent-eval-results

outputs:
  verdict:
    description: pass, fail, invalid or blocked.
    value: ${{ steps.run.outputs.verdict }}
  junit:
    description: The path of junit.xml, from the workspace's root.
    value: ${{ steps.run.outputs.junit }}
  summary:
    description: The path of summary.md, from the workspace's root.
    value: ${{ steps.run.outputs.summary }}
  report:
    description: The path of report.json, from the workspace's root.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - id: run
      name: Run the cases
      shell: bash
      env:
        INPUT_CASES: ${{ inputs.cases }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_VARIANT: ${{ inputs.variant }}
        INPUT_MIN_PASS_RATE: ${{ inputs.min-pass-rate }}
        INPUT_OUT: ${{ inputs.out }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
