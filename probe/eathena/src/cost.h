// Charges the main thread's CPU time to maps and phases, and reports the main loop's rounds.

#ifndef MAPLENS_COST_H
#define MAPLENS_COST_H

#include "main_loop.h"
#include "sampler.h"
#include "server.h"
#include "span.h"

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

// For naming work in a stall. `m` may be NO_MAP.
struct doing cost_doing(maplens_activity activity, int m, enum phase phase);

// Bracket a timer or a packet that works for one map: timed, and named in a stall.
struct handler {
    struct span span;
    struct doing before;
    int m;
    enum phase phase;
};

struct handler handler_begin(maplens_activity activity, int m, enum phase phase);
void handler_end(struct handler handler);

// Bracket a script or a command: timed as a map's cost, and by its own name.
struct named_work {
    struct span span;
    struct job job;
    int m;
    enum phase phase;
};

struct named_work named_work_begin(maplens_activity activity, int m, enum phase phase);
void named_work_end(struct named_work work);

// Bracket a callback that is frequent and short. If the first gives true, time it with a span and
// pass that to sample_charge.
enum { SAMPLE_ONE_IN = 32 };

static inline bool sample_begin(struct sampler *sampler) {
    return cost_depth++ == 0 && sampler_is_due(sampler);
}

static inline void sample_end(void) {
    cost_depth--;
}

void sample_charge(struct sampler *sampler, struct span span, int m, enum phase phase);

// The share of the main loop's CPU time so far that was charged to maps.
double cost_charged_share(void);

void cost_start(void);

#endif
