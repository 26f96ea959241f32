// Starts the probe, and watches its health.

#ifndef MAPLENS_RECORDING_H
#define MAPLENS_RECORDING_H

#include "maplens.h"

// Null unless recording_start succeeded.
extern maplens_probe *probe;

// Why the probe is null.
extern char recording_failure[512];

bool recording_start(void);

// Tells the probe of mob_remove_delay, which a reload of the battle settings may have changed.
void recording_declare_delay(void);

maplens_health recording_health(void);

// Says on the console when frames begin to reach the spool, and when they stop.
void recording_announce_changes(void);

#endif
