#!/usr/bin/env bash
# Runs a cargo command against DuckDB's prebuilt library, or compiles DuckDB where there is none.
# With MAPLENS_REQUIRE_PREBUILT set, a missing library is an error instead.
set -euo pipefail

command=$1
shift
if DUCKDB_LIB_DIR=$("$(dirname "$0")/duckdb-lib.sh"); then
    export DUCKDB_LIB_DIR
    cargo "$command" --no-default-features "$@"
    # The binary looks for the library in its own folder.
    for folder in "${CARGO_TARGET_DIR:-target}"/{debug,release}; do
        [ -d "$folder" ] || continue
        for library in "$DUCKDB_LIB_DIR"/libduckdb.*; do
            cmp -s "$library" "$folder/${library##*/}" || cp -f "$library" "$folder/"
        done
    done
elif [ -n "${MAPLENS_REQUIRE_PREBUILT:-}" ]; then
    exit 1
else
    echo "Compiling DuckDB from source instead. That takes half an hour or more, once." >&2
    cargo "$command" "$@"
fi
