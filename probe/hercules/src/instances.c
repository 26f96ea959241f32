// Follows instances as they open and close.

#include "hercules_api.h"
#include "hooks.h"
#include "maps.h"

ORIGINAL(instance, add_map);
ORIGINAL(instance, del_map);

static int on_add_map(const char *name, int instance_id, bool uses_base_name,
                      const char *own_name) {
    int m = original_instance_add_map(name, instance_id, uses_base_name, own_name);
    if (m >= 0) {
        maps_instance_opened(m, map->list[m].instance_src_map);
    }
    return m;
}

static void on_del_map(int16 m) {
    original_instance_del_map(m);
    maps_instance_closed(m);
}

void instances_install(void) {
    WRAP(instance, add_map, on_add_map);
    WRAP(instance, del_map, on_del_map);
}
