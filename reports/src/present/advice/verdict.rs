//! The advice, its goal and its warnings, in sentences.

use std::fmt::{self, Display, Formatter};

use crate::present::units::{bytes, counted, millis, number, percent, timeout};
use crate::questions::advice::{
    AdviceWarning, Exempt, Goal, MemoryBudget, Reached, Recommendation, Validation,
};

serialize_as_text!(AdviceWarning, Exempt, Goal, Reached);

pub(super) fn verdict(advice: &Recommendation) -> String {
    let Some(saving) = advice.unloading.saving.map(percent) else {
        let needed = millis(advice.basis.min_evidence_ms as f64);
        return format!(
            "Keep maps loaded: not enough data. No map has been observed for {needed} \
             (min_evidence) in this window."
        );
    };
    let unloads = advice.unloading.worthwhile == Some(true);
    let saving = format!("{saving} of the memory that all maps take when loaded");
    let unloading = if unloads {
        format!("Unloading is worthwhile: it saves {saving}.")
    } else {
        let least = percent(advice.basis.min_saving);
        format!("Unloading is not worthwhile: it would save {saving}, and min_saving is {least}.")
    };
    let sentences = [
        advice
            .goal
            .nearest
            .map(|it| format!("The goal is impossible; the nearest possible is {it}.")),
        Some(unloading),
        advice.validation.as_ref().filter(|_| unloads).and_then(against_one_timeout),
        Some(eviction(advice, unloads)),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}

fn against_one_timeout(trial: &Validation) -> Option<String> {
    let how_often = match (trial.cold_load_ratio? * 100.0 - 100.0).round() as i64 {
        0 => "as often as".to_owned(),
        more @ 1.. => format!("{more}% more often than"),
        less => format!("{}% less often than", -less),
    };
    Some(format!(
        "Players would have waited for a map to load {how_often} under one time-out for all maps \
         that uses the same memory (tested on the last {}).",
        counted(trial.scored_days, "day")
    ))
}

fn eviction(advice: &Recommendation, unloads: bool) -> String {
    let unmeasured = match advice.basis.knows_empty_cost {
        true => "the cost of respawning is not measured",
        false => "the costs of empty ticks and of respawning are not measured",
    };
    match (advice.eviction.saving.map(percent), advice.eviction.worthwhile) {
        (Some(saving), Some(true)) => {
            format!("Mob eviction is worthwhile: alone, it saves {saving} of tick time.")
        }
        (Some(saving), _) => format!(
            "Mob eviction is not worthwhile: alone, it would save {saving} of tick time, so mobs \
             stay as long as their map."
        ),
        (None, _) if unloads => {
            let untuned = timeout(advice.basis.untuned_eviction_s);
            format!("Mob eviction stays at the baseline's {untuned}: {unmeasured}.")
        }
        (None, _) => format!("Mob eviction cannot be judged: {unmeasured}."),
    }
}

impl Display for MemoryBudget {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bytes(size) => write!(out, "a mean memory of {}", bytes(size)),
            Self::Share(share) => {
                write!(out, "a mean memory of {} of always loaded", percent(share))
            }
            Self::Maps(maps) => write!(out, "a mean memory of {} average maps", number(maps)),
        }
    }
}

impl Display for Goal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match (self.memory_budget, self.max_cold_loads.map(number)) {
            (None, None) => {
                write!(out, "the fewest cold loads in no more memory than the baseline uses")
            }
            (Some(memory), None) => write!(out, "the fewest cold loads in {memory}"),
            (None, Some(loads)) => {
                write!(out, "the least memory with at most {loads} cold loads a day")
            }
            (Some(memory), Some(loads)) => {
                write!(out, "at most {loads} cold loads a day in {memory}")
            }
        }
    }
}

impl Display for Reached {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} cold loads a day in {}", number(self.cold_loads_per_day), self.memory)
    }
}

impl Display for Exempt {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let why = "for a boss, a pin or too little data";
        write!(
            out,
            "It is safe only if the host can exempt the maps that must stay loaded ({why}): {}.",
            self.0
        )
    }
}

impl Display for AdviceWarning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::ImpossibleGoal(goal, nearest) => format!(
                "The goal, {goal}, is impossible: occupied maps, boss maps, pins, maps with too \
                 little data and the shortest time-out set the limit. The nearest possible is {nearest}."
            ),
            Self::PeakOverBudget { peak_bytes } => {
                format!("The budget caps mean memory; the peak would have been {}.", bytes(*peak_bytes))
            }
            Self::NoBossInformation => "There is no boss information, so boss maps cannot be \
                 protected: an unloaded boss may respawn early. Import a catalog with boss_spawns, \
                 or set boss_maps."
                .into(),
            Self::UnusedPin(pattern) => format!("The pin {pattern:?} matches no map."),
            Self::UnusedBossPattern(pattern) => format!("The boss_maps pattern {pattern:?} matches no map."),
            Self::BossesOverrulePins(maps) => {
                format!("Boss maps stay loaded against their pins until durable_boss_timers is set: {maps}.")
            }
            Self::WeeklyCrowds(maps) => {
                format!("A weekly crowd would wait for these maps to load; load them ahead, or pin them: {maps}.")
            }
            Self::Polled { interval_ms } => format!(
                "Polls every {} miss shorter visits, so time-outs are whole numbers of polls, and \
                 real cold loads will differ.",
                millis(*interval_ms as f64)
            ),
            Self::TuningDidWorse => "On the test days, a time-out for each map did worse than one \
                 for all: the way maps are used may have changed. Prefer the setting for all maps, \
                 or a later window."
                .into(),
        })
    }
}
