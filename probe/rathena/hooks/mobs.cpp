// Follows mobs and maps as they come and go: bosses, evictions and instances.

// While maplens itself calls the function that it has hooked.
static bool is_spawning_mobs;

static bool has_mode(const s_mob_db &kind, int mode) {
    return (kind.status.mode & mode) != 0;
}

// Older trees spare by the experience, and newer ones by the mode. The databases set both.
static bool is_mvp(const s_mob_db &kind) {
    return kind.mexp > 0 || has_mode(kind, MD_MVP);
}

static bool describe_spawn(const spawn_data *spawn, spawn_line *line) {
    auto kind = spawn == nullptr ? nullptr : mob_db.find(spawn->id);
    if (kind == nullptr) {
        return false;
    }
    int percent = has_mode(*kind, MD_STATUSIMMUNE) ? battle_config.boss_spawn_delay
                                                   : battle_config.mob_spawn_delay;
    line->m = spawn->m;
    line->mob_class = spawn->id;
    line->count = spawn->num;
    line->shortest_respawn_ms = spawn->delay1;
    line->longest_respawn_ms = ((uint64_t)spawn->delay1 + spawn->delay2) * (uint64_t)percent / 100;
    line->declares_boss = spawn->state.boss != 0;
    line->is_boss_class = kind->status.class_ == CLASS_BOSS;
    line->is_mvp = is_mvp(*kind);
    line->survives_eviction = line->is_mvp;
    return true;
}

int server_spawn_slots(void) {
    return MAX_MOB_LIST_PER_MAP;
}

bool server_spawn_line(int m, int slot, spawn_line *line) {
    return describe_spawn(map_getmapdata(m)->moblist[slot], line);
}

static bool comes_from_boss_line(block_list *block, spawn_line *line) {
    return block != nullptr && describe_spawn(((mob_data *)block)->spawn, line) &&
           bosses_line_has_one(line);
}

// The boss then waits off the map, just as one does that was killed in this run.
static bool holds_back(block_list *block) {
    spawn_line line;
    int64_t wait_ms =
        comes_from_boss_line(block, &line) ? bosses_hold_back_ms(&line, block->id) : 0;
    if (wait_ms == 0 || block->prev != nullptr) {
        return false;
    }
    mob_data *md = (mob_data *)block;
    if (md->spawn_timer != INVALID_TIMER) {
        delete_timer(md->spawn_timer, mob_delayspawn);
    }
    md->spawn_timer = add_timer(gettick() + wait_ms, mob_delayspawn, block->id, 0);
    return true;
}

// A script that waits for an MVP's death keeps its timer. One from a Bloody Branch has none.
static bool is_scripted_boss(const mob_data *md) {
    return md != nullptr && md->spawn == nullptr && md->npc_event[0] != '\0' && is_mvp(*md->db);
}

static Scope on_spawning(block_list *block) {
    spawn_line line;
    if (!comes_from_boss_line(block, &line)) {
        if (is_scripted_boss((mob_data *)block)) {
            maps_mark_boss(block->m);
        }
        return Scope();
    }
    int id = block->id;
    return Scope([line, id] {
        const mob_data *md = map_id2md(id);
        bool is_postponed = md != nullptr && md->spawn_timer != INVALID_TIMER;
        if (!is_postponed) {
            bosses_appeared(&line, id);
        }
    });
}

static Scope on_setting_respawn(block_list *block) {
    spawn_line line;
    if (!comes_from_boss_line(block, &line)) {
        return Scope();
    }
    int id = block->id;
    return Scope([line, id] {
        const mob_data *md = map_id2md(id);
        if (md != nullptr && md->spawn_timer != INVALID_TIMER) {
            bosses_killed(&line, id, get_timer(md->spawn_timer)->tick - gettick_nocache());
        }
    });
}

// The timer's function checks only that its number is the map's, and here neither has one.
void server_remove_mobs(int m) {
    map_removemobs_timer(INVALID_TIMER, gettick(), m, 0);
}

void server_spawn_mobs(int m) {
    is_spawning_mobs = true;
    map_spawnmobs((int16)m);
}

static bool takes_first_player(int m) {
    if (is_spawning_mobs) {
        is_spawning_mobs = false;
        return false;
    }
    eviction_first_player(m);
    return true;
}

static void on_lazy_turn(block_list *block) {
    if (lazy_turn_begins()) {
        lazy_turn_is_for(map_of(block));
    }
    if (census_is_wanted && block != nullptr) {
        const mob_data *md = (mob_data *)block;
        counted_mob counted = {};
        counted.m = block->m;
        counted.has_spawn_line = md->spawn != nullptr;
        counted.is_dynamic = md->spawn != nullptr && md->spawn->state.dynamic;
        counted.has_master = md->master_id != 0;
        counted.survives_eviction = is_mvp(*md->db);
        census_count(counted);
    }
}

static void on_map_added(int m) {
    if (!maps_is_normal(m)) {
        maps_instance_opened(m, map_getmapdata(m)->instance_src_map);
    }
}

static Scope on_closing_instance(int m) {
    return Scope([m] { maps_instance_closed(m); });
}

static void add_mob_hooks(Hooks &table) {
    table.holds_back = holds_back;
    table.spawning = on_spawning;
    table.setting_respawn = on_setting_respawn;
    table.takes_first_player = takes_first_player;
    table.takes_last_player = eviction_is_left_to_keeper;
    table.map_added = on_map_added;
    table.closing_instance = on_closing_instance;
}
