// Follows the main loop: its rounds, and the packets and commands that it handles.

static Scope on_waiting() {
    settle_kill();
    main_loop_handles(doing());
    main_loop_waits();
    return Scope([] {
        // The server asks next why the wait ended.
        int wait_error = errno;
        main_loop_wakes();
        errno = wait_error;
    });
}

// Called for every client in every round, mostly with nothing to read.
static Scope on_client_input(int connection) {
    client_parser = session[connection]->func_parse;
    if (RFIFOREST(connection) == 0) {
        return Scope();
    }
    return timed(UNNAMED, map_of(player_on(connection)), PHASE_PACKETS);
}

static void on_packet(int number, const char *(*purpose)(uint16_t number), int connection) {
    maplens_activity name = name_of_packet((uint16_t)number, purpose);
    main_loop_handles(cost_doing(name, map_of(player_on(connection)), PHASE_PACKETS));
}

static Scope on_char_server_input(int connection) {
    if (!session_isValid(connection) || RFIFOREST(connection) == 0) {
        return Scope();
    }
    doing reading = {};
    reading.activity = name_of_char_server_input();
    doing before = main_loop_handles(reading);
    return Scope([before] { main_loop_handles(before); });
}

static Scope until_done(named_work work) {
    return Scope([work] { named_work_end(work); });
}

static Scope on_command(const char *name) {
    return until_done(command_begin(name));
}

static void add_request_hooks(Hooks &table) {
    table.waiting = on_waiting;
    table.client_input = on_client_input;
    table.packet = on_packet;
    table.char_server_input = on_char_server_input;
    table.command = on_command;
}
