// Reports when `dynamic_mobs` takes a map's mobs away, and when it brings them back.

#ifndef MAPLENS_EVICTION_H
#define MAPLENS_EVICTION_H

// Loading the scripts leaves mobs only on the maps that have players.
void eviction_scripts_loaded(void);

void eviction_install(void);

#endif
