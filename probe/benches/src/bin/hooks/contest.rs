//! Times contenders in turn, many times over, so that a slow spell of the machine hits them all.

use std::ops::Range;
use std::time::Instant;

use maplens_probe_benches::Durations;

const SAMPLES: usize = 31;
pub const ROUNDS: usize = 1000;

/// Takes the number of a sample, and gives its nanoseconds per call.
type Contender<'a> = Box<dyn FnMut(usize) -> f64 + 'a>;

#[derive(Default)]
pub struct Contest<'a>(Vec<(&'static str, Contender<'a>)>);

impl<'a> Contest<'a> {
    pub fn add(&mut self, name: &'static str, contender: impl FnMut(usize) -> f64 + 'a) {
        self.0.push((name, Box::new(contender)));
    }

    /// Each contender's median.
    pub fn run(mut self) -> Vec<(&'static str, f64)> {
        let mut samples = vec![Vec::new(); self.0.len()];
        for sample in 0..SAMPLES {
            for ((_, contender), samples) in self.0.iter_mut().zip(&mut samples) {
                // The first pass brings the contender's memory back into the caches.
                contender(2 * sample);
                samples.push(contender(2 * sample + 1));
            }
        }
        let medians = samples.into_iter().map(|mut samples| {
            samples.sort_by(f64::total_cmp);
            samples[SAMPLES / 2]
        });
        self.0.iter().map(|&(name, _)| name).zip(medians).collect()
    }
}

/// Calls `record` with each map in turn and its tick's nanoseconds. Gives nanoseconds per call.
#[inline(never)]
pub fn time(
    durations: &Durations,
    sample: usize,
    rounds: usize,
    maps: Range<usize>,
    mut record: impl FnMut(usize, u64),
) -> f64 {
    let start = Instant::now();
    for round in sample * rounds..(sample + 1) * rounds {
        for map in maps.clone() {
            record(map, durations.nanos(round, map));
        }
    }
    start.elapsed().as_nanos() as f64 / (rounds * maps.len()) as f64
}
