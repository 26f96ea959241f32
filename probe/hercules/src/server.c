// Answers the shared code's questions about Hercules.

#include "server.h"

#include "census.h"
#include "hercules_api.h"
#include "hooks.h"

// What Hercules puts in `cell` until a map's cells are first used.
#define CELLS_NOT_DECODED ((struct mapcell *)0xdeadbeaf)

const char *server_preset(void) {
    return "hercules";
}

const char *server_revision(void) {
    return sysinfo->vcsrevision_src();
}

uint32_t server_crc32(const void *bytes, size_t size) {
    return (uint32_t)grfio->crc32(bytes, (unsigned)size);
}

void server_print(enum level level, const char *line) {
    if (level == LEVEL_ERROR) {
        ShowError("%s\n", line);
    } else if (level == LEVEL_WARNING) {
        ShowWarning("%s\n", line);
    } else {
        ShowStatus("%s\n", line);
    }
}

void server_tell(int connection, const char *line) {
    clif->message(connection, line);
}

int server_map_count(void) {
    return map->count;
}

const char *server_map_name(int m) {
    return map->list[m].name;
}

bool server_map_is_empty(int m) {
    return map->list[m].users == 0;
}

uint64_t server_npc_count(int m) {
    return (uint64_t)map->list[m].npc_num;
}

uint64_t server_terrain_bytes(int m, bool has_mobs) {
    const struct map_data *data = &map->list[m];
    uint64_t block_grids = 2 * sizeof *data->block * (uint64_t)data->bxs * (uint64_t)data->bys;
    uint64_t cells = sizeof *data->cell * (uint64_t)data->xs * (uint64_t)data->ys;
    // An instance shares its template's compressed cells.
    uint64_t compressed_cells = data->instance_id < 0 ? (uint64_t)data->cell_buf.len : 0;
    bool is_decoded = has_mobs || data->cell != CELLS_NOT_DECODED;
    return sizeof *data + block_grids + compressed_cells + (is_decoded ? cells : 0);
}

static uint64_t allocated_bytes(uint64_t size) {
#ifdef USE_MEMMGR
    return pooled_bytes(size);
#else
    return size;
#endif
}

uint64_t server_mob_bytes(void) {
    return allocated_bytes(sizeof(struct mob_data));
}

uint64_t server_npc_bytes(void) {
    return allocated_bytes(sizeof(struct npc_data));
}

int server_spawn_slots(void) {
    return MAX_MOB_LIST_PER_MAP;
}

bool server_spawn_line(int m, int slot, struct spawn_line *line) {
    return describe_spawn(map->list[m].moblist[slot], line);
}

bool server_mob_exists(int id) {
    return map->id2md(id) != NULL;
}

bool server_evicts_mobs(void) {
    return battle->bc->dynamic_mobs;
}

int64_t server_eviction_delay_ms(void) {
    return battle->bc->mob_remove_delay;
}

void server_remove_mobs(int m) {
    map->foreachinmap(map->removemobs_sub, (int16)m, BL_MOB);
}
