#!/usr/bin/env bash
# The Hercules plugin: its layout and its timing code anywhere, and all of it in a real server.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools="${XDG_CACHE_HOME:-$HOME/.cache}/maplens/linters"
[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet clang-format==23.1.5
git ls-files -z 'probe/hercules/*.[ch]' | xargs -0 "$tools/bin/clang-format" --dry-run --Werror

mkdir -p target/hercules
cc -std=gnu11 -Wall -Wextra -Wshadow -Werror -fsanitize=undefined -fno-sanitize-recover \
    probe/hercules/tests/timing.c probe/hercules/src/portable/{cpu_clock,span,sampler}.c \
    -o target/hercules/timing
target/hercules/timing
# What another server's integration can share must build with none of Hercules.
cc -std=gnu11 -Wall -Wextra -Wshadow -Werror -fsyntax-only -I probe/ffi/include probe/hercules/src/portable/*.c

if [ -z "${MAPLENS_TEST_HERCULES:-}" ]; then
    echo "skipped: compiling and running the plugin needs a built tree in MAPLENS_TEST_HERCULES"
    exit
fi
python3 probe/hercules/tests/end_to_end.py --verbose
python3 probe/hercules/tests/following.py --verbose
python3 probe/hercules/tests/stalls.py --verbose
