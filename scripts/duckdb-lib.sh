#!/usr/bin/env bash
# Prints the folder that holds DuckDB's prebuilt library, fetching it on first use.
# Usage: duckdb-lib.sh [SYSTEM-PROCESSOR], for another machine than this one.
# Exits 1, with the reason on stderr, where the library cannot be had.
set -euo pipefail

# Must be the release that the `duckdb` crate in Cargo.toml was made for.
version=2.0.0-r.1

fail() {
    echo "DuckDB's prebuilt library is not available: $1" >&2
    exit 1
}

machine=${1:-$(uname -s)-$(uname -m)}
case "$machine" in
Linux-x86_64)
    platform=linux-x64 library=libduckdb.so
    sha512=d157576509429c3ea85b0240064a778a164606273fe8eadae0f41e907bfd8f06b815ed8e55c826d211ad9facb23468544550f366594c213105f7ccdda3abacb1
    ;;
Linux-aarch64)
    platform=linux-arm64 library=libduckdb.so
    sha512=57ea0e59563caaaeede5487e8fc1dffa2c1be292f1d86b3102ca35a0604feee6dfdfc40dd451a83dc949f01c99a1bf9970b7520e0c254bb4146cc07da670a2d8
    ;;
Darwin-arm64)
    platform=darwin-arm64 library=libduckdb.dylib
    sha512=bdacb44e6b4469433b0e6ef3d675e5c72d8a39cc256375eafb000745b92e398989bbffea8dc6414fb8a34f8a84ea6e6a1b2b8b48e8aadf0dfa4a10980292f8ca
    ;;
Darwin-x86_64)
    platform=darwin-x64 library=libduckdb.dylib
    sha512=9a43ca8dfed847ac64f2be675721d88dbc9bad0c4c5be99f5c9c25da8b522a2f1b8ab78957ec5a3a8772c6accfd9ca8f07de6ba48835a307d88c57d4c8b8bb35
    ;;
# Only MinGW can link it: Microsoft's linker needs an import library, which is not published here.
Windows-x86_64)
    platform=win32-x64 library=duckdb.dll
    sha512=f26a12eb158f98ce146a18948647cd48f1501beee4a4ddb3bbcc37f42f8af57827f19e02b6ee633924dd5e5c9b62b2e87cb1fc8f082834589438b3172c3e208b
    ;;
*) fail "there is none for $machine" ;;
esac

cache="${MAPLENS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/maplens}"
folder="$cache/duckdb-$version-$platform"

if [ ! -f "$folder/$library" ]; then
    command -v npm >/dev/null || fail "it is published through npm, which is not installed"
    mkdir -p "$folder"
    scratch=$(mktemp -d "$cache/download.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    echo "Fetching DuckDB $version into $folder" >&2
    (cd "$scratch" && npm pack --silent "@duckdb/node-bindings-$platform@$version" >/dev/null) ||
        fail "npm could not fetch it"
    archive=$(echo "$scratch"/*.tgz)
    if command -v sha512sum >/dev/null; then digest=(sha512sum); else digest=(shasum -a 512); fi
    [ "$("${digest[@]}" "$archive" | cut -d' ' -f1)" = "$sha512" ] ||
        fail "the download does not match its pinned checksum"
    tar -xzf "$archive" -C "$scratch" "package/$library" package/LICENSE
    mv "$scratch/package/LICENSE" "$folder/"
    # Last, so that an interrupted run is never taken for a finished one.
    mv "$scratch/package/$library" "$folder/"
fi
echo "$folder"
