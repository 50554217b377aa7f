name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release

jobs:
  release:
    name: Publish the image and move the major tag
    runs-on: ubuntu-latest
    timeout-minutes: 20
    environment: release
    permissions:
      contents: read
      packages: write # to push the image
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Check that the tag is the package's version
        run: grep -Fx "__version__ = \"${GITHUB_REF_NAME#v}\"" evaluator/__init__.py
      - name: Build the image
        run: |
          docker build --tag agent-eval \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" .
      - name: Try the action on that image
        uses: ./ # zizmor: ignore[self-repository] actionlint refuses the form `$/`
        with:
          image: agent-eval
          cases: cases/orders
          comment: false
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          RELEASE_TOKEN: ${{ secrets.RELEASE_TOKEN }}
        run: bash .github/release.sh
