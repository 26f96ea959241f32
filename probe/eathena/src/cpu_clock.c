// Reading a thread's CPU time is a system call, ten times the price of the wall clock. But between
// two readings that are close on the wall clock the thread cannot have lost the processor for long,
// so the two clocks agree. The system call is made only after a longer gap, or a wait.

#include "cpu_clock.h"

#include "system.h"

// The longest pre-emption that can be mistaken for work. A busy neighbour keeps the processor for
// a whole time slice, which is several times this.
static const uint64_t TRUSTED_GAP_NS = 200000;

static uint64_t last_wall_ns;
static uint64_t last_cpu_ns;

void cpu_clock_has_waited(void) {
    // As if the last reading were long ago.
    last_wall_ns = 0;
}

uint64_t cpu_clock_now(void) {
    uint64_t wall_ns = wall_clock_now();
    if (wall_ns - last_wall_ns <= TRUSTED_GAP_NS) {
        last_cpu_ns += wall_ns - last_wall_ns;
    } else {
        uint64_t exact_ns = thread_clock_now();
        last_cpu_ns = exact_ns > last_cpu_ns ? exact_ns : last_cpu_ns;
        // The system call is no part of what is timed next.
        wall_ns = wall_clock_now();
    }
    last_wall_ns = wall_ns;
    return last_cpu_ns;
}
