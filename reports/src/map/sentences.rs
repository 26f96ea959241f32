//! One map's figures, days and gaps.

use crate::advice::{MapAdvice, Setting, TradeOff};
use crate::core::units::{
    self, bytes, count, millis, minutes, percent, player_time, timeout, times,
};
use crate::core::{Block, Present, Style, Table};
use crate::map::MapDetail;
use crate::usage::activities::activity_table;
use crate::usage::export::DayUsage;
use crate::usage::sentences::daily_table;
use crate::usage::sentences::phases;

/// Enough to show the ways in; the tail is one-off warps.
const WAYS_IN_SHOWN: usize = 5;
const BAR_WIDTH: u64 = 24;

impl Present for MapDetail {
    type Row = DayUsage;

    fn rows(&mut self) -> &mut Vec<DayUsage> {
        &mut self.days
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        let calendar = style.calendar;
        let usage = &self.usage;
        let time = |at| units::time(calendar, at);
        let list = |items: Vec<String>| Some(items.join(", ")).filter(|list| !list.is_empty());
        let ways_in = self.came_from.iter().take(WAYS_IN_SHOWN);
        let ways_in = ways_in.map(|way| format!("{} ({})", way.map, count(way.arrivals)));
        let figures = [
            ("Servers", list(self.servers.clone())),
            ("Instanced", self.is_template.then(|| "yes".to_owned())),
            ("Boss", self.has_boss.then(|| "yes".to_owned())),
            ("Size", self.width.zip(self.height).map(|(wide, high)| format!("{wide} x {high}"))),
            ("Added", self.added_on.map(|day| day.to_string())),
            ("Retired", self.retired_on.map(|day| day.to_string())),
            ("Observed", Some(minutes(usage.observed_minutes))),
            ("Occupied", usage.occupancy().map(percent)),
            ("Visits", usage.visits.map(count)),
            ("Players", usage.unique_players.map(count)),
            ("Most at once", usage.peak_players.map(|peak| count(peak.into()))),
            ("Player time", usage.player_minutes.map(player_time)),
            ("Mean visit", usage.mean_visit_minutes.map(minutes)),
            ("Visits that end a session", usage.quit_share().map(percent)),
            ("Active time", usage.active_minutes.map(player_time)),
            ("First visit", usage.first_visited_at.map(time)),
            ("Last visit", usage.last_visited_at.map(time)),
            ("Came from", list(ways_in.collect())),
            (
                "Players, week on week",
                self.trend.and_then(|trend| trend.player_minutes).map(change),
            ),
            ("Advised policy", self.advice.as_ref().map(policy)),
            ("Load time", self.load_ms.map(millis)),
            ("Mobs", usage.mob_count.map(count)),
            ("NPCs", usage.npc_count.map(count)),
            ("Mob kills", usage.mob_kills.map(count)),
            ("NPC uses", usage.npc_interactions.map(count)),
            ("Packets", usage.packets.map(count)),
            ("Traffic", usage.bytes.map(|size| bytes(size as f64))),
            ("Memory", usage.memory_bytes.map(|size| bytes(size as f64))),
            ("Tick p50", usage.tick_p50_ms.map(millis)),
            ("Tick p99", usage.tick_p99_ms.map(millis)),
            ("Worst tick", usage.tick_max_ms.map(millis)),
            ("Tick time", usage.tick_total_ms.map(millis)),
            ("Work outside ticks", usage.work_ms.map(millis)),
            ("Cost over expected", self.times_expected.map(times)),
            ("Cost, week on week", self.trend.and_then(|trend| trend.cost_ms).map(change)),
            ("Cost by phase", list(phases(&self.phases, usage).collect())),
            ("CPU time", usage.cpu_ms.map(millis)),
            ("Cost of an empty minute", self.empty_cost_ms_per_minute.map(millis)),
            ("Cost of a player-minute", self.cost_ms_per_player_minute.map(millis)),
        ];
        let figures = Table::whole(figures.into_iter().filter(|(_, value)| value.is_some()))
            .text("Figure", |(name, _)| name.to_string())
            .text("Value", |(_, value)| value.clone());
        let mut blocks = vec![Block::Heading(usage.map.clone()), figures.done()];
        if !self.activities.is_empty() {
            blocks.push(activity_table(&self.activities, style.top, false));
        }
        if style.explain {
            blocks.push(daily_table(style, self.days.iter().rev().cloned()));
            blocks.extend(trade_off(&self.trade_off, self.host_unloads));
        } else {
            blocks.push(Block::Hint("--explain adds its days, and what each time-out would do."));
        }
        blocks
    }
}

fn change(ratio: f64) -> String {
    format!("{:+.0}%", (ratio - 1.0) * 100.0)
}

fn policy(advice: &MapAdvice) -> String {
    let MapAdvice { policy, evict_mobs_after_s, unload_after_s, .. } = *advice;
    format!("{}: {}", Setting { policy, evict_mobs_after_s, unload_after_s }, advice.reason)
}

fn trade_off(TradeOff { gaps, trade_off }: &TradeOff, unloads: bool) -> Vec<Block> {
    let Some(last_used) = gaps.iter().rposition(|bin| bin.gaps > 0) else { return Vec::new() };
    let most = gaps.iter().map(|bin| bin.gaps).max().unwrap_or(1);
    let rows = gaps.iter().zip(trade_off).enumerate();
    let rows = rows.filter(|(at, (bin, _))| *at <= last_used || bin.up_to_s.is_none());
    let [after, waits, kept, meaning] = match unloads {
        true => [
            "Unload after",
            "Cold loads",
            "Loaded and empty",
            "A cold load makes a player wait for an unloaded map.",
        ],
        false => [
            "Evict after",
            "Respawns",
            "Empty with mobs",
            "A respawn puts the mobs back for a player who enters.",
        ],
    };
    let table = Table::whole(rows.map(|(_, row)| row))
        .figure(after, |(_, point)| timeout(point.unload_after_s))
        .figure(waits, |(_, point)| count(point.cold_loads))
        .figure(kept, |(_, point)| minutes(point.idle_resident_minutes))
        .figure("Returns", |(bin, _)| count(bin.gaps))
        .text("Share", |(bin, _)| "#".repeat((bin.gaps * BAR_WIDTH).div_ceil(most) as usize));
    let key = format!(
        "{meaning} Returns are the times that someone came back to the empty map within this \
         time-out, and after the one above."
    );
    vec![Block::Heading("What each time-out would do".into()), table.done(), Block::Text(key)]
}
