// Follows players as they arrive, warp, talk and log out.

// By account, for as long as the server has the session.
static std::unordered_map<int, presence> presences;

static map_session_data *as_player(block_list *block) {
    return block != nullptr && block->type == BL_PC ? (map_session_data *)block : nullptr;
}

static int group_level_of(map_session_data *sd) {
    return sd->group == nullptr ? 0 : pc_get_group_level(sd);
}

static player describe_player(map_session_data *sd) {
    const block_list *block = unit(sd);
    player described = {};
    described.presence = &presences[block->id];
    described.char_id = sd->status.char_id;
    described.m = block->m;
    described.is_placed = block->prev != nullptr;
    described.group_level = group_level_of(sd);
    described.keeps_shop = sd->state.autotrade || sd->state.vending || sd->state.buyingstore;
    described.last_acted_s = sd->idletime;
    return described;
}

static void report_player(void (*event)(const player *), map_session_data *sd) {
    if (sd != nullptr) {
        player described = describe_player(sd);
        event(&described);
    }
}

size_t server_player_count(void) {
    return (size_t)map_usercount();
}

void server_each_player(void (*visit)(const player *, void *), void *context) {
    s_mapiterator *sessions = mapit_getallusers();
    for (block_list *at = mapit_first(sessions); mapit_exists(sessions);
         at = mapit_next(sessions)) {
        player described = describe_player(as_player(at));
        visit(&described, context);
    }
    mapit_free(sessions);
}

static Scope on_placing(block_list *block) {
    if (as_player(block) == nullptr) {
        return Scope();
    }
    return Scope([block] {
        if (block->prev != nullptr) {
            report_player(players_placed, as_player(block));
        }
    });
}

static Scope on_warping(block_list *block) {
    int account_id = block == nullptr ? 0 : block->id;
    // Scripts run meanwhile, and may log the player out.
    return Scope([account_id] { report_player(players_warped, map_id2sd(account_id)); });
}

// At a logout, and on the way to another map server.
static void on_removed(block_list *block) {
    if (as_player(block) != nullptr) {
        report_player(players_left, as_player(block));
        presences.erase(block->id);
    }
}

static void on_talked(block_list *block) {
    report_player(players_talked, as_player(block));
}

static void add_session_hooks(Hooks &table) {
    table.placing = on_placing;
    table.warping = on_warping;
    table.removed = on_removed;
    table.talked = on_talked;
}
