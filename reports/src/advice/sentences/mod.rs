//! A recommendation's tables.

mod backtest;
mod changes;
mod forecast;
mod hosts;
mod method;
mod outcome;
mod reason;
mod terms;
mod verdict;
mod warnings;

use changes::{NO_ADVICE, change_blocks};
use maplens_summary::Calendar;

use crate::advice::{Conclusion, MapAdvice, Recommendation, Score};
use crate::core::units::{bytes, count, counted, millis, number, percent, seconds, timeout};
use crate::core::{Block, Policy, Present, Style, Table, texts};

impl Present for Recommendation {
    type Row = MapAdvice;

    fn rows(&mut self) -> &mut Vec<MapAdvice> {
        &mut self.maps
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        Some(self.conclusion_text())
    }

    fn warnings(&self, _: Calendar) -> Vec<String> {
        texts(&self.warnings)
    }

    fn blocks(&self, Style { top, explain, .. }: Style) -> Vec<Block> {
        let mut blocks = vec![Block::Text(self.conclusion_text()), self.choices_table()];
        if let Some((changes, others)) = self.changes.as_ref().zip(self.other_changes.as_ref()) {
            blocks.push(Block::Heading("Changes".into()));
            blocks.extend(change_blocks(changes, others, top));
        }
        if explain {
            blocks.extend([self.assumptions(), self.on_steps()].map(Block::Text));
            blocks.retain(|block| *block != Block::Text(String::new()));
            blocks.extend(self.validation.iter().flat_map(|trial| self.trial_blocks(trial)));
        }
        if explain || self.basis.lists_maps {
            blocks.extend(self.map_blocks(top));
        }
        if explain {
            blocks.extend(self.crowd_blocks(top));
            blocks.extend(self.global_blocks());
        } else if self.conclusion == Conclusion::Follow && !self.basis.lists_maps {
            blocks.extend(self.own_setting().map(Block::Text));
            blocks.push(Block::Hint(
                "--out policy.json writes the policy, --top 20 lists its maps, and --explain shows \
                 how it was tested.",
            ));
        }
        blocks
    }
}

impl Recommendation {
    /// Today, and each policy that the verdict speaks of.
    fn choices_table(&self) -> Block {
        let terms = self.basis.terms;
        let today = &self.today.score;
        let mut rows = Vec::<(String, &Score, Option<&str>)>::new();
        if self.basis.advised_maps > 0 {
            let name = if self.conclusion == Conclusion::Follow { "Advice" } else { "Pins" };
            rows.push((name.into(), &self.predicted, None));
        }
        rows.extend(self.best_found.iter().map(|best| ("Best policy".into(), best, None)));
        let would_be = self.if_no_bosses.iter().filter(|own| own.conclusion == Conclusion::Follow);
        rows.extend(
            would_be.map(|own| ("If no bosses".into(), &own.predicted, Some("--boss-maps"))),
        );
        let choices = self.choices.iter();
        rows.extend(choices.map(|own| (own.leaning.to_string(), &own.score, Some(&*own.flag))));
        if !rows.is_empty() {
            let name = if self.today.has_policy { "No policy" } else { "Today" };
            rows.insert(0, (name.into(), today, None));
        }
        let size = if terms.knows_memory { bytes } else { number };
        let [peak, mean] = match terms.knows_memory {
            true => ["Peak memory", "Mean memory"],
            false => ["Peak maps", "Mean maps"],
        };
        let saved = |figure: fn(&Self, &Score) -> f64, score: &Score| {
            (!std::ptr::eq(score, today)).then(|| size(figure(self, today) - figure(self, score)))
        };
        // The verdict gives the saving in the mean only where that at the peak is too small.
        let is_told_by_mean = rows.get(1).is_some_and(|(_, score, _)| !self.saves_at_peak(score));
        Table::whole(rows)
            .text("Choice", |(name, ..)| name.clone())
            .figure(peak, |(_, score, _)| size(self.peak_of(score)))
            .figure("Saved", |(_, score, _)| saved(Self::peak_of, score))
            .figure(mean, |(_, score, _)| size(self.mean_of(score)))
            .figure("Saved", |(_, score, _)| {
                saved(Self::mean_of, score).filter(|_| is_told_by_mean)
            })
            .figure("Waits a day", |(_, score, _)| number(score.waiting_entries_per_day))
            .figure("Waiting", |(_, score, _)| score.wait_seconds_per_day.map(seconds))
            .figure("Empty ticks", |(_, score, _)| {
                score.idle_tick_ms_per_day.filter(|_| self.only_saves_ticks()).map(millis)
            })
            .text("Flag", |(.., flag)| flag.map(str::to_owned))
            .done()
    }

    fn map_blocks(&self, top: usize) -> [Block; 3] {
        let advised = |map: &MapAdvice, after_s| map.policy.map(|_| timeout(after_s));
        let table = Table::first(top, &self.maps)
            .text("Map", |map| map.map.clone())
            .text("Policy", |map| map.policy.map_or(NO_ADVICE.into(), |kind| kind.to_string()))
            .figure("Evict", |map| advised(map, map.evict_mobs_after_s))
            .figure("Unload", |map| {
                advised(map, map.unload_after_s).filter(|_| !self.only_evicts())
            })
            .figure("Saves", |map| {
                let saved = map.memory_saved_bytes.map(|saved| bytes(saved as f64));
                map.policy.map(|_| saved.unwrap_or(percent(map.saved_share)))
            })
            .text("Confidence", |map| map.confidence.to_string())
            .text("Reason", |map| map.reason.to_string());
        [Block::Heading("Policies".into()), Block::Text(self.summary()), table.done()]
    }

    fn summary(&self) -> String {
        let kinds = [Some(Policy::AlwaysLoaded), Some(Policy::KeepWarm), Some(Policy::Lazy), None];
        let kinds = kinds.into_iter().filter_map(|policy| {
            let maps = self.maps.iter().filter(|map| map.policy == policy).count();
            let kind = policy.map_or(format!("with {NO_ADVICE}"), |kind| kind.to_string());
            (maps > 0).then(|| format!("{} {kind}", count(maps as u64)))
        });
        let order = match self.basis.advised_maps {
            0 => "",
            _ => " They are ranked by what they save over today, on average.",
        };
        match Vec::from_iter(kinds).join(", ") {
            kinds if kinds.is_empty() => "There is no such map.".into(),
            kinds => format!("{}: {kinds}.{order}", counted(self.maps.len(), "map")),
        }
    }

    fn crowd_blocks(&self, top: usize) -> Vec<Block> {
        if self.weekly_bursts.is_empty() {
            return Vec::new();
        }
        let table = Table::first(top, &self.weekly_bursts)
            .text("Map", |crowd| crowd.map.clone())
            .text("When", |crowd| {
                format!("{} {}", crowd.weekday, crowd.time.as_deref().unwrap_or(""))
            })
            .figure("Players", |crowd| count(crowd.peak_players.into()))
            .figure("Weeks", |crowd| crowd.weeks.to_string())
            .text("Loaded from", |crowd| {
                let map = self.maps.iter().find(|map| map.map == crowd.map)?;
                let window = crowd.window.filter(|window| map.preload.contains(window))?;
                Some(format!("{} {}", window.weekday, window.time.format("%H:%M")))
            });
        vec![Block::Heading("Weekly crowds".into()), table.done()]
    }
}
