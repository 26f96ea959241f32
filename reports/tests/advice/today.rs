//! Advice is held against what the host does now.

use maplens_reports::Settings;
use maplens_reports::advice::{Conclusion, RuleSource};
use maplens_reports::core::{History, HostSettings, Preset};
use maplens_summary::{Change, LifecycleEvent, MINUTE_MS, Timeouts, Timestamp};

use crate::worlds::*;

fn hercules() -> Settings {
    let host = HostSettings { preset: Some(Preset::Hercules), ..HostSettings::default() };
    Settings { host, ..settings() }
}

/// Each map's mobs take 10 MiB, and so long to respawn. The server evicts them after five minutes.
fn evicting_world(respawn_ms: u64) -> History {
    let mut history = varied_world(9, 1);
    for map in &mut history.maps {
        map.totals.memory_bytes = Some(12 << 20);
        map.mob_memory_bytes = Some(10 << 20);
        report(map, Change::MobsRespawned { took_us: respawn_ms * 1000 });
    }
    let own = Timeouts::new(5 * MINUTE_MS, i64::MAX);
    history.servers[0].summary.own_timeouts = Some((Timestamp(0), own));
    history
}

/// Reports a change so many minutes after each leave that is followed by so long a gap.
fn record_after_leaves(history: &mut History, change: Change, minutes: impl Fn(i64) -> i64) {
    for map in &mut history.maps {
        let stays = map.occupied.spans().to_vec();
        for (number, pair) in (0..).zip(stays.windows(2)) {
            let at = pair[0].end + minutes(number) * MINUTE_MS;
            let event = LifecycleEvent {
                at,
                order: 0,
                change,
                on_instance: false,
                before: None,
                players: 0,
            };
            map.hosts[0].lifecycle.events.extend((at < pair[1].start).then_some(event));
        }
    }
}

#[test]
fn a_host_that_already_evicts_keeps_its_setting_where_the_gain_is_a_trifle() {
    let advice = advise_under(&evicting_world(1), &hercules());
    assert_eq!(
        (advice.conclusion, advice.today.source),
        (Conclusion::KeepSetting, RuleSource::Probe)
    );
    assert!(advice.maps.iter().all(|map| map.policy.is_none()));
    assert_eq!([advice.memory_saved_bytes, advice.peak_memory_saved_bytes], [Some(0.0); 2]);
    let said = verdict(&advice);
    assert!(
        said.starts_with("Keep your setting") && said.contains("ms of waiting a day"),
        "{said}"
    );
}

#[test]
fn where_respawns_are_slow_the_same_host_is_advised_within_its_own_memory() {
    let advice = advise_under(&evicting_world(2000), &hercules());
    assert_eq!(advice.conclusion, Conclusion::Follow);
    assert!(advice.memory_saved_bytes >= Some(0.0) && advice.peak_memory_saved_bytes >= Some(0.0));
    assert!(advice.predicted.waiting_entries < advice.today.score.waiting_entries);
}

#[test]
fn todays_figures_are_those_of_the_hosts_own_time_out() {
    let history = evicting_world(1);
    let today = advise_under(&history, &hercules()).today.score;
    // A map that is unloaded after five minutes meets the same players.
    assert_eq!(today.mob_respawns, replay_fixed(&history, 5, 5).total.cold_loads);
}

#[test]
fn a_rule_that_is_not_declared_is_read_from_the_record() {
    let mut history = varied_world(7, 1);
    record_after_leaves(&mut history, Change::MobsEvicted, |_| 4);
    record_after_leaves(&mut history, Change::Unloaded, |_| 30);
    let advice = advise(&history);
    let today = &advice.today;
    assert_eq!(today.source, RuleSource::Recorded);
    assert_eq!([today.evict_mobs_after_s, today.unload_after_s], [Some(240), Some(1800)]);
    assert_eq!(advice.baseline.unload_after_s, Some(1800));
}

#[test]
fn evictions_now_and_then_are_no_rule() {
    let mut history = varied_world(7, 1);
    record_after_leaves(
        &mut history,
        Change::MobsEvicted,
        |number| if number % 5 == 0 { 4 } else { 9999 },
    );
    assert_eq!(advise(&history).today.source, RuleSource::Assumed);
}

#[test]
fn the_settings_say_better_than_the_probe_what_the_host_does() {
    let own_timeouts = Some(Timeouts::new(20 * MINUTE_MS, i64::MAX));
    let today = advise_under(&evicting_world(1), &Settings { own_timeouts, ..hercules() }).today;
    assert_eq!((today.source, today.evict_mobs_after_s), (RuleSource::Settings, Some(1200)));
}
