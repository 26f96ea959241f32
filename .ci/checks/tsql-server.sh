#!/usr/bin/env bash
# The tests that only a T-SQL server can run. `make test` shows them as ignored.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ -z "${MAPLENS_TEST_SQLSERVER:-}" ]; then
    echo "SKIPPED: MAPLENS_TEST_SQLSERVER names no server, so nothing has run on one"
    exit 0
fi
scripts/cargo.sh test --locked --workspace --tests -- --ignored on_sql_server
if [ -n "${MAPLENS_TEST_SQLSERVER_CERTIFICATE:-}" ]; then
    scripts/cargo.sh test --locked --workspace --tests -- --ignored the_string_pins
else
    echo "SKIPPED: MAPLENS_TEST_SQLSERVER_CERTIFICATE names no file, so none has been pinned"
fi
