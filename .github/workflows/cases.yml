name: Cases

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  cases:
    name: The examples, through the action
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] actionlint refuses the form `$/`
        with:
          cases: cases
          # The frameworks that the examples are written on.
          setup: pip install --quiet --no-deps --require-hashes --only-binary ':all:' -r requirements/dev.txt
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6
        if: ${{ always() }}
        with:
          name: agent-eval-results
          path: agent-eval-results
