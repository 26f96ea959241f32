#!/usr/bin/env bash
# Packs the release binary, with all that it needs, into target/dist. `make dist` runs this.
set -euo pipefail
cd "$(dirname "$0")/.."

release=target/release
version=$("$release/maplens" --version | cut -d' ' -f2)
name="maplens-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)"
folder="target/dist/$name"

rm -rf "$folder"
mkdir -p "$folder"/{completions,man,sample-data}
cp -R "$release/maplens" README.md LICENSE-* docs deploy "$folder/"
cp -R sample-data/files "$folder/sample-data/"
mkdir "$folder/chart-library"
cp reports/src/render/html/vendor/{LICENSE*,NOTICE} "$folder/chart-library/"
if duckdb=$(scripts/duckdb-lib.sh 2>/dev/null); then
    cp "$duckdb"/libduckdb.* "$folder/"
    cp "$duckdb/LICENSE" "$folder/LICENSE-DuckDB"
fi

"$release/maplens" man-pages "$folder/man"
"$release/maplens" completions bash >"$folder/completions/maplens.bash"
"$release/maplens" completions zsh >"$folder/completions/_maplens"
"$release/maplens" completions fish >"$folder/completions/maplens.fish"

tar -C target/dist -czf "$folder.tar.gz" "$name"
echo "$folder.tar.gz"
