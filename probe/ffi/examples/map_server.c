// A small map server with simulated players, and the probe in it.
// Usage: map_server SPOOL

#include <stdio.h>
#include <threads.h>

#include "maplens.h"

enum { TOWN, FIELD, ATTIC, MAPS };
enum { PLAYERS = 3, ROUNDS = 20, ROUND_NS = 20000000 };

static const char *const names[MAPS] = {"prontera", "prt_fild08", "attic"};
static maplens_map maps[MAPS];

static void run_map(int map) {
    if (map == FIELD) {
        maplens_mob_kills(maps[map], 1);
        maplens_packets_out(maps[map], 2, 96);
    }
}

int main(int argc, char **argv) {
    if (argc != 2 || maplens_abi_version() != MAPLENS_ABI_VERSION) {
        fputs(argc != 2 ? "usage: map_server SPOOL\n" : "the library is not this header's\n", stderr);
        return 2;
    }

    // A probe that did not start is null, and the server can run on with it.
    maplens_config config = {.size = sizeof config, .spool = argv[1], .server = "map-c"};
    char error[256];
    maplens_probe *probe = maplens_start(&config, error, sizeof error);
    if (!probe) {
        fprintf(stderr, "maplens is off: %s\n", error);
    }
    for (int map = 0; map < MAPS; map++) {
        maps[map] = maplens_register(probe, names[map], 0);
    }
    const maplens_loop *loop = maplens_register_loop(probe, "main", ROUND_NS, 1);
    maplens_set_mobs(maps[FIELD], 130);

    for (int player = 0; player < PLAYERS; player++) {
        maplens_enter(maps[TOWN], 150000 + player);
    }
    maplens_npc_interactions(maps[TOWN], 1);

    for (int round = 0; round < ROUNDS; round++) {
        maplens_recorder recorder;
        maplens_round_begin(loop, &recorder);
        if (round == ROUNDS / 2) {
            maplens_leave(maps[TOWN], 150000);
            maplens_enter(maps[FIELD], 150000);
        }
        maplens_recorder_skip(&recorder);
        for (int map = 0; map < MAPS; map++) {
            run_map(map);
            maplens_recorder_lap(&recorder, maps[map]);
        }
        maplens_recorder_end(&recorder);
        thrd_sleep(&(struct timespec){.tv_nsec = ROUND_NS}, NULL);
    }

    maplens_shutdown(probe);
    return 0;
}
