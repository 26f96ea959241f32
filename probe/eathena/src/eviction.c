#include "eviction.h"

#include "cost.h"
#include "cpu_clock.h"
#include "keeper.h"
#include "maps.h"

bool eviction_has_spawn_list(int m) {
    int slots = server_spawn_slots();
    for (int slot = 0; slot < slots; slot++) {
        struct spawn_line line;
        if (server_spawn_line(m, slot, &line)) {
            return true;
        }
    }
    return false;
}

static void report_evicted(int m) {
    struct tracked_map *tracked = maps_get(m);
    if (!tracked->is_evicted && maps_is_normal(m) && eviction_has_spawn_list(m)) {
        tracked->is_evicted = true;
        maplens_mobs_evicted(tracked->handle);
    }
}

void eviction_remove_mobs(int m) {
    struct span span = cost_begin();
    server_remove_mobs(m);
    cost_end(span, m, PHASE_SPAWNS);
    maps_get(m)->is_evicted = true;
}

void eviction_restore_mobs(int m) {
    struct span span = cost_begin();
    server_spawn_mobs(m);
    cost_end(span, m, PHASE_SPAWNS);
    maps_get(m)->is_evicted = false;
}

// The server's function also serves when the mobs are still there, only to cancel their removal. It
// has no removal to cancel on a map that the keeper has.
void eviction_first_player(int m) {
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

bool eviction_is_left_to_keeper(int m) {
    return keeper_is_active() && keeper_manage(m);
}

void eviction_timer_fired(int m) {
    report_evicted(m);
}

void eviction_scripts_loaded(void) {
    for (int m = 0; maps_is_normal(m); m++) {
        if (server_map_is_empty(m)) {
            report_evicted(m);
        }
    }
}
