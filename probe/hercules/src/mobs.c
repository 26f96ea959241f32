// Follows mobs as they come and go: bosses, evictions and the AI's pass over all of them.

#include "bosses.h"
#include "census.h"
#include "cost.h"
#include "eviction.h"
#include "hercules_api.h"
#include "hooks.h"
#include "lazy_ai.h"
#include "maps.h"

ORIGINAL(mob, spawn);
ORIGINAL(mob, setdelayspawn);
ORIGINAL(map, spawnmobs);
ORIGINAL(map, removemobs);
ORIGINAL(map, removemobs_timer);
ORIGINAL(map, vforeachmob);

// Some MVPs have their drops listed and no experience.
static bool is_mvp(const struct mob_db *kind) {
    return kind->mexp > 0 || kind->mvpitem[0].nameid > 0;
}

static bool survives_eviction(const struct mob_db *kind) {
    return kind->mexp > 0;
}

bool describe_spawn(const struct spawn_data *spawn, struct spawn_line *line) {
    if (spawn == NULL) {
        return false;
    }
    const struct mob_db *kind = mob->db(spawn->class_);
    uint64_t longest_ms = (uint64_t)spawn->delay1 + spawn->delay2;
    *line = (struct spawn_line){
        .m = spawn->m,
        .mob_class = spawn->class_,
        .count = spawn->num,
        .shortest_respawn_ms = spawn->delay1,
        .longest_respawn_ms = longest_ms * (uint64_t)battle->bc->boss_spawn_delay / 100,
        .declares_boss = spawn->state.boss != BTYPE_NONE,
        .is_boss_class = kind->status.mode & MD_BOSS,
        .is_mvp = is_mvp(kind),
        .survives_eviction = survives_eviction(kind),
    };
    return true;
}

static bool comes_from_boss_line(const struct mob_data *md, struct spawn_line *line) {
    return md != NULL && describe_spawn(md->spawn, line) && bosses_line_has_one(line);
}

// A script that waits for an MVP's death keeps its timer. One from a Bloody Branch has none.
static bool is_scripted_boss(const struct mob_data *md) {
    return md != NULL && md->spawn == NULL && md->npc_event[0] != '\0' && is_mvp(md->db);
}

// The boss then waits off the map, just as one does that was killed in this run.
static void hold_back(struct mob_data *md, int64_t wait_ms) {
    if (md->spawn_timer != INVALID_TIMER) {
        timer->DELETE_TIMER(md->spawn_timer, mob->delayspawn);
    }
    md->spawn_timer = timer->add(timer->gettick() + wait_ms, mob->delayspawn, md->bl.id, 0);
}

static int on_spawn(struct mob_data *md) {
    struct spawn_line line;
    if (!comes_from_boss_line(md, &line)) {
        if (is_scripted_boss(md)) {
            maps_mark_boss(md->bl.m);
        }
        return original_mob_spawn(md);
    }
    int id = md->bl.id;
    int64_t wait_ms = bosses_hold_back_ms(&line, id);
    if (wait_ms > 0 && md->bl.prev == NULL) {
        hold_back(md, wait_ms);
        return 1;
    }
    int postponed = original_mob_spawn(md);
    if (!postponed) {
        bosses_appeared(&line, id);
    }
    return postponed;
}

static int on_setdelayspawn(struct mob_data *md) {
    struct spawn_line line;
    // Asked first, because the call frees a mob that has no spawn data.
    bool was_boss = comes_from_boss_line(md, &line);
    int result = original_mob_setdelayspawn(md);
    if (was_boss && md->spawn_timer != INVALID_TIMER) {
        int64_t wait_ms = timer->get(md->spawn_timer)->tick - timer->gettick_nocache();
        bosses_killed(&line, md->bl.id, wait_ms);
    }
    return result;
}

void server_spawn_mobs(int m) {
    original_map_spawnmobs((int16)m);
}

static void on_first_player(int16 m) {
    eviction_first_player(m);
}

static void on_last_player_left(int16 m) {
    if (!eviction_is_left_to_keeper(m)) {
        original_map_removemobs(m);
    }
}

static int on_removal_timer(int tid, int64 tick, int m, intptr_t data) {
    bool evicts =
        maps_is_normal(m) && map->list[m].mob_delete_timer == tid && server_map_is_empty(m);
    struct span span = cost_begin();
    int result = original_map_removemobs_timer(tid, tick, m, data);
    cost_end(span, m, PHASE_SPAWNS);
    if (evicts) {
        eviction_timer_fired(m);
    }
    return result;
}

static int take_watched_turn(struct mob_data *md, va_list arguments) {
    if (lazy_turn_begins()) {
        lazy_turn_is_for(md->bl.m);
    }
    if (census_is_wanted) {
        census_count((struct counted_mob){
            .m = md->bl.m,
            .has_spawn_line = md->spawn != NULL,
            .is_dynamic = md->spawn != NULL && md->spawn->state.dynamic,
            .has_master = md->master_id != 0,
            .survives_eviction = survives_eviction(md->db),
        });
    }
    return mob->ai_sub_lazy(md, arguments);
}

static void on_each_mob(int (*visit)(struct mob_data *, va_list), va_list arguments) {
    if (visit != mob->ai_sub_lazy) {
        original_map_vforeachmob(visit, arguments);
        return;
    }
    bool is_watched = lazy_pass_begin();
    original_map_vforeachmob(is_watched ? take_watched_turn : visit, arguments);
    lazy_pass_end();
}

void mobs_install(void) {
    WRAP(mob, spawn, on_spawn);
    WRAP(mob, setdelayspawn, on_setdelayspawn);
    WRAP(map, spawnmobs, on_first_player);
    WRAP(map, removemobs, on_last_player_left);
    WRAP(map, removemobs_timer, on_removal_timer);
    WRAP(map, vforeachmob, on_each_mob);
}
