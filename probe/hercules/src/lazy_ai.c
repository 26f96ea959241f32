// The pass is timed as a whole, and samples decide only how its time is shared among the maps.
// They cannot give the total: a turn is mostly cache misses, which overlap with the next turn's
// unless a clock is read between them, so a timed turn takes about twice as long as the others.
// Even an untimed wrapper around each turn slows the pass by a tenth. So most passes run untouched,
// and are shared as the last sampled one was.

#include "lazy_ai.h"

#include "census.h"
#include "cost.h"
#include "hercules_api.h"
#include "maps.h"

// Odd, since a mob may act only in every other pass.
enum { SAMPLE_ONE_PASS_IN = 7 };

static struct sampler sampler = {.one_in = 64};
static struct span next_mob_span;
static bool next_mob_is_timed;
// Since the last sharing, which waits for a pass with a sample.
static uint64_t measured_ns;
// The sum of the maps' estimates.
static uint64_t estimated_ns;

ORIGINAL(map, vforeachmob);

static int take_sampled_turn(struct mob_data *md, va_list arguments) {
    int m = md->bl.m;
    int result = mob->ai_sub_lazy(md, arguments);
    uint64_t took_ns = span_end(next_mob_span);
    uint64_t estimate_ns = sampler_estimate(&sampler, took_ns);
    measured_ns += took_ns;
    estimated_ns += estimate_ns;
    maps_get(m)->lazy_ai_estimate_ns += estimate_ns;
    return result;
}

// This runs for up to 50,000 mobs a pass, each a cache miss, so it touches only the sampled ones.
static int take_turn(struct mob_data *md, va_list arguments) {
    if (census_is_wanted) {
        census_count(md);
    }
    int result =
        next_mob_is_timed ? take_sampled_turn(md, arguments) : mob->ai_sub_lazy(md, arguments);
    next_mob_is_timed = sampler_is_due(&sampler);
    if (next_mob_is_timed) {
        next_mob_span = span_begin();
    }
    return result;
}

static void share_among_maps(void) {
    double scale = (double)measured_ns / (double)estimated_ns;
    for (int m = 0; m < map->count; m++) {
        uint64_t estimate_ns = maps_get(m)->lazy_ai_estimate_ns;
        if (estimate_ns > 0) {
            cost_charge(m, PHASE_LAZY_AI, (uint64_t)(scale * (double)estimate_ns));
        }
    }
    measured_ns = 0;
}

static void forget_estimates(void) {
    for (int m = 0; m < map->count; m++) {
        maps_get(m)->lazy_ai_estimate_ns = 0;
    }
    estimated_ns = 0;
}

static void on_each_mob(int (*visit)(struct mob_data *, va_list), va_list arguments) {
    if (visit != mob->ai_sub_lazy) {
        original_map_vforeachmob(visit, arguments);
        return;
    }
    static uint64_t passes;
    bool is_sampled = passes++ % SAMPLE_ONE_PASS_IN == 0 || census_is_wanted;
    if (is_sampled) {
        forget_estimates();
    }
    cost_depth++;
    struct span pass = span_begin();
    next_mob_span = span_begin();
    original_map_vforeachmob(is_sampled ? take_turn : visit, arguments);
    measured_ns += span_end(pass);
    cost_depth--;
    if (estimated_ns > 0) {
        share_among_maps();
    }
    if (census_is_wanted) {
        census_finish();
    }
}

void lazy_ai_install(void) {
    WRAP(map, vforeachmob, on_each_mob);
}
