#include "eviction.h"

#include "cost.h"
#include "portable/cpu_clock.h"
#include "hercules_api.h"
#include "keeper.h"
#include "maps.h"

ORIGINAL(map, spawnmobs);
ORIGINAL(map, removemobs);
ORIGINAL(map, removemobs_timer);

bool eviction_has_spawn_list(int m) {
    for (int i = 0; i < MAX_MOB_LIST_PER_MAP; i++) {
        if (map->list[m].moblist[i] != NULL) {
            return true;
        }
    }
    return false;
}

static void report_evicted(int m) {
    struct tracked_map *tracked = maps_get(m);
    if (!tracked->is_evicted && eviction_has_spawn_list(m)) {
        tracked->is_evicted = true;
        maplens_mobs_evicted(tracked->handle);
    }
}

void eviction_remove_mobs(int m) {
    struct span span = cost_begin();
    map->foreachinmap(map->removemobs_sub, (int16)m, BL_MOB);
    cost_end(span, m, PHASE_SPAWNS);
    maps_get(m)->is_evicted = true;
}

void eviction_restore_mobs(int m) {
    struct span span = cost_begin();
    original_map_spawnmobs((int16)m);
    cost_end(span, m, PHASE_SPAWNS);
    maps_get(m)->is_evicted = false;
}

// Hercules also calls this when the mobs are still there, only to cancel their removal. It has no
// removal to cancel on a map that the keeper has.
static void on_first_player(int16 m) {
    bool was_evicted = maps_get(m)->is_evicted;
    if (!was_evicted && keeper_is_active() && maps_get(m)->is_kept) {
        return;
    }
    uint64_t start_ns = cpu_clock_now();
    eviction_restore_mobs(m);
    if (was_evicted) {
        maplens_mobs_respawned(maps_handle(m), cpu_clock_now() - start_ns);
    }
}

static void on_last_player_left(int16 m) {
    if (!keeper_manage(m)) {
        original_map_removemobs(m);
    }
}

static int on_removal_timer(int tid, int64 tick, int m, intptr_t data) {
    bool evicts =
        maps_is_normal(m) && map->list[m].mob_delete_timer == tid && map->list[m].users == 0;
    struct span span = cost_begin();
    int result = original_map_removemobs_timer(tid, tick, m, data);
    cost_end(span, m, PHASE_SPAWNS);
    if (evicts) {
        report_evicted(m);
    }
    return result;
}

void eviction_scripts_loaded(void) {
    for (int m = 0; maps_is_normal(m); m++) {
        if (map->list[m].users == 0) {
            report_evicted(m);
        }
    }
}

void eviction_disable_own_delay(void) {
    WRAP(map, removemobs, on_last_player_left);
}

void eviction_install(void) {
    WRAP(map, spawnmobs, on_first_player);
    WRAP(map, removemobs_timer, on_removal_timer);
}
