// Times calls that may nest, counting each nanosecond once.

#ifndef MAPLENS_SPAN_H
#define MAPLENS_SPAN_H

#include <stdint.h>

struct span {
    uint64_t start_ns;
};

// A span that is never ended has no effect.
struct span span_begin(void);

// The CPU time since `span` began, less that of the spans that ended inside it.
uint64_t span_end(struct span span);

#endif
