#!/usr/bin/env bash
# The Hercules plugin and the rAthena hooks: their layout and their shared code anywhere, and all of
# each in a real server.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools="${XDG_CACHE_HOME:-$HOME/.cache}/maplens/linters"
[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet clang-format==23.1.5
git ls-files -z probe/{eathena,hercules,rathena}/'*.'{c,cpp,h} |
    xargs -0 "$tools/bin/clang-format" --style=file:probe/eathena/.clang-format --dry-run --Werror

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
shared=probe/eathena/src
tests=probe/eathena/tests
warnings=(-Wall -Wextra -Wshadow -Werror)
build=(cc -std=gnu11 "${warnings[@]}" -fsanitize=undefined -fno-sanitize-recover)
"${build[@]}" $tests/timing.c $shared/{cpu_clock,span,sampler}.c -o "$work/timing"
"${build[@]}" $tests/system.c $shared/system_posix.c -o "$work/system"
(cd "$work" && ./timing && ./system)

# It is C in the one server, and in the other C++ in one file. Only the settings need a server's headers.
for file in "$shared"/*.c; do
    [[ $file =~ settings|windows ]] || echo "#include \"$PWD/$file\""
done >"$work/shared.c"
cc -std=gnu11 "${warnings[@]}" -fsyntax-only -I probe/ffi/include "$work/shared.c"
c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I probe/ffi/include -x c++ "$work/shared.c"
c++ -std=c++11 "${warnings[@]}" -Wpedantic -fsyntax-only -x c++ probe/rathena/hooks/hooks.h

run_servers() {
    for suite in end_to_end following stalls; do
        python3 -B "$tests/$suite.py" --verbose
    done
}
if [ -z "${MAPLENS_TEST_HERCULES:-}" ]; then
    echo "skipped: the real servers need built trees in MAPLENS_TEST_HERCULES and MAPLENS_TEST_RATHENA"
    exit
fi
MAPLENS_TEST_RATHENA='' run_servers
if [ -z "${MAPLENS_TEST_RATHENA:-}" ]; then
    echo "skipped: MAPLENS_TEST_RATHENA names no rAthena that is built with the hooks"
    exit
fi
run_servers
