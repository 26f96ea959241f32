//! The spool's bytes: what is written is read back, and damage costs only the frames that it hits.

use std::fs;

use maplens_probe::{Host, Step};
use maplens_spool::{
    self as spool, ActivityCost, ActivityTotals, Decision, DeletedDrops, Drops, Frame, FrameReader,
    Item, LoopShare, LoopTotals, MapTotals, Measure, PhaseTotals, ReadError, Stall, StallCause,
    StallReport, StallsLeftOut, TickBuckets,
};
use proptest::prelude::*;

use crate::every_hook;
use crate::rig::{Rig, seeded};

const HEADER: usize = 34;

/// The whole frames, and how many warnings came with them.
fn read(bytes: &[u8]) -> (Vec<Option<Frame>>, usize) {
    let mut frames = Vec::new();
    let mut warnings = 0;
    for item in FrameReader::new(bytes) {
        match item.unwrap() {
            Item::Frame(raw) => frames.push(raw.decode()),
            Item::Damage(_) => warnings += 1,
        }
    }
    (frames, warnings)
}

fn encoded(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    spool::encode(frame, &mut bytes).unwrap();
    bytes
}

/// A real file, and its frames with where each ends.
fn sample() -> (Vec<u8>, Vec<(Frame, usize)>) {
    let rig = Rig::new();
    let map = rig.probe.register("town");
    for number in [40_000, 3_000_000] {
        every_hook::call(&rig.probe, &map, number);
        rig.flush_after(300);
    }
    let bytes = fs::read(&spool::list(&rig.spool).unwrap()[0].path).unwrap();
    let mut end = 0;
    let frames = read(&bytes).0.into_iter().flatten().map(|frame| {
        end += encoded(&frame).len();
        (frame, end)
    });
    let frames = frames.collect();
    (bytes, frames)
}

