// Much of the pass's time goes on walking from one mob to the next. So a sample runs from the end
// of the previous mob's turn, rather than around the callback alone.

#include "lazy_ai.h"

#include "census.h"
#include "cost.h"
#include "hercules_api.h"

static struct sampler sampler = {.one_in = 128};
static struct span next_mob_span;
static bool next_mob_is_timed;

ORIGINAL(map, vforeachmob);

static int take_sampled_turn(struct mob_data *md, va_list arguments) {
    int m = md->bl.m;
    int result = mob->ai_sub_lazy(md, arguments);
    cost_charge(m, PHASE_LAZY_AI, sampler_estimate(&sampler, span_end(next_mob_span)));
    return result;
}

// This runs for up to 50,000 mobs a second, each a cache miss, so it touches only the sampled ones.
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

static void on_each_mob(int (*visit)(struct mob_data *, va_list), va_list arguments) {
    if (visit != mob->ai_sub_lazy) {
        original_map_vforeachmob(visit, arguments);
        return;
    }
    cost_depth++;
    next_mob_span = span_begin();
    original_map_vforeachmob(take_turn, arguments);
    cost_depth--;
    if (census_is_wanted) {
        census_finish();
    }
}

void lazy_ai_install(void) {
    WRAP(map, vforeachmob, on_each_mob);
}
