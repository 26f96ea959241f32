# For a version tag: builds the probe's libraries on each platform, packs them for NuGet, builds each
# platform's archive, tests all of those, and drafts a release. By hand, it does all but the draft.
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

env:
  # Pinned, since a newer compiler may bring new warnings.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  native:
    strategy:
      matrix:
        include:
          - { rid: linux-x64, os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { rid: linux-arm64, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { rid: linux-musl-x64, os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { rid: linux-musl-arm64, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { rid: osx-arm64, os: macos-latest, target: aarch64-apple-darwin, shared: libmaplens_ffi.dylib }
          - rid: win-x64
            os: windows-latest
            target: x86_64-pc-windows-msvc
            shared: maplens_ffi.dll
            linked: maplens_ffi.lib maplens_ffi.dll.lib
    runs-on: ${{ matrix.os }}
    env:
      RID: ${{ matrix.rid }}
      TARGET: ${{ matrix.target }}
      SHARED: ${{ matrix.shared || 'libmaplens_ffi.so' }}
      LINKED: ${{ matrix.linked || 'libmaplens_ffi.a' }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --target "$TARGET" --profile minimal --no-self-update
      - run: cargo test --locked -p maplens-probe -p maplens-keeper -p maplens-ffi
      - if: runner.os == 'Linux'
        run: scripts/portable-probe-lib.sh "$TARGET"
      - if: runner.os != 'Linux'
        run: cargo build --locked --release -p maplens-ffi --target "$TARGET"
      - name: Gather the libraries
        run: |
          mkdir -p "out/runtimes/$RID/native" out/dist
          cp "target/$TARGET/release/$SHARED" "out/runtimes/$RID/native/"
          cp probe/ffi/include/maplens.h LICENSE-APACHE LICENSE-MIT "target/$TARGET/release/"
          read -ra linked <<< "$LINKED"
          tar -czf "out/dist/maplens-probe-$RID.tar.gz" -C "target/$TARGET/release" \
            maplens.h LICENSE-APACHE LICENSE-MIT "$SHARED" "${linked[@]}"
      - uses: actions/upload-artifact@v4
        with: { name: "native-${{ matrix.rid }}", path: out }

  pack:
    needs: native
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with: { dotnet-version: 8.0.x }
      # Packages that are built for .NET 8 serve the later releases too.
      - run: dotnet new globaljson --sdk-version 8.0.100 --roll-forward latestFeature
      - uses: actions/download-artifact@v4
        with: { pattern: native-*, merge-multiple: true, path: target }
      - run: dotnet pack probe/dotnet/MapLens.Probe --output target/dist
      - run: dotnet pack probe/dotnet/MapLens.Hosting --output target/dist
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: target/dist }

  test:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
        dotnet: [8.0.x, 10.0.x]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        id: sdk
        with: { dotnet-version: "${{ matrix.dotnet }}" }
      - run: dotnet new globaljson --sdk-version ${{ steps.sdk.outputs.dotnet-version }}
      - uses: actions/download-artifact@v4
        with: { name: dist, path: target/nupkg }
      - run: dotnet run --configuration Release --project probe/dotnet/Tests -- "$RUNNER_TEMP/spool"

  # With musl, and with the glibc of RHEL 8.
  test-in-containers:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: dist, path: target/nupkg }
      - name: Alpine
        run: |
          docker run --rm --volume "$PWD:/maplens" --workdir /maplens mcr.microsoft.com/dotnet/sdk:10.0-alpine \
            dotnet run --configuration Release --project probe/dotnet/Tests -- /tmp/spool
      - name: AlmaLinux 8
        run: |
          rid=linux-$([ "$(uname -m)" = x86_64 ] && echo x64 || echo arm64)
          mkdir library && tar -xzf "target/nupkg/maplens-probe-$rid.tar.gz" -C library
          docker run --rm --volume "$PWD:/maplens" --workdir /maplens almalinux:8 sh -ec '
            dnf install --assumeyes --quiet gcc
            gcc -I library probe/ffi/tests/misuse.c -o /tmp/misuse -L library -lmaplens_ffi -lpthread
            LD_LIBRARY_PATH=library /tmp/misuse /tmp/spool'

  archive:
    needs: pack
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: dist, path: target/nupkg }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      # A program needs the C library that it was built with, so this is built with RHEL 8's.
      - if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/maplens" --volume "$(rustc --print sysroot):/rust:ro" \
            --workdir /maplens --env MAPLENS_REQUIRE_PREBUILT=1 almalinux:8 sh -ec '
              dnf install --assumeyes --quiet binutils diffutils gcc gcc-c++ make npm
              export PATH=/rust/bin:$PATH
              make build probe-lib
              scripts/dist.sh'
      - if: runner.os == 'macOS'
        run: make build probe-lib && scripts/dist.sh
      # DuckDB is compiled in here. Many rAthena servers are built for Win32.
      - if: runner.os == 'Windows'
        run: |
          rustup target add i686-pc-windows-msvc
          cargo build --locked --release -p maplens
          cargo build --locked --release -p maplens-ffi
          cargo build --locked --release -p maplens-ffi --target i686-pc-windows-msvc
          scripts/dist.sh
          if grep --ignore-case --files-with-matches vcruntime140 target/dist/*/{maplens.exe,lib/*.dll}; then
            exit 1
          fi
      - name: The demo runs from the archive's folder
        run: target/dist/*/maplens demo --days 8 --maps 130 --players 200 --out "$RUNNER_TEMP/demo"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip

  draft:
    if: github.ref_type == 'tag'
    needs: [archive, test, test-in-containers]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: dist*, merge-multiple: true, path: dist }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
