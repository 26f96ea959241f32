#include "keeper.h"

#include "console.h"
#include "eviction.h"
#include "maps.h"
#include "recording.h"
#include "server.h"
#include "settings.h"

#include <string.h>

// A task takes about a millisecond. A new policy may bring hundreds, which must not make one lag.
enum { TASKS_PER_TURN = 8 };

maplens_keeper *keeper;
char keeper_failure[512];

static bool follows_policy;

bool keeper_is_active(void) {
    return follows_policy;
}

maplens_keeper_status keeper_status(void) {
    maplens_keeper_status status = {};
    maplens_keeper_get_status(keeper, &status, sizeof status);
    return status;
}

void keeper_start(void) {
    bool has_policy = settings.policy[0] != '\0';
    if (!has_policy && !settings.durable_bosses) {
        settings_remember();
        return;
    }
    bool can_follow = settings.follow_policy && server_evicts_mobs();
    bool has_moved = settings_former_state[0] != '\0';
    maplens_keeper_config config = {};
    config.size = sizeof config;
    config.policy = has_policy ? settings.policy : NULL;
    config.state = settings.state;
    config.flags = can_follow ? MAPLENS_KEEPER_ACTIVE : 0;
    config.former_state = has_moved ? settings_former_state : NULL;
    keeper = maplens_keeper_start(probe, &config, keeper_failure, sizeof keeper_failure);
    follows_policy = keeper != NULL && can_follow;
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
    if (task->action == MAPLENS_ACTION_EVICT && server_map_is_empty(m)) {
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
        console_print(LEVEL_STATUS, "maplens has read policy %s.", status.policy_version);
        announced = status;
    }
}

void keeper_take_turn(void) {
    maplens_task task;
    for (int done = 0; done < TASKS_PER_TURN && maplens_keeper_next_due(keeper, &task); done++) {
        maplens_keeper_finish(keeper, &task, carry_out(&task));
    }
    announce_new_policy();
}

void keeper_announce_problems(void) {
    if (keeper_failure[0] != '\0') {
        console_print(LEVEL_ERROR, "maplens follows no policy and saves no boss deadlines: %s",
                      keeper_failure);
    } else if (settings.follow_policy && !follows_policy) {
        console_print(LEVEL_WARNING, "maplens cannot follow the policy while dynamic_mobs is off.");
    }
}
