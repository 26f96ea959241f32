// Counts what players do on each map: kills, NPC use and packets. Staff do not count.

#ifndef MAPLENS_PLAYER_COUNTS_H
#define MAPLENS_PLAYER_COUNTS_H

void player_counts_install(void);

#endif
