//! Which column is taken for what, and what happens where two could be.

use maplens_input::{Action, Field, HistoryKind, KillValue, ReadOptions};
use maplens_spool::{Measure, PlayerKey};

use crate::catalogs;
use crate::reader::*;

/// A file whose rows all have the same time, in a first column.
fn at_one_time(header: &str, rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!("1741975200,{row}\n")).collect();
    format!("time,{header}\n{rows}")
}

fn counts(file: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reading, String> {
    history(HistoryKind::Counts, file, options)
}

#[test]
fn the_report_says_which_column_was_taken_for_what() {
    let json = r#"{"ts":1741975200,"level":3,"char_id":7,"last_map":"harbor"}"#;
    for file in ["ts,level,char_id,last_map\n1741975200,3,7,harbor\n", json] {
        let report = polls(file, &options()).unwrap().report;
        let expected = [(Field::Time, "ts"), (Field::Map, "last_map"), (Field::Player, "char_id")];
        assert_eq!(report.columns, expected.map(|(field, name)| (field, name.to_owned())));
        assert_eq!(report.unused_columns, ["level"]);
    }
}

#[test]
fn a_location_that_disagrees_with_the_world_beside_it_is_refused() {
    let file = at_one_time("player,world,location", &["Ada,overworld,mill", "Bo,overworld,spawn"]);
    assert_says(&polls(&file, &skipping()).unwrap_err(), &["--map-column \"world\""]);
    assert_eq!(polls(&file, &naming(Field::Map, "world")).unwrap().map_count, 1);
}

#[test]
fn coordinates_are_not_taken_for_maps() {
    for position in ["\"10,64,-3\"", "10 64 -3", "\"(10.5, 64.0)\"", "x=10 y=64", "harbor 150 180"]
    {
        let file = at_one_time("player,location", &[&format!("Ada,{position}")]);
        assert_says(&polls(file, &skipping()).unwrap_err(), &["a position", "--map-column"]);
    }
    let file = at_one_time("player,location", &["Ada,Sector 7"]);
    assert_eq!(polls(file, &options()).unwrap().maps(), ["Sector 7"]);
}

#[test]
fn an_id_beside_its_name_is_one_reading() {
    let file =
        at_one_time("player,zone_id,zone_name", &["Ada,1,harbor", "Bo,2,cave", "Cy,1,harbor"]);
    assert_eq!(polls(file, &options()).unwrap().maps(), ["harbor", "cave", "harbor"]);
}

#[test]
fn a_zone_within_a_larger_map_is_refused() {
    let file = at_one_time("player,map_id,zone", &["Ada,0,12", "Bo,0,40"]);
    assert_says(&polls(file, &options()).unwrap_err(), &["--map-column \"map_id\""]);
}

#[test]
fn an_account_with_two_characters_is_not_taken_for_one_player() {
    let csv = at_one_time("account_id,name,last_map", &["10,Ada,harbor", "10,AdaShop,harbor"]);
    let json = ["Ada", "AdaShop"]
        .map(|name| format!(r#"{{"time":1741975200,"name":"{name}","user":10,"map":"harbor"}}"#));
    for file in [csv, json.join("\n")] {
        assert_says(&polls(&file, &skipping()).unwrap_err(), &["--player-column \"name\""]);
        let listed = ["Ada", "AdaShop"].map(|name| Action::Listed(PlayerKey::default().hash(name)));
        assert_eq!(polls(&file, &naming(Field::Player, "name")).unwrap().actions(), listed);
    }
}

#[test]
fn a_renamed_character_keeps_its_id() {
    let file = at_one_time("char_id,name,map", &["7,Ada,harbor", "7,Adele,harbor"]);
    assert_eq!(polls(file, &options()).unwrap().report.rows, 2);
}

#[test]
fn two_columns_of_different_times_are_refused() {
    let file = "NOW(),created_at,char_id,map\n2025-03-14 18:00:00,2021-06-01 09:00:00,7,harbor\n";
    assert_says(&polls(file, &options()).unwrap_err(), &["--time-column \"NOW()\""]);
}

#[test]
fn two_spellings_of_one_time_are_one_reading() {
    let file = "ts,datetime,date,char_id,map\n1741975200,2025-03-14 18:00:00,2025-03-14,7,harbor\n";
    assert_eq!(polls(file, &options()).unwrap().facts[0].time, at("2025-03-14T18:00:00Z"));
}

#[test]
fn two_different_counts_are_refused() {
    let file = at_one_time("map,population,users", &["harbor,900,4"]);
    assert_says(&counts(file, &options()).unwrap_err(), &["--count-column \"users\""]);
}

#[test]
fn offline_characters_are_left_out_of_their_poll() {
    for (heading, on, off) in
        [("online", "1", "0"), ("is_online", "true", "false"), ("status", "Online", "Offline")]
    {
        let rows =
            [format!("Ada,harbor,{on}"), format!("Cy,attic,{off}"), format!("Di,attic,{off}")];
        let file =
            at_one_time(&format!("name,map,{heading}"), &rows.each_ref().map(String::as_str));
        let reading = polls(file, &options()).unwrap();
        assert_eq!(reading.report.left_out, [(2, "of players who were offline")]);
        assert_eq!(reading.actions(), [Action::Listed(PlayerKey::default().hash("Ada"))]);
    }
}

#[test]
fn a_poll_of_offline_characters_found_nobody() {
    let file = at_one_time("name,map,online", &["Cy,attic,0", "Di,attic,0"]);
    assert_eq!(polls(file, &options()).unwrap().actions(), [Action::Nobody]);
}

#[test]
fn a_servers_address_is_not_taken_for_an_instance() {
    for address in ["localhost:9940", "192.0.2.1:26000", "game-1.example.org:9100", "192.0.2.1"] {
        let file = at_one_time("instance,map,value", &[&format!("{address},harbor,4")]);
        assert_says(&counts(&file, &skipping()).unwrap_err(), &["--server-column \"instance\""]);
        let fact = counts(&file, &naming(Field::Server, "instance")).unwrap().facts.remove(0);
        assert_eq!(fact.server, address);
        assert_eq!(fact.instance, None);
    }
}

#[test]
fn an_instance_that_holds_every_map_needs_a_flag() {
    let file = at_one_time("instance,map,value", &["eu1,harbor,4", "eu1,cave,0"]);
    assert_says(&counts(&file, &options()).unwrap_err(), &["every map", "--instance-column none"]);
    let instance = |name| counts(&file, &naming(Field::Instance, name)).unwrap().facts[0].instance;
    assert_eq!(instance("none"), None);
    assert!(instance("instance").is_some());
}

#[test]
fn mob_ids_are_not_taken_for_counts_of_kills() {
    for player in ["1", ""] {
        let rows = [1002, 1113].map(|mob| format!("kill,field,{player},{mob}"));
        let file = at_one_time("event,map,player,value", &rows.each_ref().map(String::as_str));
        assert_says(&events(&file, &skipping()).unwrap_err(), &["--kill-value id"]);
        for (kind, expected) in [(KillValue::Id, [1, 1]), (KillValue::Count, [1002, 1113])] {
            let stated = ReadOptions { kill_value: Some(kind), ..options() };
            let kills = expected.map(|count| Action::Measure(Measure::MobKills, count));
            assert_eq!(events(&file, &stated).unwrap().actions(), kills);
        }
    }
}

#[test]
fn a_misspelt_optional_column_is_refused_until_a_flag_says_what_it_is() {
    let expected = events(EVENTS, &options()).unwrap().facts;
    for heading in ["wieght", "Weight (ticks)"] {
        let file = EVENTS.replace("weight", heading);
        assert_says(&events(&file, &options()).unwrap_err(), &[heading, "--weight-column none"]);
        assert_eq!(events(&file, &naming(Field::Weight, heading)).unwrap().facts, expected);
        assert!(events(&file, &naming(Field::Weight, "none")).is_ok());
    }
}

#[test]
fn a_row_without_a_server_among_rows_with_one_needs_the_flag() {
    let file = at_one_time("server,event", &[",start", "east,stop"]);
    let unstated = ReadOptions { default_server: None, ..options() };
    assert_says(&events(&file, &unstated).unwrap_err(), &["line 2 names no server", "--server"]);
    assert_eq!(events(&file, &options()).unwrap().facts[0].server, "main");
}

#[test]
fn one_server_in_two_spellings_is_refused() {
    for other in ["East", "east.", "ｅａｓｔ"] {
        let file = at_one_time("server,event", &["east,start", &format!("{other},stop")]);
        assert_says(&events(file, &options()).unwrap_err(), &["\"east\" and", other, "--query"]);
    }
}

#[test]
fn an_id_that_a_program_respelled_is_the_same_player() {
    let expected = polls(POLLS, &options()).unwrap().facts;
    for spelling in ["101.0", "\"101,00\"", "１０１", "1.01E+02"] {
        assert_eq!(polls(POLLS.replacen("101", spelling, 1), &options()).unwrap().facts, expected);
    }
}

#[test]
fn a_catalog_whose_chosen_column_repeats_is_refused() {
    let message = catalogs::read("zone,area\nMarsh,Ford\nMarsh,Crypt\n").unwrap_err();
    assert_says(&message, &["--map-column \"area\""]);
}
