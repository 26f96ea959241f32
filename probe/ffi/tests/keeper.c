// Takes one map through its life under a keeper. Its argument is a scratch folder.
#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "maplens.h"

static bool load_deadlines(void *context, const char *world,
                           void (*found)(void *, maplens_boss_deadline), void *sink) {
    found(sink, *(maplens_boss_deadline *)context);
    return strcmp(world, "asgard") == 0;
}

static bool save_deadlines(void *context, const char *world, const maplens_boss_deadline *deadlines,
                           size_t count) {
    *(maplens_boss_deadline *)context = deadlines[count - 1];
    return strcmp(world, "asgard") == 0;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

// A round gets nothing while the keeper's own thread has the lock.
static maplens_task next_task(const maplens_keeper *keeper) {
    maplens_task task;
    for (time_t start = time(NULL); !maplens_keeper_next_due(keeper, &task);) {
        assert(time(NULL) - start < 60);
    }
    return task;
}

int main(int argc, char **argv) {
    assert(argc == 2);
    char policy[4096], error[256];
    snprintf(policy, sizeof policy, "%s/policy.json", argv[1]);
    write_file(policy, "{\"maps\": [{\"map\": \"cave\", \"unload_after_s\": 0}]}");
    int64_t in_an_hour = ((int64_t)time(NULL) + 3600) * 1000;
    maplens_boss_deadline saved = {.spawn = 1, .respawn_at_ms = in_an_hour};
    maplens_boss_storage storage = {&saved, load_deadlines, save_deadlines};

    maplens_config probe_config = {
        .size = sizeof probe_config, .spool = argv[1], .server = "s1", .world = "asgard"};
    maplens_probe *probe = maplens_start(&probe_config, NULL, 0);
    maplens_keeper_config config = {.size = sizeof config, .policy = policy,
                                    .boss_storage = &storage, .flags = MAPLENS_KEEPER_ACTIVE};
    assert(!maplens_keeper_start(probe, NULL, error, sizeof error) && strstr(error, "size"));
    assert(!maplens_keeper_start(probe, &config, error, sizeof error) && strstr(error, "state"));
    config.state = argv[1];
    maplens_declare_timeouts(probe, 0, MAPLENS_NEVER);
    maplens_declare_host(probe, "herculs", 0, 0);
    assert(!maplens_keeper_start(probe, &config, error, sizeof error) && strstr(error, "herculs"));
    maplens_declare_host(probe, NULL, 0, 0);
    // A caller that was built before the last field was added.
    config.size = offsetof(maplens_keeper_config, former_state);
    config.former_state = (const char *)1;
    maplens_keeper *keeper = maplens_keeper_start(probe, &config, error, sizeof error);
    maplens_map cave = maplens_register(probe, "cave", 0);
    assert(maplens_keeper_manage(keeper, cave, 7, MAPLENS_STATE_UNLOADED));

    maplens_task load, other;
    assert(maplens_keeper_hold(keeper, cave));
    assert(maplens_keeper_ensure_loaded(keeper, cave, &load) == MAPLENS_ENTRY_LOAD);
    assert(load.action == MAPLENS_ACTION_LOAD && load.tag == 7);
    assert(maplens_keeper_ensure_loaded(keeper, cave, &other) == MAPLENS_ENTRY_WAIT);
    assert(maplens_keeper_finish(keeper, &load, MAPLENS_TASK_FAILED));
    assert(maplens_keeper_ensure_loaded(keeper, cave, &other) == MAPLENS_ENTRY_LOAD);
    assert(!maplens_keeper_finish(keeper, &load, MAPLENS_TASK_DONE));
    assert(maplens_keeper_finish(keeper, &other, MAPLENS_TASK_DONE));
    assert(maplens_keeper_ensure_loaded(keeper, cave, &other) == MAPLENS_ENTRY_READY);
    maplens_enter(cave, 150001);
    maplens_keeper_let_go(keeper, cave);
    assert(!maplens_keeper_next_due(keeper, &other));

    maplens_leave(cave, 150001);
    maplens_task unload = next_task(keeper);
    assert(unload.action == MAPLENS_ACTION_UNLOAD && maplens_is_live(unload.map));
    assert(maplens_keeper_finish(keeper, &unload, MAPLENS_TASK_DONE));

    assert(maplens_keeper_boss_deadline(keeper, 1, 0) == in_an_hour);
    assert(maplens_keeper_boss_deadline(keeper, 2, 0) == 0);
    assert(maplens_keeper_boss_killed(keeper, cave, 2, in_an_hour + 5) == in_an_hour + 5);
    assert(maplens_keeper_sync_bosses(keeper) && saved.spawn == 2);

    write_file(policy, "{\"maps\": [{\"map\": \"cave\", \"UnloadAfterS\": 0}]}");
    maplens_keeper_reload_policy(keeper);
    maplens_keeper_status status;
    maplens_keeper_get_status(keeper, &status, sizeof status);
    assert(status.managed_maps == 1 && status.loaded_maps == 0 && status.unsaved_kills == 0);
    assert(strlen(status.policy_version) == 16 && strstr(status.problem, "UnloadAfterS"));

    maplens_map fen = maplens_register(probe, "fen", 0);
    assert(maplens_keeper_manage(keeper, fen, 8, MAPLENS_STATE_LOADED));
    maplens_task by_own_rule = next_task(keeper);
    assert(by_own_rule.action == MAPLENS_ACTION_EVICT && by_own_rule.tag == 8);
    assert(maplens_keeper_finish(keeper, &by_own_rule, MAPLENS_TASK_DONE));

    assert(!maplens_keeper_manage(NULL, cave, 0, MAPLENS_STATE_LOADED));
    assert(!maplens_keeper_next_due(NULL, &other) && !maplens_keeper_next_due(keeper, NULL));
    assert(!maplens_keeper_finish(keeper, NULL, MAPLENS_TASK_DONE));
    assert(maplens_keeper_ensure_loaded(NULL, cave, &other) == MAPLENS_ENTRY_NOT_MANAGED);
    assert(maplens_keeper_boss_killed(NULL, cave, 2, 5) == 5);

    maplens_keeper_shutdown(keeper);
    maplens_shutdown(probe);
    return 0;
}
