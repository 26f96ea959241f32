// Starts maplens with the map server, and stops it.

// The script checker and the navigation generator are built from the same files.
static bool is_serving;

static TIMER_FUNC(on_beat) {
    lifecycle_beat();
    return 0;
}

static void on_stopping() {
    settle_kill();
    hooks() = nullptr;
    lifecycle_stop();
}

Scope initializing(int argc, char **argv) {
#ifndef MAP_GENERATOR
    is_serving = std::find(argv, argv + argc, std::string("--run-once")) == argv + argc;
#endif
    return Scope([] {
        if (is_serving && lifecycle_online()) {
            add_timer_func_list(on_beat, "maplens_beat");
            add_timer_interval(gettick() + BEAT_MS, on_beat, 0, 0, BEAT_MS);
            main_loop_wakes();
        }
    });
}

void maps_loaded() {
    if (!is_serving) {
        return;
    }
    std::string failure = load_library();
    snprintf(recording_failure, sizeof recording_failure, "%s", failure.c_str());
    if (!failure.empty() || !lifecycle_start()) {
        return;
    }
    static Hooks table;
    table.stopping = on_stopping;
    add_session_hooks(table);
    add_count_hooks(table);
    add_mob_hooks(table);
    add_timer_hooks(table);
    add_request_hooks(table);
    add_query_hooks(table);
    add_script_hooks(table);
    hooks() = &table;
}

int status_command(int connection) {
    tell_status(connection);
    return 0;
}