fn mend_checksums(frame: &mut [u8]) {
    let (header, payload) = frame.split_at_mut(HEADER);
    header[22..26].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    header[26..30].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let checksum = crc32fast::hash(&header[..30]);
    header[30..].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn a_file_cut_at_any_byte_yields_every_whole_frame_and_a_warning() {
    let (bytes, frames) = sample();
    for cut in 1..=bytes.len() {
        let whole = frames
            .iter()
            .filter(|sampled| sampled.1 <= cut)
            .map(|sampled| Some(sampled.0.clone()))
            .collect();
        let is_torn = frames.iter().all(|sampled| sampled.1 != cut);
        assert_eq!(read(&bytes[..cut]), (whole, is_torn.into()), "cut at {cut}");
    }
}

#[test]
fn a_file_corrupted_at_any_byte_yields_every_other_frame_and_a_warning() {
    let (bytes, frames) = sample();
    for place in 0..bytes.len() {
        let mut bytes = bytes.clone();
        bytes[place] ^= 1 << (place % 8);
        let mut others: Vec<_> = frames.iter().map(|sampled| Some(sampled.0.clone())).collect();
        others.remove(frames.iter().position(|sampled| sampled.1 > place).unwrap());
        assert_eq!(read(&bytes), (others, 1), "byte {place}");
    }
}

#[test]
fn a_newer_format_is_refused_and_not_taken_for_damage() {
    let mut bytes = encoded(&Frame::default());
    bytes[4] = 3;
    mend_checksums(&mut bytes);
    let items: Vec<_> = FrameReader::new(&bytes[..]).collect();
    assert!(matches!(items[..], [Err(ReadError::Newer(3))]));
}

#[test]
fn without_sections_a_frame_has_the_bytes_of_format_one_and_is_read_as_such() {
    let frames: Vec<_> =
        sample().1.into_iter().map(|(frame, _)| Frame { run: 1, stalls: None, ..frame }).collect();
    let in_format_one = |frame| {
        let mut bytes = encoded(frame);
        bytes[4] = 1;
        mend_checksums(&mut bytes);
        bytes
    };
    let bytes: Vec<_> = frames.iter().flat_map(in_format_one).collect();
    assert_eq!((bytes.len(), crc32fast::hash(&bytes)), (783, 3_983_233_226));
    assert_eq!(read(&bytes), (frames.into_iter().map(Some).collect(), 0));
}

/// Five maps, of which one loop did all of four, and two loops shared the other.
fn frame_with_sections() -> Frame {
    let totals = |map| MapTotals {
        map,
        ticks: 10,
        tick_ns: 900,
        tick_max_ns: 100,
        measures: vec![(Measure::WorkNs, 7)],
    };
    let whole = |map| LoopShare { map, ticks: 10, tick_ns: 900, tick_max_ns: 100, work_ns: 7 };
    let half = LoopShare { ticks: 5, tick_ns: 450, ..whole(3) };
    let named = |name: &str, maps| LoopTotals {
        name: name.into(),
        budget_ns: 100_000_000,
        threads: 2,
        rounds: 10,
        histogram: vec![(400, 10)],
        maps,
        ..LoopTotals::default()
    };
    let drops = Drops { frames: 3, ..Drops::default() };
    let cause =
        StallCause { activity: Some("Arena::OnInit".into()), nanos: 8, ..StallCause::default() };
    let stall = Stall { duration_ns: 9, cpu_ns: Some(8), causes: vec![cause], ..Stall::default() };
    let left_out = vec![StallsLeftOut { loop_name: Some("a".into()), count: 2, nanos: 11 }];
    let cost = ActivityCost { map: 1, runs: 2, nanos: 30, longest_ns: 20 };
    Frame {
        stalls: Some(StallReport { stall_after_ns: Some(5), stalls: vec![stall], left_out }),
        activities: vec![ActivityTotals { name: "SELECT ?".into(), phase: None, maps: vec![cost] }],
        totals: (1..=5).map(totals).collect(),
        host: Host::new().preset("hercules").can([Step::Evict]).boss_timers_survive([]),
        loops: vec![
            named("a", vec![whole(1), whole(2), half, whole(4), whole(5)]),
            named("b", vec![half]),
        ],
        phases: vec![PhaseTotals { name: "ai".into(), maps: vec![(1, 600)] }],
        decisions: vec![Decision { offset_ms: 5, map: 1, kind: 2, policy_version: 9 }],
        mob_memory: vec![(2, 1 << 20)],
        deleted: vec![DeletedDrops { world: None, server: "other".into(), drops }],
        ..Frame::default()
    }
}

#[test]
fn sections_are_read_back() {
    let frame = frame_with_sections();
    assert_eq!(read(&encoded(&frame)), (vec![Some(frame)], 0));
}

#[test]
fn a_section_with_an_unknown_tag_is_skipped() {
    let frame = frame_with_sections();
    let mut bytes = encoded(&frame);
    bytes.extend([99, 3, 1, 2, 3]);
    mend_checksums(&mut bytes);
    assert_eq!(read(&bytes), (vec![Some(frame)], 0));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn figures_in_any_order_are_read_back_as_written(
        totals in prop::collection::vec(
            (any::<[u64; 4]>(), prop::collection::vec((0..3usize, any::<u64>()), 0..5)),
            0..4,
        ),
        histograms in prop::collection::vec(
            (any::<u64>(), prop::collection::vec((-2..4i16, any::<u64>()), 0..8)),
            0..4,
        ),
    ) {
        let kinds = [Measure::WorkNs, Measure::BytesOut, Measure::MemoryBytes];
        let totals = totals.into_iter().map(|([map, ticks, tick_ns, tick_max_ns], measures)| {
            let measures = measures.into_iter().map(|(kind, value)| (kinds[kind], value)).collect();
            MapTotals { map, ticks, tick_ns, tick_max_ns, measures }
        });
        let histograms = histograms.into_iter().map(|(map, counts)| {
            let counts = counts.into_iter().map(|(bucket, count)| (bucket as u16, count)).collect();
            TickBuckets { map, counts }
        });
        let frame = Frame { totals: totals.collect(), histograms: histograms.collect(), ..Frame::default() };
        prop_assert_eq!(read(&encoded(&frame)), (vec![Some(frame)], 0));
    }
}

#[test]
fn a_forged_payload_is_refused_or_is_a_frame_that_reads_back() {
    for frame in [sample().1[2].0.clone(), frame_with_sections()] {
        forge(&encoded(&frame));
    }
}

fn forge(original: &[u8]) {
    let edits = prop::collection::vec((HEADER..original.len(), any::<u8>()), 1..6);
    proptest!(seeded(2000), |(edits in edits, cut in prop::option::of(HEADER..original.len()))| {
        let mut bytes = original.to_vec();
        edits.into_iter().for_each(|(place, byte)| bytes[place] = byte);
        bytes.truncate(cut.unwrap_or(usize::MAX));
        mend_checksums(&mut bytes);
        if let Some(frame) = read(&bytes).0.remove(0) {
            prop_assert_eq!(read(&encoded(&frame)), (vec![Some(frame)], 0));
        }
    });
}
