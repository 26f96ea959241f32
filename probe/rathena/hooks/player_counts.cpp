// Counts the kills, NPC uses and packets of players who are not staff.

// What parses a client's input. The char server's session has another, and no player.
static ParseFunc client_parser;

// A kill counts only once it is clear that the mob does not rise again, which it does at once.
static struct {
    int mob_id;
    maplens_map handle;
} unsettled_kill;

static int counted_map(block_list *block) {
    map_session_data *sd = as_player(block);
    return sd != nullptr && !players_is_staff(group_level_of(sd)) ? map_of(block) : int{NO_MAP};
}

static block_list *player_on(int connection) {
    if (!session_isValid(connection) || session[connection]->func_parse != client_parser) {
        return nullptr;
    }
    return unit((map_session_data *)session[connection]->session_data);
}

static void settle_kill() {
    if (unsettled_kill.mob_id != 0) {
        maplens_mob_kills(unsettled_kill.handle, 1);
        unsettled_kill.mob_id = 0;
    }
}

static bool was_fought(block_list *victim) {
    for (const auto &blow : ((mob_data *)victim)->dmglog) {
        map_session_data *sd = map_charid2sd(blow.id);
        if (counted_map(unit(sd)) == victim->m && !pc_isdead(sd)) {
            return true;
        }
    }
    return false;
}

// If no player struck last, the server credits one who fought the mob, unless a script removed it.
static bool is_kill(block_list *victim, block_list *killer) {
    block_list *master = killer == nullptr ? nullptr : battle_get_master(killer);
    if (as_player(master) != nullptr) {
        return counted_map(master) != NO_MAP;
    }
    return !((mob_data *)victim)->state.npc_killmonster && was_fought(victim);
}

static Scope on_mob_killed(block_list *victim, block_list *killer) {
    if (victim == nullptr || !is_kill(victim, killer)) {
        return Scope();
    }
    // The scripts that a death runs may free the mob, and kill others.
    int mob_id = victim->id;
    maplens_map handle = maps_handle(victim->m);
    return Scope([mob_id, handle] {
        settle_kill();
        unsettled_kill.mob_id = mob_id;
        unsettled_kill.handle = handle;
    });
}

static void on_mob_revived(block_list *victim) {
    if (victim->id == unsettled_kill.mob_id) {
        unsettled_kill.mob_id = 0;
    }
}

static void on_npc_used(int m) {
    maplens_npc_interactions(maps_handle(m), 1);
}

static void on_packet_in(int connection, size_t bytes) {
    maplens_packets_in(maps_handle(counted_map(player_on(connection))), 1, bytes);
}

static void on_packet_out(int connection, size_t bytes) {
    maplens_packets_out(maps_handle(counted_map(player_on(connection))), 1, bytes);
}

static void add_count_hooks(Hooks &table) {
    table.counted_map = counted_map;
    table.npc_used = on_npc_used;
    table.mob_killed = on_mob_killed;
    table.mob_revived = on_mob_revived;
    table.packet_in = on_packet_in;
    table.packet_out = on_packet_out;
}
