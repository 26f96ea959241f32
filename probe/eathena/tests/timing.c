// The clock, the spans and the sampler, which need no server. Nothing here depends on speed.

#include "../src/cpu_clock.h"
#include "../src/sampler.h"
#include "../src/span.h"
#include "../src/system.h"

#include <assert.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000 };

// These stand in for the system's clocks.
static uint64_t wall_ns = 1000000000, thread_ns;
static int system_calls;

uint64_t wall_clock_now(void) {
    return wall_ns;
}

uint64_t thread_clock_now(void) {
    system_calls++;
    return thread_ns;
}

static void work(uint64_t ns) {
    wall_ns += ns;
    thread_ns += ns;
}

static void lose_the_processor(uint64_t ns) {
    wall_ns += ns;
}

static void pre_emption_inside_a_span_is_not_charged(void) {
    struct span span = span_begin();
    work(3 * MICROSECOND);
    lose_the_processor(40 * MILLISECOND);
    work(4 * MICROSECOND);
    assert(span_end(span) == 7 * MICROSECOND);
}

static void pre_emption_before_a_span_takes_nothing_from_it(void) {
    lose_the_processor(40 * MILLISECOND);
    struct span span = span_begin();
    work(5 * MILLISECOND);
    assert(span_end(span) == 5 * MILLISECOND);
}

static void a_short_wait_inside_a_span_is_not_charged(void) {
    struct span span = span_begin();
    work(3 * MICROSECOND);
    lose_the_processor(10 * MICROSECOND);
    cpu_clock_has_waited();
    assert(span_end(span) == 3 * MICROSECOND);
}

static void short_spans_make_no_system_call(void) {
    cpu_clock_now();
    system_calls = 0;
    for (int i = 0; i < 1000; i++) {
        struct span span = span_begin();
        work(2 * MICROSECOND);
        assert(span_end(span) == 2 * MICROSECOND);
    }
    assert(system_calls == 0);
}

static void the_clock_does_not_go_back_after_an_unnoticed_pre_emption(void) {
    cpu_clock_now();
    lose_the_processor(10 * MICROSECOND);
    uint64_t before = cpu_clock_now();
    lose_the_processor(MILLISECOND);
    assert(cpu_clock_now() == before);
    work(MILLISECOND);
    assert(cpu_clock_now() == thread_ns);
}

static void nested_spans_count_each_nanosecond_once(void) {
    struct span outer = span_begin();
    work(100);
    struct span middle = span_begin();
    work(20);
    struct span inner = span_begin();
    work(3);
    assert(span_end(inner) == 3);
    assert(span_end(middle) == 20);
    work(400);
    assert(span_end(outer) == 500);
}

// The estimated total of `calls` calls that each take `took_ns`.
static uint64_t estimate(struct sampler *sampler, int calls, uint64_t took_ns) {
    uint64_t total = 0;
    for (int i = 0; i < calls; i++) {
        total += sampler_is_due(sampler) ? sampler_estimate(sampler, took_ns) : 0;
    }
    return total;
}

static void every_place_in_a_sweep_gets_its_share(void) {
    struct sampler sampler = SAMPLER(16);
    uint64_t totals[16] = {0};
    for (int call = 0; call < 1600000; call++) {
        totals[call % 16] += estimate(&sampler, 1, 1);
    }
    for (int place = 0; place < 16; place++) {
        assert(totals[place] > 95000 && totals[place] < 105000);
    }
}

static void a_freak_call_counts_once(void) {
    struct sampler sampler = SAMPLER(128);
    assert(estimate(&sampler, 1, 9 * MILLISECOND) == 9 * MILLISECOND);
    uint64_t afterwards = estimate(&sampler, 1000000, 1);
    assert(afterwards > 950000 && afterwards < 1050000 && afterwards != 1000000);
}

static void calls_that_are_always_slow_are_counted_exactly(void) {
    struct sampler sampler = SAMPLER(16);
    assert(estimate(&sampler, 5000, MILLISECOND) == 5000ull * MILLISECOND);
}

int main(void) {
    pre_emption_inside_a_span_is_not_charged();
    pre_emption_before_a_span_takes_nothing_from_it();
    a_short_wait_inside_a_span_is_not_charged();
    short_spans_make_no_system_call();
    the_clock_does_not_go_back_after_an_unnoticed_pre_emption();
    nested_spans_count_each_nanosecond_once();
    every_place_in_a_sweep_gets_its_share();
    a_freak_call_counts_once();
    calls_that_are_always_slow_are_counted_exactly();
}
