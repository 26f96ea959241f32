#include "maps.h"

#include "recording.h"
#include "server.h"

#include <string.h>

// Map numbers are 16 bits wide. Pages of this that are never touched take no memory.
static struct tracked_map tracked_maps[INT16_MAX + 1];
static int normal_count;

struct tracked_map *maps_get(int m) {
    static struct tracked_map nowhere;
    return m >= 0 && m <= INT16_MAX ? &tracked_maps[m] : &nowhere;
}

bool maps_is_normal(int m) {
    return m >= 0 && m < normal_count;
}

void maps_mark_boss(int m) {
    if (maps_is_normal(m) && !tracked_maps[m].has_boss) {
        tracked_maps[m].has_boss = true;
        maplens_register(probe, server_map_name(m), MAPLENS_MAP_BOSS);
    }
}

void maps_register_all(void) {
    normal_count = server_map_count();
    for (int m = 0; m < normal_count; m++) {
        tracked_maps[m].handle = maplens_register(probe, server_map_name(m), 0);
    }
}

void maps_instance_opened(int m, int source_map) {
    maps_instance_closed(m);
    const char *name = server_map_name(source_map);
    maps_get(m)->handle = maplens_register(probe, name, MAPLENS_MAP_INSTANCE);
}

void maps_instance_closed(int m) {
    if (!maps_is_normal(m)) {
        maplens_release(maps_handle(m));
        memset(maps_get(m), 0, sizeof(struct tracked_map));
    }
}
