name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          # The oldest that the README promises.
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      # The tests start a Docker engine of their own, which takes root.
      - run: sudo env "PATH=$PATH" .ci/run
