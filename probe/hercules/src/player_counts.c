// Counts the kills, NPC uses and packets of players who are not staff.

#include "hercules_api.h"
#include "hooks.h"
#include "maps.h"

ORIGINAL(mob, dead);
ORIGINAL(npc, click);
ORIGINAL(sockt, wfifoset);
ORIGINAL(sockt, rfifoskip);

static bool will_revive(const struct mob_data *md) {
    return md != NULL && (md->sc.data[SC_KAIZEL] != NULL ||
                          (md->sc.data[SC_REBIRTH] != NULL && !md->state.rebirth));
}

static bool was_fought(const struct mob_data *md) {
    for (int i = 0; i < ARRAYLENGTH(md->dmglog); i++) {
        const struct map_session_data *sd = map->charid2sd(md->dmglog[i].id);
        if (md->dmglog[i].dmg > 0 && is_counted(sd) && sd->bl.m == md->bl.m && !pc_isdead(sd)) {
            return true;
        }
    }
    return false;
}

// If no player struck last, the server credits one who fought the mob, unless a script removed it.
static bool is_kill(const struct mob_data *md, struct block_list *killer) {
    struct block_list *master = killer == NULL ? NULL : battle->get_master(killer);
    const struct map_session_data *striker = BL_CAST(BL_PC, master);
    return striker != NULL ? is_counted(striker) : !md->state.npc_killmonster && was_fought(md);
}

static int on_mob_dead(struct mob_data *md, struct block_list *killer, int type) {
    if (md == NULL || !is_kill(md, killer)) {
        return original_mob_dead(md, killer, type);
    }
    // The scripts that a death runs may free the mob.
    int m = md->bl.m;
    int id = md->bl.id;
    int outcome = original_mob_dead(md, killer, type);
    if (!will_revive(map->id2md(id))) {
        maplens_mob_kills(maps_handle(m), 1);
    }
    return outcome;
}

static int on_npc_click(struct map_session_data *sd, struct npc_data *nd) {
    note_talk(sd);
    // The NPC may warp the player away.
    int m = is_counted(sd) ? sd->bl.m : NO_MAP;
    int refused = original_npc_click(sd, nd);
    if (!refused) {
        maplens_npc_interactions(maps_handle(m), 1);
    }
    return refused;
}

// Sessions with the char server, and with clients that have not logged in, are on no map.
static int map_of_session(int fd) {
    if (!sockt->session_is_valid(fd) || sockt->session[fd]->func_parse != clif->parse) {
        return NO_MAP;
    }
    const struct map_session_data *sd = sockt->session[fd]->session_data;
    return is_counted(sd) ? sd->bl.m : NO_MAP;
}

static int on_packet_out(int fd, size_t bytes, bool validate) {
    maplens_packets_out(maps_handle(map_of_session(fd)), 1, bytes);
    return original_sockt_wfifoset(fd, bytes, validate);
}

static int on_packet_in(int fd, size_t bytes) {
    maplens_packets_in(maps_handle(map_of_session(fd)), 1, bytes);
    return original_sockt_rfifoskip(fd, bytes);
}

void player_counts_install(void) {
    WRAP(mob, dead, on_mob_dead);
    WRAP(npc, click, on_npc_click);
    WRAP(sockt, wfifoset, on_packet_out);
    WRAP(sockt, rfifoskip, on_packet_in);
}
