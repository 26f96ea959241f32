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
ORIGINAL(unit, remove_map);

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

static bool is_on_a_map(const struct map_session_data *sd) {
    return sd->bl.prev != NULL;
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
    // A player who walks from one block of a map to the next is added again.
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

static int on_remove_map(struct block_list *bl, enum clr_type how, const char *file, int line,
                         const char *function) {
    struct map_session_data *sd = BL_CAST(BL_PC, bl);
    if (sd == NULL || !is_on_a_map(sd)) {
        return original_unit_remove_map(bl, how, file, line, function);
    }
    // Reported afterwards, because removal may first finish a step, which adds the player again.
    int m = bl->m, account_id = bl->id, char_id = sd->status.char_id;
    int removed = original_unit_remove_map(bl, how, file, line, function);
    maplens_leave(maps_handle(m), char_id);
    sd = map->id2sd(account_id);
    if (sd != NULL) {
        reported_of(sd)->m = MAPID_NONE;
    }
    return removed;
}

static int update_marks(struct map_session_data *sd, va_list arguments) {
    bool also_unchanged = va_arg(arguments, int);
    if (is_on_a_map(sd)) {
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
    if (is_on_a_map(sd)) {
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
    WRAP(unit, remove_map, on_remove_map);
}
