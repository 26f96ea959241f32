#include "players.h"

#include "hercules_api.h"
#include "maps.h"
#include "recording.h"
#include "settings.h"

#include <stdlib.h>

// What the probe was last told about a player. Hercules frees it with the session.
struct reported {
    int m;
    bool is_staff, is_idle;
};

struct position {
    int m;
    int64_t char_id;
};

ORIGINAL(map, addblock);
ORIGINAL(pc, setpos);
ORIGINAL(map, quit);

bool players_is_staff(const struct map_session_data *sd) {
    return sd->group != NULL && pc_get_group_level(sd) >= settings.staff_level;
}

static bool is_idle(const struct map_session_data *sd) {
    if (sd->state.autotrade || sd->state.vending || sd->state.buyingstore) {
        return true;
    }
    return settings.idle_after_seconds > 0 &&
           sockt->last_tick - sd->idletime >= settings.idle_after_seconds;
}

// On the map `bl.m`, or teleporting within it.
static bool is_present(const struct map_session_data *sd) {
    const struct reported *reported = getFromMSD(sd, 0);
    return sd->bl.prev != NULL || (reported != NULL && reported->m == sd->bl.m);
}

static struct reported *reported_of(struct map_session_data *sd) {
    struct reported *reported = getFromMSD(sd, 0);
    if (reported == NULL) {
        reported = aMalloc(sizeof *reported);
        *reported = (struct reported){.m = MAPID_NONE, .is_staff = players_is_staff(sd)};
        addToMSD(sd, reported, 0, true);
        // Also if false: the probe remembers the mark from an earlier login.
        maplens_set_ignored(probe, sd->status.char_id, reported->is_staff);
    }
    return reported;
}

static void report_marks(struct map_session_data *sd, bool also_unchanged) {
    struct reported *reported = reported_of(sd);
    if (also_unchanged || reported->is_staff != players_is_staff(sd)) {
        reported->is_staff = players_is_staff(sd);
        maplens_set_ignored(probe, sd->status.char_id, reported->is_staff);
    }
    if (also_unchanged || reported->is_idle != is_idle(sd)) {
        reported->is_idle = is_idle(sd);
        maplens_set_idle(probe, sd->status.char_id, reported->is_idle);
    }
}

static void report_arrival(struct map_session_data *sd) {
    struct reported *reported = reported_of(sd);
    // A player who walks from one block of a map to the next, or teleports, is added again.
    if (reported->m == sd->bl.m) {
        return;
    }
    reported->m = sd->bl.m;
    reported->is_idle = false;
    maps_get(sd->bl.m)->needs_reconcile = true;
    maplens_enter(maps_handle(sd->bl.m), sd->status.char_id);
    report_marks(sd, false);
}

static int on_addblock(struct block_list *bl) {
    int failed = original_map_addblock(bl);
    if (!failed && bl != NULL && bl->type == BL_PC) {
        report_arrival(BL_UCAST(BL_PC, bl));
    }
    return failed;
}

static void report_departure(struct map_session_data *sd) {
    struct reported *reported = getFromMSD(sd, 0);
    if (reported != NULL && reported->m != MAPID_NONE) {
        maplens_leave(maps_handle(reported->m), sd->status.char_id);
        reported->m = MAPID_NONE;
    }
}

// A teleport within a map also takes the player off it until the client has loaded. However long
// that takes, it is neither a departure nor a new visit.
static int on_setpos(struct map_session_data *sd, unsigned short map_index, int x, int y,
                     enum clr_type how) {
    int account_id = sd == NULL ? 0 : sd->bl.id;
    int failed = original_pc_setpos(sd, map_index, x, y, how);
    // Scripts ran meanwhile, and may have logged the player out.
    sd = map->id2sd(account_id);
    if (sd != NULL && !is_present(sd)) {
        report_departure(sd);
    }
    return failed;
}

static int on_quit(struct map_session_data *sd) {
    // `reported` is left as it is: quitting may finish a step, which would look like an arrival.
    const struct reported *reported = sd == NULL ? NULL : getFromMSD(sd, 0);
    if (reported != NULL) {
        maplens_leave(maps_handle(reported->m), sd->status.char_id);
    }
    return original_map_quit(sd);
}

static int update_marks(struct map_session_data *sd, va_list arguments) {
    bool also_unchanged = va_arg(arguments, int);
    if (is_present(sd)) {
        report_marks(sd, also_unchanged);
    }
    return 0;
}

void players_update_marks(void) {
    map->foreachpc(update_marks, false);
}

static int note_position(struct map_session_data *sd, va_list arguments) {
    struct position *positions = va_arg(arguments, struct position *);
    size_t *count = va_arg(arguments, size_t *);
    if (is_present(sd)) {
        positions[(*count)++] = (struct position){sd->bl.m, sd->status.char_id};
    }
    return 0;
}

static int by_map(const void *left, const void *right) {
    return ((const struct position *)left)->m - ((const struct position *)right)->m;
}

void players_reconcile(void) {
    static uint64_t known_drops;
    uint64_t drops = recording_health().dropped_events;
    bool events_were_dropped = drops != known_drops;
    known_drops = drops;

    size_t capacity = db_size(map->pc_db) + 1, count = 0;
    struct position *positions = aMalloc(capacity * sizeof *positions);
    int64_t *char_ids = aMalloc(capacity * sizeof *char_ids);
    map->foreachpc(note_position, positions, &count);
    qsort(positions, count, sizeof *positions, by_map);

    size_t next = 0;
    for (int m = 0; m < map->count; m++) {
        size_t here = 0;
        while (next < count && positions[next].m == m) {
            char_ids[here++] = positions[next++].char_id;
        }
        struct tracked_map *tracked = maps_get(m);
        if (here > 0 || tracked->needs_reconcile || events_were_dropped) {
            maplens_reconcile(tracked->handle, char_ids, here);
        }
        tracked->needs_reconcile = here > 0;
    }
    aFree(char_ids);
    aFree(positions);

    if (events_were_dropped) {
        map->foreachpc(update_marks, true);
    }
}

void players_install(void) {
    WRAP(map, addblock, on_addblock);
    WRAP(pc, setpos, on_setpos);
    WRAP(map, quit, on_quit);
}
