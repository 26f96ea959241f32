#!/usr/bin/env bash
# Tests the alert rules with promtool, and the dashboard's queries on a Prometheus that scrapes a
# real collector.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools=${XDG_CACHE_HOME:-$HOME/.cache}/maplens/prometheus
export PATH=$tools/usr/bin:$PATH
if ! command -v prometheus >/dev/null || ! command -v promtool >/dev/null; then
    # Unpacked, not installed: the package would start a service on every address. The package
    # lists are our own, so this needs no root.
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work/lists/partial" "$tools"
    apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
    apt+=(-o "APT::Sandbox::User=$(id -un)")
    # promtool has a package of its own in some releases.
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" download '?or(?exact-name(prometheus),?exact-name(promtool))')
    for package in "$work"/*.deb; do
        dpkg --extract "$package" "$tools"
    done
fi

promtool test rules deploy/monitoring/alerts.test.yaml
scripts/cargo.sh test --locked --workspace --test end_to_end -- --ignored with_prometheus
