//! Times contenders in turn, many times over, so that a slow spell of the machine hits them all.

use std::hint::black_box;
use std::time::{Duration, Instant};

use maplens_probe_benches::{Durations, MAPS};

const SAMPLES: usize = 101;
/// As many as fit in a ring, which would otherwise overflow: no server ticks this fast.
const WARM_ROUNDS: usize = 24;
/// More than the last-level cache of the machines that this has run on.
const SWEEP_BYTES: usize = 96 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caches {
    Warm,
    /// Emptied before each round, as a real round's own work empties them.
    Cold,
}

/// How many nanoseconds each map's tick took in one round.
pub type Round = [u32; MAPS];

struct Contender<'a> {
    name: &'static str,
    /// Background work, which is not timed: emptying a ring, a queue or a buffer.
    upkeep: Box<dyn FnMut() + 'a>,
    record: Box<dyn FnMut(&Round) + 'a>,
}

#[derive(Default)]
pub struct Contest<'a> {
    contenders: Vec<Contender<'a>>,
    durations: Durations,
    sweep: Vec<u64>,
}

impl<'a> Contest<'a> {
    pub fn add(&mut self, name: &'static str, record: impl FnMut(&Round) + 'a) {
        self.add_with_upkeep(name, || {}, record);
    }

    pub fn add_with_upkeep(
        &mut self,
        name: &'static str,
        upkeep: impl FnMut() + 'a,
        record: impl FnMut(&Round) + 'a,
    ) {
        self.contenders.push(Contender {
            name,
            upkeep: Box::new(upkeep),
            record: Box::new(record),
        });
    }

    /// Each contender's median nanoseconds per call.
    pub fn run(&mut self, caches: Caches) -> Vec<(String, f64)> {
        self.sweep.resize(SWEEP_BYTES / size_of::<u64>(), 1);
        let mut samples = vec![Vec::new(); self.contenders.len()];
        for sample in 0..SAMPLES {
            for (contender, samples) in samples.iter_mut().enumerate() {
                if caches == Caches::Warm {
                    // Brings the contender's memory back into the caches.
                    self.time(contender, 2 * sample, caches);
                }
                samples.push(self.time(contender, 2 * sample + 1, caches));
            }
        }
        let suffix = if caches == Caches::Cold { "_cold" } else { "" };
        let names = self.contenders.iter().map(|contender| format!("{}{suffix}", contender.name));
        names.zip(samples.into_iter().map(median)).collect()
    }

    fn time(&mut self, contender: usize, sample: usize, caches: Caches) -> f64 {
        let Contender { upkeep, record, .. } = &mut self.contenders[contender];
        let rounds = if caches == Caches::Warm { WARM_ROUNDS } else { 1 };
        upkeep();
        let mut took = Duration::ZERO;
        for round in sample * rounds..(sample + 1) * rounds {
            if caches == Caches::Cold {
                self.sweep.iter_mut().step_by(8).for_each(|word| *word += 1);
                black_box(&self.sweep);
            }
            // A host has just measured its durations, so they are warm for everyone. So is the timer.
            let ticks =
                black_box(std::array::from_fn(|map| self.durations.nanos(round, map) as u32));
            black_box(Instant::now());
            let start = Instant::now();
            record(&ticks);
            took += start.elapsed();
        }
        took.as_nanos() as f64 / (rounds * MAPS) as f64
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Calls `record` with each map's handle and its tick's nanoseconds.
#[inline(always)]
pub fn each_map<H>(
    handles: impl IntoIterator<Item = H>,
    round: &Round,
    mut record: impl FnMut(H, u64),
) {
    for (handle, &nanos) in handles.into_iter().zip(round) {
        record(handle, nanos.into());
    }
}
