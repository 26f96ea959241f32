// The pass is timed as a whole, and samples decide only how its time is shared among the maps.
// They cannot give the total: a turn is mostly cache misses, which overlap with the next turn's
// unless a clock is read between them, so a timed turn takes about twice as long as the others.
// Even an untimed call in each turn slows the pass by a tenth. So most passes run untouched,
// and are shared as the last watched one was.

#include "lazy_ai.h"

#include "census.h"
#include "cost.h"
#include "maps.h"

// Odd, since a mob may act only in every other pass.
enum { WATCH_ONE_PASS_IN = 7 };

static struct sampler turn_sampler = SAMPLER(64);
static struct span pass_span, turn_span;
static bool turn_is_timed;
static int map_of_turn;
// Since the last sharing, which waits for a pass with a sample.
static uint64_t measured_ns;
// The sum of the maps' estimates.
static uint64_t estimated_ns;

static void end_turn(void) {
    if (!turn_is_timed) {
        return;
    }
    turn_is_timed = false;
    uint64_t took_ns = span_end(turn_span);
    uint64_t estimate_ns = sampler_estimate(&turn_sampler, took_ns);
    measured_ns += took_ns;
    estimated_ns += estimate_ns;
    maps_get(map_of_turn)->lazy_ai_estimate_ns += estimate_ns;
}

bool lazy_turn_begins(void) {
    end_turn();
    turn_is_timed = sampler_is_due(&turn_sampler);
    if (turn_is_timed) {
        turn_span = span_begin();
    }
    return turn_is_timed;
}

void lazy_turn_is_for(int m) {
    map_of_turn = m;
}

static void share_among_maps(void) {
    double scale = (double)measured_ns / (double)estimated_ns;
    int map_count = server_map_count();
    for (int m = 0; m < map_count; m++) {
        uint64_t estimate_ns = maps_get(m)->lazy_ai_estimate_ns;
        if (estimate_ns > 0) {
            cost_charge(m, PHASE_LAZY_AI, (uint64_t)(scale * (double)estimate_ns));
        }
    }
    measured_ns = 0;
}

static void forget_estimates(void) {
    for (int m = 0; m < server_map_count(); m++) {
        maps_get(m)->lazy_ai_estimate_ns = 0;
    }
    estimated_ns = 0;
}

bool lazy_pass_begin(void) {
    static uint64_t passes;
    bool is_watched = passes++ % WATCH_ONE_PASS_IN == 0 || census_is_wanted;
    if (is_watched) {
        forget_estimates();
    }
    pass_span = cost_begin();
    return is_watched;
}

void lazy_pass_end(void) {
    end_turn();
    measured_ns += span_end(pass_span);
    cost_depth--;
    if (estimated_ns > 0) {
        share_among_maps();
    }
    if (census_is_wanted) {
        census_finish();
    }
}
