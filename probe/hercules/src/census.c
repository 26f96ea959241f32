#include "census.h"

#include "hercules_api.h"
#include "maps.h"

// What Hercules puts in `cell` until a map's cells are first used.
#define CELLS_NOT_DECODED ((struct mapcell *)0xdeadbeaf)

bool census_is_wanted = true;

// Hercules' allocator cuts 40 KiB blocks into units of one size, and the remainder is lost.
static uint64_t allocated_bytes(uint64_t size) {
#ifdef USE_MEMMGR
    const uint64_t block = 40960, unit_header = 32;
    if (size + unit_header <= block) {
        return block / (block / (size + unit_header));
    }
#endif
    return size;
}

static bool is_mvp(const struct mob_db *kind) {
    return kind->mexp > 0;
}

void census_count(const struct mob_data *md) {
    if (md->spawn != NULL && md->spawn->state.dynamic) {
        return;
    }
    // With dynamic_mobs off, the evictable mobs are those that turning it on would evict.
    bool is_evictable = md->master_id != 0 || (md->spawn != NULL && !battle->bc->dynamic_mobs);
    struct tracked_map *tracked = maps_get(md->bl.m);
    if (is_evictable && !is_mvp(md->db)) {
        tracked->evictable_mobs++;
    } else {
        tracked->permanent_mobs++;
    }
}

static void count_spawn_list(const struct map_data *data, struct tracked_map *tracked) {
    for (int i = 0; i < MAX_MOB_LIST_PER_MAP; i++) {
        const struct spawn_data *spawn = data->moblist[i];
        if (spawn != NULL && is_mvp(mob->db(spawn->class_))) {
            tracked->permanent_mobs += spawn->num;
        } else if (spawn != NULL) {
            tracked->evictable_mobs += spawn->num;
        }
    }
}

static uint64_t terrain_bytes(const struct map_data *data, bool has_mobs) {
    uint64_t block_grids = 2 * sizeof *data->block * (uint64_t)data->bxs * (uint64_t)data->bys;
    uint64_t cells = sizeof *data->cell * (uint64_t)data->xs * (uint64_t)data->ys;
    // An instance shares its template's compressed cells.
    uint64_t compressed_cells = data->instance_id < 0 ? (uint64_t)data->cell_buf.len : 0;
    bool is_decoded = has_mobs || data->cell != CELLS_NOT_DECODED;
    return sizeof *data + block_grids + compressed_cells + (is_decoded ? cells : 0);
}

static void report(const struct map_data *data, const struct tracked_map *tracked) {
    uint64_t mobs = tracked->evictable_mobs + tracked->permanent_mobs;
    uint64_t npcs = (uint64_t)data->npc_num;
    uint64_t mob_bytes = allocated_bytes(sizeof(struct mob_data));
    uint64_t npc_bytes = allocated_bytes(sizeof(struct npc_data));
    maplens_set_mobs(tracked->handle, mobs);
    maplens_set_npcs(tracked->handle, npcs);
    maplens_set_mob_memory_bytes(tracked->handle, tracked->evictable_mobs * mob_bytes);
    maplens_set_memory_bytes(tracked->handle,
                             terrain_bytes(data, mobs > 0) + mobs * mob_bytes + npcs * npc_bytes);
}

void census_finish(void) {
    for (int m = 0; m < map->count; m++) {
        struct tracked_map *tracked = maps_get(m);
        count_spawn_list(&map->list[m], tracked);
        report(&map->list[m], tracked);
        tracked->evictable_mobs = tracked->permanent_mobs = 0;
    }
    census_is_wanted = false;
}
