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

// Call it in place of the server's own function for a map's first player.
void eviction_first_player(int m);

// Whether the keeper has this map, so that the server must set no timer when its last player
// leaves.
bool eviction_is_left_to_keeper(int m);

// The server's own timer has removed the mobs.
void eviction_timer_fired(int m);

#endif
