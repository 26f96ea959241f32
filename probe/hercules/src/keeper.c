#include "keeper.h"

#include "eviction.h"
#include "hercules_api.h"
#include "maps.h"
#include "recording.h"
#include "settings.h"

#include <string.h>

// A task takes about a millisecond. A new policy may bring hundreds, which must not make one lag.
enum { TURN_MS = 200, TASKS_PER_TURN = 8 };

maplens_keeper *keeper;
char keeper_failure[512];

static bool is_active;

bool keeper_is_active(void) {
    return is_active;
}

maplens_keeper_status keeper_status(void) {
    maplens_keeper_status status = {0};
    maplens_keeper_get_status(keeper, &status, sizeof status);
    return status;
}

void keeper_start(void) {
    bool has_policy = settings.policy[0] != '\0';
    if (!has_policy && !settings.durable_bosses) {
        settings_remember();
        return;
    }
    bool can_follow = settings.follow_policy && battle->bc->dynamic_mobs;
    bool has_moved = settings_former_state[0] != '\0';
    maplens_keeper_config config = {
        .size = sizeof config,
        .policy = has_policy ? settings.policy : NULL,
        .state = settings.state,
        .flags = can_follow ? MAPLENS_KEEPER_ACTIVE : 0,
        .former_state = has_moved ? settings_former_state : NULL,
    };
    keeper = maplens_keeper_start(probe, &config, keeper_failure, sizeof keeper_failure);
    is_active = keeper != NULL && can_follow;
    // Until the deadlines have surely moved, the way to the former state folder must stay known.
    if (keeper != NULL && (!has_moved || keeper_status().problem[0] == '\0')) {
        settings_remember();
    }
}

bool keeper_manage(int m) {
    struct tracked_map *tracked = maps_get(m);
    if (!tracked->is_kept && maps_is_normal(m) && eviction_has_spawn_list(m)) {
        uint32_t state = tracked->is_evicted ? MAPLENS_STATE_EVICTED : MAPLENS_STATE_LOADED;
        tracked->is_kept = maplens_keeper_manage(keeper, tracked->handle, (uint64_t)m, state);
    }
    return tracked->is_kept;
}

void keeper_scripts_loaded(void) {
    for (int m = 0; maps_is_normal(m); m++) {
        keeper_manage(m);
    }
}

static uint32_t carry_out(const maplens_task *task) {
    int m = (int)task->tag;
    if (task->action == MAPLENS_ACTION_EVICT && map->list[m].users == 0) {
        eviction_remove_mobs(m);
        return MAPLENS_TASK_DONE;
    }
    if (task->action == MAPLENS_ACTION_RESPAWN) {
        eviction_restore_mobs(m);
        return MAPLENS_TASK_DONE;
    }
    return MAPLENS_TASK_REFUSED;
}

static void announce_new_policy(void) {
    static maplens_keeper_status announced;
    maplens_keeper_status status = keeper_status();
    if (strcmp(status.policy_version, announced.policy_version) != 0) {
        ShowStatus("maplens has read policy %s.\n", status.policy_version);
        announced = status;
    }
}

static int take_turn(int tid, int64 tick, int id, intptr_t data) {
    maplens_task task;
    for (int done = 0; done < TASKS_PER_TURN && maplens_keeper_next_due(keeper, &task); done++) {
        maplens_keeper_finish(keeper, &task, carry_out(&task));
    }
    announce_new_policy();
    return 0;
}

void keeper_take_charge(void) {
    if (keeper_failure[0] != '\0') {
        ShowError("maplens follows no policy and saves no boss deadlines: %s\n", keeper_failure);
    }
    if (keeper == NULL) {
        return;
    }
    if (is_active) {
        eviction_disable_own_delay();
    } else if (settings.follow_policy) {
        ShowWarning("maplens cannot follow the policy while dynamic_mobs is off.\n");
    }
    timer->add_func_list(take_turn, "maplens_keeper_turn");
    timer->add_interval(timer->gettick() + TURN_MS, take_turn, 0, 0, TURN_MS);
}
