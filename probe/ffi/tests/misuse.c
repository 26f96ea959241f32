// A careless host: null pointers, bad text, stale handles and calls after shutdown. Of all its
// calls, only those on the maps "good", "looped" and "shared" may reach the spool.
// Usage: misuse SPOOL

#define _POSIX_C_SOURCE 200809L
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "maplens.h"

static const char *const not_utf8 = "\xb0\xa1\xff";

static void call_map_hooks(const maplens_probe *probe, maplens_map map) {
    maplens_enter(map, 1);
    maplens_enter_text(map, "Alice");
    maplens_leave(map, 1);
    maplens_leave_text(map, "Alice");
    maplens_reconcile(map, (const int64_t[]){1, -2}, 2);
    maplens_reconcile_text(map, (const char *[]){"1", "-2"}, 2);
    maplens_tick(map, 1000000);
    maplens_tick_weighted(map, 2000000, 9000);
    maplens_lap lap = maplens_lap_start(probe);
    maplens_lap_record(&lap, map);
    maplens_work(map, 3000000);
    maplens_cpu(map, 4000000);
    maplens_npc_interactions(map, 5);
    maplens_mob_kills(map, 6);
    maplens_packets_in(map, 7, 100);
    maplens_packets_out(map, 8, 200);
    maplens_set_mobs(map, 9);
    maplens_set_npcs(map, 10);
    maplens_set_memory_bytes(map, 11);
    maplens_load_started(map);
    maplens_load_finished(map, 1000, MAPLENS_LOAD_READY);
    maplens_mobs_evicted(map);
    maplens_mobs_respawned(map, 1000);
    maplens_boss_killed(map, 1, INT64_MAX);
    maplens_boss_killed(map, 2, INT64_MIN);
    maplens_boss_spawned(map, 1);
}

static void call_with_bad_arguments(const maplens_probe *probe, maplens_map map) {
    const char *const texts[] = {NULL, not_utf8};
    for (int which = 0; which < 2; which++) {
        const char *text = texts[which];
        maplens_enter_text(map, text);
        maplens_leave_text(map, text);
        maplens_set_idle_text(probe, text, true);
        maplens_set_ignored_text(probe, text, true);
        maplens_reconcile_text(map, (const char *[]){"Mallory", text}, 2);
        maplens_set_content_version(probe, text);
        assert(!maplens_is_live(maplens_register(probe, text, 0)));
    }
    maplens_reconcile(map, NULL, 3);
    maplens_reconcile_text(map, NULL, 3);
    maplens_load_finished(map, 1, 99);
    maplens_tick_weighted(map, 1, 0);
    maplens_lap_record(NULL, map);
    assert(maplens_lap_split(NULL) == 0);
    maplens_get_health(probe, NULL, sizeof(maplens_health));
    maplens_each_occupied_map(probe, NULL, NULL);
    maplens_each_stall(probe, NULL, NULL);
    maplens_set_gc_pause_total(probe, UINT64_MAX);
    maplens_set_idle(probe, 99, true);
    maplens_set_ignored(probe, 99, true);
    maplens_server_tick(probe, 1);
    maplens_server_tick_weighted(probe, 1, 2);
    maplens_flush(probe);
}

// Records five ticks and 8 ms of work.
static void call_loop_hooks(const maplens_probe *probe, maplens_map map) {
    const maplens_loop *loop = maplens_register_loop(probe, "main", 100000000, 0);
    assert(loop == maplens_register_loop(probe, "main", 0, 8));
    maplens_phase ai = maplens_register_phase(probe, "ai");
    maplens_recorder round, worker;
    maplens_round_begin(loop, &round);
    maplens_recorder_begin(loop, &worker);
    maplens_recorder_lap_phase(&round, map, ai);
    maplens_recorder_lap(&round, map);
    maplens_recorder_skip(&round);
    maplens_recorder_lap_work(&round, (maplens_map){0}, ai);
    maplens_recorder_phase(&round, map, ai, 1000000);
    maplens_recorder_tick(&round, map, 2000000);
    maplens_recorder_work(&worker, map, (maplens_phase){UINT32_MAX}, 1000000);
    maplens_recorder_end(&worker);
    maplens_recorder_enter(&worker, maplens_activity_of_command(probe, NULL), map, ai);
    maplens_recorder_finish(&worker, 0, 1);
    // Nested too deep, never left, and with a name and a depth that nothing gave.
    for (int level = 0; level < 20; level++) {
        maplens_activity name = maplens_activity_named(probe, not_utf8);
        maplens_recorder_finish(&round, maplens_recorder_enter(&round, name, map, ai), 1);
        maplens_recorder_enter(&round, (maplens_activity){UINT32_MAX}, map, ai);
    }
    maplens_recorder_finish(&round, UINT32_MAX, UINT64_MAX);
    maplens_recorder_enter(&round, maplens_activity_of_query(probe, "SELECT '"), map, ai);
    maplens_recorder_leave(NULL, 0);
    maplens_round_end_with_cost(&round, 1000000);
    maplens_recorder_end(&round);
    maplens_recorder_end(&round);
    maplens_recorder_tick(&round, map, 1);
    maplens_recorder_tick(&(maplens_recorder){0}, map, 1);
    maplens_recorder_tick(NULL, map, 1);
    maplens_round_begin(loop, NULL);
    maplens_loop_round(loop, 1000000, 1);
    maplens_loop_pause(loop);
    maplens_loop_tick(loop, map, 4000000, 3);
    maplens_loop_work(loop, map, ai, 3000000);
    maplens_phase_work(map, ai, 4000000);
    maplens_set_mob_memory_bytes(map, 5);
}

