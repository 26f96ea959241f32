// Reports which maps have bosses, when a boss is killed and due back, and when it appears.
// With `durable_bosses`, it also holds a boss back until the deadline that the keeper has saved.

#ifndef MAPLENS_BOSSES_H
#define MAPLENS_BOSSES_H

// Marks the maps whose bosses will appear only when a player does.
void bosses_scripts_loaded(void);

void bosses_install(void);
void bosses_final(void);

#endif
