//! Reads a simulation's spool back, and holds it against the truth that the simulation returned.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::error::Error;
use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;

use maplens_sample::{Simulation, SimulationError, Truth};
use maplens_spool::{
    self as spool, Drops, EventKind, Frame, FrameReader, Item, ReadError, WHOLE_SERVER,
};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn frames_of(file: &Path) -> Outcome<Vec<Frame>> {
    let decode = |item: Result<Item, ReadError>| match item? {
        Item::Frame(raw) => raw.decode().ok_or_else(|| "a frame does not decode".into()),
        Item::Damage(damage) => Err(format!("{damage:?}").into()),
    };
    FrameReader::new(File::open(file)?).map(decode).collect()
}

/// Takes the spool away day by day, as a long run would.
fn history(simulation: &Simulation) -> Outcome<(Truth, Vec<Frame>)> {
    let folder = tempfile::tempdir()?;
    let mut frames = Vec::new();
    let truth = simulation.run(folder.path(), |days_done| -> Outcome {
        let mut files = spool::list(folder.path())?;
        if days_done < simulation.days {
            files.pop();
        }
        for file in files {
            frames.extend(frames_of(&file.path)?);
            file.remove()?;
        }
        Ok(())
    })?;
    Ok((truth, frames))
}

static SMALL: LazyLock<(Truth, Vec<Frame>)> =
    LazyLock::new(|| history(&Simulation::small()).expect("the small world runs"));

fn events(frames: &[Frame]) -> impl Iterator<Item = (i64, u64, &EventKind)> {
    frames.iter().flat_map(|frame| {
        let events = frame.events.iter();
        events.map(|event| (frame.start_ms + i64::from(event.offset_ms), frame.run, &event.kind))
    })
}

fn names(frames: &[Frame]) -> HashMap<u64, &str> {
    frames.iter().flat_map(|frame| &frame.maps).map(|map| (map.id, map.name.as_str())).collect()
}

#[test]
fn the_spool_holds_the_presence_that_the_truth_states() {
    let (truth, frames) = &*SMALL;
    let names = names(frames);
    let mut ignored = HashSet::new();
    let mut last_left = HashMap::new();
    let mut counted = BTreeMap::<&str, (u64, i64)>::new();
    for (time, _, event) in events(frames) {
        match *event {
            EventKind::Ignore { player, .. } => drop(ignored.insert(player)),
            EventKind::Enter { map, player } if !ignored.contains(&player) => {
                let is_back = |&(left, at): &(u64, i64)| left == map && time - at <= 2000;
                let (visits, millis) = counted.entry(names[&map]).or_default();
                *visits += u64::from(!last_left.get(&player).is_some_and(is_back));
                *millis -= time;
            }
            EventKind::Leave { map, player } if !ignored.contains(&player) => {
                last_left.insert(player, (map, time));
                counted.entry(names[&map]).or_default().1 += time;
            }
            _ => {}
        }
    }
    for map in &truth.maps {
        let (visits, millis) = counted.get(map.name.as_str()).copied().unwrap_or_default();
        assert_eq!((visits, millis as f64 / 60_000.0), (map.visits, map.player_minutes));
        assert_eq!(visits == 0, truth.never_visited.contains(&map.name), "{}", map.name);
    }
    assert_eq!(ignored.len(), 3);
    // 23% of 80 are abandoned, and no other map is missed.
    assert_eq!(truth.never_visited.len(), 18);
}

#[test]
fn all_time_but_the_downtime_is_covered_without_a_loss() {
    let (truth, frames) = &*SMALL;
    let covered_ms: i64 = frames.iter().map(|frame| frame.end_ms - frame.start_ms).sum();
    assert_eq!(covered_ms, (8 * 24 - 2) * 3_600_000);
    assert!(frames.iter().all(|frame| frame.drops == Drops::default()));
    assert_eq!(frames.iter().filter(|frame| frame.last).count(), 2);
    let lasting = frames.iter().filter(|frame| frame.end_ms > frame.start_ms);
    let versions: BTreeSet<_> = lasting.map(|frame| &frame.content_version).collect();
    assert!(versions.into_iter().eq(&truth.content_versions));
    assert_eq!(truth.content_versions.len(), 2);
}

