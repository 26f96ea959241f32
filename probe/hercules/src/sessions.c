// Follows players as they arrive, warp, talk and log out.

#include "hercules_api.h"
#include "hooks.h"
#include "maps.h"
#include "players.h"

ORIGINAL(map, addblock);
ORIGINAL(pc, setpos);
ORIGINAL(map, quit);
ORIGINAL(clif, process_chat_message);
ORIGINAL(clif, process_whisper_message);
ORIGINAL(npc, scriptcont);

static int group_level_of(const struct map_session_data *sd) {
    return sd->group == NULL ? 0 : pc_get_group_level(sd);
}

bool is_counted(const struct map_session_data *sd) {
    return sd != NULL && !players_is_staff(group_level_of(sd));
}

// Hercules frees it with the session.
static struct presence *presence_of(struct map_session_data *sd) {
    struct presence *presence = getFromMSD(sd, 0);
    if (presence == NULL) {
        presence = aCalloc(1, sizeof *presence);
        addToMSD(sd, presence, 0, true);
    }
    return presence;
}

static struct player describe(struct map_session_data *sd) {
    return (struct player){
        .presence = presence_of(sd),
        .char_id = sd->status.char_id,
        .m = sd->bl.m,
        .is_placed = sd->bl.prev != NULL,
        .group_level = group_level_of(sd),
        .keeps_shop = sd->state.autotrade || sd->state.vending || sd->state.buyingstore,
        .last_acted_s = sd->idletime,
    };
}

static void report(void (*event)(const struct player *), struct map_session_data *sd) {
    if (sd != NULL) {
        struct player player = describe(sd);
        event(&player);
    }
}

size_t server_player_count(void) {
    return db_size(map->pc_db);
}

void server_each_player(void (*visit)(const struct player *player, void *context), void *context) {
    struct DBIterator *sessions = db_iterator(map->pc_db);
    for (void *sd = dbi_first(sessions); dbi_exists(sessions); sd = dbi_next(sessions)) {
        struct player player = describe(sd);
        visit(&player, context);
    }
    dbi_destroy(sessions);
}

static int on_addblock(struct block_list *bl) {
    int failed = original_map_addblock(bl);
    if (!failed && bl != NULL && bl->type == BL_PC) {
        report(players_placed, BL_UCAST(BL_PC, bl));
    }
    return failed;
}

static int on_setpos(struct map_session_data *sd, unsigned short map_index, int x, int y,
                     enum clr_type how) {
    if (sd == NULL) {
        return original_pc_setpos(sd, map_index, x, y, how);
    }
    int account_id = sd->bl.id;
    int char_id = sd->status.char_id;
    int old_map = sd->bl.m;
    bool was_placed = sd->bl.prev != NULL;
    int failed = original_pc_setpos(sd, map_index, x, y, how);
    // The session is gone if the new map is on another server.
    sd = map->id2sd(account_id);
    if (sd == NULL && was_placed) {
        maplens_leave(maps_handle(old_map), char_id);
    }
    report(players_warped, sd);
    return failed;
}

static int on_quit(struct map_session_data *sd) {
    if (sd != NULL && getFromMSD(sd, 0) != NULL) {
        report(players_left, sd);
    }
    return original_map_quit(sd);
}

void note_talk(struct map_session_data *sd) {
    report(players_talked, sd);
}

static const char *on_chat(struct map_session_data *sd, const struct packet_chat_message *packet,
                           char *line, int line_size) {
    note_talk(sd);
    return original_clif_process_chat_message(sd, packet, line, line_size);
}

static bool on_whisper(struct map_session_data *sd, const struct packet_whisper_message *packet,
                       char *name, char *line, int line_size) {
    note_talk(sd);
    return original_clif_process_whisper_message(sd, packet, name, line, line_size);
}

static int on_dialog_answer(struct map_session_data *sd, int npc_id, bool closes) {
    note_talk(sd);
    return original_npc_scriptcont(sd, npc_id, closes);
}

void sessions_install(void) {
    WRAP(map, addblock, on_addblock);
    WRAP(pc, setpos, on_setpos);
    WRAP(map, quit, on_quit);
    WRAP(clif, process_chat_message, on_chat);
    WRAP(clif, process_whisper_message, on_whisper);
    WRAP(npc, scriptcont, on_dialog_answer);
}
