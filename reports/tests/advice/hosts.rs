//! Advice for hosts that cannot do everything.

use maplens_reports::advice::{self, Goal, MemoryBudget, RecommendOptions};
use maplens_reports::core::{Declared, History, HostAbilities, HostSettings, Preset};
use maplens_reports::{Policy, Settings};
use maplens_summary::{CatalogEntry, Host, MINUTE_MS, Step, Steps};

use crate::worlds::*;

const MIB: u64 = 1 << 20;

fn steps(steps: &[Step]) -> Option<Steps> {
    Some(steps.to_vec().into())
}

fn on(host: HostSettings) -> Settings {
    Settings { host, ..settings() }
}

fn preset(preset: Preset) -> Settings {
    on(HostSettings { preset: Some(preset), ..HostSettings::default() })
}

/// Each map takes 100 MiB, of which its mobs take 80; the town has none.
fn measured_world() -> History {
    let maps = [
        ("commute", rhythm(22, 8)),
        ("remote", rhythm(10, 230)),
        ("lair", rhythm(10, 230)),
        ("ruin", spans([])),
        ("town", rhythm(10, 230)),
    ];
    let mut history = world(9, maps);
    for map in &mut history.maps {
        map.totals.memory_bytes = Some(100 * MIB);
        map.mob_memory_bytes = Some(80 * MIB);
    }
    edit(&mut history, "town").mob_memory_bytes = Some(0);
    edit(&mut history, "lair").has_boss = true;
    history
}

#[test]
fn a_host_that_declares_nothing_is_assumed_unsafe_for_bosses() {
    let history = world(1, []);
    let assumed = HostAbilities::of(&history, &Settings::default());
    assert!(assumed.can(Step::Unload) && !assumed.is_safe_for_bosses(Step::Evict));
    assert_eq!(assumed.can_source, Declared::Assumed);
}

#[test]
fn a_gateway_declares_nothing_about_the_host() {
    let mut history = world(1, []);
    history.servers[0].summary.host = Host::new().preset("Hercules");
    let mut gateway = history.servers[0].clone();
    gateway.is_gateway = true;
    gateway.summary.host = Host::new().can([]);
    history.servers.push(gateway);
    let probed = HostAbilities::of(&history, &Settings::default());
    assert_eq!((Some(probed.can), probed.can_source), (steps(&[Step::Evict]), Declared::Probe));
    assert_eq!(Some(probed.boss_timers_survive), steps(&[Step::Evict]));
}

#[test]
fn settings_override_what_the_probe_declares() {
    let mut history = world(1, []);
    history.servers[0].summary.host = Host::new().preset("Hercules");
    let settings = Settings {
        durable_boss_timers: true,
        ..on(HostSettings { can: steps(&[Step::Unload]), ..HostSettings::default() })
    };
    let set = HostAbilities::of(&history, &settings);
    assert_eq!((Some(set.can), set.boss_timers_survive), (steps(&[Step::Unload]), Steps::ALL));
    assert_eq!(set.preset, Some(Preset::Hercules));
}

#[test]
fn a_host_that_only_evicts_gets_tuned_eviction_and_no_unloading() {
    let advice = advise_under(&measured_world(), &preset(Preset::Hercules));
    assert!(advice.maps.iter().all(|map| map.unload_after_s.is_none()));
    let policy = |name| (of(&advice, name).policy, of(&advice, name).evict_mobs_after_s);
    assert_eq!(of(&advice, "commute").baseline_mob_respawns, Some(431));
    assert_eq!((policy("remote").0, policy("lair").0), (Some(Policy::Lazy), Some(Policy::Lazy)));
    assert_eq!(policy("ruin"), (Some(Policy::Lazy), Some(300)));
    assert_eq!(policy("town"), (None, None));
    assert_eq!(of(&advice, "town").memory_saved_bytes, Some(0));
    assert_eq!((&*advice.maps[0].map, advice.maps[0].memory_saved_bytes), ("ruin", Some(80 << 20)));
    // All but the ruin are entered in the first minute.
    assert_eq!(advice.peak_memory_saved_bytes, Some((80 * MIB) as f64));
    assert_eq!((advice.predicted.cold_loads, advice.predicted.peak_resident_maps), (0, 5));
    assert_eq!(
        (advice.unloading.worthwhile, advice.eviction.worthwhile),
        (Some(false), Some(true))
    );
    assert!(verdict(&advice).contains("the peak falls by 80 MiB"), "{}", verdict(&advice));
    assert!(advice.global.caution.is_none() && !warns(&advice, "boss"));
    assert_eq!(advice.global.hercules.mob_remove_delay, Some(300_000));
}

