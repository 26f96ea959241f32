// What runs when, from a map server's start to its end.

#ifndef MAPLENS_LIFECYCLE_H
#define MAPLENS_LIFECYCLE_H

#include "main_loop.h"

// After the maps are loaded, and before the scripts are. If it gives false, install no hook.
bool lifecycle_start(void);

// After the scripts have run their OnInit, whether or not the start succeeded. If it gives true,
// call lifecycle_beat every BEAT_MS from then on.
bool lifecycle_online(void);

enum { BEAT_MS = 200 };
void lifecycle_beat(void);

// Bracket a reload of all scripts.
struct job lifecycle_reload_begin(void);
void lifecycle_reload_end(struct job reload);

// Before the server frees its mobs, which can take minutes, and is often cut short.
void lifecycle_stop(void);

#endif
