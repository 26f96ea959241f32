//! For those who ask: what the advice took for granted, and how it did on days that it had not seen.

use maplens_summary::Step;

use super::hosts;
use crate::advice::{
    ForecastTrial, Recommendation, SavingVerdict, Score, Setting, Validation, WeightSource,
};
use crate::core::units::{bytes, count, counted, millis, number, percent, seconds, timeout};
use crate::core::{Block, Table};

impl Recommendation {
    pub(super) fn assumptions(&self) -> String {
        let terms = self.basis.terms;
        let mut sizes = match self.weights {
            WeightSource::Measured => "Each map's memory is as measured",
            WeightSource::Stated => "Each map's memory is as stated",
            WeightSource::Catalog => "Each map's memory is estimated from its size, mobs and NPCs",
            WeightSource::Equal => terms.either(
                "All maps count as one size, since neither the host nor a catalog gives sizes",
                "All maps count as one size, since neither the host nor a catalog tells of their mobs",
            ),
        }
        .to_owned();
        let others = self.maps.iter().filter(|map| map.weight_source != self.weights).count();
        if others > 0 {
            sizes += &format!(", but for {}", counted(others, "map"));
        }
        let Setting { evict_mobs_after_s: evict, unload_after_s: unload, .. } = self.baseline;
        let rule = match (evict, unload) {
            (None, None) => return hosts::abilities(&self.host),
            (_, None) => format!("evict an empty map's mobs after {}", timeout(evict)),
            _ if evict == unload => format!("unload an empty map after {}", timeout(unload)),
            _ => format!(
                "evict (remove) an empty map's mobs after {}, and unload it after {}",
                timeout(evict),
                timeout(unload)
            ),
        };
        let wait = terms.either(
            "A cold load makes a player wait for an unloaded map",
            "Eviction removes an empty map's mobs, and a respawn puts them back when a player comes",
        );
        format!(
            "{wait}. The baseline is one rule for all maps: {rule}. The goal is {}. {sizes}. {}",
            self.goal.description,
            hosts::abilities(&self.host),
        )
    }

