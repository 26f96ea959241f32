// The main loop of a server that has one thread: its rounds, and what it is doing in them.

#ifndef MAPLENS_MAIN_LOOP_H
#define MAPLENS_MAIN_LOOP_H

#include "maplens.h"

void main_loop_start(void);

// A round is the time from the end of one wait for work to the start of the next. Either call may
// be repeated. The loop's load is its thread's CPU time, and its stalls go by the wall clock.
void main_loop_wakes(void);
void main_loop_waits(void);
bool main_loop_is_awake(void);

// The CPU time of all the rounds that have ended.
uint64_t main_loop_cpu_ns(void);

// Adds to a map's cost.
void main_loop_charge(maplens_map map, maplens_phase phase, uint64_t took_ns);

// Any of the three may be zero.
struct doing {
    maplens_activity activity;
    maplens_map map;
    maplens_phase phase;
};

// Names the packet or the timer that the loop is handling, and gives what to set again afterwards.
// It is cheap, and is not timed. It shows only while no job is running, so that a script has the
// same name whatever set it off.
struct doing main_loop_handles(struct doing doing);

// A job is something worth timing by name: a script, a query, a command. Jobs nest. A job's time is
// its CPU time, and the time that it waited for queries.
struct job {
    struct doing outer;
    uint32_t depth;
    uint64_t start_ns;
    uint64_t start_wall_ns;
};

struct job job_begin(struct doing doing);
void job_end(struct job job);

// A query has the map and the phase of the job that makes it.
struct job query_begin(maplens_activity query);
void query_end(struct job query);

#endif
