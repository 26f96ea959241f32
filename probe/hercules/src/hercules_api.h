// The parts of Hercules that the plugin uses. They are included in one place because the server
// checks struct sizes, and fills in interface pointers, only for the headers that plugin.c sees.

#ifndef MAPLENS_HERCULES_API_H
#define MAPLENS_HERCULES_API_H

// Without this, each file would define the variables that the plugin loader looks for.
#ifndef MAPLENS_PLUGIN_ENTRY
#define HERCULES_CORE_HPMI_SKIP
#endif

// memmgr.h defines these in every file that includes it.
#pragma weak malloc_proxy
#pragma weak calloc_proxy
#pragma weak free_proxy
#pragma weak strdup_proxy
#pragma weak strndup_proxy

#include "common/hercules.h"

#include "common/conf.h"
#include "common/db.h"
#include "common/grfio.h"
#include "common/memmgr.h"
#include "common/packets.h"
#include "common/showmsg.h"
#include "common/socket.h"
#include "common/sql.h"
#include "common/sysinfo.h"
#include "common/timer.h"
#include "map/atcommand.h"
#include "map/battle.h"
#include "map/chrif.h"
#include "map/clif.h"
#include "map/elemental.h"
#include "map/instance.h"
#include "map/map.h"
#include "map/mob.h"
#include "map/npc.h"
#include "map/pc.h"
#include "map/pet.h"
#include "map/script.h"
#include "map/skill.h"
#include "map/status.h"
#include "map/unit.h"

// Hercules makes its calls through tables of function pointers. These two put a wrapper in such a
// slot and keep what was there, so the operator needs no HPMHooking and pays for none.
#define ORIGINAL(table, function) static __typeof__(table->function) original_##table##_##function
#define WRAP(table, function, wrapper)                                                             \
    (original_##table##_##function = table->function, table->function = (wrapper))

#endif
