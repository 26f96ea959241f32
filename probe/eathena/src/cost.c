#include "cost.h"

#include "maps.h"
#include "recording.h"

// In the order of `enum phase`.
static const char *const PHASE_NAMES[PHASE_COUNT] = {
    "ai", "lazy_ai", "movement", "combat", "skills", "status", "spawns", "scripts", "packets",
};

int cost_depth;
bool cost_is_suspended = true;

static maplens_phase phases[PHASE_COUNT];
static uint64_t charged_ns;

struct span cost_begin(void) {
    cost_depth++;
    return span_begin();
}

void cost_end(struct span span, int m, enum phase phase) {
    cost_depth--;
    cost_charge(m, phase, span_end(span));
}

void cost_charge(int m, enum phase phase, uint64_t took_ns) {
    if (m != NO_MAP && !cost_is_suspended) {
        charged_ns += took_ns;
        main_loop_charge(maps_handle(m), phases[phase], took_ns);
    }
}

struct doing cost_doing(maplens_activity activity, int m, enum phase phase) {
    struct doing doing = {activity, maps_handle(m), phases[phase]};
    return doing;
}

struct handler handler_begin(maplens_activity activity, int m, enum phase phase) {
    struct span span = cost_begin();
    struct handler handler = {span, main_loop_handles(cost_doing(activity, m, phase)), m, phase};
    return handler;
}

void handler_end(struct handler handler) {
    main_loop_handles(handler.before);
    cost_end(handler.span, handler.m, handler.phase);
}

struct named_work named_work_begin(maplens_activity activity, int m, enum phase phase) {
    struct span span = cost_begin();
    struct named_work work = {span, job_begin(cost_doing(activity, m, phase)), m, phase};
    return work;
}

void named_work_end(struct named_work work) {
    job_end(work.job);
    cost_end(work.span, work.m, work.phase);
}

void sample_charge(struct sampler *sampler, struct span span, int m, enum phase phase) {
    cost_charge(m, phase, sampler_estimate(sampler, span_end(span)));
}

double cost_charged_share(void) {
    uint64_t rounds_ns = main_loop_cpu_ns();
    return rounds_ns == 0 ? 0 : (double)charged_ns / (double)rounds_ns;
}

void cost_start(void) {
    main_loop_start();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        phases[phase] = maplens_register_phase(probe, PHASE_NAMES[phase]);
    }
}
