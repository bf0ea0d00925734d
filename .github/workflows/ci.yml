name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.100.1
        with:
          components: clippy, rustfmt
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - uses: Swatinem/rust-cache@v2
      - run: bash .ci/run
