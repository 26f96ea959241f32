// Who is on which map, and which of them are staff or idle.

#ifndef MAPLENS_PLAYERS_H
#define MAPLENS_PLAYERS_H

#include <stdbool.h>

struct map_session_data;

bool players_is_staff(const struct map_session_data *sd);

// Reports those who became or stopped being staff or idle. Too many paths lead there to hook each.
void players_update_marks(void);

// Tells the probe who is really where, in case an event was dropped or another plugin moved
// somebody behind the hooks' back.
void players_reconcile(void);

void players_install(void);

#endif
