//! The advice in a line, and in a paragraph: what to do, what that gains over today, and what is
//! left out.

use crate::advice::{
    Conclusion, Confidence, Recommendation, RuleSource, Score, Today, WeightSource,
};
use crate::core::units::{bytes, count, counted, millis, number, percent, seconds, timeout};

impl Recommendation {
    /// What to do and what that gains, in one line.
    pub fn headline(&self) -> String {
        let terms = self.basis.terms;
        match self.conclusion {
            Conclusion::Follow => match self.main_gain(&self.predicted) {
                Some(gain) => format!("{}, to {gain}", self.action()),
                None => self.action(),
            },
            Conclusion::KeepSetting => "Keep your setting: no policy gains enough over it".into(),
            Conclusion::TooEarly => {
                format!("Too early to advise on {}", terms.either("unloading", "eviction"))
            }
            Conclusion::UnknownBosses => {
                let would_be = self.if_no_bosses.as_ref().map(|would_be| &would_be.predicted);
                let gain = would_be.and_then(|score| self.main_gain(score));
                let gain = gain.map(|gain| format!(", which could {gain}")).unwrap_or_default();
                format!("Say which maps have a boss, to get advice{gain}")
            }
            Conclusion::HostCannot => "This host can neither evict mobs nor unload maps".into(),
        }
    }

    /// How much the advice rests on. `None` where there is none to follow.
    pub fn certainty(&self) -> Option<String> {
        let advised = self.maps.iter().filter(|map| map.policy.is_some());
        let sure = advised.filter(|map| map.confidence >= Confidence::Medium).count();
        (self.conclusion == Conclusion::Follow).then(|| {
            format!(
                "Confidence is medium or high for {} of {}.",
                count(sure as u64),
                counted(self.basis.advised_maps, "map")
            )
        })
    }

    /// What following it asks of players.
    pub fn price_in_waits(&self) -> String {
        format!("Then {}.", self.waits(&self.predicted, "would "))
    }

