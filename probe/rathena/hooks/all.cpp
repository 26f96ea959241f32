// All of maplens' code in the map server. map.cpp includes this file, so that no makefile, CMake
// list or Visual Studio project has to change.

#include "../map/map.hpp"

#include "../common/core.hpp"
#include "../common/grfio.hpp"
#include "../common/malloc.hpp"
#include "../common/showmsg.hpp"
#include "../common/socket.hpp"
#include "../common/timer.hpp"
#include "../map/battle.hpp"
#include "../map/clif.hpp"
#include "../map/mob.hpp"
#include "../map/npc.hpp"
#include "../map/pc.hpp"
#include "../map/script.hpp"
#include "../map/status.hpp"

// Every outside header that a file below includes must come here, before the namespace.
#include <errno.h>
#include <inttypes.h>
#include <libconfig.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <algorithm>
#include <string>
#include <unordered_map>

#ifdef _WIN32
#include "../common/winapi.hpp"

#include <direct.h>
#include <intrin.h>
#include <io.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "hooks.h"
#include "maplens.h"

namespace maplens {

// First, since its pointers stand in for the library's functions in all that follows.
#include "library.cpp"

#include "activities.c"
#include "bosses.c"
#include "census.c"
#include "console.c"
#include "content.c"
#include "cost.c"
#include "cpu_clock.c"
#include "eviction.c"
#include "keeper.c"
#include "lazy_ai.c"
#include "lifecycle.c"
#include "main_loop.c"
#include "maps.c"
#include "players.c"
#include "recording.c"
#include "sampler.c"
#include "settings.c"
#include "span.c"
#include "status_lines.c"
#ifdef _WIN32
#include "system_windows.c"
#else
#include "system_posix.c"
#endif

// Each of these uses only those before it.
#include "server.cpp"
#include "sessions.cpp"
#include "player_counts.cpp"
#include "mobs.cpp"
#include "timers.cpp"
#include "requests.cpp"
#include "queries.cpp"
#include "scripts.cpp"
#include "start.cpp"

} // namespace maplens
