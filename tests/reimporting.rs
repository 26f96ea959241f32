//! An import recounts only the days near its rows. The store must still end up as if all the rows
//! had come at once.

use std::fs;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{Sandbox, TestStore};

const FIRST_MIDNIGHT: i64 = 1_772_323_200;
const DAYS: usize = 7;

const KINDS: [(&str, &str); 4] = [
    ("events", "time,event,map,player,value"),
    ("presence --interval 4h --trust-interval", "time,player,map"),
    ("stays", "entry,exit,player,map"),
    ("counts --interval 4h --trust-interval", "time,map,count"),
];

/// A day's rows. Some days are missing, and each has maps that others lack.
fn random_day(kind: &str, day: usize, restarts: bool, rng: &mut ChaCha8Rng) -> String {
    let mut rows = String::new();
    let mut time = FIRST_MIDNIGHT + day as i64 * 86_400;
    let end = time + 86_400;
    while {
        time += rng.random_range(1..20_000);
        time < end
    } {
        let player = rng.random_range(0..3);
        let map = format!("map{}", rng.random_range(0..day + 3));
        rows += &match (kind.split(' ').next(), rng.random_range(0..12)) {
            (Some("events"), 0) if restarts => format!("{time},start\n"),
            (Some("events"), 1) if restarts => format!("{time},stop\n"),
            (Some("events"), 2) => format!("{time},boss_kill,{map}\n"),
            (Some("events"), 3..6) => format!("{time},enter,{map},{player}\n"),
            (Some("events"), _) => {
                format!("{time},enter,{map},{player}\n{time},leave,{map},{player}\n")
            }
            (Some("presence"), _) => format!("{time},{player},{map}\n"),
            (Some("stays"), length) => {
                format!("{time},{},{player},{map}\n", time + length * length * 900)
            }
            (_, 11) => format!("{time},{map},-1\n"),
            (_, count) => format!("{time},{map},{count}\n"),
        };
    }
    rows
}

/// The rows that come before a correction's first for their server, or after its last.
fn outside_span_of(correction: &str, rows: &str) -> String {
    let server_and_time = |row: &str| Vec::from_iter(row.split(',').take(2).map(str::to_owned));
    let is_outside = |row: &&str| {
        let ours = server_and_time(row);
        let theirs = correction.lines().map(server_and_time).filter(|theirs| theirs[0] == ours[0]);
        theirs.clone().all(|theirs| theirs < ours) || theirs.clone().all(|theirs| theirs > ours)
    };
    rows.lines().filter(is_outside).flat_map(|row| [row, "\n"]).collect()
}

/// Two stores whose rows can be compared, since they hash players alike.
fn with_one_key() -> [Sandbox; 2] {
    let first = Sandbox::with_events("2026-01-01T00:00:00Z,s,enter,town,ann");
    first.ok("db remove --server s --yes");
    let second = Sandbox::new();
    let mut copy = first.command("db copy --to");
    assert!(copy.arg(&second.store.location).output().unwrap().status.success());
    fs::copy(first.path("maplens-player.key"), second.path("maplens-player.key")).unwrap();
    [first, second]
}

fn derived_rows(store: &TestStore) -> Vec<Vec<Vec<String>>> {
    let sorted = |table| {
        let mut rows = store.sql(&[&format!("SELECT * FROM maplens.{table}")]);
        rows.sort();
        rows
    };
    [
        "map_days",
        "server_days",
        "observed_spans",
        "stall_reports",
        "run_maps",
        "boss_events",
        "player_days",
        "map_flows",
    ]
    .map(sorted)
    .into()
}

#[test]
fn days_imported_in_any_order_or_replaced_give_the_store_of_one_import() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    for (kind, header) in KINDS {
        let [pieces, whole] = with_one_key();
        // Each server is a history of its own, so that one import tries many.
        let servers = 0..8;
        let mut random_days = |day: usize| -> String {
            let of_server = |server: usize| {
                let rows =
                    random_day(kind, (day + server) % DAYS, server.is_multiple_of(2), &mut rng);
                rows.lines().map(|row| format!("s{server},{row}\n")).collect::<String>()
            };
            servers.clone().map(of_server).collect()
        };
        let mut days: Vec<String> = (0..DAYS).map(&mut random_days).collect();
        let correction = random_days(0);
        let import = |sandbox: &Sandbox, files: &[&String]| {
            for (number, rows) in files.iter().enumerate() {
                sandbox.write(&format!("{number}.csv"), format!("server,{header}\n{rows}"));
            }
            let files = String::from_iter((0..files.len()).map(|number| format!("{number}.csv ")));
            sandbox.ok(&format!("import {kind} {files}"));
        };
        let mut shuffled = Vec::from_iter(&days);
        shuffled.shuffle(&mut rng);
        shuffled.chunks(2).for_each(|files| import(&pieces, files));
        pieces.write("correction.csv", format!("server,{header}\n{correction}"));
        pieces.ok(&format!("import {kind} correction.csv --replace"));
        days[0] = outside_span_of(&correction, &days[0]) + &correction;
        import(&whole, &[&days.concat()]);
        for (found, expected) in derived_rows(&pieces.store).iter().zip(derived_rows(&whole.store))
        {
            let odd = found.iter().find(|row| !expected.contains(row));
            let lost = expected.iter().find(|row| !found.contains(row));
            assert!(*found == expected, "{kind}: has {odd:?}, lacks {lost:?}");
        }
    }
}

#[test]
fn an_old_day_leaves_the_later_days_unread_and_joins_their_run() {
    let visit = |day: u32| {
        format!(
            "2026-03-{day:02}T10:00:00Z,s,enter,town,ann\n2026-03-{day:02}T11:00:00Z,s,leave,town,ann\n"
        )
    };
    let [sandbox, whole] = with_one_key();
    sandbox.import_events(&(2..=9).map(visit).collect::<String>());
    // Reading any of these would fail the import.
    sandbox.store.sql(&["UPDATE maplens.imported_rows SET content = (SELECT totals FROM maplens.server_days WHERE day = '2026-03-09') WHERE day > '2026-03-03'"]);
    sandbox.import_events(&visit(1));
    whole.import_events(&(1..=9).map(visit).collect::<String>());
    assert!(derived_rows(&sandbox.store) == derived_rows(&whole.store));
}

#[test]
fn the_next_command_removes_the_scratch_folder_of_a_killed_import_and_nothing_else() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::duckdb(&sandbox.path("store.duckdb"));
    sandbox.import_events("2026-03-01T10:00:00Z,s,enter,town,ann");
    let files = [
        "store.duckdb.41.tmp/duckdb_temp_storage_DEFAULT-0.tmp",
        "store.duckdb.2025.tmp/notes.txt",
        "other.duckdb.41.tmp/duckdb_temp_storage_DEFAULT-0.tmp",
    ];
    for file in files {
        fs::create_dir(sandbox.path(file).parent().unwrap()).unwrap();
        sandbox.write(file, "spilled");
    }
    sandbox.ok("status");
    assert!(!sandbox.path("store.duckdb.41.tmp").exists());
    assert!(files[1..].iter().all(|file| sandbox.path(file).exists()));
}

#[test]
fn a_file_that_is_wholly_known_writes_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.store = TestStore::duckdb(&sandbox.path("store.duckdb"));
    let rows = "2026-03-01T10:00:00Z,s,enter,town,ann\n2026-03-02T10:00:00Z,s,stop";
    sandbox.import_events(rows);
    let before = fs::read(sandbox.path("store.duckdb")).unwrap();
    sandbox.import_events(rows);
    assert!(fs::read(sandbox.path("store.duckdb")).unwrap() == before);
}
