#include "maps.h"

#include "hercules_api.h"
#include "recording.h"

#include <stdint.h>

// Map ids are 16 bits wide. Pages of this that are never touched take no memory.
static struct tracked_map tracked[INT16_MAX + 1];
static int normal_count;

ORIGINAL(instance, add_map);
ORIGINAL(instance, del_map);

struct tracked_map *maps_get(int m) {
    static struct tracked_map nowhere;
    return m >= 0 && m < ARRAYLENGTH(tracked) ? &tracked[m] : &nowhere;
}

bool maps_is_normal(int m) {
    return m >= 0 && m < normal_count;
}

void maps_mark_boss(int m) {
    if (maps_is_normal(m) && !tracked[m].has_boss) {
        tracked[m].has_boss = true;
        maplens_register(probe, map->list[m].name, MAPLENS_MAP_BOSS);
    }
}

static int on_instance_add_map(const char *name, int instance_id, bool uses_base_name,
                               const char *own_name) {
    int m = original_instance_add_map(name, instance_id, uses_base_name, own_name);
    if (m >= 0) {
        const char *template = map->list[map->list[m].instance_src_map].name;
        *maps_get(m) =
            (struct tracked_map){.handle = maplens_register(probe, template, MAPLENS_MAP_INSTANCE)};
    }
    return m;
}

static void on_instance_del_map(int16 m) {
    original_instance_del_map(m);
    if (!maps_is_normal(m)) {
        maplens_release(maps_handle(m));
        *maps_get(m) = (struct tracked_map){0};
    }
}

void maps_install(void) {
    normal_count = map->count;
    for (int m = 0; m < normal_count; m++) {
        tracked[m].handle = maplens_register(probe, map->list[m].name, 0);
    }
    WRAP(instance, add_map, on_instance_add_map);
    WRAP(instance, del_map, on_instance_del_map);
}
