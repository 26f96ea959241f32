use maplens_reports::Policy;
use maplens_reports::model::History;
use maplens_reports::model::MapHistory;
use maplens_reports::questions::advice::WeightSource;
use maplens_summary::{CatalogEntry, Change, LoadOutcome};

use crate::worlds::*;

fn twins() -> History {
    world(7, [("heavy", rhythm(5, 25)), ("light", rhythm(5, 25)), ("other", spans([]))])
}

fn list(map: &mut MapHistory, side: u32) {
    let (width, height) = (Some(side), Some(side));
    map.facts.catalog = Some(CatalogEntry { width, height, ..CatalogEntry::default() });
}

fn measure(map: &mut MapHistory, empty_ms_per_minute: f64, respawn_ms: u64) {
    let cost = &mut map.recent_cost;
    (cost.loaded_minutes, cost.cost_ms) = (1.0, empty_ms_per_minute);
    (cost.empty_minutes, cost.empty_cost_ms) = (1.0, empty_ms_per_minute);
    report(map, Change::MobsRespawned { took_us: respawn_ms * 1000 });
}

#[test]
fn the_lighter_of_two_alike_maps_is_kept_warm_and_the_answer_names_its_weights() {
    let mut history = twins();
    assert_eq!(advise(&history).weights, WeightSource::Equal);
    list(edit(&mut history, "heavy"), 400);
    list(edit(&mut history, "light"), 100);
    let cold_loads =
        |advice: &_| ["heavy", "light"].map(|name| of(advice, name).cold_loads.unwrap());
    let advice = advise(&history);
    assert_eq!((advice.weights, cold_loads(&advice)), (WeightSource::Catalog, [335, 0]));

    edit(&mut history, "heavy").totals.memory_bytes = Some(1000);
    edit(&mut history, "light").totals.memory_bytes = Some(9000);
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
    ["dear", "slow"].iter().for_each(|name| edit(&mut history, name).pin = Some(Policy::KeepWarm));
    let advice = advise(&history);
    assert_eq!(of(&advice, "dear").evict_mobs_after_s, Some(300));
    assert!(verdict(&advice).contains("stays at the baseline's 5 min"));

    measure(edit(&mut history, "dear"), 100.0, 10);
    measure(edit(&mut history, "slow"), 1.0, 500);
    let advice = advise(&history);
    assert_eq!(of(&advice, "dear").evict_mobs_after_s, Some(60));
    assert!(of(&advice, "slow").evict_mobs_after_s >= Some(8 * 60));
    assert!(verdict(&advice).contains("Mob eviction is worthwhile"));
}

#[test]
fn mobs_stay_with_their_map_where_evicting_them_saves_too_little() {
    let mut history = world(7, [("a", rhythm(5, 100))]);
    measure(edit(&mut history, "a"), 1.0, 5000);
    edit(&mut history, "a").pin = Some(Policy::KeepWarm);
    let advice = advise(&history);
    assert!(verdict(&advice).contains("Mob eviction is not worthwhile"));
    assert_eq!(advice.maps[0].evict_mobs_after_s, advice.maps[0].unload_after_s);
    assert_eq!(advice.global.rathena.mob_remove_delay, None);
}