#[test]
fn nobody_enters_before_a_load_ends() {
    let mut loaded = HashSet::new();
    for (_, run, event) in events(&SMALL.1) {
        match *event {
            EventKind::LoadFinished { map, .. } => assert!(loaded.insert((run, map))),
            EventKind::Enter { map, .. } => assert!(loaded.contains(&(run, map))),
            _ => {}
        }
    }
    assert_eq!(loaded.len(), 2 * 80);
}

#[test]
fn no_boss_is_early() {
    let mut deadlines = HashMap::new();
    let mut respawns = 0;
    for (time, _, event) in events(&SMALL.1) {
        match *event {
            EventKind::BossKilled { spawn, respawn_at_ms, .. } => {
                assert_eq!(deadlines.insert(spawn, respawn_at_ms), None, "killed while dead");
            }
            EventKind::BossSpawned { spawn, .. } => {
                if let Some(deadline) = deadlines.remove(&spawn) {
                    assert!(time >= deadline);
                    respawns += 1;
                }
            }
            _ => {}
        }
    }
    assert!(respawns > 10, "{respawns}");
}

#[test]
fn the_planted_maps_cost_the_most_for_their_players() {
    let (truth, frames) = &*SMALL;
    let names = names(frames);
    let mut cost_ns = HashMap::<&str, u64>::new();
    for totals in frames.iter().flat_map(|frame| &frame.totals) {
        assert!([0, 9000].contains(&totals.ticks));
        if totals.map != WHOLE_SERVER {
            *cost_ns.entry(names[&totals.map]).or_default() += totals.tick_ns;
        }
    }
    let minutes = f64::from(8 * 24 - 2) * 60.0;
    for map in &truth.maps {
        let tick_us = cost_ns[map.name.as_str()] as f64 / 1e3 / (minutes * 600.0);
        // A map with 200 mobs, and a hunting ground's cost per player.
        let ratio = tick_us / (38.0 + 10.0 * map.player_minutes / minutes);
        let is_as_planted =
            if truth.expensive.contains(&map.name) { ratio > 5.0 } else { ratio < 2.2 };
        assert!(is_as_planted, "{} costs {ratio:.1} times the usual", map.name);
    }
}

#[test]
fn a_seed_decides_the_whole_history() -> Outcome {
    let day = |seed| -> Outcome<_> {
        let (truth, frames) = history(&Simulation { seed, days: 1, ..Simulation::small() })?;
        Ok((truth, frames.into_iter().map(|frame| Frame { run: 0, ..frame }).collect::<Vec<_>>()))
    };
    let first = day(7)?;
    assert!(first == day(7)?);
    assert_ne!(first.0, day(8)?.0);
    Ok(())
}

#[test]
fn the_reference_world_has_the_stated_shape() -> Outcome {
    let (truth, _) = history(&Simulation { days: 0, ..Simulation::reference() })?;
    let names: HashSet<_> = truth.maps.iter().map(|map| &map.name).collect();
    let mut mobs: Vec<_> = truth.maps.iter().map(|map| map.mob_count).filter(|&n| n > 0).collect();
    mobs.sort_unstable();
    assert_eq!((names.len(), truth.boss_maps.len(), truth.expensive.len()), (1300, 60, 6));
    assert!((400..=470).contains(&mobs.len()));
    assert!((120..=140).contains(&mobs[mobs.len() / 2]));
    assert!((600..=700).contains(&truth.maps.iter().filter(|map| map.npc_count > 0).count()));
    assert_eq!(truth.catalog_csv().lines().count(), 1301);
    Ok(())
}

#[test]
fn a_spool_that_cannot_be_written_is_an_error() -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    let outcome = Simulation::small().run(file.path(), |_| Ok(()));
    assert!(matches!(outcome, Err(SimulationError::Lost(cause)) if cause.contains("cannot write")));
    Ok(())
}
