#include "bosses.h"

#include "hercules_api.h"
#include "keeper.h"
#include "maps.h"
#include "settings.h"

#include <string.h>
#include <time.h>

// The server's timers and the wall clock round differently. Without a margin, a boss that is on
// time could look a millisecond early.
static const int64_t CLOCK_MARGIN_MS = 50;

// For each spawn id, the id of the mob that holds it or last did.
static struct DBMap *spawn_holders;

ORIGINAL(mob, spawn);
ORIGINAL(mob, setdelayspawn);

static int64_t unix_ms(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// Some MVPs have their drops listed and no experience.
static bool is_mvp(const struct mob_db *kind) {
    return kind->mexp > 0 || kind->mvpitem[0].nameid > 0;
}

// `maplens import catalog` finds bosses in a tree by the same rule. A boss-class monster that is
// back soon is an ordinary mob of its map.
static bool spawns_boss(const struct spawn_data *spawn) {
    if (spawn == NULL || !maps_is_normal(spawn->m)) {
        return false;
    }
    const struct mob_db *kind = mob->db(spawn->class_);
    bool is_slow = spawn->delay1 >= (uint64_t)settings.boss_respawn_minutes * 60 * 1000;
    return spawn->state.boss != BTYPE_NONE || is_mvp(kind) ||
           (is_slow && (kind->status.mode & MD_BOSS));
}

// A script that waits for an MVP's death keeps its timer. One from a Bloody Branch has none.
static bool is_scripted_boss(const struct mob_data *md) {
    return md->spawn == NULL && md->npc_event[0] != '\0' && is_mvp(md->db);
}

// An id that is the same after a restart or a reload. Its digits are the mob's class, ten for the
// map, and three that number the map's bosses of that class in the order in which they appear.
static uint64_t spawn_id_of(const struct mob_data *md) {
    const char *name = map->list[md->spawn->m].name;
    uint64_t map_hash = grfio->crc32((const unsigned char *)name, (unsigned)strlen(name));
    uint64_t first = ((uint64_t)md->spawn->class_ * 10000000000 + map_hash) * 1000;
    uint64_t free_id = 0;
    for (uint64_t id = first;; id++) {
        int holder = ui64db_iget(spawn_holders, id);
        if (holder == md->bl.id) {
            return id;
        }
        if (free_id == 0 && map->id2md(holder) == NULL) {
            free_id = id;
        }
        if (holder == 0) {
            ui64db_iput(spawn_holders, free_id, md->bl.id);
            return free_id;
        }
    }
}

static bool deadlines_are_durable(void) {
    return settings.durable_bosses && keeper != NULL;
}

// The boss then waits off the map, just as one does that was killed in this run.
static bool hold_back_if_early(struct mob_data *md, uint64_t spawn_id) {
    uint64_t longest_ms = (uint64_t)md->spawn->delay1 + md->spawn->delay2;
    longest_ms = longest_ms * (uint64_t)battle->bc->boss_spawn_delay / 100;
    int64_t deadline_ms = maplens_keeper_boss_deadline(keeper, spawn_id, longest_ms);
    if (deadline_ms == 0 || md->bl.prev != NULL) {
        return false;
    }
    if (md->spawn_timer != INVALID_TIMER) {
        timer->delete_(md->spawn_timer, mob->delayspawn);
    }
    int64_t wait_ms = max(deadline_ms - unix_ms(), 0) + CLOCK_MARGIN_MS;
    md->spawn_timer = timer->add(timer->gettick() + wait_ms, mob->delayspawn, md->bl.id, 0);
    return true;
}

static int on_spawn(struct mob_data *md) {
    if (md == NULL || !spawns_boss(md->spawn)) {
        if (md != NULL && is_scripted_boss(md)) {
            maps_mark_boss(md->bl.m);
        }
        return original_mob_spawn(md);
    }
    int m = md->spawn->m;
    uint64_t spawn_id = spawn_id_of(md);
    maps_mark_boss(m);
    if (deadlines_are_durable() && hold_back_if_early(md, spawn_id)) {
        return 1;
    }
    int postponed = original_mob_spawn(md);
    if (!postponed && deadlines_are_durable()) {
        maplens_keeper_boss_spawned(keeper, maps_handle(m), spawn_id);
    } else if (!postponed) {
        maplens_boss_spawned(maps_handle(m), spawn_id);
    }
    return postponed;
}

static int on_setdelayspawn(struct mob_data *md) {
    // Asked first, because the call frees a mob that has no spawn data.
    bool is_boss = md != NULL && spawns_boss(md->spawn);
    int result = original_mob_setdelayspawn(md);
    if (is_boss && md->spawn_timer != INVALID_TIMER) {
        int64_t wait_ms = timer->get(md->spawn_timer)->tick - timer->gettick_nocache();
        int64_t deadline_ms = unix_ms() + wait_ms - CLOCK_MARGIN_MS;
        maplens_map handle = maps_handle(md->spawn->m);
        if (deadlines_are_durable()) {
            maplens_keeper_boss_killed(keeper, handle, spawn_id_of(md), deadline_ms);
        } else {
            maplens_boss_killed(handle, spawn_id_of(md), deadline_ms);
        }
    }
    return result;
}

void bosses_scripts_loaded(void) {
    for (int m = 0; maps_is_normal(m); m++) {
        for (int i = 0; i < MAX_MOB_LIST_PER_MAP; i++) {
            if (spawns_boss(map->list[m].moblist[i])) {
                maps_mark_boss(m);
            }
        }
    }
}

void bosses_install(void) {
    spawn_holders = ui64db_alloc(DB_OPT_BASE);
    WRAP(mob, spawn, on_spawn);
    WRAP(mob, setdelayspawn, on_setdelayspawn);
}

void bosses_final(void) {
    db_destroy(spawn_holders);
}
