//! Reads a map's quarter hours. A year has some 45 million, and postcard takes three times as long.

use maplens_summary::{MapQuarter, Quarter, Quarters, TickTotals};
use postcard::Error;

use super::sections::Sections;

/// Each takes at least a byte for each of its numbers.
const LEAST_BYTES_EACH: usize = 8;
const LONGEST_VARINT: usize = 10;

/// The same as [`Sections::after`].
pub(super) fn decode(blob: &[u8]) -> postcard::Result<(Quarters<MapQuarter>, Sections<'_>)> {
    let mut rest = blob;
    let entries = entries(&mut rest).ok_or(Error::DeserializeBadEncoding)?;
    Ok((Quarters::from_rising(entries), Sections(rest)))
}

fn entries(rest: &mut &[u8]) -> Option<Vec<(Quarter, MapQuarter)>> {
    let count = usize::try_from(varint(rest)?).ok()?;
    let mut entries = Vec::with_capacity(count.min(rest.len() / LEAST_BYTES_EACH));
    for _ in 0..count {
        let quarter = Quarter(signed(varint(rest)?).try_into().ok()?);
        // Most quarter hours have no players.
        let (player_ms, peak_players, visits) = if let [0, 0, 0, after @ ..] = *rest {
            *rest = after;
            (0, 0, 0)
        } else {
            (varint(rest)?, varint(rest)?, varint(rest)?)
        };
        let figures = MapQuarter {
            player_ms: signed(player_ms),
            peak_players: peak_players.try_into().ok()?,
            visits: visits.try_into().ok()?,
            ticks: TickTotals {
                count: varint(rest)?,
                total_ns: varint(rest)?,
                max_ns: varint(rest)?,
            },
            work_ns: varint(rest)?,
        };
        entries.push((quarter, figures));
    }
    Some(entries)
}

#[inline(always)]
fn varint(rest: &mut &[u8]) -> Option<u64> {
    // With a length that is known, the loop is unrolled and checks no bounds.
    let (number, len) = match rest.first_chunk::<LONGEST_VARINT>() {
        Some(bytes) => leading_varint(bytes)?,
        None => varint_near_end(rest)?,
    };
    *rest = &rest[len..];
    Some(number)
}

/// Kept out of line, where it does not slow the usual case.
#[cold]
#[inline(never)]
fn varint_near_end(bytes: &[u8]) -> Option<(u64, usize)> {
    leading_varint(bytes)
}

/// A number and its length.
#[inline(always)]
fn leading_varint(bytes: &[u8]) -> Option<(u64, usize)> {
    let mut number = 0;
    for (place, byte) in bytes.iter().enumerate() {
        number |= u64::from(byte & 0x7f) << (7 * place);
        if *byte < 0x80 {
            return Some((number, place + 1));
        }
    }
    None
}

/// Undoes the zigzag encoding.
fn signed(number: u64) -> i64 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blobs::sections::Writer;

    #[test]
    fn it_reads_what_postcard_writes_at_every_size_and_refuses_what_is_cut_short() {
        let mut quarters = Quarters::default();
        for bits in 0..64 {
            let number = u64::MAX >> bits;
            *quarters.at(Quarter((bits - 32) << 25)) = MapQuarter {
                player_ms: number.cast_signed(),
                peak_players: (number >> 32) as u32,
                visits: number as u32,
                ticks: TickTotals { count: number / 2, total_ns: number, max_ns: number / 3 },
                work_ns: number / 5,
            };
        }
        *quarters.at(Quarter(1)) = MapQuarter { work_ns: 300, ..MapQuarter::default() };
        *quarters.at(Quarter(2)) = MapQuarter { visits: 1, ..MapQuarter::default() };
        *quarters.at(Quarter(i32::MAX)) = MapQuarter::default();
        let blob = Writer::new(&quarters).section(3, &300_u64).finish();
        let (read, sections) = decode(&blob).unwrap();
        assert_eq!((&read, sections.get(3)), (&quarters, Ok(300_u64)));
        let fields = Writer::new(&quarters).finish();
        assert!((0..fields.len()).all(|end| decode(&fields[..end]).is_err()));
    }
}