    /// What each step would save by itself, against every map always loaded.
    pub(super) fn on_steps(&self) -> String {
        let unloading = self.on_step("Unloading", self.unloading, None);
        let eviction = self.on_step("Mob eviction", self.eviction, self.eviction.saving);
        let untuned = self.on_untuned_eviction();
        let sentences = [unloading, eviction, untuned, self.who_loses()];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    fn on_step(
        &self,
        step: &str,
        verdict: SavingVerdict,
        tick_share: Option<f64>,
    ) -> Option<String> {
        let memory = verdict.memory_saving.map(|share| match verdict.memory_saved_bytes {
            Some(mean) => format!("save {} of memory on average ({})", bytes(mean), percent(share)),
            None => format!("reach {} of the maps on average", percent(share)),
        });
        let ticks = tick_share.map(|share| format!("save {} of the maps' cost", percent(share)));
        let gains =
            memory.into_iter().chain(ticks).reduce(|all, next| format!("{all} and {next}"))?;
        let basis = &self.basis;
        let least = match verdict.memory_saving >= Some(basis.min_saving.max(f64::MIN_POSITIVE)) {
            true => format!("min_saving_bytes is {}", bytes(basis.min_saving_bytes)),
            false => format!("min_saving is {}", percent(basis.min_saving)),
        };
        let against = "against keeping every map loaded, it would";
        Some(match verdict.worthwhile? {
            true if basis.is_forced => format!("{step} is needed for the goal: {against} {gains}."),
            true => format!("{step} is worthwhile: {against} {gains}."),
            false => format!("{step} is not worthwhile: {against} {gains}, and {least}."),
        })
    }

    fn on_untuned_eviction(&self) -> Option<String> {
        let unmeasured = match self.basis.knows_empty_cost {
            true => "the cost of respawning is not measured",
            false => "the costs of empty ticks and of respawning are not measured",
        };
        let untuned = self.basis.untuned_eviction_s;
        let baseline = self.baseline.evict_mobs_after_s;
        let is_untuned = self.eviction.worthwhile.is_none() && self.host.can(Step::Evict);
        (is_untuned && self.unloading.pays()).then(|| match untuned == baseline {
            true => {
                format!("Mob eviction stays at the baseline's {}: {unmeasured}.", timeout(untuned))
            }
            false => format!(
                "Mobs are evicted after {}, the shortest time-out allowed (the baseline's is {}): \
                 {unmeasured}.",
                timeout(untuned),
                timeout(baseline),
            ),
        })
    }

    fn who_loses(&self) -> Option<String> {
        let against = self.against_baseline;
        (against.maps_worse_off > 0).then(|| {
            format!(
                "Compared with the baseline, {} would have had more {}s ({} more in all), and {} \
                 fewer ({} fewer in all).",
                counted(against.maps_worse_off, "map"),
                self.basis.terms.wait(),
                count(against.waits_added),
                counted(against.maps_better_off, "map"),
                count(against.waits_saved),
            )
        })
    }

    pub(super) fn trial_blocks(&self, trial: &Validation) -> [Block; 3] {
        let terms = self.basis.terms;
        let mut policies = vec![
            ("Today", Some(&trial.today)),
            ("Advice", Some(&trial.advice)),
            ("One time-out", None),
            ("Hindsight", Some(&trial.hindsight)),
        ];
        if let Some(ForecastTrial { timeouts: Some(timeouts), forecast: Some(forecast), .. }) =
            &self.forecast_trial
        {
            let both = [("Time-outs", Some(&timeouts.score)), ("Forecast", Some(&forecast.score))];
            policies.splice(1..2, both);
        }
        let waits =
            |score: &Score| terms.either(score.cold_loads_per_day, score.mob_respawns_per_day);
        let in_maps = !terms.knows_memory;
        let table = Table::whole(policies)
            .text("Policy", |(name, _)| name.to_string())
            .figure(terms.either("Cold loads", "Respawns"), |(_, score)| {
                number(score.map_or(trial.one_timeout_cold_loads_per_day, waits))
            })
            .figure("Preloads", |(_, score)| {
                score.filter(|own| own.preloads > 0).map(|own| number(own.preloads_per_day))
            })
            .figure("Waiting", |(_, score)| (*score)?.wait_seconds_per_day.map(seconds))
            .figure("Mean maps", |(_, score)| {
                in_maps.then(|| number(self.mean_of(score.unwrap_or(&trial.advice))))
            })
            .figure("Peak maps", |(_, score)| {
                score.filter(|_| in_maps).map(|own| number(self.peak_of(own)))
            })
            .figure("Mean memory", |(_, score)| {
                score.unwrap_or(&trial.advice).mean_memory_bytes.map(bytes)
            })
            .figure("Peak memory", |(_, score)| (*score)?.peak_memory_bytes.map(bytes))
            .figure("Empty ticks", |(_, score)| (*score)?.idle_tick_ms_per_day.map(millis));
        let title =
            format!("Tuned on days up to {}, tested from {}", trial.fitted_to, trial.scored_from);
        let key = format!(
            "Counts and times are for one day. {}Hindsight is the best that anyone could do, \
             knowing when each player would come.",
            self.against_one_timeout(trial).unwrap_or_default(),
        );
        [Block::Heading(title), table.done(), Block::Text(key)]
    }

    fn against_one_timeout(&self, trial: &Validation) -> Option<String> {
        let terms = self.basis.terms;
        let how_many = match (trial.cold_load_ratio? * 100.0 - 100.0).round() as i64 {
            0 => format!("as many {}s as", terms.wait()),
            more @ 1.. => format!("{more}% more {}s than", terms.wait()),
            less => format!("{}% fewer {}s than", -less, terms.wait()),
        };
        let alike = match terms.knows_memory {
            true => "uses the same memory".to_owned(),
            false => format!("leaves as many {}", terms.held()),
        };
        Some(format!("The advice has {how_many} one time-out for all maps that {alike}. "))
    }
}
