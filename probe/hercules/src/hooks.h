// Each file of the plugin wraps some of Hercules' functions, and tells the shared code what they
// do.

#ifndef MAPLENS_HOOKS_H
#define MAPLENS_HOOKS_H

#include "server.h"

struct map_session_data;
struct spawn_data;

void callbacks_install(void);
void instances_install(void);
void mobs_install(void);
void player_counts_install(void);
void queries_install(void);
void requests_install(void);
void scripts_install(void);
void sessions_install(void);

// False if there is no spawn data.
bool describe_spawn(const struct spawn_data *spawn, struct spawn_line *line);

// False for staff, and if there is no player.
bool is_counted(const struct map_session_data *sd);

void note_talk(struct map_session_data *sd);

#endif
