// What is kept for each map and instance, by the server's number for it.

#ifndef MAPLENS_MAPS_H
#define MAPLENS_MAPS_H

#include "maplens.h"

struct tracked_map {
    maplens_map handle;
    uint64_t lazy_ai_estimate_ns;
    // The running census's counts, of the mobs that the map's spawn list does not account for.
    uint32_t evictable_mobs, permanent_mobs;
    bool is_evicted;
    bool has_boss;
    // The keeper has it.
    bool is_kept;
    // Somebody has been here since the last reconcile.
    bool needs_reconcile;
};

// Any id is safe: an unknown one gives an entry whose handle records nothing.
struct tracked_map *maps_get(int m);

static inline maplens_map maps_handle(int m) {
    return maps_get(m)->handle;
}

// False for instances, and for the slots that closed instances leave.
bool maps_is_normal(int m);

void maps_mark_boss(int m);

// Call it once the maps are loaded, and before there is an instance.
void maps_register_all(void);

void maps_instance_opened(int m, int source_map);
void maps_instance_closed(int m);

#endif
