# For a version tag: builds the probe's libraries on each platform, packs them for NuGet, runs the
# C# tests against that package everywhere, and drafts a release. By hand, it does all but the draft.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      matrix:
        # The oldest Ubuntu, so that the library loads with an older glibc.
        include:
          - { rid: linux-x64, os: ubuntu-22.04, shared: libmaplens_ffi.so, linked: libmaplens_ffi.a }
          - { rid: linux-arm64, os: ubuntu-22.04-arm, shared: libmaplens_ffi.so, linked: libmaplens_ffi.a }
          - { rid: osx-arm64, os: macos-latest, shared: libmaplens_ffi.dylib, linked: libmaplens_ffi.a }
          - { rid: win-x64, os: windows-latest, shared: maplens_ffi.dll, linked: maplens_ffi.lib maplens_ffi.dll.lib }
    runs-on: ${{ matrix.os }}
    env:
      RID: ${{ matrix.rid }}
      SHARED: ${{ matrix.shared }}
      LINKED: ${{ matrix.linked }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable test --locked -p maplens-probe -p maplens-ffi
      - run: cargo +stable build --locked --release -p maplens-ffi
      - name: Gather the libraries
        run: |
          mkdir -p "out/runtimes/$RID/native" out/dist
          cp "target/release/$SHARED" "out/runtimes/$RID/native/"
          cp probe/ffi/include/maplens.h LICENSE-APACHE LICENSE-MIT target/release/
          read -ra linked <<< "$LINKED"
          tar -czf "out/dist/maplens-probe-$RID.tar.gz" -C target/release \
            maplens.h LICENSE-APACHE LICENSE-MIT "$SHARED" "${linked[@]}"
      - uses: actions/upload-artifact@v4
        with: { name: "native-${{ matrix.rid }}", path: out }

  pack:
    needs: native
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with: { dotnet-version: 10.0.x }
      - uses: actions/download-artifact@v4
        with: { pattern: native-*, merge-multiple: true, path: target }
      - run: dotnet pack probe/dotnet/MapLens.Probe --output target/dist
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: target/dist }

  test:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with: { dotnet-version: 10.0.x }
      - uses: actions/download-artifact@v4
        with: { name: dist, path: target/nupkg }
      - run: dotnet run --configuration Release --project probe/dotnet/Tests -- "$RUNNER_TEMP/spool"

  draft:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
