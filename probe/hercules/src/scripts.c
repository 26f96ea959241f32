// Times each run of a script, and follows which script files are loaded.

#include "activities.h"
#include "content.h"
#include "hercules_api.h"
#include "hooks.h"
#include "lifecycle.h"

ORIGINAL(script, run_main);
ORIGINAL(npc, parsesrcfile);
ORIGINAL(npc, delsrcfile);
ORIGINAL(npc, reload);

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

static struct named_work begin_script(const struct script_state *state) {
    const struct npc_data *nd = map->id2nd(state->oid);
    if (nd == NULL || nd == npc->fake_nd) {
        const struct block_list *user = map->id2bl(state->rid);
        return item_script_begin(user == NULL ? NO_MAP : user->m);
    }
    // A floating NPC is on no map, and where its player happens to stand is not to blame.
    const struct npc_data *source = source_of(nd);
    return npc_script_begin(source->exname, label_of(nd, state), source->path, nd->bl.m);
}

// The thousands of OnInit that a start or a reload runs are part of that.
static void on_script(struct script_state *state) {
    if (state == NULL || cost_is_suspended) {
        original_script_run_main(state);
        return;
    }
    struct named_work work = begin_script(state);
    original_script_run_main(state);
    named_work_end(work);
}

static int on_load_file(const char *path, bool runs_on_init) {
    if (path != NULL) {
        content_file_loaded(path);
    }
    return original_npc_parsesrcfile(path, runs_on_init);
}

static void on_drop_file(const char *path) {
    if (path != NULL) {
        content_file_dropped(path);
    }
    original_npc_delsrcfile(path);
}

static int on_reload(void) {
    struct job reload = lifecycle_reload_begin();
    int result = original_npc_reload();
    lifecycle_reload_end(reload);
    return result;
}

void scripts_install(void) {
    WRAP(script, run_main, on_script);
    WRAP(npc, parsesrcfile, on_load_file);
    WRAP(npc, delsrcfile, on_drop_file);
    WRAP(npc, reload, on_reload);
}
