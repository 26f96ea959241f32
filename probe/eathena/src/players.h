// Who is on which map, and which of them are staff or idle.

#ifndef MAPLENS_PLAYERS_H
#define MAPLENS_PLAYERS_H

#include "server.h"

// What the probe was last told about a player. The server's side keeps one for each session, which
// starts as all zeros.
struct presence {
    bool is_known;
    int m;
    bool is_staff, is_idle;
    // The server's own idea of idleness leaves out chat and NPCs, unless its owner says otherwise.
    int64_t last_talked_s;
};

// A player as the server has them now.
struct player {
    struct presence *presence;
    int64_t char_id;
    int m;
    // False while the client loads a map.
    bool is_placed;
    int group_level;
    // Vending, or buying at a stall.
    bool keeps_shop;
    // Unix seconds.
    int64_t last_acted_s;
};

bool players_is_staff(int group_level);

// The player was put on a map: also after a teleport, or a step from one block to the next.
void players_placed(const struct player *player);
// After a warp, whether or not it led to another map.
void players_warped(const struct player *player);
void players_left(const struct player *player);
void players_talked(const struct player *player);

// Reports those who became or stopped being staff or idle. Too many paths lead there to hook each.
void players_update_marks(void);

// Tells the probe who is really where, in case an event was dropped or other code moved somebody
// behind the hooks' back.
void players_reconcile(void);

#endif
