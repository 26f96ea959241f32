// Charges the main thread's CPU time to maps and phases, and reports the main loop's rounds.

#ifndef MAPLENS_COST_H
#define MAPLENS_COST_H

#include "portable/main_loop.h"
#include "portable/sampler.h"
#include "portable/span.h"

enum phase {
    PHASE_AI,
    PHASE_LAZY_AI,
    PHASE_MOVEMENT,
    PHASE_COMBAT,
    PHASE_SKILLS,
    PHASE_STATUS,
    PHASE_SPAWNS,
    PHASE_SCRIPTS,
    PHASE_PACKETS,
    PHASE_COUNT,
};

// How many callbacks that are timed or sampled are running. One that is sampled counts only at
// depth 0: deeper, it is part of its caller's cost.
extern int cost_depth;

// While true, nothing is charged to any map.
extern bool cost_is_suspended;

// Bracket a call that is always timed. Its time is taken out of its caller's.
struct span cost_begin(void);
void cost_end(struct span span, int m, enum phase phase);

void cost_charge(int m, enum phase phase, uint64_t took_ns);

// For naming work in a stall. `m` may be MAPID_NONE.
struct doing cost_doing(maplens_activity activity, int m, enum phase phase);

// The share of the main loop's CPU time so far that was charged to maps.
double cost_charged_share(void);

void cost_install(void);

#endif
