// Counts what players do on each map: kills, NPC use and packets. Staff do not count.

#ifndef MAPLENS_ACTIVITY_H
#define MAPLENS_ACTIVITY_H

void activity_install(void);

#endif
