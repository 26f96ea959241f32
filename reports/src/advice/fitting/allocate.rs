//! Picks one time-out for each map: a multiple-choice knapsack, solved on the convex hulls.
//!
//! Every map starts at its shortest time-out, and longer ones are bought in the order of expected
//! cold loads saved per unit of memory-time. Limits are held against measured figures, so a
//! backtest of the result keeps them exactly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Sums of floats that should be equal differ by about this share.
const ROUNDING: f64 = 1e-12;
/// How many of the buys that did not fit are tried again, first in line.
const SECOND_TRIES: usize = 3;

/// One time-out for one map. Idle figures are weight times milliseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    pub timeout_ms: i64,
    pub cold_loads: u64,
    pub idle: f64,
    pub expected_cold_loads: f64,
    pub expected_idle: f64,
}

impl Offer {
    /// The cold loads that a longer time-out should save per unit of memory-time, if any.
    fn yield_of(&self, longer: &Self) -> Option<f64> {
        let saved = self.expected_cold_loads - longer.expected_cold_loads;
        (saved > 0.0).then(|| saved / (longer.expected_idle - self.expected_idle).max(1e-9))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    /// The fewest cold loads within this much idle memory-time.
    Idle(f64),
    /// The least idle memory-time within this many cold loads.
    ColdLoads(f64),
}

impl Limit {
    pub fn idle(self) -> Option<f64> {
        match self {
            Self::Idle(most) => Some(most),
            Self::ColdLoads(_) => None,
        }
    }

    pub fn allows(self, idle: f64, cold_loads: u64) -> bool {
        match self {
            Self::Idle(most) => idle <= most * (1.0 + ROUNDING),
            Self::ColdLoads(most) => cold_loads as f64 <= most * (1.0 + ROUNDING),
        }
    }
}

/// A move along one map's hull.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeoutStep {
    pub map: usize,
    pub from: usize,
    pub to: usize,
    gain: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Allocation<'a> {
    choices: &'a [Vec<Offer>],
    picks: Vec<usize>,
    pub idle: f64,
    pub cold_loads: u64,
    /// What a unit of memory-time is worth at the limit, in cold loads.
    pub price: f64,
}

/// All maps' hull steps, the best first.
pub(crate) fn steps(choices: &[Vec<Offer>]) -> Vec<TimeoutStep> {
    let mut steps = Vec::new();
    for (map, choices) in choices.iter().enumerate() {
        let mut from = 0;
        let mut last_gain = f64::INFINITY;
        while let Some(step) = best_step(map, choices, from, |_| true) {
            // Rounding must not put a map's later step before its earlier one.
            last_gain = step.gain.min(last_gain);
            steps.push(TimeoutStep { gain: last_gain, ..step });
            from = step.to;
        }
    }
    steps.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    steps
}

fn best_step(
    map: usize,
    choices: &[Offer],
    from: usize,
    fits: impl Fn(&Offer) -> bool,
) -> Option<TimeoutStep> {
    let longer = (from + 1..choices.len()).rev().filter(|to| fits(&choices[*to]));
    let steps = longer.filter_map(|to| {
        Some(TimeoutStep { map, from, to, gain: choices[from].yield_of(&choices[to])? })
    });
    steps.max_by(|a, b| a.gain.total_cmp(&b.gain))
}

impl<'a> Allocation<'a> {
    /// The best picks within the limit, or the nearest to it where there are none.
    pub fn solve(choices: &'a [Vec<Offer>], limit: Limit) -> Self {
        let shortest = Self::new(choices, vec![0; choices.len()]);
        let mut best = shortest.clone();
        match limit {
            Limit::ColdLoads(most) => best.reduce_cold_loads(most),
            Limit::Idle(most) => {
                // One large buy may be worth more than the small ones that crowded it out.
                for step in best.spend(most).into_iter().take(SECOND_TRIES) {
                    let mut other = shortest.clone();
                    other.pick(step.map, step.to);
                    if other.keeps(limit) {
                        other.spend(most);
                        if other.expected_cold_loads() < best.expected_cold_loads() {
                            best = Self { price: best.price, ..other };
                        }
                    }
                }
            }
        }
        best
    }

    pub fn new(choices: &'a [Vec<Offer>], picks: Vec<usize>) -> Self {
        let picked = || choices.iter().zip(&picks).map(|(choices, pick)| choices[*pick]);
        let idle = picked().map(|choice| choice.idle).sum();
        let cold_loads = picked().map(|choice| choice.cold_loads).sum();
        Self { choices, picks, idle, cold_loads, price: 0.0 }
    }

    pub fn picked(&self) -> impl Iterator<Item = &'a Offer> {
        self.choices.iter().zip(&self.picks).map(|(choices, pick)| &choices[*pick])
    }

    pub fn keeps(&self, limit: Limit) -> bool {
        limit.allows(self.idle, self.cold_loads)
    }

    fn pick(&mut self, map: usize, to: usize) {
        let old = self.choices[map][self.picks[map]];
        let new = self.choices[map][to];
        self.idle += new.idle - old.idle;
        self.cold_loads = self.cold_loads + new.cold_loads - old.cold_loads;
        self.picks[map] = to;
    }

    fn expected_cold_loads(&self) -> f64 {
        self.picked().map(|choice| choice.expected_cold_loads).sum()
    }

    /// Gives the steps that did not fit, the best first.
    fn spend(&mut self, most: f64) -> Vec<TimeoutStep> {
        // Each map waits with its next step. Positive floats sort as their bits do.
        let queued = |step: TimeoutStep| (step.gain.to_bits(), Reverse(step.map), step.to);
        let firsts = self.choices.iter().zip(&self.picks).enumerate();
        let firsts =
            firsts.filter_map(|(map, (choices, at))| best_step(map, choices, *at, |_| true));
        let mut queue = firsts.map(queued).collect::<BinaryHeap<_>>();
        let mut refused = Vec::new();
        while let Some((gain, Reverse(map), to)) = queue.pop() {
            let choices = &self.choices[map];
            let from = self.picks[map];
            let room = (most * (1.0 + ROUNDING) - self.idle).max(0.0);
            let fits = |choice: &Offer| choice.idle - choices[from].idle <= room;
            let next = if fits(&choices[to]) {
                self.pick(map, to);
                best_step(map, choices, to, |_| true)
            } else {
                let gain = f64::from_bits(gain);
                self.price = self.price.max(gain);
                refused.push(TimeoutStep { map, from, to, gain });
                // A shorter move, off the hull, may still be the best buy.
                best_step(map, choices, from, fits)
            };
            queue.extend(next.map(queued));
        }
        refused
    }

    fn reduce_cold_loads(&mut self, most: f64) {
        let limit = Limit::ColdLoads(most);
        let mut taken = Vec::new();
        for step in steps(self.choices) {
            if self.keeps(limit) {
                break;
            }
            self.pick(step.map, step.to);
            self.price = step.gain;
            taken.push(step.map);
        }
        // The last step overshoots. Give back what the surplus allows, the worst buys first.
        for map in taken.into_iter().rev() {
            let choices = &self.choices[map];
            let held = self.picks[map];
            let spare = most - self.cold_loads as f64;
            let is_affordable = |choice: &Offer| {
                let added = choice.cold_loads - choices[held].cold_loads;
                added > 0 && added as f64 <= spare
            };
            if let Some(shorter) = choices[..held].iter().position(is_affordable) {
                self.pick(map, shorter);
            }
        }
    }
}
