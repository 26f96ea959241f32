#include "sampler.h"

// Scaling up one freak call would make its map look expensive. So a slow call counts once, and the
// calls after it are all timed, in case slow calls have become the rule.
static const uint64_t SLOW_CALL_NS = 500000;
static const uint32_t UNSAMPLED_CALLS = 1024;

// Xorshift. Drawing from the server's generator would change the game's dice.
static uint32_t next_random(void) {
    static uint32_t state = 0x9e3779b9;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

uint64_t sampler_estimate(struct sampler *sampler, uint64_t took_ns) {
    if (took_ns >= SLOW_CALL_NS) {
        sampler->unsampled_calls_left = UNSAMPLED_CALLS;
    }
    if (sampler->unsampled_calls_left > 0) {
        sampler->unsampled_calls_left--;
        return took_ns;
    }
    // A fixed stride would meet the same mobs in every sweep.
    sampler->calls_to_skip = next_random() % (2 * sampler->one_in - 1);
    return took_ns * sampler->one_in;
}
