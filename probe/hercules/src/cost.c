#include "cost.h"

#include "cpu_clock.h"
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

static const maplens_loop *main_loop;
static maplens_recorder recorder;
static maplens_phase phases[PHASE_COUNT];
static uint64_t rounds_ns, charged_ns;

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
        maplens_recorder_work(&recorder, maps_handle(m), phases[phase], took_ns);
    }
}

double cost_charged_share(void) {
    return rounds_ns == 0 ? 0 : (double)charged_ns / (double)rounds_ns;
}

// A round is the timers and then the sockets, whose wait takes no CPU time.
static int on_round(int64 tick) {
    static uint64_t round_start_ns;
    uint64_t now_ns = cpu_clock_now();
    if (round_start_ns != 0) {
        rounds_ns += now_ns - round_start_ns;
        maplens_loop_round(main_loop, now_ns - round_start_ns, 1);
    }
    round_start_ns = now_ns;
    return original_timer_perform(tick);
}

void cost_install(void) {
    const uint64_t event_driven = 0;
    main_loop = maplens_register_loop(probe, "main", event_driven, 1);
    maplens_recorder_begin(main_loop, &recorder);
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        phases[phase] = maplens_register_phase(probe, PHASE_NAMES[phase]);
    }
    WRAP(timer, perform, on_round);
}
