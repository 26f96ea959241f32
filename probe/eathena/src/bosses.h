// Reports which maps have bosses, when a boss is killed and due back, and when it appears.
// With `durable_bosses`, it also holds a boss back until the deadline that the keeper has saved.

#ifndef MAPLENS_BOSSES_H
#define MAPLENS_BOSSES_H

#include "server.h"

bool bosses_line_has_one(const struct spawn_line *line);

// Marks the maps whose bosses will appear only when a player does.
void bosses_scripts_loaded(void);

// The rest is for the mobs of such lines.

// How long one that is about to appear must wait off the map instead, or 0.
int64_t bosses_hold_back_ms(const struct spawn_line *line, int mob_id);
void bosses_appeared(const struct spawn_line *line, int mob_id);
void bosses_killed(const struct spawn_line *line, int mob_id, int64_t back_in_ms);

#endif
