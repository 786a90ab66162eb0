# The quick tests on Linux, Windows and macOS, and on the oldest versions that are allowed.
name: Quick tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, versions: highest }
          - { os: ubuntu-latest, versions: lowest-direct }
          - { os: windows-latest, versions: highest }
          - { os: macos-latest, versions: highest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      UV_TORCH_BACKEND: cpu
      LINKWISE_DEVICE: cpu # no runner has a GPU to rely on
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
          activate-environment: true
      - run: uv pip install --resolution ${{ matrix.versions }} -r requirements.txt
      - run: uv pip install -e ".[test]"
      - run: pytest -n 2 -m "not slow"
