//! Only what was observed counts, it counts once, and it tells of no player.

mod coverage;
mod damage;
mod map_processes;
mod mistakes;
mod overlap;
mod privacy;
mod stays;

use std::collections::BTreeMap;

use maplens_probe::Config;
use serde_json::Value;

use crate::sandbox::{Host, Ran, Sandbox, map, names, time};

/// Imports a table, whose rows may be indented. `words` are the kind and any flags.
#[track_caller]
fn import(sandbox: &Sandbox, words: &str, table: &str) -> Ran {
    write_table(sandbox, table);
    sandbox.ok(&format!("import {words} table.csv"))
}

fn write_table(sandbox: &Sandbox, table: &str) {
    sandbox.write("table.csv", String::from_iter(table.lines().flat_map(|row| [row.trim(), "\n"])));
}

#[track_caller]
fn usage(sandbox: &Sandbox, name: &str) -> Value {
    map(&sandbox.json("maps"), name).clone()
}

/// The maps that were never visited, and those that were not observed.
#[track_caller]
fn unvisited(sandbox: &Sandbox) -> [String; 2] {
    assert_views_agree(sandbox);
    let answer = sandbox.json("never-visited");
    ["maps", "not_observed"].map(|list| names(&answer[list]).join(" "))
}

/// The views give each map's observed and played time, and the unvisited maps, as the commands do.
#[track_caller]
fn assert_views_agree(sandbox: &Sandbox) {
    let sql = "SELECT map, SUM(observed_minutes), SUM(player_minutes) FROM maplens.daily_usage GROUP BY map";
    let figures = |row: &[String]| [&row[1], &row[2]].map(|cell| cell.parse::<f64>().unwrap());
    let rows = sandbox.store.sql(&[sql]);
    let of_views = BTreeMap::from_iter(rows.iter().map(|row| (row[0].as_str(), figures(row))));
    let answer = sandbox.json("maps");
    let of_commands = answer["maps"].as_array().unwrap().iter().filter_map(|map| {
        let figures = [map["observed_minutes"].as_f64()?, map["player_minutes"].as_f64()?];
        Some((map["map"].as_str()?, figures))
    });
    assert_eq!(of_views, of_commands.collect());

    let mut of_view = sandbox.store.sql(&["SELECT map FROM maplens.never_visited"]).concat();
    let answer = sandbox.json("never-visited");
    let mut of_command = names(&answer["maps"]);
    of_view.sort();
    of_command.sort();
    assert_eq!(of_view, of_command);
}

/// A probed server on which players 1 to 3 are in town for 20 minutes, with a tick of 5 ms.
fn play_visit(config: Config, at: &str) {
    let host = Host::start_with(config, time(at));
    let town = host.probe.register("town");
    (1..=3).for_each(|player| town.enter(player));
    town.tick(std::time::Duration::from_millis(5));
    host.pass_minutes(20);
    (1..=3).for_each(|player| town.leave(player));
    host.probe.shutdown();
}

fn config(sandbox: &Sandbox) -> Config {
    Config::new(sandbox.path("spool"), "map-1")
}