    pub fn conclusion_text(&self) -> String {
        let impossible = (self.goal.nearest)
            .map(|nearest| format!("The goal is impossible; the nearest possible is {nearest}."));
        let sentences = [
            impossible,
            Some(self.lead()),
            self.on_what_is_stated(),
            self.on_bosses(),
            self.on_thin_maps(),
            self.on_pins(),
            self.forecast_trial.as_ref().map(|trial| trial.verdict.to_string()),
        ];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    fn lead(&self) -> String {
        let today = self.on_today();
        match (self.conclusion, &self.best_found) {
            (Conclusion::Follow, _) => {
                let others = match self.basis.is_cut {
                    true => " All other maps keep the host's own rule.",
                    false => "",
                };
                let effects = self.effects(&self.predicted);
                format!("{}.{others} {today} With this policy {effects}.", self.action())
            }
            (Conclusion::KeepSetting, Some(best)) => {
                let gain = self
                    .main_gain(best)
                    .map_or("gain nothing".into(), |gain| format!("only {gain}"));
                format!("Keep your setting: it is as good. {today} The best policy would {gain}.")
            }
            (Conclusion::HostCannot, _) => {
                "Keep your setting: this host can neither evict mobs nor unload maps.".into()
            }
            (Conclusion::UnknownBosses, _) => "Change nothing yet.".into(),
            _ => format!(
                "Change nothing yet: there is not enough data. Advice needs players, and {} of \
                 observed time (min_evidence) in the window, so each map keeps the host's own rule.",
                millis(self.basis.min_evidence_ms as f64)
            ),
        }
    }

    fn action(&self) -> String {
        let basis = &self.basis;
        let step_is_new = match basis.unloaded_maps {
            0 => self.today.evict_mobs_after_s.is_none(),
            _ => self.today.unload_after_s.is_none(),
        };
        match (basis.unloaded_maps, basis.evicted_maps) {
            (0, 0) => format!("Keep {} loaded", counted(basis.advised_maps, "map")),
            _ if !step_is_new => {
                format!("Give {} a time-out each", counted(basis.advised_maps, "map"))
            }
            (0, maps) => format!("Evict the mobs of {} when empty", counted(maps, "map")),
            (maps, _) => format!("Unload {} when empty", counted(maps, "map")),
        }
    }

    fn on_today(&self) -> String {
        let Today { source, evict_mobs_after_s: evict, unload_after_s: unload, .. } = self.today;
        let rule = match (evict, unload) {
            (_, Some(_)) => format!("an empty map is unloaded after {}", timeout(unload)),
            (Some(_), None) => format!("an empty map loses its mobs after {}", timeout(evict)),
            _ if self.today.loads_on_demand => "a map stays loaded from its first visit".into(),
            _ => "every map stays loaded".into(),
        };
        let source = match source {
            RuleSource::Settings => "from the settings",
            RuleSource::Probe => "as the server declares",
            RuleSource::Recorded => "as recorded",
            RuleSource::Stock => "assumed, as the server is shipped",
            RuleSource::Assumed => "assumed; if not, say so under [host] in the settings",
        };
        let servers = if self.today.differs_by_server { ", on the largest server" } else { "" };
        let when = if self.today.has_policy { "Without a policy" } else { "Today" };
        let waits = self.waits(&self.today.score, "");
        format!("{when} {rule} ({source}{servers}), and {waits}.")
    }

    /// Such as "about 3,000 entries a day (2.6%) would wait 0.2 s each".
    fn waits(&self, score: &Score, would: &str) -> String {
        let what = self.basis.terms.either("for a map", "for mobs");
        let daily = score.waiting_entries_per_day;
        if score.waiting_entries == 0 {
            return format!(
                "nobody {} {what}",
                if would.is_empty() { "waits" } else { "would wait" }
            );
        }
        let share = self.basis.entries_per_day.map(|all| (daily / all).min(1.0));
        let share = share.map(|share| format!(" ({})", percent(share))).unwrap_or_default();
        let each = score.wait_seconds_per_day.filter(|all| *all > 0.0).map(|all| all / daily);
        let each = each.map(|each| format!(", {} each", seconds(each))).unwrap_or_default();
        format!("{} entries a day{share} {would}wait {what}{each}", number(daily))
    }

    /// What a policy would do, after "With this policy".
    fn effects(&self, score: &Score) -> String {
        let today = &self.today.score;
        let saved = self.peak_of(today) - self.peak_of(score);
        let amount = self.amount(saved.abs());
        let peak = match saved {
            0.0 => "the peak stays as it is".to_owned(),
            ..0.0 => format!("the peak rises by {amount}"),
            _ => match self.money_saved_per_month {
                Some(money) => {
                    format!("the peak falls by {amount} ({})", self.basis.prices.text(money))
                }
                None => format!("the peak falls by {amount}"),
            },
        };
        let mut effects = format!("{}, and {peak}", self.waits(score, "would "));
        if self.basis.saves_memory && !self.saves_at_peak(score) {
            let mean = self.amount(self.mean_of(today) - self.mean_of(score));
            effects += &format!(", though the average falls by {mean}");
        }
        let ticks = today.idle_tick_ms_per_day.zip(score.idle_tick_ms_per_day);
        if let Some((before, after)) = ticks.filter(|_| self.only_saves_ticks()) {
            effects += &format!(". Empty maps cost {} a day less to tick", millis(before - after));
        }
        effects
    }

    /// The one thing that speaks most for a policy, after "to" or "would".
    fn main_gain(&self, score: &Score) -> Option<String> {
        let today = &self.today.score;
        let mean_saved = self.mean_of(today) - self.mean_of(score);
        let fewer_waits = today.waiting_entries_per_day - score.waiting_entries_per_day;
        let waiting_saved = today.wait_seconds_per_day.zip(score.wait_seconds_per_day);
        let ticks = today.idle_tick_ms_per_day.zip(score.idle_tick_ms_per_day);
        let verb = if self.basis.terms.knows_memory { "save" } else { "free" };
        let is_notable = mean_saved >= self.basis.min_saving * self.mean_of(today);
        Some(if self.saves_at_peak(score) && (is_notable || fewer_waits <= 0.0) {
            format!("{verb} {} at the peak", self.amount(self.peak_of(today) - self.peak_of(score)))
        } else if let Some((before, after)) = ticks.filter(|_| self.only_saves_ticks()) {
            format!("save {} of tick time a day", millis(before - after))
        } else if mean_saved > 0.0 && (is_notable || fewer_waits <= 0.0) {
            format!("{verb} {} on average", self.amount(mean_saved))
        } else if fewer_waits <= 0.0 {
            return None;
        } else if let Some((before, after)) = waiting_saved.filter(|(before, after)| before > after)
        {
            format!("spare players {} of waiting a day", seconds(before - after))
        } else {
            format!("spare players {} waits a day", number(fewer_waits))
        })
    }

    pub(super) fn saves_at_peak(&self, score: &Score) -> bool {
        let today = self.peak_of(&self.today.score);
        let saved = today - self.peak_of(score);
        saved > 0.0 && saved >= self.basis.min_saving * today
    }

    /// Eviction is advised for the tick time that it saves, and not for memory.
    pub(super) fn only_saves_ticks(&self) -> bool {
        self.conclusion == Conclusion::Follow
            && !self.basis.saves_memory
            && self.today.evict_mobs_after_s.is_none()
            && self.eviction.pays()
            && self.eviction.saving.is_some()
    }

    /// In bytes or, where memory is not known, in maps.
    pub(super) fn peak_of(&self, score: &Score) -> f64 {
        score.peak_memory_bytes.unwrap_or(score.peak_held_maps(self.basis.terms.tuned) as f64)
    }

    pub(super) fn mean_of(&self, score: &Score) -> f64 {
        score.mean_memory_bytes.unwrap_or(score.mean_held_maps(self.basis.terms.tuned))
    }

    /// A figure of [`peak_of`](Self::peak_of) or [`mean_of`](Self::mean_of).
    fn amount(&self, size: f64) -> String {
        match self.weights {
            WeightSource::Measured | WeightSource::Stated => bytes(size),
            WeightSource::Catalog => format!("about {}", bytes(size)),
            WeightSource::Equal if size == 1.0 => "1 map".into(),
            WeightSource::Equal => format!("{} maps", number(size)),
        }
    }

    fn on_what_is_stated(&self) -> Option<String> {
        let stated = [
            ("sizes", self.basis.has_stated_sizes),
            ("load times", self.basis.has_stated_load_times),
            ("prices", self.money_saved_per_month.is_some()),
        ];
        let stated = Vec::from_iter(stated.into_iter().filter_map(|(what, is)| is.then_some(what)));
        let (last, others) = stated.split_last()?;
        let others = if others.is_empty() { String::new() } else { others.join(", ") + " and " };
        let has_figures = !matches!(self.conclusion, Conclusion::TooEarly | Conclusion::HostCannot);
        has_figures.then(|| format!("The figures rest on stated {others}{last}."))
    }

    fn on_bosses(&self) -> Option<String> {
        let would_be = self.if_no_bosses.as_ref()?;
        let maps = counted(would_be.maps, "map");
        let gain = self.main_gain(&would_be.predicted);
        Some(match gain.filter(|_| would_be.conclusion == Conclusion::Follow) {
            None => {
                format!("The bosses of {maps} are not known, but knowing them would gain little.")
            }
            Some(gain) => format!(
                "There is no advice for {maps} whose bosses are not known: a boss could respawn \
                 early. Without bosses there, a policy would {gain}. Name the boss maps with \
                 --boss-maps 'lair_*'; if there are none, say so with --boss-maps alone, or with \
                 boss_maps = [] in the settings."
            ),
        })
    }

    fn on_thin_maps(&self) -> Option<String> {
        let maps = self.basis.thin_maps;
        (maps > 0 && self.conclusion != Conclusion::TooEarly).then(|| {
            format!(
                "There is no advice for {} observed for under {}.",
                counted(maps, "map"),
                millis(self.basis.min_evidence_ms as f64)
            )
        })
    }

    fn on_pins(&self) -> Option<String> {
        let maps = self.basis.advised_maps;
        (maps > 0 && self.conclusion != Conclusion::Follow)
            .then(|| format!("The policy holds only the pins of {}.", counted(maps, "map")))
    }
}
