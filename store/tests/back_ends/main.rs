//! What a store promises, on whichever back end the suite is run against.
#![allow(clippy::unwrap_used)]

mod live_commits;
mod sections;
#[allow(dead_code, reason = "the end-to-end tests use more of it")]
#[path = "../../../tests/sandbox/store.rs"]
mod test_store;

use std::sync::Barrier;

use chrono_tz::Tz;
use maplens_store::{ImportSource, ImportedPart, Result, Store, StoreError, World};
use maplens_summary::{
    Batch, BossChange, BossEvent, Calendar, Day, DayRows, HOUR_MS, MapDayKey, MapName, Naming,
    Origin, Parts, RunKey, ServerDayKey, Span, Timestamp, Window,
};
use tempfile::TempDir;
use test_store::TestStore;

const ALL_TIME: Window = Window { from: Day::MIN, to: Day::MAX };

fn scratch() -> (TestStore, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (TestStore::new(folder.path()), folder)
}

fn open(scratch: &TestStore) -> Store {
    Store::open_or_create(&scratch.parsed(), None).unwrap()
}

fn june(day: u32) -> Day {
    Day::from_ymd_opt(2026, 6, day).unwrap()
}

fn noon(day: u32) -> Timestamp {
    Calendar::UTC.span_of(june(day)).start + 12 * HOUR_MS
}

/// One visit at noon, in an hour that a run observed.
fn visit(server: &str, run: i64, map: &str, day: u32) -> Batch {
    let map = MapName::new(map).unwrap();
    let time = noon(day);
    let day = june(day);
    let run = RunKey { server: server.into(), origin: Origin::Probe, run };
    let mut batch = Batch::default();
    batch.maps.entry(map.clone()).or_default();
    batch
        .registrations
        .entry(run.clone())
        .or_default()
        .insert(map.clone(), Naming { day, added_at: None });
    let server = run.server.clone();
    let origin = run.origin;
    let key = MapDayKey { day, server, origin, content_version: "".into(), map };
    let totals = &mut batch.map_days.entry(key).or_default().totals;
    totals.visits = 1;
    totals.last_visit = Some(time + 7);
    let key = ServerDayKey { day, run, content_version: "".into() };
    batch.server_days.entry(key).or_default().observed.insert(Span::new(time, time + HOUR_MS));
    batch
}

fn days(world: &mut World<'_>) -> Result<Vec<DayRows>> {
    let mut days = Vec::new();
    world.scan(ALL_TIME, Parts::ALL, |day| Result::<()>::Ok(()).map(|()| days.push(day)))?;
    Ok(days)
}

fn visits(world: &mut World<'_>) -> Result<u64> {
    Ok(days(world)?.iter().flat_map(|day| &day.maps).map(|(_, day)| day.totals.visits).sum())
}

#[test]
fn awkward_and_longest_names_stay_apart_and_come_back_unchanged() {
    let (scratch, _folder) = scratch();
    let longest = "龍".repeat(200);
    let widest = "🐉".repeat(100);
    let names =
        ["a", "A", "á", "ａ", "O'Neil", "?", "@P1", "1.14", "--", "🐉", "🐲", &longest, &widest];
    let mut expected = Batch::default();
    let mut store = open(&scratch);
    for name in names {
        expected.absorb(visit(name, i64::MIN, name, 1));
        store.write(&longest, |world| world.add(visit(name, i64::MIN, name, 1))).unwrap();
    }
    let (stored, maps, runs) = store
        .read(&longest, |w| Result::<_>::Ok((days(w)?, w.maps()?, w.registrations(ALL_TIME)?)))
        .unwrap();
    assert_eq!(stored[0].maps, Vec::from_iter(expected.map_days));
    assert_eq!(stored[0].servers, Vec::from_iter(expected.server_days));
    assert_eq!(runs, expected.registrations);
    assert!(maps.keys().map(MapName::spelling).eq(expected.maps.keys().map(MapName::spelling)));
    assert_eq!(store.worlds().unwrap(), [longest.as_str()]);
}

#[test]
fn blobs_of_any_size_come_back_unchanged() {
    let (scratch, _folder) = scratch();
    let source = ImportSource { server: "s", origin: Origin::Events };
    let mut store = open(&scratch);
    for len in [0, 1, 8000, 8001, 65_535, 65_536, 3_000_000] {
        let part = ImportedPart { day: june(1), number: len };
        let content: Vec<u8> = (0..len).map(|index| (index % 251) as u8).collect();
        store
            .write("w", |world| {
                world.add_imported_parts([(source, part, &content[..])].into_iter())
            })
            .unwrap();
        assert!(store.read("w", |world| world.imported_part(source, part)).unwrap() == content);
    }
}

