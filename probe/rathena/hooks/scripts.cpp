// Times each run of a script, and follows which script files are loaded.

// A duplicate has its source's code, and in an instance a new name each time.
static const npc_data *source_of(const npc_data *nd) {
    const int longest_chain = 8;
    for (int step = 0; step < longest_chain && nd->src_id != 0; step++) {
        const npc_data *source = map_id2nd(nd->src_id);
        if (source == nullptr) {
            break;
        }
        nd = source;
    }
    return nd;
}

// The last label at or before the place where the run starts or goes on. Null if there is none.
static const char *label_of(const npc_data *nd, const script_state *state) {
    if (nd->subtype != NPCTYPE_SCRIPT || nd->u.scr.script != state->script) {
        return nullptr;
    }
    const npc_label_list *last = nullptr;
    for (int i = 0; i < nd->u.scr.label_list_num; i++) {
        const npc_label_list *label = &nd->u.scr.label_list[i];
        if (label->pos <= state->pos && (last == nullptr || label->pos > last->pos)) {
            last = label;
        }
    }
    return last == nullptr ? nullptr : last->name;
}

// The thousands of OnInit that a start or a reload runs are part of that.
static Scope on_script(script_state *state) {
    if (state == nullptr || cost_is_suspended) {
        return Scope();
    }
    const npc_data *nd = map_id2nd(state->oid);
    if (nd == nullptr || nd == fake_nd) {
        return until_done(item_script_begin(map_of(map_id2bl(state->rid))));
    }
    // A floating NPC is on no map, and where its player happens to stand is not to blame.
    const npc_data *source = source_of(nd);
    const char *label = label_of(nd, state);
    return until_done(npc_script_begin(source->exname, label, source->path, map_of(unit(nd))));
}

static Scope on_reload() {
    job reload = lifecycle_reload_begin();
    return Scope([reload] { lifecycle_reload_end(reload); });
}

static void add_script_hooks(Hooks &table) {
    table.script = on_script;
    table.reload = on_reload;
    table.file_loaded = content_file_loaded;
    table.file_dropped = content_file_dropped;
}
