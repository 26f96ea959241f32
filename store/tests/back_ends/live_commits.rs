//! A collector's small commits go through the journal. That changes no answer.

use maplens_store::{Result, Store, World};
use maplens_summary::{Batch, MINUTE_MS, Parts, Span, Timestamp};

use crate::test_store::TestStore;
use crate::{ALL_TIME, days, june, noon, open, scratch, visit};

/// Too many for their day to be rewritten at each commit.
const MAPS: i64 = 150;

fn at(day: u32, commit: i64) -> Timestamp {
    noon(day) + commit * 5 * MINUTE_MS
}

/// Five minutes of a run. The first commit visits every map, and each later one the town and one
/// other.
fn five_minutes(run: i64, day: u32, commit: i64) -> Batch {
    let mut batch = visit("s", run, "town", day);
    let others = if commit == 0 { 0..MAPS } else { commit..commit + 1 };
    others.for_each(|map| batch.absorb(visit("s", run, &format!("map{map}"), day)));
    let span = Span::new(at(day, commit), at(day, commit + 1));
    for server in batch.server_days.values_mut() {
        server.running = [span].into_iter().collect();
        server.observed = server.running.clone();
        server.quarters.at(span.start.quarter()).ticks.count = 3000;
    }
    for map in batch.map_days.values_mut() {
        map.totals.last_visit = Some(span.start);
        map.players.insert(commit as u64 % 7);
        map.quarters.at(span.start.quarter()).visits = 1;
        for nanos in [40_000, 41_000 + commit as u64 * 1000] {
            map.tick_histogram.record(nanos, 3);
        }
        map.transitions.insert("gate".into(), 1);
    }
    batch
}

/// Adds a batch to the world `live` as a collector does, and to `plain` as an import does.
fn commit_to_both(scratch: &TestStore, run: i64, day: u32, commit: i64) {
    let mut store = open(scratch);
    let batch = five_minutes(run, day, commit);
    store.write("plain", |world| world.add(batch.clone())).unwrap();
    store.write("live", |world| world.add_live(batch, at(day, commit + 1))).unwrap();
}

fn all_answers(world: &mut World<'_>) -> Result<String> {
    let mut servers = world.server_days()?;
    servers.sort_by(|a, b| a.0.cmp(&b.0));
    let mut town = Vec::new();
    world.scan_maps(ALL_TIME, Parts::NONE, Some(&["town"]), |day| {
        town.push(day);
        Result::<()>::Ok(())
    })?;
    let named = world.registrations(ALL_TIME)?;
    Ok(format!("{:?}", (days(world)?, town, servers, named, world.last_visits()?)))
}

#[track_caller]
fn assert_same_answers(scratch: &TestStore) {
    let mut store = open(scratch);
    assert!(store.read("live", all_answers).unwrap() == store.read("plain", all_answers).unwrap());
}

fn usage(scratch: &TestStore, world: &str) -> Vec<Vec<String>> {
    let columns = "day, map_key, observed_minutes, visits, unique_players";
    let sql =
        format!("SELECT {columns} FROM maplens.daily_usage WHERE world = '{world}' ORDER BY 1, 2");
    scratch.sql(&[&sql])
}

fn number(scratch: &TestStore, sql: &str) -> i64 {
    scratch.sql(&[sql])[0][0].parse().unwrap()
}

fn entries(scratch: &TestStore) -> i64 {
    number(scratch, "SELECT COUNT(*) FROM maplens.journal")
}

#[test]
fn questions_see_each_commit_at_once_and_the_views_lack_at_most_two() {
    let (scratch, _folder) = scratch();
    let mut lags = Vec::new();
    let mut most_entries = 0;
    for commit in 0..66 {
        commit_to_both(&scratch, 1, 1, commit);
        let town = "SELECT visits FROM maplens.map_days WHERE world = 'live' AND map_key = 'town'";
        lags.push(commit + 1 - number(&scratch, town));
        most_entries = most_entries.max(entries(&scratch));
        if !(7..60).contains(&commit) {
            assert_same_answers(&scratch);
            assert_eq!(
                usage(&scratch, "live") == usage(&scratch, "plain"),
                lags.last() == Some(&0)
            );
        }
    }
    assert_eq!(lags[..8], [0, 0, 1, 2, 0, 1, 2, 0]);
    assert_eq!(lags.iter().max(), Some(&2));
    assert_eq!((most_entries, entries(&scratch)), (60, 5), "the 61st merges them into one");
}

/// The journal holds three entries, of which the views lack two.
fn with_unpublished_entries() -> (TestStore, tempfile::TempDir) {
    let (scratch, folder) = scratch();
    (0..4).for_each(|commit| commit_to_both(&scratch, 1, 1, commit));
    assert_eq!(entries(&scratch), 3);
    (scratch, folder)
}

#[test]
fn the_next_day_moves_the_journal_into_the_rows() {
    let (scratch, _folder) = with_unpublished_entries();
    commit_to_both(&scratch, 1, 2, 0);
    assert_eq!(entries(&scratch), 0);
    assert_same_answers(&scratch);
    assert_eq!(usage(&scratch, "live"), usage(&scratch, "plain"));
}

#[test]
fn a_new_run_is_published_at_once() {
    let (scratch, _folder) = scratch();
    (0..2).for_each(|commit| commit_to_both(&scratch, 1, 1, commit));
    commit_to_both(&scratch, 2, 1, 2);
    assert_same_answers(&scratch);
    assert_eq!(usage(&scratch, "live"), usage(&scratch, "plain"));
}

#[test]
fn a_silent_servers_last_commits_are_due_within_two_intervals_and_can_be_published() {
    let (scratch, _folder) = with_unpublished_entries();
    let mut store = open(&scratch);
    let due = store.read("live", |world| world.unpublished_servers()).unwrap();
    assert_eq!(due, [("s".to_owned(), at(1, 3) + 9 * MINUTE_MS)].into());
    store.write("live", |world| world.publish("s", due["s"])).unwrap();
    assert!(store.read("live", |world| world.unpublished_servers()).unwrap().is_empty());
    drop(store);
    assert_same_answers(&scratch);
    assert_eq!(usage(&scratch, "live"), usage(&scratch, "plain"));
}

#[test]
fn copying_and_pruning_lose_nothing_that_is_in_the_journal() {
    let (scratch, _folder) = with_unpublished_entries();
    let (copy, _other_folder) = crate::scratch();
    let worlds = ["live".to_owned(), "plain".to_owned()];
    let mut source = Store::open(&scratch.parsed(), None).unwrap().unwrap();
    source.copy_to(&mut open(&copy), &worlds, &mut |_, _, _| {}).unwrap();
    assert_same_answers(&copy);

    open(&copy).write("live", |world| world.prune(june(2))).unwrap();
    let maps = open(&copy).read("live", |world| world.maps()).unwrap();
    assert_eq!(maps["town"].last_pruned_visit, Some(at(1, 3)));
    assert_eq!(entries(&copy), 0);
}
