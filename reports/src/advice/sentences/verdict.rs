//! The advice in a line, and in a paragraph.

use maplens_summary::Step;

use crate::advice::{Recommendation, Validation, WeightSource, Worth};
use crate::core::units::{bytes, count, counted, millis, percent, timeout};

impl Recommendation {
    /// What to do, in one line.
    pub fn headline(&self) -> String {
        let (terms, worth) = (self.basis.terms, self.tuned_worth());
        let maps = counted(self.basis.maps_with_timeouts, "map");
        let action = terms.either(
            format!("Unload {maps} when empty"),
            format!("Evict the mobs of {maps} when empty"),
        );
        match (worth.worthwhile, self.peak_memory_saved_bytes.filter(|saved| *saved > 0.0)) {
            (None, _) => {
                format!("Too early to advise on {}", terms.either("unloading", "eviction"))
            }
            (Some(true), Some(saved)) => {
                format!("{action}, and save {} at the peak", self.amount(saved))
            }
            (Some(true), None) => action,
            _ if self.eviction.pays() => "Keep maps loaded, but evict their mobs when empty".into(),
            _ if self.basis.maps_with_timeouts > 0 => {
                format!("Keep maps loaded, but for {maps} pinned otherwise")
            }
            _ => "Keep every map loaded".into(),
        }
    }

    pub(super) fn conclusion(&self) -> String {
        match &self.forecast_trial {
            Some(trial) => format!("{} {trial}", self.on_timeouts()),
            None => self.on_timeouts(),
        }
    }

