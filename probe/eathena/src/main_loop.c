#include "main_loop.h"

#include "cpu_clock.h"
#include "recording.h"
#include "system.h"

static const maplens_loop *main_loop;
static maplens_recorder round_recorder;
static bool is_awake;
static uint64_t first_woke_cpu_ns, last_waited_cpu_ns;

static struct doing handling, innermost_job;
static int running_jobs;
static uint64_t waited_for_queries_ns;

void main_loop_start(void) {
    const uint64_t event_driven = 0;
    main_loop = maplens_register_loop(probe, "main", event_driven, 1);
}

void main_loop_wakes(void) {
    if (is_awake) {
        return;
    }
    cpu_clock_has_waited();
    if (first_woke_cpu_ns == 0) {
        first_woke_cpu_ns = last_waited_cpu_ns = cpu_clock_now();
    }
    is_awake = true;
    maplens_round_begin(main_loop, &round_recorder);
}

// The CPU time between rounds, which socket calls take, counts as the next round's.
void main_loop_waits(void) {
    if (is_awake) {
        is_awake = false;
        uint64_t now_ns = cpu_clock_now();
        maplens_round_end_with_cost(&round_recorder, now_ns - last_waited_cpu_ns);
        last_waited_cpu_ns = now_ns;
    }
}

bool main_loop_is_awake(void) {
    return is_awake;
}

uint64_t main_loop_cpu_ns(void) {
    return last_waited_cpu_ns - first_woke_cpu_ns;
}

void main_loop_charge(maplens_map map, maplens_phase phase, uint64_t took_ns) {
    maplens_recorder_work(&round_recorder, map, phase, took_ns);
}

static uint32_t enter(struct doing doing) {
    return maplens_recorder_enter(&round_recorder, doing.activity, doing.map, doing.phase);
}

static void leave_all(void) {
    maplens_recorder_leave(&round_recorder, 0);
}

struct doing main_loop_handles(struct doing doing) {
    struct doing before = handling;
    handling = doing;
    if (running_jobs == 0) {
        leave_all();
        enter(doing);
    }
    return before;
}

static uint64_t job_clock(void) {
    return cpu_clock_now() + waited_for_queries_ns;
}

struct job job_begin(struct doing doing) {
    if (running_jobs++ == 0) {
        leave_all();
    }
    struct job job = {};
    job.outer = innermost_job;
    job.depth = enter(doing);
    job.start_ns = job_clock();
    innermost_job = doing;
    return job;
}

void job_end(struct job job) {
    maplens_recorder_finish(&round_recorder, job.depth, job_clock() - job.start_ns);
    innermost_job = job.outer;
    if (--running_jobs == 0) {
        enter(handling);
    }
}

struct job query_begin(maplens_activity query) {
    struct doing doing = innermost_job;
    doing.activity = query;
    struct job job = job_begin(doing);
    job.start_wall_ns = wall_clock_now();
    return job;
}

void query_end(struct job query) {
    cpu_clock_has_waited();
    uint64_t cpu_ns = job_clock() - query.start_ns;
    uint64_t wall_ns = wall_clock_now() - query.start_wall_ns;
    waited_for_queries_ns += wall_ns > cpu_ns ? wall_ns - cpu_ns : 0;
    job_end(query);
}
