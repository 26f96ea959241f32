// Starts the keeper, if a setting needs it, and does the tasks that it hands out.

#ifndef MAPLENS_KEEPER_H
#define MAPLENS_KEEPER_H

#include "maplens.h"

// Null if no setting needs it, or if it could not start.
extern maplens_keeper *keeper;

// Why it could not start, or empty.
extern char keeper_failure[512];

// Whether it, rather than the server's timer, decides when mobs go. For a map without advice it
// follows mob_remove_delay.
bool keeper_is_active(void);

maplens_keeper_status keeper_status(void);

// Call it before the probe's first event.
void keeper_start(void);

// Hands it a map, unless that is an instance or has no mobs that can come back. True if it has it.
bool keeper_manage(int m);

// Hands it every such map.
void keeper_scripts_loaded(void);

// Does some of the tasks that are due.
void keeper_take_turn(void);

void keeper_announce_problems(void);

#endif
