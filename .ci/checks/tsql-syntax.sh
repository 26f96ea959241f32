#!/usr/bin/env bash
# Passes every statement that the store can send to SQL Server through Microsoft's parser.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=.ci/dotnet.sh
source .ci/dotnet.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# ScriptDom comes in Microsoft's mssql-cli wheel. It is a tool of this check, and is never shipped.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/maplens/scriptdom
library=Microsoft.SqlServer.TransactSql.ScriptDom.dll
if [ ! -e "$cache/$library" ]; then
    python=python3
    if ! "$python" -m pip --version >/dev/null 2>&1; then
        micromamba create --yes --quiet --prefix "$work/python" --override-channels \
            --channel conda-forge python pip
        python=$work/python/bin/python
    fi
    echo 'mssql-cli==1.0.0' \
        '--hash=sha256:edb3850ab8ffa077c64270f27263f6377fdb5bd5bb5c5b4990c5fb08f49627b6' \
        >"$work/requirements.txt"
    "$python" -m pip download --quiet --no-deps --only-binary :all: --platform manylinux1_x86_64 \
        --requirement "$work/requirements.txt" --dest "$work"
    "$python" -m zipfile --extract "$work"/mssql_cli-*.whl "$work/wheel"
    mkdir -p "$cache"
    mv "$work/wheel/mssqlcli/mssqltoolsservice/bin/$library" "$cache/"
fi

mkdir "$work/no-packages"
dotnet build .ci/tsql-syntax --verbosity quiet --source "$work/no-packages" \
    --artifacts-path "$work/artifacts" --output "$work/tool" "-p:ScriptDom=$cache/$library"
parse() { dotnet "$work/tool/TsqlSyntax.dll" "$1"; }

echo 'SELECT day FROM maplens.map_days LIMIT 1' >"$work/wrong.sql"
if parse "$work/wrong.sql" >/dev/null 2>&1; then
    echo "the parser accepts SQL that is not T-SQL" >&2
    exit 1
fi

MAPLENS_TSQL_OUT=$work/statements.sql \
    scripts/cargo.sh test --locked --quiet --workspace --lib statement_census
parse "$work/statements.sql"
