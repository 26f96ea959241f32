#include "scripts.h"

#include "cost.h"
#include "hercules_api.h"
#include "recording.h"

#include <stdio.h>

static maplens_activity item_script;

ORIGINAL(script, run_main);

// A duplicate has its source's code, and in an instance a new name each time.
static const struct npc_data *source_of(const struct npc_data *nd) {
    enum { LONGEST_CHAIN = 8 };
    for (int step = 0; step < LONGEST_CHAIN && nd->src_id != 0; step++) {
        const struct npc_data *source = map->id2nd(nd->src_id);
        if (source == NULL) {
            break;
        }
        nd = source;
    }
    return nd;
}

// The last label at or before the place where the run starts or goes on. Null if there is none.
static const char *label_of(const struct npc_data *nd, const struct script_state *state) {
    if (nd->subtype != SCRIPT || nd->u.scr.script != state->script) {
        return NULL;
    }
    const struct npc_label_list *last = NULL;
    for (int i = 0; i < nd->u.scr.label_list_num; i++) {
        const struct npc_label_list *label = &nd->u.scr.label_list[i];
        if (label->pos <= state->pos && (last == NULL || label->pos > last->pos)) {
            last = label;
        }
    }
    return last == NULL ? NULL : last->name;
}

static maplens_activity name_of(const struct npc_data *nd, const struct script_state *state) {
    const char *label = label_of(nd, state);
    const struct npc_data *source = source_of(nd);
    char name[256];
    snprintf(name, sizeof name, "%s%s%s in %s", source->exname,
             label == NULL ? "" : "::", label == NULL ? "" : label,
             source->path == NULL ? "no file" : source->path);
    return maplens_activity_named(probe, name);
}

static void run_timed(struct script_state *state) {
    const struct npc_data *nd = map->id2nd(state->oid);
    maplens_activity name;
    int m;
    if (nd != NULL && nd != npc->fake_nd) {
        // A floating NPC is on no map, and where its player happens to stand is not to blame.
        name = name_of(nd, state);
        m = nd->bl.m;
    } else {
        const struct block_list *user = map->id2bl(state->rid);
        name = item_script;
        m = user == NULL ? MAPID_NONE : user->m;
    }
    struct span span = cost_begin();
    struct job job = job_begin(cost_doing(name, m, PHASE_SCRIPTS));
    original_script_run_main(state);
    job_end(job);
    cost_end(span, m, PHASE_SCRIPTS);
}

// The thousands of OnInit that a start or a reload runs are part of that.
static void on_script(struct script_state *state) {
    if (state == NULL || cost_is_suspended) {
        original_script_run_main(state);
    } else {
        run_timed(state);
    }
}

void scripts_install(void) {
    item_script = maplens_activity_named(probe, "an item's script");
    WRAP(script, run_main, on_script);
}
