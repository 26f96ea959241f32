#!/usr/bin/env bash
# Builds the probe's libraries for a Linux target, so that they load on older systems than this one.
# Usage: portable-probe-lib.sh TARGET, such as x86_64-unknown-linux-gnu. They go to target/TARGET/release.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
glibc=2.17

# Zig's linker knows the symbols of every version of glibc, and brings musl.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/maplens/zigbuild
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check cargo-zigbuild==0.24.1 ziglang==0.17.1
export PATH=$tools/bin:$PATH

build=(cargo zigbuild --locked --release -p maplens-ffi --target)
if [[ $target == *-musl ]]; then
    # Rust links musl statically by default, which rules out a shared library.
    RUSTFLAGS='-C target-feature=-crt-static' "${build[@]}" "$target"
    exit
fi

"${build[@]}" "$target.$glibc"
needed=$(objdump -T "target/$target/release/libmaplens_ffi.so" | grep -o 'GLIBC_[0-9.]*' | sort -uV | tail -n 1)
echo "the library needs $needed"
printf '%s\n' "$needed" "GLIBC_$glibc" | sort --check=quiet -V
