use maplens_reports::Policy;
use maplens_reports::advice::WeightSource;
use maplens_reports::core::{CostSums, History, MapHistory};
use maplens_summary::{CatalogEntry, Change, LoadOutcome, MINUTE_MS, MapQuarter, QUARTER_MS};

use crate::worlds::*;

fn twins() -> History {
    world(7, [("heavy", rhythm(5, 25)), ("light", rhythm(5, 25)), ("other", spans([]))])
}

fn list(map: &mut MapHistory, side: u32) {
    let width = Some(side);
    let height = Some(side);
    map.facts.catalog = Some(CatalogEntry { width, height, ..CatalogEntry::default() });
}

fn quarter(cost_ms: f64, player_minutes: i64) -> MapQuarter {
    let work_ns = (cost_ms * 1e6) as u64;
    let player_ms = player_minutes * MINUTE_MS;
    MapQuarter { work_ns, player_ms, ..MapQuarter::default() }
}

fn measure(map: &mut MapHistory, empty_ms_per_minute: f64, respawn_ms: u64) {
    map.recent_cost.add_quarter(quarter(15.0 * empty_ms_per_minute, 0), QUARTER_MS, 0);
    report(map, Change::MobsRespawned { took_us: respawn_ms * 1000 });
}

#[test]
fn the_lighter_of_two_alike_maps_is_kept_warm_and_the_answer_names_its_weights() {
    let mut history = twins();
    assert_eq!(advise(&history).weights, WeightSource::Equal);
    list(edit(&mut history, "heavy"), 4000);
    list(edit(&mut history, "light"), 1000);
    let cold_loads =
        |advice: &_| ["heavy", "light"].map(|name| of(advice, name).cold_loads.unwrap());
    let advice = advise(&history);
    assert_eq!((advice.weights, cold_loads(&advice)), (WeightSource::Catalog, [335, 0]));

    edit(&mut history, "heavy").totals.memory_bytes = Some(100 << 20);
    edit(&mut history, "light").totals.memory_bytes = Some(900 << 20);
    let advice = advise(&history);
    assert_eq!((advice.weights, cold_loads(&advice)), (WeightSource::Measured, [0, 335]));
    assert_eq!(advice.maps.iter().filter(|map| map.weight_source != advice.weights).count(), 1);
}

#[test]
fn load_times_turn_cold_loads_into_waiting() {
    let mut history = twins();
    assert_eq!(replay_fixed(&history, 5, 15).total.wait_seconds, None);
    for (took_us, outcome) in
        [(1_000_000, LoadOutcome::Ready), (3_000_000, LoadOutcome::Ready), (9, LoadOutcome::Failed)]
    {
        report(edit(&mut history, "heavy"), Change::LoadFinished { took_us, outcome });
    }
    assert_eq!(replay_fixed(&history, 5, 15).total.wait_seconds, Some(2.0 * 670.0));
}

#[test]
fn eviction_is_early_where_mobs_are_dear_and_late_where_respawning_is() {
    let mut history =
        world(7, [("dear", rhythm(5, 8)), ("slow", rhythm(5, 8)), ("ruin", spans([]))]);
    let pinned = pinning([("dear", Policy::KeepWarm), ("slow", Policy::KeepWarm)]);
    let advice = advise_under(&history, &pinned);
    assert_eq!(of(&advice, "dear").evict_mobs_after_s, Some(300));
    assert!(explained(&advice).contains("stays at the baseline's 5 min"));

    measure(edit(&mut history, "dear"), 100.0, 10);
    measure(edit(&mut history, "slow"), 1.0, 500);
    let advice = advise_under(&history, &pinned);
    assert_eq!(of(&advice, "dear").evict_mobs_after_s, Some(60));
    assert!(of(&advice, "slow").evict_mobs_after_s >= Some(8 * 60));
    assert!(explained(&advice).contains("Mob eviction is worthwhile"));
}

#[test]
fn mobs_stay_with_their_map_where_evicting_them_saves_too_little() {
    let mut history = world(7, [("a", rhythm(5, 100))]);
    measure(edit(&mut history, "a"), 1.0, 5000);
    let advice = advise_under(&history, &pinning([("a", Policy::KeepWarm)]));
    assert!(explained(&advice).contains("Mob eviction is not worthwhile"));
    assert_eq!(advice.maps[0].evict_mobs_after_s, advice.maps[0].unload_after_s);
    assert_eq!(advice.global.rathena.mob_remove_delay, None);
}

#[test]
fn the_cost_with_mobs_comes_only_from_time_with_mobs() {
    // A minute costs 40 ms with mobs and 1 ms without, and a player adds 5 ms.
    let mut cost = CostSums::default();
    cost.add_quarter(quarter(15.0, 0), QUARTER_MS, QUARTER_MS);
    assert_eq!((cost.split().empty_ms_per_minute, cost.evicted_ms_per_minute()), (None, Some(1.0)));
    for (with_mobs, player_minutes) in [(7, 2), (10, 15), (6, 1)] {
        let cost_ms = 40 * with_mobs + (15 - with_mobs) + 5 * player_minutes;
        let evicted_ms = (15 - with_mobs) * MINUTE_MS;
        cost.add_quarter(quarter(cost_ms as f64, player_minutes), QUARTER_MS, evicted_ms);
    }
    let rounded = |cost: &CostSums| {
        let split = cost.split();
        [split.empty_ms_per_minute, split.ms_per_player_minute]
            .map(|ms| (ms.unwrap() * 1e6).round())
    };
    assert_eq!(rounded(&cost), [40e6, 5e6]);
    cost.add_quarter(quarter(3.0 * 40.0 + 12.0, 0), QUARTER_MS, 12 * MINUTE_MS);
    assert_eq!(rounded(&cost), [40e6, 5e6]);
}

#[test]
fn visits_that_are_all_alike_still_give_the_cost_of_a_minute_with_mobs() {
    let mut cost = CostSums::default();
    for _ in 0..24 {
        cost.add_quarter(quarter(8.0 * 40.0 + 7.0, 3), QUARTER_MS, 7 * MINUTE_MS);
        cost.add_quarter(quarter(15.0, 0), QUARTER_MS, QUARTER_MS);
    }
    assert_eq!(cost.split().empty_ms_per_minute, None);
    assert_eq!(cost.with_mobs_ms_per_minute(), Some(40.0));
}
