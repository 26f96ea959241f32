// Answers the shared code's questions about rAthena.

static const maplens_activity UNNAMED = {0};

static int map_of(const block_list *block) {
    return block == nullptr ? int{NO_MAP} : block->m;
}

const char *server_preset(void) {
    return "rathena";
}

const char *server_revision(void) {
    const char *hash = get_git_hash();
    return hash[0] == UNKNOWN_VERSION ? "unknown" : hash;
}

uint32_t server_crc32(const void *bytes, size_t size) {
    return (uint32_t)grfio_crc32((const unsigned char *)bytes, (unsigned)size);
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
    clif_displaymessage(connection, line);
}

int server_map_count(void) {
    return map_num;
}

const char *server_map_name(int m) {
    return map_getmapdata(m)->name;
}

bool server_map_is_empty(int m) {
    return map_getmapdata(m)->users == 0;
}

uint64_t server_npc_count(int m) {
    return (uint64_t)map_getmapdata(m)->npc_num;
}

uint64_t server_terrain_bytes(int m, bool) {
    const map_data *data = map_getmapdata(m);
    uint64_t block_grids = 2 * sizeof *data->block * (uint64_t)data->bxs * (uint64_t)data->bys;
    uint64_t cells = sizeof *data->cell * (uint64_t)data->xs * (uint64_t)data->ys;
    return sizeof *data + block_grids + cells;
}

static uint64_t allocated_bytes(uint64_t size) {
#ifdef USE_MEMMGR
    return pooled_bytes(size);
#else
    return size;
#endif
}

uint64_t server_mob_bytes(void) {
    // Its damage log, and its entries in the server's tables.
    const uint64_t beside_the_struct = 700;
    return allocated_bytes(sizeof(mob_data)) + beside_the_struct;
}

uint64_t server_npc_bytes(void) {
    return allocated_bytes(sizeof(npc_data));
}

bool server_mob_exists(int id) {
    return map_id2md(id) != nullptr;
}

bool server_evicts_mobs(void) {
    return battle_config.dynamic_mobs != 0;
}

int64_t server_eviction_delay_ms(void) {
    return battle_config.mob_remove_delay;
}
