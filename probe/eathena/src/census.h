// Reports each map's mobs, NPCs and memory.
//
// A map is described as it is with its mobs in, whether or not they are evicted just now, since
// that is what keeping them costs. Memory is worked out from the sizes of the server's structs.

#ifndef MAPLENS_CENSUS_H
#define MAPLENS_CENSUS_H

#include <stdbool.h>
#include <stdint.h>

// A pass over all mobs is slow, so the census joins the next one that the AI makes anyway. While
// one is wanted, that pass calls census_count for each mob and then census_finish.
extern bool census_is_wanted;

struct counted_mob {
    int m;
    bool has_spawn_line;
    // Its line is in the map's slots, and counts from there.
    bool is_dynamic;
    bool has_master;
    bool survives_eviction;
};

void census_count(struct counted_mob counted);
void census_finish(void);

// What an allocation takes in the servers' own memory manager. That cuts 40 KiB blocks into units
// of one size, and the remainder is lost.
uint64_t pooled_bytes(uint64_t size);

#endif
