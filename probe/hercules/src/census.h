// Reports each map's mobs, NPCs and memory.
//
// A map is described as it is with its mobs in, whether or not they are evicted just now, since
// that is what keeping them costs. Memory is worked out from the sizes of the server's structs.

#ifndef MAPLENS_CENSUS_H
#define MAPLENS_CENSUS_H

#include <stdbool.h>

struct mob_data;

// A pass over all mobs is slow, so the census joins the next one that the AI makes anyway. While
// one is wanted, that pass calls census_count for each mob and then census_finish.
extern bool census_is_wanted;

void census_count(const struct mob_data *md);
void census_finish(void);

#endif
