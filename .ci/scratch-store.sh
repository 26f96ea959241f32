# shellcheck shell=bash
# Source this, from the root, for a scratch store and the means to check answers about it.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

maplens() {
    target/debug/maplens --store "$scratch/store.duckdb" "$@" 2>"$scratch/log" ||
        { cat "$scratch/log" >&2; return 1; }
}

# expect WHAT GOT WANTED
expect() {
    if [ "$2" != "$3" ]; then
        echo "$1: got '$2', expected '$3'" >&2
        exit 1
    fi
}
