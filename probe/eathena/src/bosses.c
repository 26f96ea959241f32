#include "bosses.h"

#include "keeper.h"
#include "maps.h"
#include "settings.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

// The server's timers and the wall clock round differently. Without a margin, a boss that is on
// time could look a millisecond early.
static const int64_t CLOCK_MARGIN_MS = 50;

// One of a map's places for a boss of one class, and the mob that has it or last did.
struct boss_place {
    struct boss_place *next;
    int m;
    int mob_class;
    int holder;
};

// Oldest first.
static struct boss_place *boss_places;

// `maplens import catalog` finds bosses in a tree by the same rule. A boss-class monster that is
// back soon is an ordinary mob of its map.
bool bosses_line_has_one(const struct spawn_line *line) {
    bool is_slow = line->shortest_respawn_ms >= (uint64_t)settings.boss_respawn_minutes * 60 * 1000;
    bool is_boss = line->declares_boss || line->is_mvp || (is_slow && line->is_boss_class);
    return is_boss && maps_is_normal(line->m);
}

// Numbers a map's bosses of one class in the order in which they appear.
static uint64_t number_of_boss(const struct spawn_line *line, int mob_id) {
    struct boss_place *vacant = NULL;
    uint64_t vacant_number = 0;
    uint64_t number = 0;
    struct boss_place **link = &boss_places;
    for (; *link != NULL; link = &(*link)->next) {
        struct boss_place *place = *link;
        if (place->m != line->m || place->mob_class != line->mob_class) {
            continue;
        }
        if (place->holder == mob_id) {
            return number;
        }
        if (vacant == NULL && !server_mob_exists(place->holder)) {
            vacant = place;
            vacant_number = number;
        }
        number++;
    }
    if (vacant != NULL) {
        vacant->holder = mob_id;
        return vacant_number;
    }
    struct boss_place added = {NULL, line->m, line->mob_class, mob_id};
    *link = (struct boss_place *)malloc(sizeof added);
    if (*link != NULL) {
        **link = added;
    }
    return number;
}

// An id that is the same after a restart or a reload. Its digits are the mob's class, ten for the
// map, and three for the boss's number.
static uint64_t spawn_id_of(const struct spawn_line *line, int mob_id) {
    const char *name = server_map_name(line->m);
    uint64_t map_hash = server_crc32(name, strlen(name));
    uint64_t first = ((uint64_t)line->mob_class * 10000000000 + map_hash) * 1000;
    return first + number_of_boss(line, mob_id);
}

static bool deadlines_are_durable(void) {
    return settings.durable_bosses && keeper != NULL;
}

int64_t bosses_hold_back_ms(const struct spawn_line *line, int mob_id) {
    maps_mark_boss(line->m);
    uint64_t spawn_id = spawn_id_of(line, mob_id);
    if (!deadlines_are_durable()) {
        return 0;
    }
    int64_t deadline_ms = maplens_keeper_boss_deadline(keeper, spawn_id, line->longest_respawn_ms);
    if (deadline_ms == 0) {
        return 0;
    }
    int64_t wait_ms = deadline_ms - unix_ms();
    return (wait_ms > 0 ? wait_ms : 0) + CLOCK_MARGIN_MS;
}

void bosses_appeared(const struct spawn_line *line, int mob_id) {
    if (deadlines_are_durable()) {
        maplens_keeper_boss_spawned(keeper, maps_handle(line->m), spawn_id_of(line, mob_id));
    } else {
        maplens_boss_spawned(maps_handle(line->m), spawn_id_of(line, mob_id));
    }
}

void bosses_killed(const struct spawn_line *line, int mob_id, int64_t back_in_ms) {
    int64_t deadline_ms = unix_ms() + back_in_ms - CLOCK_MARGIN_MS;
    uint64_t spawn_id = spawn_id_of(line, mob_id);
    if (deadlines_are_durable()) {
        maplens_keeper_boss_killed(keeper, maps_handle(line->m), spawn_id, deadline_ms);
    } else {
        maplens_boss_killed(maps_handle(line->m), spawn_id, deadline_ms);
    }
}

void bosses_scripts_loaded(void) {
    int slots = server_spawn_slots();
    for (int m = 0; maps_is_normal(m); m++) {
        for (int slot = 0; slot < slots; slot++) {
            struct spawn_line line;
            if (server_spawn_line(m, slot, &line) && bosses_line_has_one(&line)) {
                maps_mark_boss(m);
            }
        }
    }
}
