//! The parts of a frame that follow the payload of format 1.
//!
//! Each is a tag, a length and that many bytes of postcard. Empty parts are left out. A reader
//! skips tags that it does not know, and bytes after the fields that it knows, so a later probe
//! can add either without a new format.

use std::{io, mem};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Frame, Host, LoopShare, LoopTotals, MapTotals, Measure, Steps};

const HOST: u32 = 1;
const LOOPS: u32 = 2;
const PHASES: u32 = 3;
const MOB_MEMORY: u32 = 4;
const DELETED: u32 = 5;
const DECISIONS: u32 = 6;
const STALLS: u32 = 30;
const ACTIVITIES: u32 = 31;
const DELETED_FRAMES: u32 = 32;
const HOST_TIMEOUTS: u32 = 50;
const KEEPER: u32 = 51;
const RESIDENT_BYTES: u32 = 52;
const PROCESS_PER_MAP: u32 = 53;

pub(super) fn write(frame: &Frame, out: &mut Vec<u8>) -> io::Result<()> {
    put(out, HOST, &pack_host(&frame.host))?;
    put(out, HOST_TIMEOUTS, &frame.host.timeouts)?;
    put(out, KEEPER, &frame.keeper)?;
    put(out, RESIDENT_BYTES, &frame.resident_bytes)?;
    put(out, PROCESS_PER_MAP, &frame.process_per_map)?;
    put(out, LOOPS, &pack_loops(frame))?;
    put(out, PHASES, &frame.phases)?;
    put(out, MOB_MEMORY, &frame.mob_memory)?;
    put(out, DELETED, &frame.deleted)?;
    put(out, DELETED_FRAMES, &frame.deleted_frames)?;
    put(out, STALLS, &frame.stalls)?;
    put(out, ACTIVITIES, &frame.activities)?;
    put(out, DECISIONS, &frame.decisions)
}

pub(super) fn read(mut bytes: &[u8], frame: &mut Frame) -> Option<()> {
    while !bytes.is_empty() {
        let ((tag, body), rest) = postcard::take_from_bytes::<(u32, &[u8])>(bytes).ok()?;
        match tag {
            HOST => unpack_host(get(body)?, &mut frame.host),
            HOST_TIMEOUTS => frame.host.timeouts = get(body)?,
            KEEPER => frame.keeper = get(body)?,
            RESIDENT_BYTES => frame.resident_bytes = get(body)?,
            PROCESS_PER_MAP => frame.process_per_map = get(body)?,
            LOOPS => frame.loops = unpack_loops(get(body)?, &frame.totals)?,
            PHASES => frame.phases = get(body)?,
            MOB_MEMORY => frame.mob_memory = get(body)?,
            DELETED => frame.deleted = get(body)?,
            DELETED_FRAMES => frame.deleted_frames = get(body)?,
            DECISIONS => frame.decisions = get(body)?,
            STALLS => frame.stalls = get(body)?,
            ACTIVITIES => frame.activities = get(body)?,
            _ => {}
        }
        bytes = rest;
    }
    Some(())
}

fn put<T: Serialize + Default + PartialEq>(
    out: &mut Vec<u8>,
    tag: u32,
    part: &T,
) -> io::Result<()> {
    if *part != T::default() {
        let body = postcard::to_stdvec(part).map_err(io::Error::other)?;
        postcard::to_io(&(tag, body), out).map_err(io::Error::other)?;
    }
    Ok(())
}

fn get<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    postcard::from_bytes(body).ok()
}

/// The preset, and the bits of `can` and of `boss_timers_survive`.
type PackedHost = (Option<String>, Option<u8>, Option<u8>);

fn pack_host(host: &Host) -> PackedHost {
    let bits = |steps: Steps| steps.0;
    (host.preset.clone(), host.can.map(bits), host.boss_timers_survive.map(bits))
}

fn unpack_host((preset, can, boss_timers_survive): PackedHost, host: &mut Host) {
    host.preset = preset;
    host.can = can.map(Steps);
    host.boss_timers_survive = boss_timers_survive.map(Steps);
}

/// Nearly always one loop does all of a map's work, and then its figures need not be repeated.
#[derive(PartialEq, Serialize, Deserialize)]
enum Shares {
    /// All of `len` neighbouring entries of the frame's totals, starting `skip` entries after the
    /// loop's last such run.
    Whole {
        skip: usize,
        len: usize,
    },
    Part(LoopShare),
}

type PackedLoop = (LoopTotals, Vec<Shares>);

fn whole_share(totals: &MapTotals) -> LoopShare {
    let &MapTotals { map, ticks, tick_ns, tick_max_ns, .. } = totals;
    let work = totals.measures.iter().find(|(measure, _)| *measure == Measure::WorkNs);
    LoopShare { map, ticks, tick_ns, tick_max_ns, work_ns: work.map_or(0, |&(_, nanos)| nanos) }
}

fn pack_loops(frame: &Frame) -> Vec<PackedLoop> {
    let mut taken = vec![false; frame.totals.len()];
    let pack = |totals: &LoopTotals| {
        let mut packed = Vec::new();
        let mut next = 0;
        for share in &totals.maps {
            let place = frame.totals.binary_search_by_key(&share.map, |totals| totals.map).ok();
            let is_whole = |&at: &usize| !taken[at] && whole_share(&frame.totals[at]) == *share;
            let Some(place) = place.filter(|&at| at >= next).filter(is_whole) else {
                packed.push(Shares::Part(*share));
                continue;
            };
            match packed.last_mut() {
                Some(Shares::Whole { len, .. }) if place == next => *len += 1,
                _ => packed.push(Shares::Whole { skip: place - next, len: 1 }),
            }
            (taken[place], next) = (true, place + 1);
        }
        (totals.clone(), packed)
    };
    frame.loops.iter().map(pack).collect()
}

/// Each entry of `totals` can be taken once, so forged runs cost no more memory than the frame.
fn unpack_loops(loops: Vec<PackedLoop>, totals: &[MapTotals]) -> Option<Vec<LoopTotals>> {
    let mut taken = vec![false; totals.len()];
    let unpack = |(mut unpacked, packed): PackedLoop| {
        let mut next = 0usize;
        for shares in packed {
            match shares {
                Shares::Part(share) => unpacked.maps.push(share),
                Shares::Whole { skip, len } => {
                    let first = next.checked_add(skip)?;
                    next = first.checked_add(len)?;
                    if taken
                        .get_mut(first..next)?
                        .iter_mut()
                        .any(|was_taken| mem::replace(was_taken, true))
                    {
                        return None;
                    }
                    unpacked.maps.extend(totals[first..next].iter().map(whole_share));
                }
            }
        }
        Some(unpacked)
    };
    loops.into_iter().map(unpack).collect()
}
