//! A damaged spool file, and then an intact copy.

use std::fs;
use std::time::Duration;

use maplens_spool::{self as spool, FrameReader};
use serde_json::Value;

use super::usage;
use crate::sandbox::{Host, Sandbox};

/// Half an hour in frames of ten seconds, in each of which a player moves.
fn play(sandbox: &Sandbox) {
    let host = Host::start(sandbox, "s", "2025-03-01T12:00:00Z");
    let maps = ["town", "cave"].map(|name| host.probe.register(name));
    for step in 0..180_usize {
        maps[step / 7 % 2].enter(step % 7);
        maps[0].tick(Duration::from_millis(1));
        host.clock.advance(Duration::from_secs(10));
        host.probe.flush();
    }
    host.probe.shutdown();
}

fn frames_in(bytes: &[u8]) -> u64 {
    FrameReader::new(bytes).filter(|item| matches!(item, Ok(spool::Item::Frame(_)))).count() as u64
}

/// Collects the file with a stretch zeroed, and then puts it right. Gives how many frames that hit.
fn collect_damaged(sandbox: &Sandbox) -> u64 {
    play(sandbox);
    let path = spool::list(&sandbox.path("spool")).unwrap().remove(0).path;
    let intact = fs::read(&path).unwrap();
    let mut damaged = intact.clone();
    damaged[intact.len() * 4 / 20..intact.len() * 5 / 20].fill(0);
    fs::write(&path, &damaged).unwrap();
    sandbox.ok("collect spool");
    sandbox.ok("collect spool");
    fs::write(&path, &intact).unwrap();
    frames_in(&intact) - frames_in(&damaged)
}

fn dropped_frames(sandbox: &Sandbox) -> Value {
    sandbox.json("status")["servers"][0]["dropped_frames"].clone()
}

#[test]
fn the_frames_that_damage_hit_show_as_lost() {
    let sandbox = Sandbox::new();
    let lost = collect_damaged(&sandbox);
    assert!(lost > 5);
    assert_eq!(dropped_frames(&sandbox), lost);
    assert_eq!(usage(&sandbox, "town")["tick_count"], 180 - lost);
}

#[test]
fn an_intact_copy_mends_all_that_damage_lost() {
    let mended = Sandbox::new();
    collect_damaged(&mended);
    mended.ok("collect spool");
    let never_damaged = Sandbox::new();
    play(&never_damaged);
    never_damaged.ok("collect spool");
    assert_eq!(mended.json("maps"), never_damaged.json("maps"));
    assert_eq!(dropped_frames(&mended), 0);
}