#[test]
fn eviction_is_tuned_to_a_budget() {
    let goal = Goal { mean_memory: Some(MemoryBudget::Share(0.6)), ..Goal::default() };
    let options = RecommendOptions { goal, ..RecommendOptions::default() };
    let settings = preset(Preset::Hercules);
    let advice = advice::recommend_for(&measured_world(), &settings, &options).unwrap();
    let commute = of(&advice, "commute");
    assert_eq!((commute.policy, commute.mob_respawns), (Some(Policy::AlwaysLoaded), Some(0)));
    assert!(advice.goal.possible && advice.predicted.memory_share <= 0.6);
}

#[test]
fn eviction_is_tested_on_later_days() {
    let settings = preset(Preset::Hercules);
    let trial = advise_under(&varied_world(15, 1), &settings).validation.unwrap();
    assert!(trial.cold_load_ratio.unwrap() < 0.85, "{:?}", trial.cold_load_ratio);
    assert!(trial.hindsight.mob_respawns < trial.advice.mob_respawns);
    assert!(trial.advice.mob_respawns < trial.baseline.mob_respawns);
}

#[test]
fn a_boss_map_is_held_back_only_from_the_steps_that_its_timers_do_not_survive() {
    let evict = Step::Evict;
    let unload = Step::Unload;
    let lair = |can: &[Step], survives: &[Step]| {
        let host =
            HostSettings { preset: None, can: steps(can), boss_timers_survive: steps(survives) };
        let advice = advise_under(&measured_world(), &on(host));
        let lair = of(&advice, "lair");
        (
            lair.evict_mobs_after_s < lair.unload_after_s.or(Some(u64::MAX))
                && lair.evict_mobs_after_s.is_some(),
            lair.unload_after_s.is_some(),
        )
    };
    assert_eq!(lair(&[evict, unload], &[]), (false, false));
    assert_eq!(lair(&[evict, unload], &[evict]), (true, false));
    assert_eq!(lair(&[evict, unload], &[unload]), (false, true));
    assert_eq!(lair(&[evict], &[unload]), (false, false));
    assert_eq!(lair(&[unload], &[evict]), (false, false));
    let athena = advise_under(&measured_world(), &preset(Preset::AthenaNet));
    assert_eq!(of(&athena, "lair").policy, Some(Policy::AlwaysLoaded));
    assert!(athena.global.caution.unwrap().to_string().ends_with(": lair."));
}

#[test]
fn a_host_that_can_do_nothing_gets_no_advice() {
    let settings = on(HostSettings { can: steps(&[Step::Move]), ..HostSettings::default() });
    let advice = advise_under(&measured_world(), &settings);
    assert!(advice.maps.iter().all(|map| map.policy.is_none()));
    assert!(verdict(&advice).contains("can neither evict") && warnings(&advice).is_empty());
}

#[test]
fn a_presets_unit_sizes_estimate_the_mobs_memory_from_the_catalog() {
    let mut history = world(7, [("ruin", spans([]))]);
    history.maps[0].totals.visits = 1;
    let width = Some(400);
    let height = Some(400);
    let mob_count = Some(4096);
    history.maps[0].facts.catalog =
        Some(CatalogEntry { width, height, mob_count, ..CatalogEntry::default() });
    let advice = advise_under(&history, &preset(Preset::Hercules));
    let ruin = of(&advice, "ruin");
    assert_eq!(ruin.memory_bytes, Some(8192 + 360_000 + 32 * MIB));
    assert_eq!(ruin.memory_saved_bytes, Some(32 << 20));
    assert!(verdict(&advice).contains("about 32 MiB"));
}

#[test]
fn a_large_share_of_little_memory_is_not_worthwhile() {
    let mut history = world(7, [("ruin", spans([]))]);
    history.maps[0].totals.visits = 1;
    history.maps[0].totals.memory_bytes = Some(2 * MIB);
    let advice = advise(&history);
    assert_eq!(advice.maps[0].policy, None);
    let expected =
        "it would save 2 MiB of memory on average (100%), and min_saving_bytes is 8 MiB.";
    assert!(explained(&advice).contains(expected), "{}", explained(&advice));
}

#[test]
fn nothing_is_said_of_memory_where_none_is_known() {
    let mut history = varied_world(9, 1);
    history.servers[0].summary.poll_interval_ms = Some(10 * MINUTE_MS);
    for settings in [settings(), preset(Preset::Rathena)] {
        let advice = advise_under(&history, &settings);
        let said = format!("{} {:?} {}", explained(&advice), warnings(&advice), advice.headline());
        assert!(advice.tuned_saving().pays() && advice.goal.possible, "{said}");
        assert!(!said.replace("--mean-memory", "").to_lowercase().contains("memory"), "{said}");
        assert_eq!(said.contains("it is assumed"), settings.host.preset.is_none());
    }
}
