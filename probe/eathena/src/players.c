#include "players.h"

#include "maps.h"
#include "recording.h"
#include "settings.h"

#include <stdlib.h>
#include <time.h>

bool players_is_staff(int group_level) {
    return group_level >= settings.staff_level;
}

static bool is_idle(const struct player *player) {
    int64_t talked_s = player->presence->last_talked_s;
    int64_t active_s = talked_s > player->last_acted_s ? talked_s : player->last_acted_s;
    bool is_away =
        settings.idle_after_seconds > 0 && time(NULL) - active_s >= settings.idle_after_seconds;
    return player->keeps_shop || is_away;
}

static int reported_map(const struct player *player) {
    return player->presence->is_known ? player->presence->m : NO_MAP;
}

// A teleport within a map also takes the player off it until the client has loaded. However long
// that takes, it is neither a departure nor a new visit.
static bool is_present(const struct player *player) {
    return player->is_placed || reported_map(player) == player->m;
}

static void report_marks(const struct player *player, bool also_unchanged) {
    struct presence *presence = player->presence;
    bool is_staff = players_is_staff(player->group_level);
    if (also_unchanged || presence->is_staff != is_staff) {
        presence->is_staff = is_staff;
        maplens_set_ignored(probe, player->char_id, is_staff);
    }
    bool idles = is_idle(player);
    if (also_unchanged || presence->is_idle != idles) {
        presence->is_idle = idles;
        maplens_set_idle(probe, player->char_id, idles);
    }
}

void players_placed(const struct player *player) {
    struct presence *presence = player->presence;
    if (reported_map(player) == player->m) {
        return;
    }
    if (!presence->is_known) {
        presence->is_known = true;
        presence->is_staff = players_is_staff(player->group_level);
        // Also if false: the probe remembers the mark from an earlier login.
        maplens_set_ignored(probe, player->char_id, presence->is_staff);
    }
    presence->m = player->m;
    presence->is_idle = false;
    maps_get(player->m)->needs_reconcile = true;
    maplens_enter(maps_handle(player->m), player->char_id);
    report_marks(player, false);
}

void players_warped(const struct player *player) {
    if (!is_present(player)) {
        players_left(player);
        player->presence->m = NO_MAP;
    }
}

// The map stays noted: logging out may finish a step, which would look like an arrival.
void players_left(const struct player *player) {
    maplens_leave(maps_handle(reported_map(player)), player->char_id);
}

void players_talked(const struct player *player) {
    player->presence->last_talked_s = time(NULL);
}

static void update_marks(const struct player *player, void *also_unchanged) {
    if (is_present(player)) {
        report_marks(player, *(bool *)also_unchanged);
    }
}

void players_update_marks(void) {
    bool also_unchanged = false;
    server_each_player(update_marks, &also_unchanged);
}

struct position {
    int m;
    int64_t char_id;
};

struct roll_call {
    struct position *positions;
    size_t count;
};

static void note_position(const struct player *player, void *context) {
    struct roll_call *roll = (struct roll_call *)context;
    if (is_present(player)) {
        struct position position = {player->m, player->char_id};
        roll->positions[roll->count++] = position;
    }
}

static int by_map(const void *left, const void *right) {
    return ((const struct position *)left)->m - ((const struct position *)right)->m;
}

static void reconcile_maps(struct roll_call roll, int64_t *char_ids, bool also_empty) {
    qsort(roll.positions, roll.count, sizeof *roll.positions, by_map);
    size_t next = 0;
    for (int m = 0; m < server_map_count(); m++) {
        size_t here = 0;
        while (next < roll.count && roll.positions[next].m == m) {
            char_ids[here++] = roll.positions[next++].char_id;
        }
        struct tracked_map *tracked = maps_get(m);
        if (here > 0 || tracked->needs_reconcile || also_empty) {
            maplens_reconcile(tracked->handle, char_ids, here);
        }
        tracked->needs_reconcile = here > 0;
    }
}

void players_reconcile(void) {
    static uint64_t known_drops;
    uint64_t drops = recording_health().dropped_events;
    bool events_were_dropped = drops != known_drops;

    size_t capacity = server_player_count() + 1;
    struct roll_call roll = {(struct position *)malloc(capacity * sizeof(struct position)), 0};
    int64_t *char_ids = (int64_t *)malloc(capacity * sizeof *char_ids);
    if (roll.positions != NULL && char_ids != NULL) {
        server_each_player(note_position, &roll);
        reconcile_maps(roll, char_ids, events_were_dropped);
        known_drops = drops;
    }
    free(char_ids);
    free(roll.positions);

    if (events_were_dropped) {
        server_each_player(update_marks, &events_were_dropped);
    }
}
