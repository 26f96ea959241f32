#!/usr/bin/env bash
# Checks the dependencies' licences and sources, and the crates that we ban. Advisories need the
# network, so the hosted workflow checks those.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools="${XDG_CACHE_HOME:-$HOME/.cache}/maplens/cargo-deny-0.19.0"
if [ ! -x "$tools/bin/cargo-deny" ]; then
    rm -rf "$tools"
    micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
        cargo-deny=0.19.0
fi
"$tools/bin/cargo-deny" --locked --workspace check licenses bans sources
