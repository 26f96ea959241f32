#include "span.h"

#include "cpu_clock.h"

static uint64_t ended_spans_ns;

static uint64_t unclaimed_time(void) {
    return cpu_clock_now() - ended_spans_ns;
}

struct span span_begin(void) {
    struct span span = {unclaimed_time()};
    return span;
}

uint64_t span_end(struct span span) {
    uint64_t own_ns = unclaimed_time() - span.start_ns;
    ended_spans_ns += own_ns;
    return own_ns;
}
