# A tag such as v0.1.0 makes a draft release with the command, the C library and the wheel for each
# platform, and the WebAssembly module.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      NAME: ethogram-${{ matrix.target }}
    steps:
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.100.1
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build the command, and run the main job with it
        run: |
          cargo install --locked --path crates/ethogram --root "$NAME" --no-track
          "$NAME/bin/ethogram" fit fixtures/ward.csv
          mkdir dist "$NAME/completions"
          for shell in bash zsh fish powershell; do
            "$NAME/bin/ethogram" completions "$shell" >"$NAME/completions/ethogram.$shell"
          done
          cp -r LICENSE-* README.md docs "$NAME"
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - name: Build the C library
        run: |
          cargo build --release --locked -p ethogram-embed
          library=ethogram-embed-${{ matrix.target }}
          mkdir -p "$library/lib"
          find target/release -maxdepth 1 -name '*ethogram_embed.*' ! -name '*.d' -exec cp {} "$library/lib" \;
          cp -r LICENSE-* docs/agents.md crates/ethogram-embed/{include,examples} "$library"
          tar -czf "dist/$library.tar.gz" "$library"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.100.1
          manylinux: "2_28"
          args: --release --locked --out dist --manifest-path crates/ethogram-py/Cargo.toml
      - name: Run the main job with the wheel
        run: |
          pip install dist/*.whl
          python -c "import ethogram; assert len(ethogram.fit('fixtures/ward.csv').types) == 2"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  web:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.100.1
        with:
          targets: wasm32-unknown-unknown
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: |
          crates/ethogram-embed/web/build ethogram-web
          cp LICENSE-* docs/agents.md ethogram-web
          tar -czf ethogram-web.tar.gz ethogram-web
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: ethogram-web.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: [checks, build, web]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- * >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