    fn on_timeouts(&self) -> String {
        if !self.host.can(Step::Evict) && !self.host.can(Step::Unload) {
            return "Keep maps loaded: this host can neither evict mobs nor unload maps.".into();
        }
        let (terms, worth) = (self.basis.terms, self.tuned_worth());
        if worth.worthwhile.is_none() {
            return format!(
                "{}: not enough data. No map has been observed for {} (min_evidence) in this window.",
                terms.either("Keep maps loaded", "Leave the host's eviction as it is"),
                millis(self.basis.min_evidence_ms as f64)
            );
        }
        let sentences = [
            self.goal
                .nearest
                .map(|it| format!("The goal is impossible; the nearest possible is {it}.")),
            Some(if worth.pays() { self.what_it_saves() } else { self.why_not(worth) }),
            (self.only_evicts() && worth.pays() && self.basis.already_evicts)
                .then(|| "The host already evicts, so most of this is being saved today.".into()),
            self.validation.as_ref().filter(|_| worth.pays()).and_then(|it| self.against_one(it)),
            self.who_loses(),
            Some(match self.only_evicts() {
                true => "No map is unloaded: this host cannot do that.".into(),
                false => self.eviction_beside_unloading(),
            }),
        ];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    fn amount(&self, size: f64) -> String {
        let about = if self.weights == WeightSource::Measured { "" } else { "about " };
        format!("{about}{}", bytes(size))
    }

    fn what_it_saves(&self) -> String {
        let (terms, predicted) = (self.basis.terms, &self.predicted);
        let step = terms.either("Unloading", "Mob eviction");
        let lead = if self.basis.is_forced { "is needed for the goal" } else { "is worthwhile" };
        let share = percent(1.0 - predicted.memory_share);
        let saving = match (self.memory_saved_bytes, self.peak_memory_saved_bytes) {
            (Some(mean), Some(peak)) => format!(
                "it saves {} of memory on average ({share}) and {} at the peak, of the {} that all \
                 maps take {}",
                self.amount(mean),
                bytes(peak),
                bytes(self.always_loaded.peak_memory_bytes.unwrap_or(0.0)),
                terms.either("when loaded", "with their mobs"),
            ),
            _ => format!(
                "{share} of the maps would be {} on average, and {} at the busiest moment",
                terms.either("unloaded", "without their mobs"),
                percent((1.0 - predicted.peak_share).max(0.0)),
            ),
        };
        let ticks = self.eviction.saving.filter(|share| self.only_evicts() && *share > 0.0);
        let ticks =
            ticks.map(|share| format!(" It also saves {} of the maps' cost.", percent(share)));
        format!("{step} {lead}: {saving}.{}", ticks.unwrap_or_default())
    }

    fn why_not(&self, worth: Worth) -> String {
        let step = self.basis.terms.either("Unloading", "Mob eviction");
        let ticks = worth.saving.filter(|_| self.only_evicts());
        let least = if worth.memory_saving >= Some(self.basis.min_saving.max(f64::MIN_POSITIVE)) {
            format!("min_saving_bytes is {}", bytes(self.basis.min_saving_bytes))
        } else {
            format!("min_saving is {}", percent(self.basis.min_saving))
        };
        format!("{step} is not worthwhile: it would {}, and {least}.", self.gains(worth, ticks))
    }

    /// What a step would do, after "would".
    fn gains(&self, worth: Worth, tick_share: Option<f64>) -> String {
        let memory = worth.memory_saving.map(|share| match worth.memory_saved_bytes {
            Some(mean) => {
                format!("save {} of memory on average ({})", self.amount(mean), percent(share))
            }
            None => format!("reach {} of the maps on average", percent(share)),
        });
        let ticks = tick_share.map(|share| format!("save {} of the maps' cost", percent(share)));
        Vec::from_iter(memory.into_iter().chain(ticks)).join(" and ")
    }

    fn against_one(&self, trial: &Validation) -> Option<String> {
        let terms = self.basis.terms;
        let how_often = match (trial.cold_load_ratio? * 100.0 - 100.0).round() as i64 {
            0 => "as often as".to_owned(),
            more @ 1.. => format!("{more}% more often than"),
            less => format!("{}% less often than", -less),
        };
        let alike = match terms.knows_memory {
            true => "that uses the same memory".to_owned(),
            false => format!("that leaves as many {}", terms.held()),
        };
        Some(format!(
            "Players would have waited for {} {how_often} under one time-out for all maps {alike} \
             (tested on the last {}).",
            terms.either("a map to load", "mobs to respawn"),
            counted(trial.scored_days, "day")
        ))
    }

    fn who_loses(&self) -> Option<String> {
        let (against, wait) = (self.against_baseline, self.basis.terms.wait());
        (against.maps_worse_off > 0).then(|| {
            format!(
                "Compared with the baseline, {} would have had more {wait}s ({} more in all), and \
                 {} fewer ({} fewer in all).",
                counted(against.maps_worse_off, "map"),
                count(against.waits_added),
                counted(against.maps_better_off, "map"),
                count(against.waits_saved),
            )
        })
    }

    fn eviction_beside_unloading(&self) -> String {
        let unmeasured = match self.basis.knows_empty_cost {
            true => "the cost of respawning is not measured",
            false => "the costs of empty ticks and of respawning are not measured",
        };
        let (gains, untuned) =
            (self.gains(self.eviction, self.eviction.saving), self.basis.untuned_eviction_s);
        match self.eviction.worthwhile {
            _ if !self.host.can(Step::Evict) => {
                "Mobs stay as long as their map: this host cannot evict them.".into()
            }
            Some(true) => format!("Mob eviction is worthwhile: by itself, it would {gains}."),
            Some(false) => format!(
                "Mob eviction is not worthwhile: by itself, it would {gains}, so mobs stay as long \
                 as their map."
            ),
            None if !self.unloading.pays() => {
                format!("Mob eviction cannot be judged: {unmeasured}.")
            }
            None if untuned == self.baseline.evict_mobs_after_s => {
                format!("Mob eviction stays at the baseline's {}: {unmeasured}.", timeout(untuned))
            }
            None => format!(
                "Mobs are evicted after {}, the shortest time-out allowed (the baseline's is {}): \
                 {unmeasured}.",
                timeout(untuned),
                timeout(self.baseline.evict_mobs_after_s),
            ),
        }
    }
}
