#!/usr/bin/env bash
# Packs what `make dist` has built into an archive in target/dist: the program, the probe's libraries
# and both integrations, so that an operator needs no Rust.
set -euo pipefail
cd "$(dirname "$0")/.."

release=target/release
system=$(uname -s | tr '[:upper:]' '[:lower:]')
case $system in
linux) program=maplens libraries=(libmaplens_ffi.{a,so}) ;;
darwin) program=maplens libraries=(libmaplens_ffi.{a,dylib}) ;;
*) system=windows program=maplens.exe libraries=(maplens_ffi.{dll,dll.lib,lib}) ;;
esac
version=$("$release/$program" --version | cut -d' ' -f2)
name="maplens-$version-$system-$(uname -m)"
folder="target/dist/$name"

rm -rf "$folder" "$folder".{tar.gz,zip}
mkdir -p "$folder"/{chart-library,completions,include,lib,man,sample-data}
cp -R "$release/$program" README.md CHANGELOG.md LICENSE-* docs deploy "$folder/"
cp -R sample-data/files "$folder/sample-data/"
cp reports/src/render/html/vendor/{LICENSE*,NOTICE} "$folder/chart-library/"
if duckdb=$(scripts/duckdb-lib.sh 2>/dev/null); then
    cp "$duckdb"/libduckdb.* "$folder/"
    cp "$duckdb/LICENSE" "$folder/LICENSE-DuckDB"
fi

cp probe/ffi/include/maplens.h "$folder/include/"
cp "${libraries[@]/#/$release/}" "$folder/lib/"
win32_library=target/i686-pc-windows-msvc/release/maplens_ffi.dll
[ ! -e "$win32_library" ] || cp "$win32_library" "$folder/lib/maplens_ffi_x86.dll"
if compgen -G "target/nupkg/MapLens.*.$version.nupkg" >/dev/null; then
    mkdir "$folder/nupkg"
    cp target/nupkg/MapLens.*."$version".nupkg "$folder/nupkg/"
fi

# The program has its own copy of the rAthena hooks. These are to be read.
tar -cf - probe/eathena/{maplens.conf,src} probe/hercules/{Makefile,src} probe/rathena/hooks probe/erlang |
    tar -xf - -C "$folder"
cat >"$folder/probe/hercules/archive.mk" <<MAKE
VERSION := $version
PROBE_INCLUDE := ../../include
PROBE_LIBRARY ?= ../../lib/libmaplens_ffi.a
MAKE

"$release/$program" man-pages "$folder/man"
"$release/$program" completions bash >"$folder/completions/maplens.bash"
"$release/$program" completions zsh >"$folder/completions/_maplens"
"$release/$program" completions fish >"$folder/completions/maplens.fish"

if [ "$system" = linux ]; then
    needed=$(objdump -T "$folder"/{maplens,lib/*.so} | grep -o 'GLIBC_[0-9.]*' | sort -uV | tail -n 1)
    echo "The archive needs glibc ${needed#GLIBC_}." >&2
fi
if [ "$system" = windows ]; then
    (cd target/dist && 7z a "$name.zip" "$name" >/dev/null)
    echo "$folder.zip"
else
    tar -C target/dist -czf "$folder.tar.gz" "$name"
    echo "$folder.tar.gz"
fi
