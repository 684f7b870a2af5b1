name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: rust:1.100-bookworm
    timeout-minutes: 60
    env:
      SPIRVIFY_UPSTREAM_TESTS: /tmp/llvm/mlir/test
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            target
            /usr/local/cargo/registry
          key: cargo-${{ hashFiles('Cargo.lock') }}
      # With it, scripts/setup installs a current lavapipe and validator.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - name: Fetch LLVM's tests
        run: |
          git clone --depth=1 --filter=blob:none --sparse --branch=llvmorg-22.1.8 \
            https://github.com/llvm/llvm-project /tmp/llvm
          git -C /tmp/llvm sparse-checkout set mlir/test
      - run: scripts/test