struct shared_recorder {
    const maplens_loop *loop;
    maplens_map map;
    maplens_recorder recorder;
};

static void *use_shared_recorder(void *argument) {
    struct shared_recorder *shared = argument;
    for (int round = 0; round < 20000; round++) {
        maplens_round_begin(shared->loop, &shared->recorder);
        for (int tick = 0; tick < 50; tick++) {
            maplens_recorder_lap(&shared->recorder, shared->map);
        }
        maplens_recorder_end(&shared->recorder);
    }
    return NULL;
}

// Two threads that share one recorder may miscount their own loop, and nothing else.
static void share_a_recorder(const maplens_probe *probe) {
    struct shared_recorder shared = {
        .loop = maplens_register_loop(probe, "shared", 0, 1),
        .map = maplens_register(probe, "shared", 0),
    };
    pthread_t other;
    assert(pthread_create(&other, NULL, use_shared_recorder, &shared) == 0);
    use_shared_recorder(&shared);
    assert(pthread_join(other, NULL) == 0);
    maplens_release(shared.map);
}

static void refuses(const maplens_config *config, const char *cause) {
    char error[100];
    assert(!maplens_start(config, NULL, sizeof error));
    assert(!maplens_start(config, error, sizeof error) && strstr(error, cause));
}

static void count_players(void *total, const char *name, uint64_t players) {
    assert(strcmp(name, "good") == 0);
    *(uint64_t *)total += players;
}

static void expect_a_long_stall(void *context, int64_t start_ms, uint64_t took_ns, const char *cause) {
    assert(context == NULL && start_ms > 0 && took_ns >= 250000000 && cause[0] != '\0');
}

#ifdef _WIN32

// Windows has no such signals.
static void note_signals(void) {}
static void check_signals(void) {}

#else

static struct sigaction before[32];

static void note_signals(void) {
    for (int number = 1; number < 32; number++) {
        sigaction(number, NULL, &before[number]);
    }
}

// The drain thread must neither handle a signal nor take one that the host is waiting for.
static void check_signals(void) {
    for (int number = 1; number < 32; number++) {
        struct sigaction now;
        assert(sigaction(number, NULL, &now) == 0 && now.sa_handler == before[number].sa_handler);
    }
    sigset_t wanted;
    int received;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGUSR1);
    assert(sigwait(&wanted, &received) == 0 && received == SIGUSR1);
}

#endif

int main(int argc, char **argv) {
    assert(argc == 2);
    note_signals();

    const size_t size = sizeof(maplens_config);
    refuses(NULL, "null");
    refuses(&(maplens_config){.spool = argv[1], .server = "s"}, "sizeof");
    refuses(&(maplens_config){.size = size, .server = "s"}, "spool");
    refuses(&(maplens_config){.size = size, .spool = argv[1], .server = not_utf8}, "UTF-8");
    refuses(&(maplens_config){.size = size, .spool = argv[1], .server = ""}, "name");

    const maplens_map zeroed = {0};
    call_map_hooks(NULL, zeroed);
    call_with_bad_arguments(NULL, zeroed);
    call_loop_hooks(NULL, zeroed);
    maplens_declare_host(NULL, not_utf8, 0, 0);
    maplens_release(zeroed);
    maplens_shutdown(NULL);

    // As a host built before the last field was added, whose value must then not be read.
    maplens_config config = {.size = offsetof(maplens_config, stall_after_ms),
                             .spool = argv[1], .server = "misuse", .stall_after_ms = 1};
    maplens_probe *probe = maplens_start(&config, NULL, 0);
    maplens_map stale = maplens_register(probe, "stale", MAPLENS_MAP_INSTANCE);
    maplens_release(stale);
    maplens_map good = maplens_register(probe, "good", MAPLENS_MAP_BOSS);
    assert(good.cell == stale.cell && maplens_is_live(good) && !maplens_is_live(stale));
    maplens_release(stale);
    call_map_hooks(probe, good);
    call_map_hooks(probe, stale);
    maplens_declare_host(probe, NULL, MAPLENS_STEP_EVICT, MAPLENS_STEP_NONE);
    call_loop_hooks(probe, maplens_register(probe, "looped", 0));
    share_a_recorder(probe);
    maplens_server_tick(probe, 2000000);
    maplens_server_tick(probe, 300000000);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    call_with_bad_arguments(probe, good);
    check_signals();
    maplens_shutdown(probe);

    maplens_each_stall(probe, expect_a_long_stall, NULL);
    uint64_t players = 0;
    maplens_health health;
    maplens_each_occupied_map(probe, count_players, &players);
    maplens_get_health(probe, &health, sizeof health);
    assert(players == 2 && health.live_maps == 2 && health.refused_maps == 2);
    assert(health.frames_written > 0 && health.write_error[0] == '\0');

    call_map_hooks(probe, good);
    call_loop_hooks(probe, good);
    call_with_bad_arguments(probe, good);
    maplens_unloaded(good);
    maplens_release(good);
    assert(!maplens_is_live(maplens_register(probe, "late", 0)));
    maplens_shutdown(probe);
    return 0;
}