#[test]
fn a_day_too_large_for_a_bulk_load_is_stored_beside_the_others() {
    let (scratch, _folder) = scratch();
    let mut batch = visit("s", 1, "busy", 1);
    let busy = batch.map_days.values_mut().next().unwrap();
    busy.occupied = (0..40_000).map(|n| Span::new(noon(1) + 2 * n, noon(1) + 2 * n + 1)).collect();
    batch.absorb(visit("s", 1, "quiet", 1));
    let mut store = open(&scratch);
    store.write("w", |world| world.add(batch.clone())).unwrap();
    assert!(store.read("w", days).unwrap()[0].maps == Vec::from_iter(batch.map_days));
}

#[test]
fn a_scan_gives_each_day_once_and_in_order_even_one_without_its_servers_row() {
    let (scratch, _folder) = scratch();
    let stored = [1, 2, 3, 7, 8, 9, 10, 11, 12, 19, 20, 29, 30];
    let mut batch = Batch::default();
    stored.iter().for_each(|day| batch.absorb(visit("s", 1, "town", *day)));
    let unlisted = [june(3), june(20), june(30)];
    batch.server_days.retain(|key, _| !unlisted.contains(&key.day));
    let mut store = open(&scratch);
    store.write("w", |world| world.add(batch)).unwrap();
    let read = store.read("w", days).unwrap();
    let read = Vec::from_iter(read.iter().map(|it| (it.day, it.servers.len(), it.maps.len())));
    assert_eq!(read, stored.map(june).map(|day| (day, usize::from(!unlisted.contains(&day)), 1)));
}

#[test]
fn a_failed_write_keeps_nothing_and_the_store_stays_usable() {
    let (scratch, _folder) = scratch();
    let mut store = open(&scratch);
    let numbered = |day| {
        let frames = [(u64::MAX, [Span::new(0, 5)].into_iter().collect())].into();
        Batch { frames, ..visit("s", 1, "town", day) }
    };
    store.write("w", |world| world.add(numbered(1))).unwrap();
    let again = store.write("w", |world| {
        world.add(visit("s", 1, "town", 2))?;
        world.add(numbered(3))
    });
    assert!(matches!(again, Err(StoreError::AlreadyCollected)));
    assert_eq!(store.read("w", visits).unwrap(), 1);
}

#[test]
fn opening_makes_no_store() {
    let (scratch, _folder) = scratch();
    let location = scratch.parsed();
    assert!(Store::open(&location, None).unwrap().is_none());
    assert!(Store::open_or_create(&location, None).unwrap().is_new());
}

#[test]
fn a_store_keeps_its_first_time_zone() {
    let (scratch, _folder) = scratch();
    let location = scratch.parsed();
    assert!(Store::open_or_create(&location, Some(Tz::Asia__Kolkata)).unwrap().is_new());
    assert_eq!(open(&scratch).calendar(), Calendar(Tz::Asia__Kolkata));
    assert!(matches!(Store::open(&location, Some(Tz::UTC)), Err(StoreError::OtherTimezone { .. })));
}

#[test]
fn pruning_keeps_last_visits_open_deadlines_and_the_maps_of_running_servers() {
    let (scratch, _folder) = scratch();
    let boss = |spawn: &str, day, change| BossEvent {
        at: noon(day),
        order: 0,
        server: "s".into(),
        map: MapName::new("lair").unwrap(),
        on_instance: false,
        spawn: spawn.into(),
        change,
    };
    let until = |day| BossChange::Killed { respawn_at: Some(noon(day)) };
    let kept = [boss("slow", 1, until(8)), boss("slow", 2, BossChange::Spawned)];
    let dropped = [boss("quick", 1, until(2)), boss("quick", 2, BossChange::Spawned)];
    let mut batch = visit("s", 1, "ended", 1);
    batch.absorb(visit("s", 2, "lair", 2));
    batch.absorb(visit("s", 2, "town", 3));
    batch.boss_events = kept.iter().chain(&dropped).map(|e| (Origin::Probe, e.clone())).collect();
    let mut store = open(&scratch);
    for world in ["w", "other"] {
        store.write(world, |world| world.add(batch.clone())).unwrap();
    }

    store.write("w", |world| world.prune(june(3))).unwrap();

    assert_eq!(store.read("w", |world| world.stored_days()).unwrap(), Some(Window::day(june(3))));
    assert_eq!(store.read("w", |world| world.boss_events(june(9))).unwrap(), kept);
    let maps = store.read("w", |world| world.maps()).unwrap();
    let last_visits: Vec<_> = maps.values().map(|facts| facts.last_pruned_visit).collect();
    assert_eq!(last_visits, [Some(noon(1) + 7), Some(noon(2) + 7), None]);
    assert_eq!(store.read("other", visits).unwrap(), 3);
    drop(store);
    let sql = "SELECT map_key FROM maplens.run_maps WHERE world = 'w' ORDER BY 1";
    assert_eq!(scratch.sql(&[sql]).concat(), ["lair", "town"]);
}

