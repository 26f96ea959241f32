//! A frame's totals and histograms as a row of varints. They are most of a spool, and this takes
//! much less room than postcard's own layout.
//!
//! Ids and bucket indexes are written as wrapping differences from the one before, a set of
//! measures as a bit mask, and neighbouring buckets as a run.

use std::io;

use super::{Frame, MapTotals, Measure, TickBuckets};

const MEASURES: [Measure; 11] = {
    use Measure::*;
    [
        WorkNs,
        CpuNs,
        NpcInteractions,
        MobKills,
        PacketsIn,
        PacketsOut,
        BytesIn,
        BytesOut,
        Mobs,
        Npcs,
        MemoryBytes,
    ]
};
/// In a mask: another mask follows its values, for measures that are not in rising order.
const MORE: u64 = 4 << MEASURES.len();
/// In a mask: the id is not one more than the last map's, so the difference is written.
const HAS_STEP: u64 = 1;
/// In a mask: the number of ticks is not the last map's, so it is written.
const HAS_TICKS: u64 = 2;

fn bit(measure: Measure) -> u64 {
    4 << measure as u8
}

pub(super) fn write(frame: &Frame, out: &mut Vec<u8>) -> io::Result<()> {
    let mut put =
        |number: u64| postcard::to_io(&number, &mut *out).map(drop).map_err(io::Error::other);
    put(frame.totals.len() as u64)?;
    let mut last_map = 0;
    let mut last_ticks = 0;
    for totals in &frame.totals {
        let step = totals.map.wrapping_sub(last_map);
        let step = (step != 1).then_some(step);
        let ticks = (totals.ticks != last_ticks).then_some(totals.ticks);
        last_map = totals.map;
        last_ticks = totals.ticks;
        let mut sets = totals.measures.chunk_by(|a, b| (a.0 as u8) < b.0 as u8).peekable();
        let mut flags = step.map_or(0, |_| HAS_STEP) | ticks.map_or(0, |_| HAS_TICKS);
        loop {
            let set = sets.next().unwrap_or_default();
            flags |= sets.peek().map_or(0, |_| MORE);
            put(set.iter().fold(flags, |mask, &(measure, _)| mask | bit(measure)))?;
            set.iter().try_for_each(|&(_, value)| put(value))?;
            if flags & MORE == 0 {
                break;
            }
            flags &= !MORE;
        }
        let mut numbers = step.into_iter().chain(ticks).chain([totals.tick_ns, totals.tick_max_ns]);
        numbers.try_for_each(&mut put)?;
    }

    put(frame.histograms.len() as u64)?;
    let mut last_map = 0;
    for TickBuckets { map, counts } in &frame.histograms {
        put(map.wrapping_sub(last_map))?;
        last_map = *map;
        let mut next_bucket = 0;
        for run in counts.chunk_by(|a, b| a.0.checked_add(1) == Some(b.0)) {
            put(run.len() as u64)?;
            put(run[0].0.wrapping_sub(next_bucket).into())?;
            run.iter().try_for_each(|&(_, count)| put(count))?;
            next_bucket = run[run.len() - 1].0.wrapping_add(1);
        }
        put(0)?;
    }
    Ok(())
}

/// Gives the bytes that follow. Reserves nothing ahead, so a forged count costs no more memory than
/// its bytes do.
pub(super) fn read<'a>(mut bytes: &'a [u8], frame: &mut Frame) -> Option<&'a [u8]> {
    let mut next = || {
        let (number, rest) = postcard::take_from_bytes::<u64>(bytes).ok()?;
        bytes = rest;
        Some(number)
    };
    let mut map = 0u64;
    let mut ticks = 0;
    for _ in 0..next()? {
        let mut measures = Vec::new();
        let mut mask = MORE;
        while mask & MORE != 0 {
            mask = next().filter(|&mask| mask < 2 * MORE)?;
            for measure in MEASURES.into_iter().filter(|&measure| mask & bit(measure) != 0) {
                measures.push((measure, next()?));
            }
        }
        map = map.wrapping_add(if mask & HAS_STEP == 0 { 1 } else { next()? });
        ticks = if mask & HAS_TICKS == 0 { ticks } else { next()? };
        let tick_ns = next()?;
        let tick_max_ns = next()?;
        frame.totals.push(MapTotals { map, ticks, tick_ns, tick_max_ns, measures });
    }

    let mut map = 0u64;
    for _ in 0..next()? {
        map = map.wrapping_add(next()?);
        let mut counts = Vec::new();
        let mut bucket = 0u16;
        while let len @ 1.. = next()? {
            bucket = bucket.wrapping_add(next()?.try_into().ok()?);
            for _ in 0..len {
                counts.push((bucket, next()?));
                bucket = bucket.wrapping_add(1);
            }
        }
        frame.histograms.push(TickBuckets { map, counts });
    }
    Some(bytes)
}
