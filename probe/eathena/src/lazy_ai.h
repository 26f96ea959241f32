// Shares out among the maps the AI's pass over all mobs.

#ifndef MAPLENS_LAZY_AI_H
#define MAPLENS_LAZY_AI_H

#include <stdbool.h>

// True if this pass is watched. Then call lazy_turn_begins as each mob's turn does, and count the
// mob if the census is wanted.
bool lazy_pass_begin(void);
void lazy_pass_end(void);

// True if this turn is timed. Then say whose it is. A pass has up to 50,000 mobs, each a cache miss
// that belongs to its own turn, so do not touch the mob before.
bool lazy_turn_begins(void);
void lazy_turn_is_for(int m);

#endif
