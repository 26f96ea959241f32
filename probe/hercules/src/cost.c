#include "cost.h"

#include "hercules_api.h"
#include "maps.h"
#include "recording.h"

static const char *const PHASE_NAMES[PHASE_COUNT] = {
    [PHASE_AI] = "ai",         [PHASE_LAZY_AI] = "lazy_ai", [PHASE_MOVEMENT] = "movement",
    [PHASE_COMBAT] = "combat", [PHASE_SKILLS] = "skills",   [PHASE_STATUS] = "status",
    [PHASE_SPAWNS] = "spawns", [PHASE_SCRIPTS] = "scripts", [PHASE_PACKETS] = "packets",
};

int cost_depth;
bool cost_is_suspended = true;

static maplens_phase phases[PHASE_COUNT];
static uint64_t charged_ns;

ORIGINAL(timer, perform);

struct span cost_begin(void) {
    cost_depth++;
    return span_begin();
}

void cost_end(struct span span, int m, enum phase phase) {
    cost_depth--;
    cost_charge(m, phase, span_end(span));
}

void cost_charge(int m, enum phase phase, uint64_t took_ns) {
    if (m != MAPID_NONE && !cost_is_suspended) {
        charged_ns += took_ns;
        main_loop_charge(maps_handle(m), phases[phase], took_ns);
    }
}

struct doing cost_doing(maplens_activity activity, int m, enum phase phase) {
    return (struct doing){.activity = activity, .map = maps_handle(m), .phase = phases[phase]};
}

double cost_charged_share(void) {
    uint64_t rounds_ns = main_loop_cpu_ns();
    return rounds_ns == 0 ? 0 : (double)charged_ns / (double)rounds_ns;
}

// The timers are the last that Hercules runs before it waits for its sockets.
static int on_timers(int64 tick) {
    main_loop_wakes();
    int wait_ms = original_timer_perform(tick);
    main_loop_waits();
    return wait_ms;
}

void cost_install(void) {
    main_loop_start(probe);
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        phases[phase] = maplens_register_phase(probe, PHASE_NAMES[phase]);
    }
    WRAP(timer, perform, on_timers);
}
