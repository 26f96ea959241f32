// Starts the keeper, if a setting needs it, and does the tasks that it hands out.

#ifndef MAPLENS_KEEPER_H
#define MAPLENS_KEEPER_H

#include "maplens.h"

// Null if no setting needs it, or if it could not start.
extern maplens_keeper *keeper;

// Why it could not start, or empty.
extern char keeper_failure[512];

// Whether the policy, rather than mob_remove_delay, decides when mobs go.
bool keeper_is_active(void);

maplens_keeper_status keeper_status(void);

// Call it before the probe's first event.
void keeper_start(void);

// Hands it the maps, once the scripts are loaded.
void keeper_take_charge(void);

#endif
