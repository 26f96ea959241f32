#!/usr/bin/env bash
# Runs a cargo command for Windows, on Linux: windows-cargo.sh x86_64|i686 COMMAND ARGUMENT...
#
# It needs no rustup. MinGW links, and Rust's standard library is built from conda-forge's source.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/debian.sh

processor=$1
command=$2
shift 2
target=$processor-pc-windows-gnu
need "$processor-w64-mingw32-gcc" "gcc-mingw-w64-${processor/_/-}"

version=$(rustc --version | cut -d' ' -f2)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/maplens/rust-src-$version
library=$cache/lib/rustlib/src/rust/library
if [ ! -e "$cache/.installed" ]; then
    rm -rf "$cache"
    micromamba create --yes --quiet --prefix "$cache" --override-channels --channel conda-forge \
        --no-deps "rust-src=$version" >&2
    touch "$cache/.installed"
fi

export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$library
# rustup would bring these two, which every program begins and ends with.
mkdir -p "$cache/$target"
for part in rsbegin rsend; do
    object=$cache/$target/$part.o
    [ -e "$object" ] || rustc --target "$target" --emit=obj -o "$object" "$library/rtstartup/$part.rs"
done
export RUSTFLAGS="-L $cache/$target"
cargo "$command" -Zbuild-std --locked --target "$target" --target-dir target/windows "$@"
