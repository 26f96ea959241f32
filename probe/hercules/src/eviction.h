// Takes a map's mobs away and brings them back, or reports that `dynamic_mobs` has.

#ifndef MAPLENS_EVICTION_H
#define MAPLENS_EVICTION_H

#include <stdbool.h>

// Whether a map has mobs that come and go with its players.
bool eviction_has_spawn_list(int m);

// Loading the scripts leaves mobs only on the maps that have players.
void eviction_scripts_loaded(void);

// These two are for the keeper, which does its own reporting.
void eviction_remove_mobs(int m);
void eviction_restore_mobs(int m);

// Stops Hercules from removing mobs by its own timer, on the maps that the keeper has.
void eviction_disable_own_delay(void);

void eviction_install(void);

#endif
