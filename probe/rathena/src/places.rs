//! Where each hook goes. `hooks/hooks.h` has the macros.

/// A place in one of the server's functions.
pub struct Place {
    /// The function's name, and any that older trees have for it.
    pub function: &'static [&'static str],
    pub spot: Spot,
    /// C++. In it, `{0}` and so on are the function's parameters, or the call's arguments, and `{all}`
    /// is the whole list. A named group of the call's pattern is given by its name.
    pub hook: &'static str,
}

#[derive(Clone, Copy)]
pub enum Spot {
    /// Before the first statement.
    Start,
    /// Around every call that the function makes to something.
    Call { what: &'static str, pattern: &'static str },
}

/// The file that defines this function gets all of maplens' own code.
pub const INITIALIZE: &[&str] = &["MapServer::initialize", "do_init"];

/// The server's own files for extra commands, and the line that each gets.
pub const COMMAND_LINES: [(&str, &str); 2] = [
    ("src/custom/atcommand.inc", "ACMD_FUNC(maplens) { return maplens::status_command(fd); }"),
    ("src/custom/atcommand_def.inc", "ACMD_DEF(maplens),"),
];

const fn start(function: &'static [&'static str], hook: &'static str) -> Place {
    Place { function, spot: Spot::Start, hook }
}

const fn call(function: &'static [&'static str], spot: Spot, hook: &'static str) -> Place {
    Place { function, spot, hook }
}

const fn named(function: &'static str) -> Spot {
    Spot::Call { what: function, pattern: function }
}

const TABLE_ENTRY: &str = r"(?<table>\w+)\[(?<index>\w+)\]\.func";
const TIMER: Spot = Spot::Call { what: "a timer's function", pattern: TABLE_ENTRY };
const PACKET: Spot = Spot::Call { what: "a packet's handler", pattern: TABLE_ENTRY };
const COMMAND: Spot = Spot::Call { what: "a command's function", pattern: r"(?<entry>\w+)->func" };
const WAIT: Spot =
    Spot::Call { what: "select or epoll_wait", pattern: "sSelect|select|epoll_wait" };

const PREPARE: &str = "MAPLENS_DURING(prepare({0}, {1}))";

pub const PLACES: &[Place] = &[
    // The start and the end.
    start(INITIALIZE, "auto maplens_scope = maplens::initializing({0}, {1});"),
    call(INITIALIZE, named("do_init_npc"), "maplens::maps_loaded()"),
    start(&["MapServer::finalize", "do_final"], "MAPLENS_TELL(stopping());"),
    // The main loop.
    call(&["do_sockets"], WAIT, "MAPLENS_DURING(waiting())"),
    call(&["do_timer"], TIMER, "MAPLENS_TIMER({table}, {index})"),
    start(&["clif_parse"], "MAPLENS_SCOPE(client_input({0}));"),
    call(&["clif_parse"], PACKET, "MAPLENS_PACKET({table}, {index}, {0})"),
    start(&["chrif_parse"], "MAPLENS_SCOPE(char_server_input({0}));"),
    call(&["is_atcommand"], COMMAND, "MAPLENS_DURING(command({entry}->command))"),
    start(&["RFIFOSKIP"], "MAPLENS_TELL(packet_in({0}, {1}));"),
    start(&["WFIFOSET"], "MAPLENS_TELL(packet_out({0}, {1}));"),
    // Queries.
    start(&["Sql_QueryV"], "MAPLENS_SCOPE(query_format({1}, {2}));"),
    start(&["Sql_QueryStr"], "MAPLENS_SCOPE(query({1}));"),
    call(&["SqlStmt::PrepareV", "SqlStmt_PrepareV"], named("mysql_stmt_prepare"), PREPARE),
    call(&["SqlStmt::PrepareStr", "SqlStmt_PrepareStr"], named("mysql_stmt_prepare"), PREPARE),
    call(
        &["SqlStmt::Execute", "SqlStmt_Execute"],
        named("mysql_stmt_execute"),
        "MAPLENS_DURING(execute({0}))",
    ),
    // Scripts.
    start(&["run_script_main"], "MAPLENS_SCOPE(script({0}));"),
    start(&["npc_reload"], "MAPLENS_SCOPE(reload());"),
    start(&["npc_parsesrcfile"], "MAPLENS_TELL(file_loaded({0}));"),
    start(&["npc_unloadfile"], "MAPLENS_TELL(file_dropped({0}));"),
    // Players.
    start(&["map_addblock"], "MAPLENS_SCOPE(placing(maplens::unit({0})));"),
    start(&["pc_setpos"], "MAPLENS_SCOPE(warping(maplens::unit({0})));"),
    start(&["map_deliddb"], "MAPLENS_TELL(removed(maplens::unit({0})));"),
    start(&["clif_process_message"], "MAPLENS_TELL(talked(maplens::unit({0})));"),
    start(&["npc_scriptcont"], "MAPLENS_TELL(talked(maplens::unit({0})));"),
    start(&["npc_click"], "MAPLENS_NPC_CLICK({0}, npc_click({all}));"),
    start(&["mob_dead"], "MAPLENS_SCOPE(mob_killed(maplens::unit({0}), maplens::unit({1})));"),
    start(&["mob_revive"], "MAPLENS_TELL(mob_revived(maplens::unit({0})));"),
    // Bosses, evictions and instances.
    start(
        &["mob_spawn"],
        "if (MAPLENS_ASK(holds_back(maplens::unit({0})))) { return 1; } \
         MAPLENS_SCOPE(spawning(maplens::unit({0})));",
    ),
    start(&["mob_setdelayspawn"], "MAPLENS_SCOPE(setting_respawn(maplens::unit({0})));"),
    start(&["map_spawnmobs"], "if (MAPLENS_ASK(takes_first_player({0}))) { return; }"),
    start(&["map_removemobs"], "if (MAPLENS_ASK(takes_last_player({0}))) { return; }"),
    start(&["map_addmap2db"], "MAPLENS_TELL(map_added({0}->m));"),
    start(&["map_delinstancemap"], "MAPLENS_SCOPE(closing_instance({0}));"),
    // The callbacks in which one timer works for many maps.
    start(&["mob_ai_sub_foreachclient"], "MAPLENS_SCOPE(mobs_near(maplens::unit({0})));"),
    start(&["mob_ai_sub_lazy"], "MAPLENS_LAZY_TURN({0});"),
    start(&["pet_ai_sub_foreachclient"], "MAPLENS_SCOPE(pet_of(maplens::unit({0})));"),
    start(&["status_natural_heal"], "MAPLENS_SCOPE(healing(maplens::unit({0})));"),
    start(
        &["skill_unit_timer_sub"],
        "MAPLENS_SCOPE(skill_on_ground(maplens::unit((struct skill_unit *)db_data2ptr({1}))));",
    ),
    start(
        &["battle_delay_damage_sub"],
        "MAPLENS_SCOPE(delayed_damage({3} ? ((struct delay_damage *){3})->target_id : 0));",
    ),
];
