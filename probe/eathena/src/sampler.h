// Chooses which calls of a frequent callback are timed, and scales their times up.

#ifndef MAPLENS_SAMPLER_H
#define MAPLENS_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

struct sampler {
    uint32_t one_in;
    uint32_t calls_to_skip;
    uint32_t unsampled_calls_left;
};

// A sampler that times one call in so many.
#define SAMPLER(one_in) {(one_in), 0, 0}

// Whether to time this call. If so, pass its time to sampler_estimate.
static inline bool sampler_is_due(struct sampler *sampler) {
    if (sampler->calls_to_skip == 0) {
        return true;
    }
    sampler->calls_to_skip--;
    return false;
}

// The time of all the calls that a timed one stands for.
uint64_t sampler_estimate(struct sampler *sampler, uint64_t took_ns);

#endif