/// DuckDB's lock is between processes, so the end-to-end tests cover it.
#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_writers_race_to_make_the_store_and_readers_never_see_half_a_commit() {
    let scratch = TestStore::sql_server();
    let start = Barrier::new(4);
    let work = || {
        start.wait();
        let mut store = open(&scratch);
        for _ in 0..5 {
            let add_two = |world: &mut World<'_>| {
                (1..=2).try_for_each(|day| world.add(visit("s", 1, "town", day)))
            };
            store.write("w", add_two).unwrap();
            let (first, second) =
                store.read("w", |w| Result::<_>::Ok((visits(w)?, visits(w)?))).unwrap();
            assert!(first == second && first % 2 == 0, "{first}, then {second}");
        }
        usize::from(store.is_new())
    };
    let makers: usize = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(work)).into_iter().map(|done| done.join().unwrap()).sum()
    });
    assert_eq!(makers, 1);
    assert_eq!(open(&scratch).read("w", visits).unwrap(), 4 * 5 * 2);
}

/// Each name is a letter longer than the last, so each table's rows end all through a packet.
#[test]
#[ignore = "needs MAPLENS_TEST_SQLSERVER"]
fn on_sql_server_rows_are_stored_wherever_in_a_packet_they_end() {
    let mut scratch = TestStore::sql_server();
    scratch.location += ";Packet Size=515";
    let mut store = open(&scratch);
    let source = ImportSource { server: "s", origin: Origin::Events };
    for len in 1..=130 {
        let name = "x".repeat(len);
        let mut batch = visit(&name, len as i64, &name, 1);
        batch.absorb(visit(&name, len as i64, &format!("{name}🐉"), 1));
        let add = |world: &mut World<'_>| {
            world.add(batch)?;
            (4 * len..4 * len + 4).try_for_each(|len| {
                let part = ImportedPart { day: june(1), number: len as i64 };
                world.add_imported_parts([(source, part, &vec![7; len][..])].into_iter())
            })
        };
        store.write("w", add).unwrap();
    }
    assert_eq!(store.read("w", visits).unwrap(), 2 * 130);
    assert_eq!(store.read("w", |world| world.imported_parts()).unwrap().len(), 4 * 130);
}

/// A batch has more maps than the store, then as many, then fewer. That decides the look-up.
#[test]
fn maps_that_come_by_the_thousand_are_each_stored_once_under_their_first_spelling_and_day() {
    let (scratch, _folder) = scratch();
    let mut store = open(&scratch);
    for (day, prefix, numbers) in [(1, "M", 0..1100), (2, "m", 600..1700), (3, "m", 690..1701)] {
        let mut batch = Batch::default();
        numbers.for_each(|number| batch.absorb(visit("s", 1, &format!("{prefix}{number}"), day)));
        batch.map_days.clear();
        store.write("w", |world| world.add(batch)).unwrap();
    }
    assert_eq!(store.read("w", |world| world.maps()).unwrap().len(), 1701);
    let maps = store.read("w", |world| world.maps()).unwrap();
    assert_eq!(maps.keys().filter(|map| map.spelling().starts_with('M')).count(), 1100);
    let (_, named) = store.read("w", |it| it.registrations(ALL_TIME)).unwrap().pop_first().unwrap();
    let first_named_on = |day| named.values().filter(|first| first.day == june(day)).count();
    assert_eq!([1, 2, 3].map(first_named_on), [1100, 600, 1]);
}
