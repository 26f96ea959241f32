// The main thread's CPU time, at nearly the price of the wall clock.

#ifndef MAPLENS_CPU_CLOCK_H
#define MAPLENS_CPU_CLOCK_H

#include <stdint.h>

// Nanoseconds. It never goes back, and stands still while the thread sleeps or is pre-empted.
uint64_t cpu_clock_now(void);

// Call it after the thread may have slept, however briefly.
void cpu_clock_has_waited(void);

#endif
