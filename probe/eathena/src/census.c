#include "census.h"

#include "maps.h"
#include "server.h"

bool census_is_wanted = true;

void census_count(struct counted_mob counted) {
    if (counted.is_dynamic) {
        return;
    }
    // With dynamic_mobs off, the evictable mobs are those that turning it on would evict.
    bool is_evictable = counted.has_master || (counted.has_spawn_line && !server_evicts_mobs());
    struct tracked_map *tracked = maps_get(counted.m);
    if (is_evictable && !counted.survives_eviction) {
        tracked->evictable_mobs++;
    } else {
        tracked->permanent_mobs++;
    }
}

static void count_spawn_lines(int m, struct tracked_map *tracked) {
    int slots = server_spawn_slots();
    for (int slot = 0; slot < slots; slot++) {
        struct spawn_line line;
        if (!server_spawn_line(m, slot, &line)) {
            continue;
        }
        if (line.survives_eviction) {
            tracked->permanent_mobs += line.count;
        } else {
            tracked->evictable_mobs += line.count;
        }
    }
}

static void report_census(int m, const struct tracked_map *tracked) {
    uint64_t mobs = tracked->evictable_mobs + tracked->permanent_mobs;
    uint64_t npcs = server_npc_count(m);
    uint64_t unit_bytes = mobs * server_mob_bytes() + npcs * server_npc_bytes();
    maplens_set_mobs(tracked->handle, mobs);
    maplens_set_npcs(tracked->handle, npcs);
    maplens_set_mob_memory_bytes(tracked->handle, tracked->evictable_mobs * server_mob_bytes());
    maplens_set_memory_bytes(tracked->handle, server_terrain_bytes(m, mobs > 0) + unit_bytes);
}

void census_finish(void) {
    for (int m = 0; m < server_map_count(); m++) {
        struct tracked_map *tracked = maps_get(m);
        count_spawn_lines(m, tracked);
        report_census(m, tracked);
        tracked->evictable_mobs = tracked->permanent_mobs = 0;
    }
    census_is_wanted = false;
}

uint64_t pooled_bytes(uint64_t size) {
    const uint64_t block = 40960;
    const uint64_t unit_header = 32;
    return size + unit_header <= block ? block / (block / (size + unit_header)) : size;
}
